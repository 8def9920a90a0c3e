//! Downloading the file that a link names, and the files that this file names in turn.

use std::collections::{BTreeSet, VecDeque};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result, anyhow, ensure};
use js_sys::Uint8Array;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use wasm_bindgen::prelude::*;
use web_sys::Url;

use super::files::{FILES, MAX_BATCH_BYTES, begin_batch, hold};
use super::page;
use crate::files::Files;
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

async fn download_all(url: &Url, references: References, progress: &Arc<TaskProgress>) -> Result<PathBuf> {
    let first = path_of(url);
    let mut bytes_left = MAX_BATCH_BYTES;
    begin_batch();
    fetch(&url.href(), &first, &mut bytes_left, progress).await.with_context(|| quoted(&url.href()))?;

    let mut waiting = VecDeque::from(references(FILES, &first));
    let mut seen = BTreeSet::from([first.clone()]);
    while let Some(path) = waiting.pop_front() {
        if !seen.insert(path.clone()) {
            continue;
        }
        ensure!(seen.len() <= MAX_FILES, "the link leads to over {MAX_FILES} files; put them in a zip");
        // The reader says what is missing, and whether the level can do without it.
        match fetch(&address_of(&path, url), &path, &mut bytes_left, progress).await {
            Ok(()) => waiting.extend(references(FILES, &path)),
            Err(error) => log::warn!("{}: {error:#}", quoted(&path.to_string_lossy())),
        }
        ensure!(!progress.is_cancelled(), "cancelled");
    }
    Ok(first)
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

async fn fetch(address: &str, path: &Path, bytes_left: &mut u64, progress: &TaskProgress) -> Result<()> {
    let stage = progress.begin("downloading");
    let goes_on = Closure::new(move |fraction| {
        stage.reach(fraction);
        !stage.is_cancelled()
    });
    let fetched = page::fetch_bytes(address, *bytes_left as f64, &goes_on).await;
    let message = |error: JsValue| anyhow!(String::from(error.unchecked_into::<js_sys::Error>().message()));
    let bytes: Uint8Array = fetched.map_err(message)?.unchecked_into();
    *bytes_left -= u64::from(bytes.length());
    hold(path, bytes, Some(address.into()));
    Ok(())
}
