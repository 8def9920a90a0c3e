//! Compiled maps of Quake (BSP29, BSP2), Half-Life (BSP30) and Quake III (IBSP 46).

mod brush_models;
mod cell_union;
mod classes;
mod convex;
mod entities;
#[cfg(test)]
mod hull_tests;
mod hulls;
mod lumps;
mod map_builder;
mod movers;
mod patches;
mod quake1;
mod quake1_textures;
mod quake3;
mod quake3_shaders;
#[cfg(test)]
pub mod testing;
#[cfg(test)]
mod tests;
mod translation;
mod triggers;

pub use classes::MapEntities;

use super::reader::{Reader, Role};

const QUAKE_3: &[u8] = b"IBSP\x2e\0\0\0";
/// Quake Live's maps are the same, with one more lump.
const QUAKE_LIVE: &[u8] = b"IBSP\x2f\0\0\0";

pub const READER: Reader = Reader {
    names: &["Quake", "Half-Life", "Quake III"],
    extensions: &["bsp"],
    role: Role::GameMap,
    is_line_based: false,
    signatures: &[b"\x1d\0\0\0", b"\x1e\0\0\0", b"BSP2", QUAKE_3, QUAKE_LIVE],
    looks_like: |_| false,
    read: |input| {
        Box::pin(async {
            if input.bytes.starts_with(b"IBSP") { quake3::read(input).await } else { quake1::read(input).await }
        })
    },
    references: |_| Vec::new(),
};
