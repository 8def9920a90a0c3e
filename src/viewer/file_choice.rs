//! Which of several files that came together is the one to open.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};

use super::command::Command;
use crate::files::Files;
use crate::formats::{FileKind, Role, has_extension, identify, level_extensions, openable_extensions};
use crate::level::{LevelRequest, Source};
use crate::sim::Mode;
use crate::text::counted;
use crate::verify::PathOptions;

/// Levels that the user has yet to choose among.
#[derive(Clone, Debug, PartialEq)]
pub struct LevelChoice {
    pub heading: String,
    pub sources: Vec<Source>,
    /// For whichever is chosen.
    pub request: LevelRequest,
}

pub enum Opening {
    Command(Command),
    Ask(LevelChoice),
}

/// Textures and the like are passed over. A setup, a recording or a file of lessons goes before the level that it names.
pub fn choose_among(files: &dyn Files, paths: &[PathBuf]) -> Result<Opening> {
    let load = |path: &PathBuf, then| {
        Ok(Opening::Command(Command::Load { request: LevelRequest::new(Source::File(path.clone())), then }))
    };
    if let [only] = paths {
        return load(only, Vec::new());
    }
    let (mut levels, mut logs, mut others) = (Vec::new(), Vec::new(), Vec::new());
    let mut first_refusal = None;
    // A build that cannot read FBX must still say so.
    for path in paths.iter().filter(|path| has_extension(path, openable_extensions().chain(["fbx"]))) {
        match identify(files, path).with_context(|| Source::File(path.clone()).title()) {
            // Any JSON would pass for glTF, and any text for OBJ.
            Ok(FileKind::Level(reader)) if reader.role != Role::Sandbox && !has_extension(path, level_extensions()) => {
            }
            Ok(FileKind::Level(_) | FileKind::Archive) => levels.push(path),
            Ok(FileKind::Path) => logs.push(path),
            Ok(FileKind::Setup | FileKind::Recording | FileKind::Lessons) => others.push(path),
            Err(error) => _ = first_refusal.get_or_insert(error),
        }
    }
    match (&levels[..], &logs[..], &others[..]) {
        ([], [], []) => match first_refusal {
            Some(error) => Err(error),
            None => bail!("there is no level among {}; add the level's own file", counted(paths.len(), "file")),
        },
        ([level], [], []) | ([] | [_], [], [level]) | ([], [level], []) => load(level, Vec::new()),
        ([level], [log], []) | ([_], [log], [level]) => {
            load(level, Command::open_path((*log).clone(), Mode::Walk, PathOptions::default()))
        }
        _ => {
            let mut paths = [levels, logs, others].concat();
            paths.sort();
            Ok(Opening::Ask(LevelChoice {
                heading: format!("Which of these {}?", counted(paths.len(), "file")),
                sources: paths.into_iter().map(|path| Source::File(path.clone())).collect(),
                request: LevelRequest::default(),
            }))
        }
    }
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
            .with("a.setup.json", b"{}")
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
