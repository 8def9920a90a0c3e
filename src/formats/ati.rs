//! The `.bsp` file of ATI's 2006 SDK, as a level. `docs/formats.md` has its layout.

use anyhow::Result;
use glam::DVec3;

use super::head::FileHead;
use super::reader::{Contents, Reader, Role};
use crate::bsp::AtiNodes;
use crate::mesh::MeshBuilder;

pub const READER: Reader = Reader {
    names: &[".bsp"],
    extensions: &["bsp"],
    role: Role::SavedTree,
    is_line_based: false,
    signatures: &[],
    looks_like,
    read: |input| Box::pin(async move { read(&input.bytes) }),
    references: |_| Vec::new(),
};

/// The format has no signature. Without the extension, a file is recognised by its first node: a triangle of
/// 36 bytes, and then an `i32` of flags from 0 to 3.
fn looks_like(head: &FileHead) -> bool {
    head.is_binary() && (head.extension == "bsp" || matches!(head.bytes.get(36..40), Some([0..=3, 0, 0, 0])))
}

fn read(bytes: &[u8]) -> Result<Contents> {
    let mut nodes = AtiNodes::read(bytes)?;
    MeshBuilder::check_triangle_count(nodes.triangles.len())?;
    let mesh = MeshBuilder::of_triangles(&nodes.triangles, DVec3::ZERO).finish()?;
    for corner in nodes.triangles.iter_mut().flat_map(|triangle| &mut triangle.corners) {
        *corner = (corner.as_dvec3() - mesh.origin).as_vec3();
    }
    Ok(Contents { tree: Some(nodes.into_tree()), ..Contents::new(mesh) })
}
