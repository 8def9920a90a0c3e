//! A Quake III map. What is drawn and what is solid are apart: the player collides with brushes and
//! patches, and not with the drawn faces.

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};
use glam::{DVec3, DVec4, UVec2, Vec2, Vec3};

use super::convex::{ON_A_PLANE, Polygon, distinct_corners, face_of};
use super::entities::Entity;
use super::lumps::{DAMAGED, Lumps, UseBudget, item, range};
use super::map_builder::{MapBuilder, MapVertex};
use super::patches;
use super::quake3_shaders::{Shader, materials_of};
use crate::files::decode_text;
use crate::formats::reader::{CollisionRules, Contents, ReadInput};
use crate::mesh::{ColliderKind, Convention, Game, Lighting, Material, Shading};
use crate::task::{report_and_yield, yield_now};

const ENTITIES: usize = 0;
const SHADERS: usize = 1;
const PLANES: usize = 2;
const MODELS: usize = 7;
const BRUSHES: usize = 8;
const BRUSH_SIDES: usize = 9;
const VERTICES: usize = 10;
const INDICES: usize = 11;
const SURFACES: usize = 13;
const LIGHTMAPS: usize = 14;

/// The kinds of surface. The others are flares.
const POLYGON: u32 = 1;
const PATCH: u32 = 2;
const MESH: u32 = 3;

const LIGHTMAP_SIDE: u32 = 128;

/// Making a brush's faces takes time cubic in its sides.
const MAX_BRUSH_SIDES: u32 = 300;

/// With less, a jump would hardly come down.
const MIN_GRAVITY: f32 = 10.0;

