//! The files that a file refers to. A reader looks for them as it goes, but a download must have them first.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;

use super::BuiltIn;
use crate::files::{Files, decode_text, folder_of};
use crate::formats::{ARCHIVE_EXTENSIONS, FileKind, MAX_FILE_BYTES, has_extension, identify, textures_named_in};

/// The fields in which a setup, a recording or a file of lessons names a level.
#[derive(Deserialize)]
struct LevelNames {
    #[serde(alias = "scene")]
    level: Option<String>,
    #[serde(default)]
    lessons: Vec<LevelNames>,
}

/// None for a file that cannot be read. Opening that file says why.
pub fn references(files: &dyn Files, path: &Path) -> Vec<PathBuf> {
    let names = names_in(files, path).unwrap_or_default();
    names.iter().filter_map(|name| file_of(name)).map(|name| folder_of(path).join(name)).collect()
}

fn names_in(files: &dyn Files, path: &Path) -> Result<Vec<String>> {
    let bytes = || files.read(path, MAX_FILE_BYTES);
    if has_extension(path, ["mtl"]) {
        return Ok(textures_named_in(&bytes()?));
    }
    Ok(match identify(files, path)? {
        FileKind::Level(reader) => (reader.references)(&bytes()?),
        FileKind::Setup | FileKind::Recording | FileKind::Lessons => {
            let LevelNames { level, lessons } = serde_json::from_str(&decode_text(&bytes()?))?;
            let names = lessons.into_iter().map(|lesson| lesson.level).chain([level]).flatten();
            names.filter(|name| BuiltIn::named(name).is_none()).collect()
        }
        FileKind::Archive | FileKind::Path => Vec::new(),
    })
}

/// Always a relative path. An absolute path or an address counts as its file's name, as it does in `FileFinder`.
/// A path that goes on into an archive counts as the archive.
fn file_of(name: &str) -> Option<PathBuf> {
    let name = name.trim_matches('"').replace('\\', "/");
    let is_absolute = name.starts_with('/') || name.contains(':');
    let path = Path::new(if is_absolute { name.rsplit(['/', ':']).next()? } else { &name });
    let archive = path.ancestors().find(|ancestor| has_extension(ancestor, ARCHIVE_EXTENSIONS));
    path.file_name().map(|_| archive.unwrap_or(path).into())
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::MemoryFiles;

    #[test]
    fn each_kind_of_file_gives_the_files_that_it_names_and_none_elsewhere() {
        let gltf = r#"{"asset": {"version": "2.0"}, "buffers": [{"byteLength": 1, "uri": "a%20b.bin"}],
            "images": [{"uri": "data:image/png;base64,AA"}, {"uri": "https://elsewhere.test/c.png"}]}"#;
        let lessons = r#"{"format": "bspwalk-lessons", "lessons": [{"scene": "spike"}, {"scene": "room.json"}]}"#;
        for (name, text, expected) in [
            ("a.obj", "mtllib a.mtl b.mtl\nMTLLIB my castle.mtl\nv 0 0 0", &["a.mtl", "b.mtl", "my castle.mtl"][..]),
            (
                "a.mtl",
                "map_Kd -s 2 2 art\\a.png\nmap_d C:\\b.png\nmap_Ke //host/c.png\nmap_Kd",
                &["art/a.png", "b.png", "c.png"],
            ),
            ("a.gltf", gltf, &["a b.bin", "c.png"]),
            ("a.setup.json", r#"{"level": "../maps.zip/e1/a.obj"}"#, &["../maps.zip"]),
            ("a.json", r#"{"version": 1, "level": "keep"}"#, &[]),
            ("a.json", lessons, &["room.json"]),
        ] {
            let path = Path::new("site").join(name);
            let expected: Vec<PathBuf> = expected.iter().map(|name| Path::new("site").join(name)).collect();
            assert_eq!(references(&MemoryFiles::default().with(&path, text.as_bytes()), &path), expected);
        }
    }
}
