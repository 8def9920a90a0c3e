//! Which of several files that came together is the one to open.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow};

use super::command::Command;
use crate::files::Files;
use crate::formats::{FileKind, Role, has_extension, identify, level_extensions, openable_extensions};
use crate::level::{LevelRequest, Source, references};
use crate::text::counted;
use crate::verify::PathOptions;

/// Levels that the user has yet to choose among.
#[derive(Clone, Debug, PartialEq)]
pub struct LevelChoice {
    pub heading: String,
    pub sources: Vec<Source>,
    /// For whichever is chosen.
    pub request: LevelRequest,
    pub then: Vec<Command>,
}

pub enum Opening {
    Command(Command),
    Ask(LevelChoice),
}

/// Textures and the like are passed over, and so is a level that a setup, a recording or a lesson among the files names.
pub fn choose_among(files: &dyn Files, paths: &[PathBuf]) -> Result<Opening> {
    let (mut openable, logs) = if paths.len() == 1 { (paths.to_vec(), Vec::new()) } else { sort_out(files, paths)? };
    let mut then = Vec::new();
    match &logs[..] {
        [log] if !openable.is_empty() => then = Command::open_path(log.clone(), None, PathOptions::default()),
        _ => openable.extend(logs),
    }
    openable.sort();
    let sources: Vec<Source> = openable.into_iter().map(Source::File).collect();
    Ok(match &sources[..] {
        [only] => Opening::Command(Command::Load { request: LevelRequest::new(only.clone()), then }),
        _ => {
            let heading = format!("Which of these {}?", counted(sources.len(), "file"));
            Opening::Ask(LevelChoice { heading, sources, request: LevelRequest::default(), then })
        }
    })
}

/// The files that open a level, and the logged paths. It fails if there is neither.
fn sort_out(files: &dyn Files, paths: &[PathBuf]) -> Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let (mut openable, mut logs, mut named) = (Vec::new(), Vec::new(), Vec::new());
    let mut first_refusal = None;
    // A build that cannot read FBX must still say so.
    let has_known_extension = |path: &Path| has_extension(path, openable_extensions().chain(["fbx"]));
    let is_setup = |path: &Path| path.extension().is_none() && matches!(identify(files, path), Ok(FileKind::Setup));
    for path in paths.iter().filter(|path| has_known_extension(path) || is_setup(path)) {
        match identify(files, path).with_context(|| Source::File(path.clone()).title()) {
            // Any JSON would pass for glTF, and any text for OBJ.
            Ok(FileKind::Level(reader)) if reader.role != Role::Sandbox && !has_extension(path, level_extensions()) => {
            }
            Ok(FileKind::Level(_) | FileKind::Archive) => openable.push(path.clone()),
            Ok(FileKind::Path) => logs.push(path.clone()),
            Ok(FileKind::Setup | FileKind::Recording | FileKind::Lessons) => {
                openable.push(path.clone());
                named.extend(references(files, path).iter().filter_map(|level| files.canonical(level)));
            }
            Err(error) => _ = first_refusal.get_or_insert(error),
        }
    }
    openable.retain(|path| files.canonical(path).is_none_or(|path| !named.contains(&path)));
    if openable.is_empty() && logs.is_empty() {
        let none = || anyhow!("there is no level among {}; add the level's own file", counted(paths.len(), "file"));
        return Err(first_refusal.unwrap_or_else(none));
    }
    Ok((openable, logs))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::files::MemoryFiles;

    fn outcome(names: &[&str]) -> String {
        let files = MemoryFiles::default()
            .with("a.obj", b"v 0 0 0\n")
            .with("b.OBJ", b"v 0 0 0\n")
            .with("._a.obj", b"\0\x05\x16\x07")
            .with("a.mtl", b"newmtl brick\n")
            .with("brick.png", b"\x89PNG")
            .with("notes.txt", b"to do\n")
            .with("package.json", b"{}")
            .with("a.blend.zip", b"Rar!")
            .with("a.setup.json", br#"{"level": "a.obj"}"#)
            .with("mine", br#"{"format": "bspwalk-setup", "level": "a.obj"}"#)
            .with("run.csv", b"time,x,y,z\n0,0,0,0\n");
        match choose_among(&files, &names.iter().map(PathBuf::from).collect::<Vec<_>>()) {
            Ok(Opening::Command(Command::Load { request, then })) => {
                format!("{} and {} commands", request.source, then.len())
            }
            Ok(Opening::Command(other)) => panic!("{other:?}"),
            Ok(Opening::Ask(choice)) => choice.sources.iter().map(Source::title).collect::<Vec<_>>().join(" or "),
            Err(error) => format!("{error:#}"),
        }
    }

    #[test]
    fn level_is_found_among_its_files() {
        for (names, expected) in [
            (&["brick.png", "._a.obj", "a.mtl", "a.obj", "notes.txt", "package.json"][..], "a.obj and 0 commands"),
            (&["a.obj", "a.setup.json"], "a.setup.json and 0 commands"),
            (&["a.obj", "mine"], "mine and 0 commands"),
            (&["b.OBJ", "a.setup.json"], "a.setup.json or b.OBJ"),
            (&["run.csv", "a.obj"], "a.obj and 2 commands"),
            (&["b.OBJ", "a.obj", "a.mtl"], "a.obj or b.OBJ"),
            (&["a.mtl", "brick.png"], "there is no level among 2 files"),
            (&["brick.png", "a.blend.zip"], "a.blend.zip: this is a compressed file"),
        ] {
            let outcome = outcome(names);
            assert!(outcome.starts_with(expected), "{names:?}: {outcome}");
        }
    }
}
