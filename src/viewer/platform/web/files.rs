//! The browser's stand-in for a disk: one folder of what was dropped, picked or fetched for a link during this
//! visit, and the program's own files in the browser's storage.

use std::cell::RefCell;
use std::io::{self, Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use anyhow::{Context, Result, anyhow};
use js_sys::Uint8Array;

use super::page;
use crate::files::index::FileIndex;
use crate::files::{Entry, Files, MemoryFiles};
use crate::level::{Level, Source};
use crate::text::printable;
use crate::viewer::platform::job::Job;

pub static FILES: &dyn Files = &BrowserFiles;

/// The most that one drop, pick or link may bring.
pub const MAX_BATCH_BYTES: u64 = 512 << 20;

/// If a batch arrives while more than this is held, the earlier files are let go.
const MAX_EARLIER_BYTES: u64 = 2 * MAX_BATCH_BYTES;

/// A file in this folder is the item of the browser's storage whose key is `bspwalk/` and the rest of the path.
const STORAGE_FOLDER: &str = "[browser storage]";

pub const OPEN_HINT: &str = "a link or an address";

pub const HAS_PATHS: bool = false;

struct HeldFile {
    /// In JavaScript's memory, which leaves the program's own 4 GiB to the level.
    bytes: Uint8Array,
    address: Option<String>,
}

thread_local! {
    static HELD: RefCell<FileIndex<HeldFile>> = RefCell::default();
    /// The files of the same names that the last batch has replaced.
    static REPLACED: RefCell<Vec<(PathBuf, HeldFile)>> = RefCell::default();
}

/// Call before the files of a drop, a pick or a link are held.
pub fn begin_batch() {
    REPLACED.take();
    HELD.with_borrow_mut(|held| {
        let total: u64 = held.paths_under(Path::new("")).filter_map(|path| held.get(path).ok()).map(length).sum();
        if total > MAX_EARLIER_BYTES {
            *held = FileIndex::default();
        }
    });
}

/// `address` is where the file was downloaded from.
pub fn hold(path: &Path, bytes: Uint8Array, address: Option<String>) {
    let file = HeldFile { bytes, address };
    if let Some(old) = HELD.with_borrow_mut(|held| held.insert(path, length(&file), file)) {
        REPLACED.with_borrow_mut(|replaced| replaced.push((path.into(), old)));
    }
}

/// A batch that fails to open gives way to the files that it has replaced, since the open level may be read again.
pub fn end_batch(has_opened: bool) {
    for (path, file) in REPLACED.take().into_iter().filter(|_| !has_opened) {
        HELD.with_borrow_mut(|held| held.insert(&path, length(&file), file));
    }
}

fn length(file: &HeldFile) -> u64 {
    file.bytes.length().into()
}

pub fn download_address(path: &Path) -> Option<String> {
    HELD.with_borrow(|held| held.get(path).ok()?.address.clone())
}

/// `None` if the user has turned the storage off.
pub fn storage() -> Option<web_sys::Storage> {
    web_sys::window()?.local_storage().ok()?
}

fn storage_key(path: &Path) -> Option<String> {
    Some(format!("bspwalk/{}", path.strip_prefix(STORAGE_FOLDER).ok()?.display()))
}

fn stored_text(path: &Path) -> Option<String> {
    let key = storage_key(path)?;
    storage()?.get_item(&key).ok()?
}

struct BrowserFiles;

impl Files for BrowserFiles {
    fn entry(&self, path: &Path) -> io::Result<Entry> {
        match stored_text(path) {
            Some(text) => Ok(Entry::File { length: text.len() as u64 }),
            None => HELD.with_borrow(|held| held.entry(path)),
        }
    }

    fn open(&self, path: &Path) -> io::Result<Box<dyn Read + '_>> {
        match stored_text(path) {
            Some(text) => Ok(Box::new(Cursor::new(text))),
            None => HELD.with_borrow(|held| Ok(Box::new(Unread(held.get(path)?.bytes.clone())) as _)),
        }
    }

    fn list(&self, folder: &Path) -> Vec<PathBuf> {
        HELD.with_borrow(|held| held.list(folder))
    }

    fn canonical(&self, path: &Path) -> Option<PathBuf> {
        HELD.with_borrow(|held| held.canonical(path))
    }
}

/// The rest of a file that is being read.
struct Unread(Uint8Array);

impl Read for Unread {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.length().min(buffer.len() as u32);
        self.0.subarray(0, count).copy_to(&mut buffer[..count as usize]);
        self.0 = self.0.subarray(count, self.0.length());
        Ok(count as usize)
    }
}

/// A download replaces nothing, and the page cannot read it.
pub fn saved_files() -> &'static dyn Files {
    static NONE: LazyLock<MemoryFiles> = LazyLock::new(MemoryFiles::default);
    &*NONE
}

/// Hands the file over as a download.
pub fn save(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let name = path.file_name().context("the file needs a name")?;
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    let bytes = Uint8Array::from(bytes.as_slice());
    page::save_bytes(&name.to_string_lossy(), &bytes);
    Ok(())
}

pub fn save_own(path: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let (storage, key) = storage().zip(storage_key(path)).context("the browser's storage is turned off")?;
    let mut bytes = Vec::new();
    write(&mut bytes)?;
    storage.set_item(&key, str::from_utf8(&bytes)?).map_err(|_| anyhow!("the browser's storage is full"))
}

pub fn delete_own(path: &Path) -> Result<()> {
    let Some((storage, key)) = storage().zip(storage_key(path)) else { return Ok(()) };
    storage.remove_item(&key).map_err(|_| anyhow!("the browser's storage cannot be changed"))
}

pub fn settings_path() -> Option<PathBuf> {
    storage().map(|_| Path::new(STORAGE_FOLDER).join("settings.json"))
}

/// Files of an earlier visit are gone.
pub fn can_reopen(level: &Path) -> bool {
    level.ancestors().any(|path| FILES.is_file(path))
}

/// A download has only a name. It counts as lying beside the level, so that a setup or a recording names the level alone.
pub fn path_to_save(typed: PathBuf, suggested: &Path) -> PathBuf {
    suggested.with_file_name(typed.file_name().unwrap_or_default())
}

pub fn save_place(path: &Path) -> String {
    format!("{} in your downloads", full_path(path.file_name().unwrap_or_default().as_ref()))
}

pub fn full_path(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

pub fn expand_home(typed: &str) -> PathBuf {
    typed.into()
}

pub fn files_note() -> String {
    "Drop or pick a level with its textures, or drop its folder. Files stay on this machine. \
     Only the desktop program opens FBX, and reloads a file when it changes."
        .into()
}

/// The job ends at once with no file, since the picked files arrive as dropped ones do.
pub fn choose_file() -> Job<Option<PathBuf>> {
    page::open_picker();
    Job::start(async |_| Ok(None))
}

/// A browser hands over a copy of a file, so no change of the file is ever seen.
#[derive(Clone, Debug, Default)]
pub struct FileWatch {}

impl FileWatch {
    pub fn start(_: &Source) -> Self {
        Self {}
    }

    pub fn add_files_of(&mut self, _: &Level) {}

    pub fn poll(&mut self) -> bool {
        false
    }

    pub fn check_is_whole(&self) -> Result<()> {
        Ok(())
    }
}