const DRAWN_FACES: &str = "worldspawn/faces";

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Model {
    bounds: [Vec3; 2],
    first_surface: u32,
    surface_count: u32,
    first_brush: u32,
    brush_count: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Brush {
    first_side: u32,
    side_count: u32,
    shader: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct BrushSide {
    plane: u32,
    shader: u32,
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Vertex {
    position: Vec3,
    uv: Vec2,
    light_uv: Vec2,
    normal: Vec3,
    color: [u8; 4],
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Surface {
    shader: u32,
    fog: u32,
    kind: u32,
    first_vertex: u32,
    vertex_count: u32,
    first_index: u32,
    index_count: u32,
    /// Negative, and so out of range here, for a surface that is lit at its vertices.
    lightmap: u32,
    lightmap_placement: [u32; 16],
    patch_size: UVec2,
}

struct Map {
    shaders: Vec<Shader>,
    /// One for each shader.
    materials: Vec<Material>,
    planes: Vec<[f32; 4]>,
    brush_sides: Vec<BrushSide>,
    vertices: Vec<Vertex>,
    indices: Vec<u32>,
    /// Where each lightmap is in the atlas.
    lightmaps: Vec<UVec2>,
}

pub async fn read(ReadInput { bytes, path, files, options, progress }: ReadInput<'_>) -> Result<Contents> {
    let lumps = Lumps { file: &bytes, directory: 8 };
    let entity_text = decode_text(lumps.bytes(ENTITIES)?);
    let mut out = MapBuilder::default();
    let entities = out.entities(&entity_text, Game::Quake3, options);
    let shaders: Vec<Shader> = lumps.records(SHADERS)?;
    let (models, brushes, surfaces): (Vec<Model>, Vec<Brush>, Vec<Surface>) =
        (lumps.records(MODELS)?, lumps.records(BRUSHES)?, lumps.records(SURFACES)?);
    let drawn = surfaces.iter().filter(|surface| matches!(surface.kind, POLYGON | PATCH | MESH));
    let map = Map {
        materials: materials_of(&shaders, &drawn.map(|surface| surface.shader).collect(), files, path, &mut out),
        shaders,
        planes: lumps.records(PLANES)?,
        brush_sides: lumps.records(BRUSH_SIDES)?,
        vertices: lumps.records(VERTICES)?,
        indices: lumps.records(INDICES)?,
        lightmaps: add_lightmaps(lumps.bytes(LIGHTMAPS)?, &mut out),
    };

    let mut budget = UseBudget::of(surfaces.len() + brushes.len() + map.vertices.len() + map.brush_sides.len());
    let brush_entities = entities.iter().filter_map(|entity| Some((models.get(entity.model()?)?, Some(entity))));
    for (model, entity) in [(item(&models, 0)?, None)].into_iter().chain(brush_entities) {
        if let Some(entity) = entity {
            out.model_of(entity, model.bounds);
        }
        let first = out.builder.mesh.faces.len();
        for (done, surface) in range(&surfaces, model.first_surface, model.surface_count)?.iter().enumerate() {
            budget.spend(1 + surface.vertex_count as usize)?;
            map.add_surface(surface, entity, &mut out)?;
            report_and_yield(progress, model.first_surface as usize + done, surfaces.len()).await;
        }
        for brush in range(&brushes, model.first_brush, model.brush_count)? {
            budget.spend(1 + brush.side_count as usize)?;
            map.add_brush(brush, entity, &mut out)?;
            yield_now().await;
        }
        out.give_faces(entity, first);
    }
    let gravity = entities.first().and_then(|world| world.float("gravity"));
    out.source.gravity = gravity.filter(|gravity| *gravity >= MIN_GRAVITY);
    if options.collision != CollisionRules::All {
        out.builder.mesh.collision.conventions.insert(Convention::Brushes);
    }
    out.finish("unpack the map and the game's own .pk3 files into one folder, so that `textures` is beside `maps`")
}

fn add_lightmaps(lump: &[u8], out: &mut MapBuilder) -> Vec<UVec2> {
    let lightmaps = lump.as_chunks::<3>().0.chunks_exact(LIGHTMAP_SIDE.pow(2) as usize);
    // The game shows light at four times its stored value, and the renderer doubles a lightmap.
    lightmaps
        .map_while(|texels| out.atlas.add(UVec2::splat(LIGHTMAP_SIDE), |index| brightened(texels[index], 2)))
        .collect()
}

/// A colour that would be too bright keeps its hue.
fn brightened(color: [u8; 3], factor: u32) -> [u8; 3] {
    let color = color.map(|value| u32::from(value) * factor);
    let brightest = color.into_iter().fold(255, u32::max);
    color.map(|value| (value * 255 / brightest) as u8)
}

impl Map {
    fn add_surface(&self, surface: &Surface, entity: Option<&Entity>, out: &mut MapBuilder) -> Result<()> {
        if !matches!(surface.kind, POLYGON | PATCH | MESH) {
            return Ok(());
        }
        let (shader, material) = (item(&self.shaders, surface.shader)?, item(&self.materials, surface.shader)?);
        let lightmap =
            self.lightmaps.get(surface.lightmap as usize).filter(|_| material.lighting == Lighting::Lightmap);
        let stored = range(&self.vertices, surface.first_vertex, surface.vertex_count)?;
        let is_lit_at_vertices =
            lightmap.is_none() && material.lighting == Lighting::Lightmap && !self.lightmaps.is_empty();
        let origin = entity.map(Entity::origin).unwrap_or_default();
        let vertex = |vertex: &Vertex| {
            let [r, g, b, _] = vertex.color;
            let color = if is_lit_at_vertices { brightened([r, g, b], 4) } else { [255; 3] };
            MapVertex {
                position: origin + vertex.position.as_dvec3(),
                shading: Shading { normal: vertex.normal.normalize_or_zero(), uv: vertex.uv, color },
                light_uv: lightmap
                    .map_or(Vec2::ZERO, |corner| corner.as_vec2() + vertex.light_uv * LIGHTMAP_SIDE as f32),
            }
        };
        let vertices: Vec<MapVertex> = stored.iter().map(vertex).collect();
        let (vertices, triangles) = if surface.kind == PATCH {
            let size = surface.patch_size;
            let is_a_grid = size.to_array().iter().all(|side| *side >= 3 && side % 2 == 1);
            ensure!(is_a_grid && size.x.checked_mul(size.y) == Some(surface.vertex_count), DAMAGED);
            patches::tessellate(&vertices, size)
        } else {
            let indices = range(&self.indices, surface.first_index, surface.index_count)?;
            // Surfaces share their indices, so those are bounded by the vertices, which are not shared.
            ensure!(
                indices.len() <= 32 * vertices.len() && indices.iter().all(|index| *index < surface.vertex_count),
                DAMAGED
            );
            (vertices, indices.as_chunks().0.to_vec())
        };
        let object = match entity {
            Some(entity) => out.entity_object(entity, ""),
            None if surface.kind == PATCH && shader.is_solid() => out.object("worldspawn/patches"),
            None => {
                out.excluded.insert(DRAWN_FACES.into());
                out.object(DRAWN_FACES)
            }
        };
        if entity.is_some() && !shader.is_solid() {
            out.excluded.insert(material.name.clone());
        }
        let lighting = match material.lighting {
            Lighting::Lightmap if is_lit_at_vertices => Lighting::Unlit,
            Lighting::Lightmap if lightmap.is_none() => Lighting::Scene,
            own => own,
        };
        let material = out.material(material, lighting);
        out.add_triangles(&vertices, triangles.into_iter(), object, material)
    }

    fn add_brush(&self, brush: &Brush, entity: Option<&Entity>, out: &mut MapBuilder) -> Result<()> {
        let shader = item(&self.shaders, brush.shader)?;
        let volume = entity.filter(|entity| entity.is_only_a_volume());
        let liquid = shader.liquid().filter(|_| entity.is_none());
        if !shader.is_solid() && volume.is_none() && liquid.is_none() {
            return Ok(());
        }
        ensure!(brush.side_count <= MAX_BRUSH_SIDES, "a brush has over {MAX_BRUSH_SIDES} sides, which is the limit");
        let plane = |side: &BrushSide| Ok(DVec4::from(item(&self.planes, side.plane)?.map(f64::from)));
        let planes: Vec<DVec4> =
            range(&self.brush_sides, brush.first_side, brush.side_count)?.iter().map(plane).collect::<Result<_>>()?;
        let faces: Vec<Polygon> = (0..planes.len()).map(|side| face_of(&planes, side, ON_A_PLANE)).collect();
        let origin = entity.map_or(DVec3::ZERO, Entity::origin);
        let corners =
            || distinct_corners(faces.iter().flatten()).into_iter().map(|corner| corner + origin.as_vec3()).collect();
        if let Some(model) = volume.and_then(|volume| out.source.models.get_mut(&volume.number)) {
            model.brushes.push(corners());
        } else if let Some(kind) = liquid {
            out.source.liquids.entry(kind).or_default().push(corners());
        }
        if !shader.is_solid() {
            return Ok(());
        }
        let object = match entity {
            Some(entity) => out.entity_object(entity, ""),
            None => out.object("worldspawn/brushes"),
        };
        let kind = if shader.only_stops_players() { ColliderKind::Clip } else { ColliderKind::Brush };
        faces.iter().try_for_each(|face| out.add_collider(face, origin, object, kind))
    }
}
