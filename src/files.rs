//! Reading and writing whole files, so that a failure loses nothing.

use std::fs;
use std::io::{BufWriter, Read, Write};
use std::path::Path;

use anyhow::{Context, Result, ensure};
use indicatif::HumanBytes;

/// Only a regular file is opened, since a device or a pipe might never end.
fn open(path: &Path) -> Result<fs::File> {
    let metadata = fs::metadata(path)?;
    ensure!(!metadata.is_dir(), "this is a folder; name a file inside it");
    ensure!(metadata.is_file(), "this is not a regular file");
    Ok(fs::File::open(path)?)
}

/// Reads a file of at most `limit` bytes.
pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let length = open(path)?.metadata()?.len();
    ensure!(length <= limit, "the file has {}, over the limit of {}", HumanBytes(length), HumanBytes(limit));
    Ok(fs::read(path)?)
}

pub fn read_start(path: &Path, length: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    open(path)?.take(length).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// Writes to a temporary file and renames it, so that `path` is either whole or as it was.
pub fn write(path: &Path, fill: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<()> {
    let attempt = || {
        ensure!(fs::metadata(path).map_or(true, |there| there.is_file()), "something other than a file is there");
        // Through a link, the file that it points to is the one to replace.
        let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
        let folder = folder_of(&target);
        ensure!(folder.is_dir(), "the folder {} does not exist", folder.display());
        // `make_in` gives the permissions of any new file, where `tempfile_in` would make it private.
        let mut temporary = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
        let mut writer = BufWriter::new(temporary.as_file_mut());
        fill(&mut writer)?;
        writer.into_inner().map_err(|error| error.into_error())?.sync_all()?;
        temporary.persist(&target).map_err(|failure| failure.error)?;
        Ok(())
    };
    attempt().with_context(|| format!("cannot write {}", path.display()))
}

/// As [`write`], but the name must end in `extension`, so that a slip overwrites no level.
pub fn write_text(
    path: &Path,
    extension: &str,
    fill: impl FnOnce(&mut dyn Write) -> std::io::Result<()>,
) -> Result<()> {
    ensure!(
        path.extension().is_some_and(|end| end.eq_ignore_ascii_case(extension)),
        "the name must end in .{extension}"
    );
    write(path, |out| Ok(fill(out)?))
}

/// The folder that a file is in, which is `.` for a bare name.
pub fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn failed_write_leaves_the_old_file_and_nothing_else() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("kept");
        write(&path, |out| Ok(out.write_all(b"old")?)).unwrap();
        let failed = write(&path, |out| {
            out.write_all(b"half")?;
            anyhow::bail!("the disk is full")
        });
        assert!(failed.is_err());
        assert_eq!(read(&path, 3).unwrap(), b"old");
        assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 1);
        assert!(read(&path, 2).is_err());
    }
}
