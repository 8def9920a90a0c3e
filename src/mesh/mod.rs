//! What is drawn: vertices, faces, materials and images.

mod builder;
mod collision;
mod floor_plan;
mod map_source;
mod marker;
mod material;
#[cfg(feature = "viewer")]
mod mip_chain;
mod nodes;
mod polygon;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{DVec3, Mat3, Vec2, Vec3};
use serde::{Deserialize, Serialize};

pub use builder::{HIDDEN_SUFFIX, MeshBuilder, intern, normal_matrix, short_name};
pub use collision::{ColliderKind, Collision, Convention, Game, GameMode, MAP_UNIT};
pub use floor_plan::FloorPlan;
pub use map_source::{LiquidKind, MapSource, PlacedModel};
pub use marker::{Marker, MarkerKind, is_start_name};
pub use material::{Image, Lighting, Material, Texture, Wrap, srgb_from_linear};
#[cfg(feature = "viewer")]
pub use mip_chain::MipChain;
pub use nodes::{Nodes, without_note};
pub use polygon::{MAX_CORNERS, triangulate};

use crate::files::ArchiveFiles;
use crate::geom::Triangle;

/// A level's surfaces, in the file's own axes and units.
#[derive(Debug, Default)]
pub struct Mesh {
    /// The point, in the file's coordinates, that positions are measured from. It is near the level, so that
    /// `f32` positions stay precise however far the level is from the file's own origin.
    pub origin: DVec3,
    pub positions: Vec<Vec3>,
    /// One for each position.
    pub shading: Vec<Shading>,
    /// Every face in the file's order, including skipped ones, so that a face's index is its triangle's number.
    pub faces: Vec<Face>,
    pub objects: Vec<String>,
    pub materials: Vec<Material>,
    pub images: Vec<Image>,
    /// The archive that the images' files are in, if the level came from one.
    pub archive: Option<Arc<ArchiveFiles>>,
    pub lightmap: Option<Lightmap>,
    /// The names of the objects and materials that the file does not mean to be drawn.
    pub hidden: BTreeSet<String>,
    pub markers: Vec<Marker>,
    pub nodes: Nodes,
    pub map: Option<MapSource>,
    /// For each face, the entity that it is a part of. Empty in a level with none.
    pub entity_of_face: Vec<Option<u16>>,
    pub collision: Collision,
    /// The walls that the faces were made from, if the level is a sandbox.
    pub floor_plan: Option<FloorPlan>,
    pub summary: Summary,
    /// The material and buffer files that were read, and the paths at which missing files were expected.
    pub other_files: Vec<PathBuf>,
    /// What was missing or passed over, for the user to read.
    pub warnings: Vec<String>,
}

/// Light that was baked into the level.
#[derive(Debug)]
pub struct Lightmap {
    /// An index into [`Mesh::images`]. A value of 128 leaves a surface's colour as it is.
    pub image: usize,
    /// One for each position.
    pub uvs: Vec<Vec2>,
}

/// What a vertex has besides its position.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Shading {
    /// Zero for flat shading, which uses the face's own normal.
    pub normal: Vec3,
    /// Texture coordinates, measured from the image's top left corner.
    pub uv: Vec2,
    /// In sRGB. It multiplies the material's colour.
    pub color: [u8; 3],
}

impl Default for Shading {
    fn default() -> Self {
        Self { normal: Vec3::ZERO, uv: Vec2::ZERO, color: [255; 3] }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Face {
    pub corners: [u32; 3],
    pub object: u32,
    pub material: u32,
}

impl Face {
    /// A skipped face has all its corners on one vertex.
    pub fn is_skipped(&self) -> bool {
        self.corners[0] == self.corners[1]
    }
}

/// Counts of the file's own triangles, and the area of those that were kept, at the file's full precision.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Summary {
    pub kept: usize,
    pub skipped: usize,
    /// The triangles that were made to collide with, which the other counts and the area leave out.
    pub colliders: usize,
    pub area: f64,
    /// The bounds take in the colliders, and leave out a sky.
    pub min: DVec3,
    pub max: DVec3,
}

impl Mesh {
    /// Every file that the mesh depends on, besides the level's own and those in its archive.
    pub fn files(&self) -> impl Iterator<Item = &PathBuf> {
        let images = self.images.iter().flat_map(|image| match image {
            Image::File { path, mask } => [Some(path), mask.as_ref()],
            Image::Embedded { .. } | Image::Pixels(_) => [None; 2],
        });
        self.other_files.iter().chain(images.flatten()).filter(|_| self.archive.is_none())
    }

    pub fn entity_of(&self, face: usize) -> Option<u32> {
        self.entity_of_face.get(face)?.map(u32::from)
    }

    pub fn material_of(&self, face: &Face) -> &Material {
        &self.materials[face.material as usize]
    }

    pub fn triangle(&self, face: &Face) -> Triangle {
        Triangle::from(face.corners.map(|corner| self.positions[corner as usize]))
    }
}

/// The file's axis that points up.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(feature = "cli", derive(clap::ValueEnum))]
#[serde(rename_all = "lowercase")]
pub enum Up {
    #[default]
    Y,
    Z,
}

impl Up {
    pub fn vector(self) -> Vec3 {
        self.upright().transpose() * Vec3::Y
    }

    /// The rotation from the file's axes to axes with Y up.
    pub fn upright(self) -> Mat3 {
        match self {
            Self::Y => Mat3::IDENTITY,
            Self::Z => Mat3::from_cols(Vec3::X, Vec3::NEG_Z, Vec3::Y),
        }
    }
}
