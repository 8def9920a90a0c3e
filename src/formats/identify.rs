//! Identifying a file's format by its contents. The extension is used only where the contents are ambiguous.

use std::path::Path;

use anyhow::{Result, anyhow, bail, ensure};

use super::head::{FileHead, JsonOutline};
use super::own_json::{LESSONS_FORMAT, SETUP_FORMAT};
use super::path::{self, looks_like_path};
use super::reader::Reader;
use super::sandbox;
use super::table::{ARCHIVE_EXTENSIONS, READERS, level_extensions};
use super::unsupported::{known_refusal, unknown_refusal};
use crate::files::Files;
use crate::files::PAK_SIGNATURE;

#[derive(Clone, Copy, Debug)]
pub enum FileKind {
    Level(&'static Reader),
    Archive,
    Recording,
    Setup,
    /// Lessons that a lecturer has written.
    Lessons,
    /// A path that a game has logged.
    Path,
}

/// Of every file that the window opens: levels, archives, logged paths, and the program's own JSON.
pub fn openable_extensions() -> impl Iterator<Item = &'static str> {
    level_extensions().chain(ARCHIVE_EXTENSIONS).chain(path::EXTENSIONS).chain(["json"])
}

/// Identifies a file. For an unsupported one, the error says what the file is and what to do about it.
pub fn identify(files: &dyn Files, path: &Path) -> Result<FileKind> {
    let head = FileHead::read(files, path)?;
    let has_signature = |reader: &&Reader| reader.signatures.iter().any(|start| head.bytes.starts_with(start));
    if let Some(reader) = READERS.iter().find(has_signature) {
        return Ok(FileKind::Level(reader));
    }
    if [b"PK\x03\x04", b"PK\x05\x06", PAK_SIGNATURE].iter().any(|start| head.bytes.starts_with(start)) {
        return Ok(FileKind::Archive);
    }
    check_has_no_comment(&head)?;
    if SETUP_FORMAT.recognises(&head) {
        return Ok(FileKind::Setup);
    }
    if LESSONS_FORMAT.recognises(&head) {
        return Ok(FileKind::Lessons);
    }
    if looks_like_path(&head) {
        return Ok(FileKind::Path);
    }
    if let Some(refusal) = known_refusal(&head) {
        bail!(refusal);
    }
    if head.json().is_some_and(is_recording) {
        return Ok(FileKind::Recording);
    }
    // glTF's reader would take it, and refuse it for the wrong reason.
    if let Some(json) = head.json().filter(|json| name_of(json).is_none())
        && let Some(mistake) = &json.mistake
    {
        bail!("this is not valid JSON: {mistake}");
    }
    let reader = READERS.iter().find(|reader| (reader.looks_like)(&head));
    reader.map(FileKind::Level).ok_or_else(|| anyhow!(unknown_refusal()))
}

fn is_gltf(json: &JsonOutline) -> bool {
    json.has_any_of(&["asset", "nodes", "scenes", "accessors", "meshes"])
}

fn is_recording(json: &JsonOutline) -> bool {
    json.has_any_of(&["inputs", "level"]) && !is_gltf(json)
}

/// What to call the file, if its fields tell.
fn name_of(json: &JsonOutline) -> Option<&'static str> {
    let own_formats =
        [(SETUP_FORMAT, "a setup"), (LESSONS_FORMAT, "a file of lessons"), (sandbox::FORMAT, "a sandbox")];
    match own_formats.iter().find(|(format, _)| format.is_format_of(json)) {
        Some((_, name)) => Some(name),
        None if is_gltf(json) => Some("a glTF file"),
        None => is_recording(json).then_some("a recording"),
    }
}

fn check_has_no_comment(head: &FileHead) -> Result<()> {
    let Some(json) = &head.outline else { return Ok(()) };
    match (head.json(), name_of(json), &json.mistake) {
        (None, Some(name), _) => {
            bail!("this is {name} with text before its JSON; remove that text, since JSON has no comments")
        }
        (Some(_), _, Some(mistake)) if json.has_comment => {
            bail!("line {}: JSON has no comments; remove this one", mistake.line())
        }
        _ => Ok(()),
    }
}

