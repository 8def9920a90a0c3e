//! The files in a zip archive, or in one of Quake's `.pak` files. Each is unpacked into memory when it is read.

use std::io::{self, Cursor, Read};
use std::ops::Range;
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

const DAMAGED: &str = "the archive is damaged or cut short; pack or download it again";

pub const PAK_SIGNATURE: &[u8] = b"PACK";

/// An entry of a `.pak`'s directory has a name of this many bytes, and then its file's offset and length.
const PAK_NAME_BYTES: usize = 56;
const MAX_PAK_FILES: usize = 100_000;

pub struct ArchiveFiles {
    store: Store,
    /// Each file's number in the archive.
    index: FileIndex<usize>,
}

enum Store {
    Zip(Mutex<ZipArchive<Cursor<Vec<u8>>>>),
    /// With each file's range of the bytes.
    Pak(Vec<u8>, Vec<Range<usize>>),
}

/// The offset and the length that `field` starts with, if they lie within the archive.
fn pak_range(archive: &[u8], field: &[u8]) -> Option<Range<usize>> {
    let [offset, length] = bytemuck::pod_read_unaligned::<[u32; 2]>(field.get(..8)?).map(|number| number as usize);
    Some(offset..offset.checked_add(length)?).filter(|range| range.end <= archive.len())
}

impl ArchiveFiles {
    pub fn new(bytes: Vec<u8>) -> Result<Self> {
        if bytes.starts_with(PAK_SIGNATURE) { Self::of_pak(bytes) } else { Self::of_zip(bytes) }
    }

    fn of_pak(bytes: Vec<u8>) -> Result<Self> {
        let directory = &bytes[pak_range(&bytes, &bytes[PAK_SIGNATURE.len()..]).context(DAMAGED)?];
        let entries = directory.chunks_exact(PAK_NAME_BYTES + 8);
        ensure!(entries.len() <= MAX_PAK_FILES, "it has over {MAX_PAK_FILES} files, which is the limit");
        let (mut index, mut ranges) = (FileIndex::default(), Vec::new());
        for (name, place) in entries.map(|entry| entry.split_at(PAK_NAME_BYTES)) {
            let name = decode_text(name.split(|byte| *byte == 0).next().unwrap_or_default()).replace('\\', "/");
            let range = pak_range(&bytes, place).context(DAMAGED)?;
            index.insert(name.as_ref(), range.len() as u64, ranges.len());
            ranges.push(range);
        }
        Ok(Self { store: Store::Pak(bytes, ranges), index })
    }

    fn of_zip(bytes: Vec<u8>) -> Result<Self> {
        let archive = contain_panic(|| ZipArchive::new(Cursor::new(bytes))).context(DAMAGED)?;
        let mut index = FileIndex::default();
        let mut total = 0u64;
        for number in 0..archive.len() {
            let entry = archive.by_index_data(number).context(DAMAGED)?;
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
        Ok(Self { store: Store::Zip(Mutex::new(archive)), index })
    }

    /// The path of every file, sorted.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        self.index.paths_under(Path::new(""))
    }

    /// Reads no more than `limit` bytes, nor more than the archive says that the file has. A whole file's checksum is checked.
    fn unpack(&self, number: usize, limit: u64) -> Result<Vec<u8>> {
        let mut archive = match &self.store {
            Store::Zip(archive) => archive.lock().unwrap_or_else(PoisonError::into_inner),
            Store::Pak(bytes, ranges) => {
                let file = &bytes[ranges[number].clone()];
                return Ok(file[..limit.min(file.len() as u64) as usize].to_vec());
            }
        };
        let file = archive.by_index(number)?;
        let size = file.size();
        let mut bytes = Vec::new();
        file.take(if limit < size { limit } else { size + 1 }).read_to_end(&mut bytes)?;
        ensure!(bytes.len() as u64 == size.min(limit), "its length is wrong");
        Ok(bytes)
    }
}

impl Files for ArchiveFiles {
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

impl std::fmt::Debug for ArchiveFiles {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_list().entries(self.paths()).finish()
    }
}
