//! The bytes that a document refers to: in the GLB, in a data URI, or in a file beside it.

use std::borrow::Cow;
use std::cell::{Cell, OnceCell};
use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result, anyhow, ensure};
use gltf_json::Root;
use indicatif::HumanBytes;

use super::compression::MeshoptView;
use super::lists::item;
use crate::files::{FileFinder, Files, by_address_space, folder_of};
use crate::formats::reader::MAX_FILE_BYTES;
use crate::mesh::Mesh;
use crate::text::quoted;

/// The most that all the compressed data of a file may unpack to.
const MAX_DECODED_BYTES: u64 = by_address_space(2 << 30, 256 << 20);

pub enum Resource {
    Bytes(Vec<u8>),
    File(PathBuf),
}

pub struct Buffers<'a> {
    pub root: &'a Root,
    folder: &'a Path,
    pub finder: FileFinder<'a>,
    /// The total length in bytes of the buffers that could be read.
    pub total_length: usize,
    /// A buffer that cannot be read keeps its error, which is reported only if something uses that buffer.
    buffers: Vec<Result<Rc<Cow<'a, [u8]>>>>,
    /// For each buffer view that has been used, what it unpacks to if it is compressed.
    decoded: Vec<OnceCell<Result<Option<Vec<u8>>>>>,
    decoded_length: Cell<u64>,
}

impl<'a> Buffers<'a> {
    pub fn open(
        root: &'a Root,
        binary: Option<&'a [u8]>,
        files: &'a dyn Files,
        path: &'a Path,
        mesh: &mut Mesh,
    ) -> Self {
        let mut this = Self {
            root,
            folder: folder_of(path),
            finder: FileFinder::new(files),
            total_length: 0,
            buffers: Vec::new(),
            decoded: root.buffer_views.iter().map(|_| OnceCell::new()).collect(),
            decoded_length: Cell::new(0),
        };
        let mut file_cache = HashMap::new();
        for buffer in &root.buffers {
            let bytes = match buffer.uri.as_deref().map(|uri| this.locate(uri)) {
                None => binary.map(|bytes| Rc::new(bytes.into())).context("it has no data"),
                Some(Err(error)) => Err(error),
                Some(Ok(Resource::Bytes(bytes))) => Ok(Rc::new(bytes.into())),
                Some(Ok(Resource::File(path))) => match file_cache.get(&path) {
                    Some(bytes) => Ok(Rc::clone(bytes)),
                    None => files
                        .read(&path, MAX_FILE_BYTES)
                        .map(|bytes| Rc::clone(file_cache.entry(path).or_insert(Rc::new(bytes.into())))),
                },
            };
            this.buffers.push(bytes);
        }
        this.total_length = this.buffers.iter().flatten().map(|buffer| buffer.len()).sum();
        mesh.other_files.extend(file_cache.into_keys());
        this
    }

    /// Decodes a data URI, or finds the file that `uri` names. Nothing is downloaded: for a web address, a
    /// local file of the same name is looked for.
    pub fn locate(&mut self, uri: &str) -> Result<Resource> {
        if let Ok(url) = data_url::DataUrl::process(uri) {
            return Ok(Resource::Bytes(url.decode_to_vec().ok().context("its embedded data is broken")?.0));
        }
        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
        let found = [&name, uri].into_iter().find_map(|name| self.finder.find(self.folder, name));
        found.map(Resource::File).with_context(|| format!("{} is missing; put it beside the level", quoted(&name)))
    }

    /// A buffer view's bytes, and its stride if it has one.
    pub fn view(&self, index: usize) -> Result<(&[u8], Option<usize>)> {
        let view = item(&self.root.buffer_views, index, "bufferViews")?;
        let bytes = match self.decoded[index].get_or_init(|| self.decode(view)) {
            Ok(Some(decoded)) => Ok(decoded.as_slice()),
            Ok(None) => {
                self.range(view.buffer.value(), view.byte_offset.map_or(0, |offset| offset.0), view.byte_length.0)
            }
            Err(error) => Err(anyhow!("{error:#}")),
        };
        Ok((bytes.with_context(|| format!("bufferViews[{index}]"))?, view.byte_stride.map(|stride| stride.0)))
    }

    fn range(&self, number: usize, offset: u64, length: u64) -> Result<&[u8]> {
        let buffer = item(&self.buffers, number, "buffers")?;
        let buffer = buffer.as_ref().map_err(|error| anyhow!("buffers[{number}]: {error:#}"))?;
        slice(buffer, offset, length).with_context(|| format!("buffers[{number}] is cut short; export it again"))
    }

    /// `None` for a view that is not compressed.
    fn decode(&self, view: &gltf_json::buffer::View) -> Result<Option<Vec<u8>>> {
        let Some(compressed) = MeshoptView::of(view)? else { return Ok(None) };
        self.count_decoded(compressed.decoded_length())?;
        compressed.decode(self.range(compressed.buffer, compressed.byte_offset, compressed.byte_length)?).map(Some)
    }

    /// Call before compressed data is unpacked to `length` bytes.
    pub fn count_decoded(&self, length: usize) -> Result<()> {
        self.decoded_length.set(self.decoded_length.get().saturating_add(length as u64));
        ensure!(
            self.decoded_length.get() <= MAX_DECODED_BYTES,
            "the compressed data unpacks to over {}, which is the limit",
            HumanBytes(MAX_DECODED_BYTES)
        );
        Ok(())
    }
}

pub fn slice(bytes: &[u8], offset: u64, length: u64) -> Option<&[u8]> {
    bytes.get(usize::try_from(offset).ok()?..)?.get(..usize::try_from(length).ok()?)
}
