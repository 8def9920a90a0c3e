//! The files in a zip archive. Each is unpacked into memory when it is read.

use std::io::{self, Cursor, Read};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::HumanBytes;
use zip::ZipArchive;

use super::index::FileIndex;
use super::{Entry, Files, by_address_space, decode_text};
use crate::panics::contain_panic;

/// The most that all the files of an archive may unpack to.
const MAX_UNPACKED_BYTES: u64 = by_address_space(4 << 30, 1 << 30);

pub struct ZipFiles {
    archive: Mutex<ZipArchive<Cursor<Vec<u8>>>>,
    /// Each file's number in the archive.
    index: FileIndex<usize>,
}

impl ZipFiles {
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        let damaged = "the archive is damaged or cut short; pack or download it again";
        let archive = contain_panic(|| ZipArchive::new(Cursor::new(bytes))).context(damaged)?;
        let mut index = FileIndex::default();
        let mut total = 0u64;
        for number in 0..archive.len() {
            let entry = archive.by_index_data(number).context(damaged)?;
            total = total.saturating_add(entry.size());
            if entry.is_file() {
                // Windows packs a name in the local code page, and some of its tools with backslashes.
                index.insert(decode_text(entry.name_raw()).replace('\\', "/").as_ref(), entry.size(), number);
            }
        }
        ensure!(
            total <= MAX_UNPACKED_BYTES,
            "the archive unpacks to {}, over the limit of {}; unpack it, and open the level inside",
            HumanBytes(total),
            HumanBytes(MAX_UNPACKED_BYTES)
        );
        Ok(Self { archive: Mutex::new(archive), index })
    }

    /// The path of every file, sorted.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.index.paths_under(Path::new(""))
    }

    /// Reads no more than `limit` bytes, nor more than the archive says that the file has. A whole file's checksum is checked.
    fn unpack(&self, number: usize, limit: u64) -> Result<Vec<u8>> {
        let mut archive = self.archive.lock().unwrap_or_else(PoisonError::into_inner);
        let file = archive.by_index(number)?;
        let size = file.size();
        let mut bytes = Vec::new();
        file.take(if limit < size { limit } else { size + 1 }).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 == size.min(limit), "its length is wrong");
        Ok(bytes)
    }
}

impl Files for ZipFiles {
    fn entry(&self, path: &Path) -> io::Result<Entry> {
        self.index.entry(path)
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        Ok(Box::new(Cursor::new(self.read_start(path, u64::MAX).map_err(io::Error::other)?)))
    }

    fn read_start(&self, path: &Path, limit: u64) -> Result<Vec<u8>> {
        let number = *self.index.get(path)?;
        let advice = |error| anyhow!("it cannot be unpacked ({error}); unpack the archive with another program");
        contain_panic(|| self.unpack(number, limit)).map_err(advice)
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        self.index.list(folder)
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        self.index.canonical(path)
    }
}

impl std::fmt::Debug for ZipFiles {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.paths()).finish()
    }
}
