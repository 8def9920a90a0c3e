//! The file of ATI's 2006 SDK: no header, and 40 bytes for each node, in preorder with the back subtree first.

use std::io::{self, BufReader, BufWriter, Read, Write};
use std::num::NonZeroU32;

use glam::DVec3;

use super::encoding::{Decoder, require, triangle_words};
use super::{Bsp, BuildOptions, Builder, LoadError, Node, ROOT};
use crate::geom::Triangle;

const NODE_BYTES: usize = 40;
const HAS_BACK: u32 = 1;
const HAS_FRONT: u32 = 2;

/// The contents of a file: a triangle and child flags for each node. Reading has checked that the
/// flags describe exactly one tree.
pub(crate) struct AtiNodes {
    pub triangles: Vec<Triangle>,
    flags: Vec<u32>,
}

impl AtiNodes {
    pub fn read(reader: impl Read) -> Result<Self, LoadError> {
        let max_nodes = BuildOptions::default().max_bytes / (size_of::<Node>() + NODE_BYTES);
        let mut reader = BufReader::new(reader);
        let mut record = [0; NODE_BYTES];
        let mut nodes = Self { triangles: Vec::new(), flags: Vec::new() };
        // The file has no node count. It ends when every child that the flags announce has been read.
        let mut pending_nodes = 1;
        while pending_nodes > 0 {
            reader.read_exact(&mut record).map_err(|error| match error.kind() {
                io::ErrorKind::UnexpectedEof => LoadError::CutShort,
                _ => error.into(),
            })?;
            let mut fields = Decoder(&record);
            let triangle = fields.triangle()?;
            let flags = fields.u32()?;
            require(flags <= HAS_BACK | HAS_FRONT, "a node's flags are not those of an ATI tree")?;
            require(triangle.is_in_range(), "a corner is not a usable number")?;
            require(nodes.flags.len() < max_nodes, "its tree would take over 2 GiB")?;
            pending_nodes = pending_nodes - 1 + flags.count_ones();
            nodes.triangles.push(triangle);
            nodes.flags.push(flags);
        }
        require(reader.read(&mut record)? == 0, "more data follows the tree")?;
        Ok(nodes)
    }

    pub fn into_tree(self) -> Bsp {
        let mut tree = Bsp::unbuilt(self.triangles, BuildOptions::default().with_builder(Builder::Classic));
        // The parent and the side of each child that is yet to come. The next node belongs to the top entry.
        let mut pending_children: Vec<(usize, u32)> = Vec::new();
        for ((id, flags), triangle) in (0u32..).zip(self.flags).zip(tree.triangles.iter()) {
            match pending_children.pop() {
                Some((parent, HAS_BACK)) => tree.nodes[parent].back = NonZeroU32::new(id),
                Some((parent, _)) => tree.nodes[parent].front = NonZeroU32::new(id),
                None => {}
            }
            for side in [HAS_FRONT, HAS_BACK] {
                if flags & side != 0 {
                    pending_children.push((id as usize, side));
                }
            }
            // The file has no planes, and a plane computed from a sliver can leave the subtrees metres on
            // the wrong side. An infinite thickness makes searches ignore the plane and use only the bounds.
            tree.nodes.push(Node::new(triangle.plane(), f32::INFINITY, id..id + 1));
            tree.references.push(id);
        }
        debug_assert!(pending_children.is_empty(), "the children {pending_children:?} are missing");
        tree.finish_loaded();
        tree
    }
}

impl Bsp {
    /// Reads a `.bsp` file of ATI's 2006 SDK. Every node is kept, and the file's pieces become
    /// the tree's triangles.
    ///
    /// The file does not say how it was built, so the weights are the defaults and the cuts are zero.
    ///
    /// # Errors
    ///
    /// If the reader fails, or the data is cut short, too long or not such a tree.
    pub fn load_ati(reader: impl Read) -> Result<Self, LoadError> {
        AtiNodes::read(reader).map(AtiNodes::into_tree)
    }

    /// Writes the tree's pieces as a `.bsp` file of ATI's 2006 SDK.
    ///
    /// # Errors
    ///
    /// Any error of the writer, and [`io::ErrorKind::InvalidInput`] if the tree is empty or was not
    /// built by [`Builder::Classic`].
    pub fn save_ati(&self, writer: impl Write) -> io::Result<()> {
        self.save_ati_around(DVec3::ZERO, writer)
    }

    /// The format has no origin of its own, so `origin` is added to every corner.
    pub(crate) fn save_ati_around(&self, origin: DVec3, writer: impl Write) -> io::Result<()> {
        if self.options.builder != Builder::Classic || self.nodes.iter().any(|node| node.references.len() != 1) {
            let message = "the ATI format only holds a tree of the classic builder, with one triangle in each node";
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        let mut writer = BufWriter::new(writer);
        let mut stack = vec![ROOT as usize];
        while let Some(index) = stack.pop() {
            let node = &self.nodes[index];
            let piece = Triangle::from(
                self.piece(node.slots().start).precise_corners().map(|corner| (origin + corner).as_vec3()),
            );
            let flags = node.back.map_or(0, |_| HAS_BACK) | node.front.map_or(0, |_| HAS_FRONT);
            for word in triangle_words(&piece).chain([flags]) {
                writer.write_all(&word.to_le_bytes())?;
            }
            stack.extend(node.children());
        }
        writer.flush()
    }
}
