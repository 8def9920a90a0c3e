//! The faces and lightmaps of a Quake or Half-Life map.
//!
//! qbsp decodes the records. The lumps are read one by one, since its whole parse also allocates for
//! lumps that are not needed here, by counts that it does not check.

use std::path::Path;

use anyhow::{Context, Result};
use glam::{DVec3, UVec3, Vec2, Vec3};
use qbsp::BspFormat;
use qbsp::data::{BspEdge, BspFace, BspModel, BspTexInfo, LightmapStyle, LumpEntry};
use qbsp::reader::{BspParseContext, BspValue};

use super::brush_models::{BrushModels, FaceObjects};
use super::hulls::Hulls;
use super::lumps::{DAMAGED, Lumps, UseBudget, item, range};
use super::map_builder::{MapBuilder, MapVertex};
use super::quake1_textures::{MapTexture, TextureSources};
use crate::files::{FileFinder, decode_text, folder_of};
use crate::formats::reader::{CollisionRules, Contents, ReadInput};
use crate::mesh::{Game, Lighting, Shading};
use crate::panics::contain_panic;
use crate::task::report_and_yield;

const ENTITIES: usize = 0;
const TEXTURES: usize = 2;
const VERTICES: usize = 3;
const TEXTURE_INFOS: usize = 6;
const FACES: usize = 7;
const LIGHTING: usize = 8;
const EDGES: usize = 12;
const FACE_EDGES: usize = 13;
const MODELS: usize = 14;

/// A lightmap has a texel for every this many of its face's texture.
const LIGHTMAP_SCALE: f32 = 16.0;

/// Quake gives the map of this name this gravity.
const LOW_GRAVITY: (&str, f32) = ("e1m8", 100.0);

struct Map {
    vertices: Vec<Vec3>,
    edges: Vec<BspEdge>,
    /// An edge's number is negative where the face runs along it backwards.
    face_edges: Vec<i32>,
    texture_infos: Vec<BspTexInfo>,
    textures: Vec<MapTexture>,
    light: Vec<[u8; 3]>,
}

pub async fn read(ReadInput { bytes, path, files, options, progress }: ReadInput<'_>) -> Result<Contents> {
    let format = match bytes.first() {
        Some(29) => BspFormat::BSP29,
        Some(30) => BspFormat::BSP30,
        _ => BspFormat::BSP2,
    };
    let lumps = Lumps { file: &bytes, directory: 4 };
    let entity_text = decode_text(lumps.bytes(ENTITIES)?);
    let game = if format == BspFormat::BSP30 { Game::HalfLife } else { Game::Quake };
    let mut out = MapBuilder::default();
    let entities = out.entities(&entity_text, game, options);
    let mut finder = FileFinder::new(files);
    let wads = entities.first().map(|world| world.get("wad")).unwrap_or_default();
    let sources = TextureSources::open(format, wads, &mut finder, folder_of(path), &mut out.builder.mesh);
    let map = Map {
        vertices: lumps.records(VERTICES)?,
        edges: decode(&lumps, EDGES, format)?,
        face_edges: lumps.records(FACE_EDGES)?,
        texture_infos: decode(&lumps, TEXTURE_INFOS, format)?,
        textures: sources.read_all(lumps.bytes(TEXTURES)?, &mut out)?,
        light: light(&lumps, format, &mut finder, path, &mut out)?,
    };
    let faces: Vec<BspFace> = decode(&lumps, FACES, format)?;
    let models: Vec<BspModel> = decode(&lumps, MODELS, format)?;

    let (mut face_budget, mut edge_budget) = (UseBudget::of(faces.len()), UseBudget::of(map.face_edges.len()));
    let mut brush_models = BrushModels::of(&entities, models.len());
    let mut hulls = Hulls::read(&lumps, game, format == BspFormat::BSP2)?;
    if options.collision != CollisionRules::All {
        brush_models.read_hulls(&mut hulls, &mut out).await;
    }
    for placed in &brush_models.placed {
        let (model, origin) = (item(&models, placed.number as u32)?, placed.origin());
        if let Some(entity) = placed.entity {
            out.model_of(entity, [model.bound.min, model.bound.max].map(|corner| corner.to_array().into()));
        }
        let first = out.builder.mesh.faces.len();
        let objects = brush_models.objects_of(placed, &mut out);
        face_budget.spend(model.num_faces as usize)?;
        for (done, face) in range(&faces, model.first_face, model.num_faces)?.iter().enumerate() {
            edge_budget.spend(face.num_edges.0 as usize)?;
            map.add_face(face, origin, objects, &mut out)?;
            report_and_yield(progress, model.first_face as usize + done, faces.len()).await;
        }
        out.give_faces(placed.entity, first);
    }
    brush_models.add_hulls(&mut out)?;
    brush_models.read_spaces(&mut hulls, game, &mut out).await;
    if game == Game::Quake && path.file_stem().is_some_and(|name| name.eq_ignore_ascii_case(LOW_GRAVITY.0)) {
        out.source.gravity = Some(LOW_GRAVITY.1);
    }
    out.finish(match format {
        BspFormat::BSP30 => "put its WAD files beside it or in the folder above",
        _ => "compile it again with its textures",
    })
}

