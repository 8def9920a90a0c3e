//! What the renderer is given in each frame.

use glam::{Mat4, Vec3};

use super::{Camera, TintMap};
use crate::Isometry;
use crate::geom::Aabb;
use crate::inspect::cutaway::Cutaway;
use crate::inspect::draw::{DrawList, GroundColors};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RenderOptions {
    pub shadows: bool,
    pub anti_aliasing: bool,
    pub wireframe: bool,
    pub ambient_occlusion: bool,
    /// At creases and silhouettes.
    pub edge_lines: bool,
    /// Whether every surface is drawn in one plain colour.
    pub clay: bool,
    /// Whether every surface is drawn whole and plain, as a body meets it: with no holes, and a sky as a wall.
    pub collision: bool,
    /// In stops.
    pub exposure: f32,
}

/// An entity, as it is drawn.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct PosedPart {
    /// `None` hides it.
    pub pose: Option<Isometry>,
    /// Around all its poses.
    pub bounds: Aabb,
}

/// All that one frame shows, besides the overlay.
pub struct Scene<'a> {
    /// The level's bounding box.
    pub bounds: Aabb,
    pub camera: Camera,
    /// Walls between the eye and this point are cut away.
    pub focus: Option<Vec3>,
    pub cutaway: Cutaway,
    pub ground: Option<&'a GroundColors>,
    pub options: RenderOptions,
    pub tint_map: &'a TintMap,
    pub shapes: &'a DrawList,
    /// One for each entity.
    pub parts: &'a [PosedPart],
    /// What the eye is in.
    pub liquid: Option<crate::mesh::LiquidKind>,
}

impl Scene<'_> {
    pub fn clip_from_level(&self) -> Mat4 {
        self.camera.clip_from_world() * Mat4::from_mat3(self.camera.frame.world())
    }

    /// Whether any face may be cut away.
    pub fn cuts_away(&self) -> bool {
        self.focus.is_some() || self.cutaway != Cutaway::Nothing
    }
}
