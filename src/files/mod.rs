//! Where bytes come from and go to. Readers and levels see only the [`Files`] trait, never the disk.

mod archive;
#[cfg(not(target_family = "wasm"))]
mod disk;
mod finder;
pub mod index;
mod memory;
mod text;

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};
use indicatif::HumanBytes;

pub use archive::{ArchiveFiles, PAK_SIGNATURE};
#[cfg(not(target_family = "wasm"))]
pub use disk::{Disk, write_atomically};
pub use finder::FileFinder;
pub use memory::MemoryFiles;
pub use text::{decode_stream, decode_text};

/// What a path names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Entry {
    File {
        length: u64,
    },
    Folder,
    /// A device or a pipe. Such an entry is never read, since the read might never end.
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "only a disk has these"))]
    Special,
}

/// A tree of files that can be read.
pub trait Files: Sync {
    fn entry(&self, path: &Path) -> io::Result<Entry>;

    /// Opens a path that [`entry`](Self::entry) has reported as a file. Prefer [`read`](Self::read), which
    /// makes that check.
    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>>;

    /// The paths of a folder's entries. Empty if the folder cannot be listed.
    fn list(&self, folder: &Path) -> Vec<PathBuf>;

    /// The canonical path of an existing entry. Two paths name the same entry if their canonical paths are equal.
    fn canonical(&self, path: &Path) -> Option<PathBuf>;

    /// A file's length, or an error if it has more than `limit` bytes.
    fn length_within(&self, path: &Path, limit: u64) -> Result<u64> {
        let length = self.length(path)?;
        ensure!(length <= limit, "the file has {}, over the limit of {}", HumanBytes(length), HumanBytes(limit));
        Ok(length)
    }

    /// Reads a whole file, or refuses it if it has more than `limit` bytes.
    fn read(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        self.length_within(path, limit)?;
        self.read_start(path, limit)
    }

    /// Reads at most the first `limit` bytes of a file.
    fn read_start(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(self.length(path)?.min(limit).try_into()?)?;
        self.open(path)?.take(limit).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    /// A file's length in bytes. Anything but a file is an error.
    fn length(&self, path: &Path) -> Result<u64> {
        match self.entry(path)? {
            Entry::File { length } => Ok(length),
            Entry::Folder => bail!("this is a folder; name a file inside it"),
            Entry::Special => bail!("this is not a regular file"),
        }
    }

    fn exists(&self, path: &Path) -> bool {
        self.entry(path).is_ok()
    }

    /// Whether `path` is known not to exist. Unlike `!exists`, this is false if the lookup fails for another
    /// reason, such as a folder without read permission.
    fn is_missing(&self, path: &Path) -> bool {
        self.entry(path).is_err_and(|error| error.kind() == io::ErrorKind::NotFound)
    }

    fn is_file(&self, path: &Path) -> bool {
        matches!(self.entry(path), Ok(Entry::File { .. }))
    }
}

/// The folder that a file is in, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Refuses a path with any other extension, so that a typing mistake in a path field cannot overwrite a level.
pub fn check_extension(path: &Path, extension: &str) -> Result<()> {
    let matches = path.extension().is_some_and(|end| end.eq_ignore_ascii_case(extension));
    ensure!(matches, "the name must end in .{extension}");
    Ok(())
}

/// A limit on input that depends on how much memory the program can address.
///
/// The second limit holds where addresses have 32 bits, as in a browser. Two levels must then fit in 4 GiB, since
/// the open one stays until the new one is whole.
pub const fn by_address_space(with_64_bits: u64, with_32_bits: u64) -> u64 {
    if usize::BITS < 64 { with_32_bits } else { with_64_bits }
}