fn decode<T: BspValue>(lumps: &Lumps, number: usize, format: BspFormat) -> Result<Vec<T>> {
    let bytes = lumps.bytes(number)?;
    let whole = LumpEntry { offset: 0, len: bytes.len() as u32 };
    contain_panic(|| qbsp::read_lump(bytes, whole, "map", &BspParseContext { format })).context(DAMAGED)
}

/// All the lightmaps' texels. Quake's are grey, unless a `.lit` file beside the map has them in colour.
fn light(
    lumps: &Lumps,
    format: BspFormat,
    finder: &mut FileFinder,
    path: &Path,
    out: &mut MapBuilder,
) -> Result<Vec<[u8; 3]>> {
    const LIT_HEADER: &[u8] = b"QLIT\x01\0\0\0";
    if format == BspFormat::BSP30 {
        return lumps.records(LIGHTING);
    }
    let grey = lumps.bytes(LIGHTING)?;
    let name = path.with_extension("lit");
    if let Some(lit_path) = finder.find(folder_of(path), &name.file_name().unwrap_or_default().to_string_lossy()) {
        let lit = finder.files.read(&lit_path, (LIT_HEADER.len() + 3 * grey.len()) as u64).unwrap_or_default();
        out.builder.mesh.other_files.push(lit_path);
        match lit.strip_prefix(LIT_HEADER).filter(|colors| colors.len() == 3 * grey.len()) {
            Some(colors) => return Ok(colors.as_chunks().0.to_vec()),
            None => out.builder.mesh.warnings.push("its .lit file does not fit it, and is passed over".into()),
        }
    }
    Ok(grey.iter().map(|value| [*value; 3]).collect())
}

impl Map {
    fn add_face(&self, face: &BspFace, origin: DVec3, objects: FaceObjects, out: &mut MapBuilder) -> Result<()> {
        let info = item(&self.texture_infos, face.texture_info_idx.0)?;
        let unnamed = MapTexture::default();
        let texture = info.texture_idx.0.and_then(|index| self.textures.get(index as usize)).unwrap_or(&unnamed);
        let mut corners = Vec::new();
        for number in range(&self.face_edges, face.first_edge, face.num_edges.0)? {
            let edge = item(&self.edges, number.unsigned_abs())?;
            let position = *item(&self.vertices, if *number < 0 { edge.b.0 } else { edge.a.0 })?;
            let texel = Vec2::from(info.projection.project(position.to_array().into()).to_array());
            let shading = Shading { uv: texel / texture.size, ..Shading::default() };
            corners.push(MapVertex {
                position: origin + position.as_dvec3(),
                shading,
                light_uv: texel / LIGHTMAP_SCALE,
            });
        }
        let lighting = match texture.material.lighting {
            own @ (Lighting::Lightmap | Lighting::LightmapWithGlow) => {
                self.add_lightmap(face, &mut corners, out).map_or(Lighting::Scene, |()| own)
            }
            other => other,
        };
        let material = out.material(&texture.material, lighting);
        // Only the hull of a world is solid, but a liquid must still be, if the user says so.
        let is_liquid = texture.material.lighting == Lighting::Unlit;
        let object = objects.liquids.filter(|_| is_liquid).map_or(objects.faces, |name| out.object(name));
        out.add_polygon(&corners, object, material)
    }

    /// Moves each corner's `light_uv` into the atlas. `None` if the map has no light, or this face's cannot be used.
    fn add_lightmap(&self, face: &BspFace, corners: &mut [MapVertex], out: &mut MapBuilder) -> Option<()> {
        if self.light.is_empty() {
            return None;
        }
        // A face that no light falls on has no lightmap, and is black.
        let Ok(first) = usize::try_from(face.lightmap_offset.pixels) else { return Self::add_darkness(corners, out) };
        let styles = face.lightmap_styles.iter().take_while(|style| **style != LightmapStyle::NONE).count();
        if styles == 0 {
            return Self::add_darkness(corners, out);
        }
        let min = corners.iter().map(|corner| corner.light_uv).reduce(Vec2::min)?.floor();
        let max = corners.iter().map(|corner| corner.light_uv).reduce(Vec2::max)?.ceil();
        let size = (max - min + 1.0).as_uvec2();
        let texels = (size.x as usize).checked_mul(size.y as usize)?;
        // Each style is a layer, such as that of a flickering torch. All are shown at their usual brightness.
        let layers = self.light.get(first..)?.get(..texels.checked_mul(styles)?)?;
        let sum =
            |index| layers.iter().skip(index).step_by(texels).map(|rgb| UVec3::from(rgb.map(u32::from))).sum::<UVec3>();
        let corner = out.atlas.add(size, |index| sum(index).to_array().map(|value| value.min(255) as u8))?;
        corners.iter_mut().for_each(|vertex| vertex.light_uv += corner.as_vec2() + 0.5 - min);
        Some(())
    }

    fn add_darkness(corners: &mut [MapVertex], out: &mut MapBuilder) -> Option<()> {
        let texel = out.atlas.add(glam::UVec2::ONE, |_| [0; 3])?;
        corners.iter_mut().for_each(|vertex| vertex.light_uv = texel.as_vec2() + 0.5);
        Some(())
    }
}
