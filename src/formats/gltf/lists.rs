//! The document's lists, such as `nodes` and `meshes`.

use anyhow::{Context, Result, ensure};
use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::text::grouped;

/// The most items in each list. A parsed item takes hundreds of bytes, however few it has in the file.
pub const MAX_ITEMS: usize = 2_000_000;

/// Parsing this only counts, since an `IgnoredAny` has no size.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Lists {
    nodes: Vec<IgnoredAny>,
    meshes: Vec<IgnoredAny>,
    accessors: Vec<IgnoredAny>,
    buffer_views: Vec<IgnoredAny>,
    buffers: Vec<IgnoredAny>,
    materials: Vec<IgnoredAny>,
    textures: Vec<IgnoredAny>,
    images: Vec<IgnoredAny>,
    scenes: Vec<IgnoredAny>,
}

/// Refuses a document that is too large to parse. Any other fault is left to the parser, which names its place.
pub fn check_list_lengths(json: &str) -> Result<()> {
    let lists: Lists = serde_json::from_str(json).unwrap_or_default();
    for (name, items) in [
        ("nodes", lists.nodes),
        ("meshes", lists.meshes),
        ("accessors", lists.accessors),
        ("buffer views", lists.buffer_views),
        ("buffers", lists.buffers),
        ("materials", lists.materials),
        ("textures", lists.textures),
        ("images", lists.images),
        ("scenes", lists.scenes),
    ] {
        ensure!(items.len() <= MAX_ITEMS, "it has over {} {name}, which is the limit", grouped(MAX_ITEMS));
    }
    Ok(())
}

/// The item at `index` in the document's list of this name.
pub fn item<'a, T>(list: &'a [T], index: usize, name: &str) -> Result<&'a T> {
    list.get(index)
        .with_context(|| format!("it names {name}[{index}], but the file has {}; export it again", list.len()))
}

/// Its error names the place of the fault, as in `nodes[3].rotation`.
pub fn typed<T: serde::de::DeserializeOwned>(value: &serde_json::Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(crate::text::printable_error)
}
