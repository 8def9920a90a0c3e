//! The sun's cascaded shadow maps: three squares around the eye, each four times as wide as the last.
//!
//! The maps follow the eye in coarse jumps, and ignore where it looks. So a map is only redrawn
//! when something moves in it, and the edges of shadows never shimmer.

use glam::camera::rh::{proj::directx::orthographic, view::look_to_mat4};
use glam::{Mat4, UVec2, Vec3, Vec3Swizzles};
use wgpu::TextureUsages;

use super::resources::{
    DEPTH_FORMAT, Pipeline, UNIFORM, buffer, cleared_depth, group, group_layout, plain_texture, shader,
};
use super::surfaces::{SurfaceLayouts, SurfacePipelines, Surfaces, is_in_view};
use super::{Gpu, Scene};
use crate::geom::Aabb;

/// The direction towards the sun, in world space. It is off every axis, so that no two walls of a box are lit
/// alike.
pub const TO_SUN: Vec3 = Vec3::new(-0.64, 0.6, 0.48);

pub const CASCADES: usize = 3;

/// Half the width of each cascade, in metres.
const HALF_WIDTHS: [f32; CASCADES] = [20.0, 80.0, 320.0];
const SIDE: u32 = 2048;

/// How far along the sun's rays a map reaches on each side of the eye, in metres.
const HALF_DEPTH: f32 = 1000.0;

#[derive(Clone, Copy)]
pub struct Cascade {
    pub clip_from_world: Mat4,
    /// The width of a texel, in metres.
    pub texel: f32,
}

pub fn cascades(scene: &Scene) -> [Cascade; CASCADES] {
    let sun_from_world = look_to_mat4(Vec3::ZERO, -TO_SUN, Vec3::Y);
    let eye = sun_from_world.transform_point3(scene.camera.frame.world() * scene.camera.eye);
    HALF_WIDTHS.map(|half_width| {
        // Snap the centre to a grid whose spacing is a whole number of texels, so that moving the map shifts
        // no shadow's edge.
        let grid_spacing = half_width / 4.0;
        let center = (eye / grid_spacing).round() * grid_spacing;
        let low = center.xy() - half_width;
        let high = center.xy() + half_width;
        // Near and far are swapped, since depth is reversed here as in the scene.
        let projection = orthographic(low.x, high.x, low.y, high.y, HALF_DEPTH - center.z, -HALF_DEPTH - center.z);
        Cascade { clip_from_world: projection * sun_from_world, texel: 2.0 * half_width / SIDE as f32 }
    })
}

struct Layer {
    view: wgpu::TextureView,
    matrix: wgpu::Buffer,
    group: wgpu::BindGroup,
    /// The matrix that the layer was last drawn with.
    drawn: Option<Mat4>,
}

pub struct ShadowPass {
    pub maps: wgpu::TextureView,
    pub sampler: wgpu::Sampler,
    layers: [Layer; CASCADES],
    pipelines: SurfacePipelines,
}

impl ShadowPass {
    pub fn new(device: &wgpu::Device, layouts: &SurfaceLayouts) -> Self {
        let usage = TextureUsages::RENDER_ATTACHMENT | TextureUsages::TEXTURE_BINDING;
        let mut descriptor = plain_texture(UVec2::splat(SIDE), DEPTH_FORMAT, usage);
        descriptor.size.depth_or_array_layers = CASCADES as u32;
        let texture = device.create_texture(&descriptor);
        let layout = group_layout(device, &[UNIFORM]);
        let layers = std::array::from_fn(|index| {
            let view = texture.create_view(&wgpu::TextureViewDescriptor {
                dimension: Some(wgpu::TextureViewDimension::D2),
                base_array_layer: index as u32,
                array_layer_count: Some(1),
                ..Default::default()
            });
            let matrix = buffer(device, size_of::<Mat4>(), wgpu::BufferUsages::UNIFORM);
            Layer { view, group: group(device, &layout, [matrix.as_entire_binding()]), matrix, drawn: None }
        });
        let sampler = device.create_sampler(&wgpu::SamplerDescriptor {
            mag_filter: wgpu::FilterMode::Linear,
            min_filter: wgpu::FilterMode::Linear,
            compare: Some(wgpu::CompareFunction::GreaterEqual),
            ..Default::default()
        });
        let module = shader!(device, "surface.wgsl", "shadow.wgsl");
        let groups = [&layout, &layouts.tints, &layouts.material];
        let pipelines = SurfacePipelines::new(
            device,
            Pipeline { target: None, ..Pipeline::for_scene(&module, &groups, 1) },
            None,
            "cut_out",
        );
        Self { maps: texture.create_view(&Default::default()), sampler, layers, pipelines }
    }

    /// Makes the next frame redraw every map. Call this when the geometry that casts shadows has changed.
    pub fn invalidate(&mut self) {
        self.layers.iter_mut().for_each(|layer| layer.drawn = None);
    }

    /// The same for the maps that some of these boxes lie in.
    pub fn invalidate_around(&mut self, moved: &[Aabb]) {
        for layer in &mut self.layers {
            layer.drawn.take_if(|clip_from_level| moved.iter().any(|bounds| is_in_view(*bounds, *clip_from_level)));
        }
    }

    pub fn draw(&mut self, gpu: &Gpu, encoder: &mut wgpu::CommandEncoder, surfaces: &Surfaces, scene: &Scene) {
        for (layer, cascade) in self.layers.iter_mut().zip(cascades(scene)) {
            let clip_from_level = cascade.clip_from_world * Mat4::from_mat3(scene.camera.frame.world());
            if layer.drawn == Some(clip_from_level) {
                continue;
            }
            layer.drawn = Some(clip_from_level);
            gpu.queue.write_buffer(&layer.matrix, 0, bytemuck::bytes_of(&clip_from_level));
            let mut pass = encoder.begin_render_pass(&wgpu::RenderPassDescriptor {
                depth_stencil_attachment: cleared_depth(&layer.view, wgpu::StoreOp::Store),
                ..Default::default()
            });
            pass.set_bind_group(0, &layer.group, &[]);
            surfaces.draw(&mut pass, &self.pipelines, clip_from_level, false);
        }
    }
}