/// Fails if saving to `path` would overwrite a file of another kind than the one being saved, or of a later format
/// than `version`. `is_same_kind` recognises that kind, and `noun` names it in the error.
pub fn check_replaces_only(
    files: &dyn Files,
    path: &Path,
    noun: &str,
    version: u64,
    is_same_kind: fn(FileKind) -> bool,
) -> Result<()> {
    if !files.exists(path) || files.length(path).is_ok_and(|length| length == 0) {
        return Ok(());
    }
    let name = path.display();
    ensure!(
        identify(files, path).is_ok_and(is_same_kind),
        "{name} is there already, and is no {noun}; choose another name"
    );
    match FileHead::read(files, path)?.version() {
        Some(later) if later > version => {
            bail!(
                "{name} is a {noun} of version {later}, and this program writes version {version}; choose another name"
            )
        }
        _ => Ok(()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::MemoryFiles;

    /// The first name of the format of a file with these bytes.
    fn format_of(bytes: &[u8], name: &str) -> Result<&'static str> {
        match identify(&MemoryFiles::default().with(name, bytes.to_vec()), Path::new(name))? {
            FileKind::Level(reader) => Ok(reader.names[0]),
            FileKind::Archive => Ok("archive"),
            FileKind::Recording => Ok("recording"),
            FileKind::Setup => Ok("setup"),
            FileKind::Lessons => Ok("lessons"),
            FileKind::Path => Ok("path"),
        }
    }

    #[test]
    fn contents_win_over_the_extension() {
        let ati_node = [[0, 0, 128, 63]; 9].concat().into_iter().chain([2, 0, 0, 0]).collect::<Vec<u8>>();
        for (head, format) in [
            (b"v 0 0 0\n\0\0".as_slice(), "OBJ"),
            (b"\xff\xfev\0 \x000\0", "OBJ"),
            (b"\xef\xbb\xbf\n{\"asset\"", "glTF"),
            (br#"{"nodes": [{"name": "level", "extras": {"level": 1}}"#, "glTF"),
            (b"glTF\x02\0", "glTF"),
            (crate::bsp::MAGIC, ".bspw"),
            (br#"{"version": 1, "level": "a.obj""#, "recording"),
            (br#"{"format": "bspwalk-setup", "level": "a.obj""#, "setup"),
            (br#"{"format": "bspwalk-sandbox", "walls": ["#, "sandbox"),
            (br#"{"format": "bspwalk-lessons", "lessons": [{"text": "a \"level\": "#, "lessons"),
            (br#"{"extras": {"format": "bspwalk-setup", "inputs": []}, "asset": {}}"#, "glTF"),
            (br#"{"tree": {"nodes": 1}, "\u006cevel": "a.obj"}"#, "recording"),
            (b"\x1d\0\0\0", "Quake"),
            (b"PK\x03\x04", "archive"),
            (&ati_node, ".bsp"),
        ] {
            for name in ["level.obj", "level.GLB", "level"] {
                assert_eq!(format_of(head, name).unwrap(), format, "{head:?} as {name}");
            }
        }
    }

    #[test]
    fn field_that_tells_may_come_after_a_long_one() {
        let long = "[0, 0, 0], ".repeat(10_000);
        for (fields, format) in [
            (r#""format": "bspwalk-setup", "level": "a.obj""#, "setup"),
            (r#""format": "bspwalk-lessons""#, "lessons"),
            (r#""format": "bspwalk-sandbox""#, "sandbox"),
            (r#""level": "a.obj""#, "recording"),
        ] {
            let json = format!(r#"{{"accepted": [{long} 0], {fields}}}"#);
            assert_eq!(format_of(json.as_bytes(), "a.json").unwrap(), format);
        }
    }

    #[test]
    fn other_formats_are_named_with_a_way_out() {
        for (head, name, expected) in [
            (b"PXR-USDC\0".as_slice(), "a.obj", "USD file; import it"),
            (b"// By hand\n{\"asset\": {}}", "a.gltf", "text before its JSON"),
            (b"# Mine\r\n{\"format\": \"bspwalk-setup\"}", "a.json", "a setup with text before its JSON"),
            (b"/* Mine */ {\"format\": \"bspwalk-sandbox\"}", "a.json", "a sandbox with text before its JSON"),
            (b"// Mine\n{\"format\": \"bspwalk-setup\"}", "a.setup.json", "JSON has no comments"),
            (b"{\n  \"version\": 1, // Mine\n}", "a.lessons.json", "line 2: JSON has no comments"),
            (b"{\"version\": 1\n\"level\": 2}", "a.json", "not valid JSON: expected `,` or `}` at line 2"),
            (b"\x28\xb5\x2f\xfd\0", "a.blend", "Blender file; export"),
            (b"IBSP\x26\0\0\0", "base1.bsp", "Quake II"),
            (b"// Game: Quake\n{\n\"classname\" \"worldspawn\"", "e1m1.map", "Quake"),
            (b"v\0 \x000\0", "a.obj", "no byte-order mark; save it as UTF-8"),
            (b"\0\x01\x02", "a.obj", "not read; export the level as OBJ, glTF"),
            (b"Rar!", "a.glb", "compressed file; unpack"),
            (b"version https://git-lfs.github.com/spec/v1\n", "a.bspw", "git lfs pull"),
        ] {
            let message = format_of(head, name).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
