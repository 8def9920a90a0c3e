//! A tree of files that is not on the disk. A folder exists wherever a file's path passes through one.

use std::collections::{BTreeMap, BTreeSet};
use std::io;
use std::path::{Component, Path, PathBuf};

use super::Entry;

/// Each file's length, and what opens it. No path leads outside the tree.
#[derive(Debug)]
pub struct FileIndex<T>(BTreeMap<PathBuf, (u64, T)>);

impl<T> Default for FileIndex<T> {
    fn default() -> Self {
        Self(BTreeMap::new())
    }
}

impl<T> FileIndex<T> {
    /// Returns the file that had this path before.
    pub fn insert(&mut self, path: &Path, length: u64, file: T) -> Option<T> {
        self.0.insert(normalized(path), (length, file)).map(|(_, old)| old)
    }

    pub fn get(&self, path: &Path) -> io::Result<&T> {
        Ok(&self.0.get(&normalized(path)).ok_or(io::ErrorKind::NotFound)?.1)
    }

    pub fn entry(&self, path: &Path) -> io::Result<Entry> {
        match self.0.get(&normalized(path)) {
            Some(&(length, _)) => Ok(Entry::File { length }),
            None if self.paths_under(path).next().is_some() => Ok(Entry::Folder),
            None => Err(io::ErrorKind::NotFound.into()),
        }
    }

    pub fn list(&self, folder: &Path) -> Vec<PathBuf> {
        let names: BTreeSet<_> = self.paths_under(folder).filter_map(|path| path.iter().next()).collect();
        names.into_iter().map(|name| folder.join(name)).collect()
    }

    pub fn canonical(&self, path: &Path) -> Option<PathBuf> {
        self.entry(path).is_ok().then(|| normalized(path))
    }

    /// The paths of the files at any depth under `folder`, relative to that folder.
    pub fn paths_under(&self, folder: &Path) -> impl Iterator<Item = &Path> + use<'_, T> {
        let folder = normalized(folder);
        self.0.range(folder.clone()..).map_while(move |(path, _)| path.strip_prefix(&folder).ok())
    }
}

/// The path relative to the root, with `.` and `..` resolved. A `..` at the root stays at the root.
fn normalized(path: &Path) -> PathBuf {
    let mut normalized = PathBuf::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => normalized.push(name),
            Component::ParentDir => _ = normalized.pop(),
            Component::CurDir | Component::RootDir | Component::Prefix(_) => {}
        }
    }
    normalized
}
