//! The files that the Learn tab saves: a tree for Graphviz, and a sandbox's walls.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::files::check_extension;
use crate::formats::{FileKind, Role, check_replaces_only, sandbox};
use crate::inspect::dot::write_dot;
use crate::level::{Level, Source};
use crate::viewer::platform;
use crate::viewer::saves::{SavePath, Saves, SuggestedPath};

pub struct LearnFiles {
    dot: SuggestedPath,
    /// For walls that were not opened from a file of their own.
    new_sandbox: SuggestedPath,
    /// The file that the walls came from, or the suggested one once it has been saved to. A save with no typed path replaces it.
    own_sandbox: Option<PathBuf>,
}

impl LearnFiles {
    pub fn new(level: &Level, saves: &Saves) -> Self {
        Self {
            dot: SuggestedPath::new(&level.source, "dot", saves),
            new_sandbox: SuggestedPath::new(&Source::File("walls".into()), sandbox::FORMAT.extension, saves),
            own_sandbox: if let Source::File(path) = &level.source { Some(path.clone()) } else { None },
        }
    }

    pub fn refresh(&mut self, saves: &Saves) {
        self.dot.refresh(saves);
        self.new_sandbox.refresh(saves);
    }

    pub fn dot_path(&self) -> &Path {
        self.dot.path()
    }

    pub fn sandbox_path(&self) -> &Path {
        self.own_sandbox.as_deref().unwrap_or(self.new_sandbox.path())
    }

    pub fn save_dot(&self, level: &Level, path: SavePath, saves: &mut Saves) {
        let tree = Arc::clone(&level.tree);
        saves.start(self.dot.resolve(path), async move |path| {
            check_extension(path, "dot")?;
            platform::save(path, |out| Ok(write_dot(&tree, out)?))
        });
    }

    pub fn save_sandbox(&mut self, level: &Level, path: SavePath, saves: &mut Saves) {
        let Some(plan) = level.floor_plan().cloned() else { return };
        let path = match path {
            SavePath::Typed(path) => path,
            SavePath::Suggested => self.own_sandbox.get_or_insert_with(|| self.new_sandbox.resolve(path)).clone(),
        };
        saves.start(path, async move |path| {
            let is_sandbox = |kind| matches!(kind, FileKind::Level(reader) if reader.role == Role::Sandbox);
            check_replaces_only(platform::saved_files(), path, "sandbox", sandbox::FORMAT.version, is_sandbox)?;
            platform::save(path, |out| sandbox::write(&plan, out))
        });
    }
}
