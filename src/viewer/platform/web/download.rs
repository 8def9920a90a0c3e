//! Downloading the file that a link names, and the files that this file names in turn.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, anyhow, ensure};
use indicatif::HumanBytes;
use js_sys::Uint8Array;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use wasm_bindgen::prelude::*;
use web_sys::Url;

use super::files::{FILES, MAX_BATCH_BYTES, begin_batch, hold};
use super::page;
use crate::files::Files;
use crate::formats::has_extension;
use crate::task::TaskProgress;
use crate::text::quoted;
use crate::viewer::platform::job::Job;

const MAX_FILES: usize = 1000;

/// Lists the paths of the files that a file refers to.
type References = fn(&dyn Files, &Path) -> Vec<PathBuf>;

/// `address` may be relative to the page. The job ends with the path at which the file is held.
pub fn download(address: &str, references: References) -> Result<Job<PathBuf>> {
    let url = Url::new_with_base(address, &page::address()).ok();
    let url = url.filter(|url| matches!(url.protocol().as_str(), "http:" | "https:"));
    let url = url.with_context(|| format!("{} is no web address", quoted(address)))?;
    Ok(Job::driven_by(|progress, sender| {
        wasm_bindgen_futures::spawn_local(async move {
            drop(sender.send(download_all(&url, references, &progress).await));
        });
    }))
}

async fn download_all(url: &Url, references: References, progress: &TaskProgress) -> Result<PathBuf> {
    let mut bytes_left = MAX_BATCH_BYTES;
    let (bytes, redirected) =
        fetch(&url.href(), &mut bytes_left, progress).await.map_err(|error| failure(&url.href(), &error))?;
    let first = path_of(&redirected);
    begin_batch();
    hold(&first, bytes, Some(url.href()));

    let mut waiting = VecDeque::from(references(FILES, &first));
    let mut seen = BTreeSet::from([first.clone()]);
    while let Some(path) = waiting.pop_front() {
        if !seen.insert(path.clone()) {
            continue;
        }
        ensure!(seen.len() <= MAX_FILES, "the link leads to over {MAX_FILES} files; put them in a zip");
        let address = address_of(&path, &redirected);
        match fetch(&address, &mut bytes_left, progress).await {
            Ok((bytes, _)) => {
                hold(&path, bytes, Some(address));
                waiting.extend(references(FILES, &path));
            }
            // The reader says what is missing, and whether the level can do without it.
            Err(error) if error.name() == "NotFoundError" => {}
            Err(error) if error.name() != "RangeError" && only_affects_looks(&path) => {
                log::warn!("{:#}", failure(&address, &error))
            }
            Err(error) => return Err(failure(&address, &error)),
        }
        ensure!(!progress.is_cancelled(), "cancelled");
    }
    Ok(first)
}

fn only_affects_looks(path: &Path) -> bool {
    image::ImageFormat::from_path(path).is_ok() || has_extension(path, ["mtl", "ktx2"])
}

fn failure(address: &str, error: &js_sys::Error) -> anyhow::Error {
    if error.name() == "RangeError" {
        return anyhow!("its files are over {}, which is the limit in a browser", HumanBytes(MAX_BATCH_BYTES));
    }
    anyhow!("{}: {}", quoted(address), error.message())
}

/// The address's whole path, so that `level.obj` of two sites or folders never share textures or a setup.
fn path_of(url: &Url) -> PathBuf {
    Path::new(&url.host()).join(percent_decode_str(&url.pathname()).decode_utf8_lossy().trim_start_matches('/'))
}

/// The inverse of [`path_of`], on the host of `url`. No name in a file can lead to another host.
fn address_of(path: &Path, url: &Url) -> String {
    const ESCAPED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_');
    let on_host: PathBuf = path.iter().skip(1).collect();
    format!("{}/{}", url.origin(), utf8_percent_encode(&on_host.to_string_lossy(), ESCAPED))
}

/// The bytes, and the address that any redirects have led to.
async fn fetch(
    address: &str,
    bytes_left: &mut u64,
    progress: &TaskProgress,
) -> Result<(Uint8Array, Url), js_sys::Error> {
    let stage = progress.begin("downloading");
    let goes_on = Closure::new(move |fraction| {
        stage.reach(fraction);
        !stage.is_cancelled()
    });
    let fetched: js_sys::Array = page::fetch_bytes(address, *bytes_left as f64, &goes_on).await?.into();
    let bytes = Uint8Array::from(fetched.get(0));
    *bytes_left -= u64::from(bytes.length());
    Ok((bytes, Url::new(&fetched.get(1).as_string().unwrap_or_default())?))
}
