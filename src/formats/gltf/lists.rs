use anyhow::{Context, Result};

/// The item at `index` in the document's list of this name.
pub fn item<'a, T>(list: &'a [T], index: usize, name: &str) -> Result<&'a T> {
    list.get(index)
        .with_context(|| format!("it names {name}[{index}], but the file has {}; export it again", list.len()))
}

/// Its error names the place of the fault, as in `nodes[3].rotation`.
pub fn typed<T: serde::de::DeserializeOwned>(value: &serde_json::Value) -> Result<T> {
    serde_path_to_error::deserialize(value).map_err(crate::text::printable_error)
}
