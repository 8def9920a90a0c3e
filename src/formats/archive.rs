//! Choosing a level among the files of an archive.

use std::fmt;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::table::{ARCHIVE_EXTENSIONS, level_extensions, mesh_format_names};
use crate::files::ArchiveFiles;
use crate::text::{counted, printable, quoted};

/// The most names that an error lists.
const MAX_LISTED: usize = 100;

/// The error for an archive in which the user must choose.
#[derive(Clone, Debug)]
pub struct SeveralLevels {
    pub archive: PathBuf,
    pub levels: Vec<PathBuf>,
}

impl std::error::Error for SeveralLevels {}

impl fmt::Display for SeveralLevels {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let example = printable(&self.archive.join(&self.levels[0]).to_string_lossy());
        write!(f, "it holds {}; name one, as in {example}: {}", counted(self.levels.len(), "level"), list(&self.levels))
    }
}

fn list(levels: &[PathBuf]) -> String {
    let names: Vec<String> = levels.iter().take(MAX_LISTED).map(|level| quoted(&level.to_string_lossy())).collect();
    names.join(", ") + if levels.len() > MAX_LISTED { ", ..." } else { "" }
}

/// The path in `files` of the level that `wanted` names, or of the only level. A name may be in any
/// letter case, and may leave out the folders and the extension.
pub fn choose_level(files: &ArchiveFiles, archive: &Path, wanted: Option<&Path>) -> Result<PathBuf> {
    let all: Vec<PathBuf> =
        files.paths().filter(|path| has_extension(path, level_extensions())).map(PathBuf::from).collect();
    let mut levels = all.clone();
    // So that dm2 comes before dm10.
    levels.sort_by_cached_key(|level| (level.to_string_lossy().replace(char::is_numeric, ""), level.as_os_str().len()));
    if let Some(wanted) = wanted {
        if files.paths().any(|path| path == wanted) {
            return Ok(wanted.into());
        }
        let lower = |path: &Path| PathBuf::from(path.to_string_lossy().to_lowercase());
        levels
            .retain(|level| [level, &level.with_extension("")].iter().any(|name| lower(name).ends_with(lower(wanted))));
    }
    match (levels.len(), wanted) {
        (1, _) => Ok(levels.remove(0)),
        (0, Some(wanted)) if !all.is_empty() => {
            bail!("it has no level named {}, but has {}", quoted(&wanted.to_string_lossy()), list(&all))
        }
        (0, _) => match files.paths().find(|path| has_extension(path, ARCHIVE_EXTENSIONS)) {
            Some(inner) => {
                bail!("it holds another archive, {}; unpack it, and open that", quoted(&inner.to_string_lossy()))
            }
            None => bail!("the archive holds no level; it needs a compiled map, or an {} file", mesh_format_names()),
        },
        _ => Err(SeveralLevels { archive: archive.into(), levels }.into()),
    }
}

/// A name that starts with a dot never matches, since macOS packs a `._` file beside each real one.
pub fn has_extension(path: &Path, extensions: impl IntoIterator<Item = &'static str>) -> bool {
    let extension = path.extension().unwrap_or_default();
    let is_hidden = path.file_name().is_some_and(|name| name.as_encoded_bytes().starts_with(b"."));
    !is_hidden && extensions.into_iter().any(|known| extension.eq_ignore_ascii_case(known))
}
