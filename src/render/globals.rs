//! The per-frame uniforms that all the scene's shaders share.

use bytemuck::{Pod, Zeroable};
use glam::{Mat4, Vec2, Vec3, Vec4};

use super::Scene;
use super::shadow::{CASCADES, Cascade, TO_SUN};

/// The distance in metres at which fog has replaced about two thirds of a surface's colour. A large level
/// uses a longer distance.
const MIN_FOG_DISTANCE: f32 = 700.0;

/// Mirrors `Globals` in `shaders/globals.wgsl`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Globals {
    world_from_level: Mat4,
    clip_from_world: Mat4,
    direction_from_clip: Mat4,
    shadow_from_world: [Mat4; CASCADES],
    shadow_texels: Vec4,
    eye: Vec3,
    fog_density: f32,
    to_sun: Vec3,
    wireframe: f32,
    grid_offset: Vec3,
    pixels_per_point: f32,
    focus: Vec4,
    viewport: Vec2,
    exposure: f32,
    clay: f32,
    ambient_occlusion: f32,
    edge_lines: f32,
    collision: f32,
    /// 0 in the air, and otherwise an index into `LIQUIDS` in the shader, plus 1.
    liquid: f32,
}

impl Globals {
    pub fn new(scene: &Scene, cascades: &[Cascade; CASCADES], pixels_per_point: f32) -> Self {
        let frame = scene.camera.frame;
        let camera = scene.camera;
        let bounds = scene.bounds;
        let world = frame.world();
        let [forward, right, above] = camera.axes().map(|axis| frame.up.upright() * axis);
        let half_extents = camera.half_extents();
        let shift = camera.lens_shift * half_extents;
        let [near, middle, far] = cascades.map(|cascade| cascade.texel);
        // A large level, or one seen from far away, must not vanish in the fog.
        let extent = frame.metres(bounds.min.distance(bounds.max) / 2.0 + 12.0 * camera.eye.distance(bounds.center()));
        Self {
            world_from_level: Mat4::from_mat3(world),
            clip_from_world: camera.clip_from_world(),
            direction_from_clip: Mat4::from_cols(
                (right * half_extents.x).extend(0.0),
                (above * half_extents.y).extend(0.0),
                Vec4::ZERO,
                (forward - right * shift.x - above * shift.y).extend(0.0),
            ),
            shadow_from_world: cascades.map(|cascade| cascade.clip_from_world),
            shadow_texels: if scene.options.shadows { Vec4::new(near, middle, far, 0.0) } else { Vec4::ZERO },
            eye: world * camera.eye,
            fog_density: 1.0 / MIN_FOG_DISTANCE.max(extent),
            to_sun: TO_SUN,
            wireframe: f32::from(scene.options.wireframe),
            grid_offset: (frame.up.upright().as_dmat3() * frame.origin * frame.scale).fract().as_vec3(),
            pixels_per_point,
            focus: scene.focus.map_or(Vec4::ZERO, |focus| (world * focus).extend(1.0)),
            viewport: camera.viewport.as_vec2(),
            exposure: scene.options.exposure.exp2(),
            clay: f32::from(scene.options.clay || scene.options.collision),
            ambient_occlusion: f32::from(scene.options.ambient_occlusion),
            edge_lines: f32::from(scene.options.edge_lines),
            collision: f32::from(scene.options.collision),
            liquid: scene.liquid.map_or(0.0, |kind| f32::from(kind as u8 + 1)),
        }
    }
}
