//! The desktop program opens a link that is pasted into it, but it has no address and never uses the network.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::files::Files;
use crate::text::quoted;
use crate::viewer::platform::job::Job;

pub fn page_address() -> Option<String> {
    None
}

pub fn download(address: &str, _: fn(&dyn Files, &Path) -> Vec<PathBuf>) -> Result<Job<PathBuf>> {
    bail!("only the browser version opens an address; download {}, and open the file", quoted(address))
}

pub fn download_address(_: &Path) -> Option<String> {
    None
}
