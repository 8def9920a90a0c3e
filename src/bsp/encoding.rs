//! A tree as bytes, and why bytes may be no tree. Whatever loading can compute again, such as bounds and packs, is left out.

use std::io;
use std::num::NonZeroU32;

use glam::Vec3;

use super::{Bsp, BuildOptions, Builder, Node};
use crate::geom::{Plane, Triangle};

const NODE_BYTES: usize = 32;
const TRIANGLE_BYTES: usize = 36;

/// The version of the `.bspw` format that this library writes. It is the only version so far.
pub(crate) const VERSION: u32 = 1;

/// Reports the file as damaged by `problem`, unless `condition` is true.
pub(super) fn require(condition: bool, problem: &'static str) -> Result<(), LoadError> {
    if condition { Ok(()) } else { Err(LoadError::Damaged(problem)) }
}

/// Takes little-endian numbers off the front of a slice.
pub(super) struct Decoder<'a>(pub &'a [u8]);

impl Decoder<'_> {
    fn bytes<const N: usize>(&mut self) -> Result<[u8; N], LoadError> {
        let (first, rest) = self.0.split_first_chunk().ok_or(LoadError::CutShort)?;
        self.0 = rest;
        Ok(*first)
    }

    pub fn u32(&mut self) -> Result<u32, LoadError> {
        self.bytes().map(u32::from_le_bytes)
    }

    pub fn u64(&mut self) -> Result<u64, LoadError> {
        self.bytes().map(u64::from_le_bytes)
    }

    fn f32(&mut self) -> Result<f32, LoadError> {
        self.bytes().map(f32::from_le_bytes)
    }

    pub fn f64(&mut self) -> Result<f64, LoadError> {
        self.bytes().map(f64::from_le_bytes)
    }

    pub fn vec3(&mut self) -> Result<Vec3, LoadError> {
        Ok(Vec3::new(self.f32()?, self.f32()?, self.f32()?))
    }

    pub fn triangle(&mut self) -> Result<Triangle, LoadError> {
        Ok(Triangle::new(self.vec3()?, self.vec3()?, self.vec3()?))
    }

    /// Reads a count, then that many items. The count is checked before anything is allocated for it.
    fn list<T>(
        &mut self,
        item_bytes: usize,
        mut item: impl FnMut(&mut Self) -> Result<T, LoadError>,
    ) -> Result<Vec<T>, LoadError> {
        let count = self.u32()? as usize;
        require(count <= self.0.len() / item_bytes, "a count is larger than the file")?;
        let mut items = Vec::with_capacity(count);
        for _ in 0..count {
            items.push(item(self)?);
        }
        Ok(items)
    }
}

/// A triangle's nine coordinates, as the bits of `f32`s.
pub(super) fn triangle_words(triangle: &Triangle) -> impl Iterator<Item = u32> + use<> {
    triangle.corners.into_iter().flat_map(|corner| corner.to_array().map(f32::to_bits))
}

fn node_words(node: &Node) -> [u32; NODE_BYTES / 4] {
    let Plane { normal, offset } = node.plane;
    let [x, y, z, offset, thickness] = [normal.x, normal.y, normal.z, offset, node.thickness].map(f32::to_bits);
    let [front, back] = [node.front, node.back].map(|child| child.map_or(0, NonZeroU32::get));
    [x, y, z, offset, thickness, front, back, node.references.len() as u32]
}

impl Bsp {
    pub(super) fn encode(&self, out: &mut Vec<u8>) {
        fn write_words(out: &mut Vec<u8>, words: impl IntoIterator<Item = u32>) {
            for word in words {
                out.extend(word.to_le_bytes());
            }
        }
        fn write_list<T, W: IntoIterator<Item = u32>>(out: &mut Vec<u8>, items: &[T], words: impl Fn(&T) -> W) {
            write_words(out, [items.len() as u32]);
            for item in items {
                write_words(out, words(item));
            }
        }
        let BuildOptions { builder, cut_weight, unbalance_weight, .. } = self.options;
        let cuts = self.cuts.try_into().unwrap_or(u32::MAX);
        write_words(
            out,
            [u32::from(builder == Builder::Classic), cut_weight.to_bits(), unbalance_weight.to_bits(), cuts],
        );
        write_list(out, &self.triangles, triangle_words);
        write_list(out, &self.nodes, node_words);
        write_list(out, &self.references, |index| [*index]);
        write_list(out, &self.pieces, triangle_words);
    }

