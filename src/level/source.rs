//! Where a level comes from.

use std::fmt;
use std::path::{Path, PathBuf};

use super::BuiltIn;
use crate::files::Files;
use crate::text::printable;

#[derive(Clone, Debug, PartialEq)]
pub enum Source {
    BuiltIn(&'static BuiltIn),
    File(PathBuf),
    /// A level in a zip archive, by its path there or by a part of that path.
    Packed {
        archive: PathBuf,
        entry: PathBuf,
    },
}

impl Default for Source {
    fn default() -> Self {
        Self::BuiltIn(&BuiltIn::ALL[0])
    }
}

impl Source {
    /// `name` is a path relative to `folder`. If no such file exists, it may be a built-in scene's name,
    /// or go on into an archive, as `maps.zip/castle.obj` does. It may have been written on Windows, with backslashes.
    pub fn named(files: &dyn Files, name: &Path, folder: &Path) -> Self {
        let mut path = folder.join(name);
        if let Some(name) = name.to_str().filter(|_| !files.exists(&path)) {
            path = folder.join(name.replace('\\', std::path::MAIN_SEPARATOR_STR));
        }
        match name.to_str().and_then(BuiltIn::named) {
            Some(scene) if !files.is_file(&path) => Self::BuiltIn(scene),
            _ => match path.ancestors().skip(1).find(|ancestor| files.is_file(ancestor)) {
                Some(archive) => {
                    Self::Packed { archive: archive.into(), entry: path.iter().skip(archive.iter().count()).collect() }
                }
                None => Self::File(path),
            },
        }
    }

    /// A name that [`named`](Self::named) finds this level by, from any folder.
    pub fn absolute_name(&self, files: &dyn Files) -> PathBuf {
        let absolute = |path: &Path| files.canonical(path).unwrap_or_else(|| path.to_owned());
        match self {
            Self::BuiltIn(scene) => scene.name.into(),
            Self::File(path) => absolute(path),
            Self::Packed { archive, entry } => absolute(archive).join(entry),
        }
    }

    /// The name to write into a file in `folder`. It is relative where the level is near, so that the two can move together.
    pub fn name_from(&self, files: &dyn Files, folder: &Path) -> PathBuf {
        const MAX_PARENT_STEPS: usize = 3;
        let level = self.absolute_name(files);
        let folder = files.canonical(folder).unwrap_or_else(|| folder.to_owned());
        for (steps, ancestor) in folder.ancestors().take(MAX_PARENT_STEPS + 1).enumerate() {
            let is_root = ancestor.parent().is_none();
            if !is_root && let Ok(rest) = level.strip_prefix(ancestor) {
                let rest = rest.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
                return ("../".repeat(steps) + &rest).into();
            }
        }
        level
    }

    /// The file that holds the level.
    pub fn file(&self) -> Option<&Path> {
        match self {
            Self::BuiltIn(_) => None,
            Self::File(path) | Self::Packed { archive: path, .. } => Some(path),
        }
    }

    /// A path for a file that goes with this level: the level's own path with another extension. If the level
    /// already has that extension, `.new` is put before it.
    pub fn beside(&self, extension: &str) -> PathBuf {
        match self {
            Self::BuiltIn(scene) => Path::new(scene.name).with_extension(extension),
            Self::File(path) if path.extension() == Some(extension.as_ref()) => {
                path.with_extension(format!("new.{extension}"))
            }
            Self::File(path) => path.with_extension(extension),
            Self::Packed { archive, entry } => {
                archive.with_file_name(entry.file_name().unwrap_or_default()).with_extension(extension)
            }
        }
    }

    /// Like [`beside`](Self::beside), but adds a number to the name if a file of that name exists.
    pub fn unused_beside(&self, files: &dyn Files, extension: &str) -> PathBuf {
        let plain = self.beside(extension);
        let numbered = (2..1000).map(|number| self.beside(&format!("{number}.{extension}")));
        std::iter::once(plain.clone()).chain(numbered).find(|path| !files.exists(path)).unwrap_or(plain)
    }

    /// The name without its folder.
    pub fn title(&self) -> String {
        match self {
            Self::BuiltIn(scene) => scene.name.into(),
            Self::File(path) | Self::Packed { entry: path, .. } => {
                printable(&path.file_name().unwrap_or(path.as_os_str()).to_string_lossy())
            }
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BuiltIn(scene) => f.write_str(scene.name),
            Self::File(path) => f.write_str(&printable(&path.to_string_lossy())),
            Self::Packed { archive, entry } => f.write_str(&printable(&archive.join(entry).to_string_lossy())),
        }
    }
}