    pub(super) fn decode(fields: &mut Decoder) -> Result<Self, LoadError> {
        let builder = [Builder::Fast, Builder::Classic].get(fields.u32()? as usize).copied();
        let builder = builder.ok_or(LoadError::Damaged("its builder is unknown"))?;
        let options = BuildOptions::default().with_builder(builder).with_weights(fields.f32()?, fields.f32()?);
        require(options.validate().is_ok(), "its weights are impossible")?;
        let cuts = fields.u32()? as usize;

        let triangles = fields.list(TRIANGLE_BYTES, Decoder::triangle)?;
        let mut tree = Self { cuts, ..Self::unbuilt(triangles, options) };
        // A node stores only its number of references. Its range starts where the previous node's ends.
        let mut reference_count = 0u32;
        tree.nodes = fields.list(NODE_BYTES, |fields| {
            let plane = Plane { normal: fields.vec3()?, offset: fields.f32()? };
            let thickness = fields.f32()?;
            let front = NonZeroU32::new(fields.u32()?);
            let back = NonZeroU32::new(fields.u32()?);
            let first = reference_count;
            reference_count = reference_count.saturating_add(fields.u32()?);
            Ok(Node { front, back, ..Node::new(plane, thickness, first..reference_count) })
        })?;
        tree.references = fields.list(4, Decoder::u32)?;
        tree.pieces = fields.list(TRIANGLE_BYTES, Decoder::triangle)?;
        require(reference_count as usize == tree.references.len(), "its nodes and references do not match")?;
        tree.check_contents()?;
        tree.check_links()?;
        tree.finish_loaded();
        Ok(tree)
    }

    fn check_contents(&self) -> Result<(), LoadError> {
        let is_usable_triangle = |index: &u32| self.triangles.get(*index as usize).is_some_and(Triangle::is_in_range);
        require(self.references.iter().all(is_usable_triangle), "a node refers to no usable triangle")?;
        let pieces_match = [0, self.references.len()].contains(&self.pieces.len());
        require(pieces_match && self.pieces.iter().all(Triangle::is_in_range), "its pieces are impossible")?;
        let has_valid_plane = |Node { plane, thickness, .. }: &Node| {
            (plane.normal.is_normalized() || plane.normal == Vec3::ZERO)
                && plane.offset.is_finite()
                && *thickness >= 0.0
        };
        require(self.nodes.iter().all(has_valid_plane), "a plane is impossible")
    }

    /// Checks that each node but the root has exactly one parent, at a lower index. The links then
    /// have no cycle, so every search ends.
    pub(super) fn check_links(&self) -> Result<(), LoadError> {
        let mut has_parent = vec![false; self.nodes.len()];
        for (index, node) in self.nodes.iter().enumerate() {
            require(index == 0 || has_parent[index], "a node has no parent")?;
            for child in node.children() {
                require(child > index && has_parent.get(child) == Some(&false), "its nodes are not a tree")?;
                has_parent[child] = true;
            }
        }
        require(!self.nodes.is_empty(), "it has no root")
    }
}

/// Why no tree was loaded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum LoadError {
    /// The reader failed.
    #[error(transparent)]
    Io(#[from] io::Error),
    /// The data does not start as a `.bspw` file does.
    #[error("this does not start as a .bspw file does; build it again from the level")]
    NotATree,
    /// The format has a version that this library does not know.
    #[error("the file has format version {0}, and this program reads version {VERSION}; update bspwalk")]
    UnknownVersion(u32),
    /// The data ends too soon.
    #[error("the file is cut short; copy it again, or build it again from the level")]
    CutShort,
    /// The data is not a valid tree. The text says in what way.
    #[error("the file is damaged: {0}; build it again from the level")]
    Damaged(&'static str),
}
