//! What the readers of all the games share: objects by class, materials by name, and the lightmap.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use glam::{DVec3, UVec2, Vec2, Vec3, uvec2};
use image::RgbaImage;

use super::entities::{self, Entity};
use crate::formats::reader::{Contents, ReadOptions};
use crate::mesh::{
    ColliderKind, Face, Game, Image, Lighting, Lightmap, MAP_UNIT, MapSource, Material, MeshBuilder, PlacedModel,
    Shading, Up, intern,
};
use crate::text::{counted, quoted};

const WIDTH: u32 = 2048;
const MAX_HEIGHT: u32 = 16_384;

#[derive(Clone, Copy, Default)]
pub struct MapVertex {
    pub position: DVec3,
    pub shading: Shading,
    /// In texels of the atlas.
    pub light_uv: Vec2,
}

#[derive(Default)]
pub struct MapBuilder {
    pub builder: MeshBuilder,
    pub atlas: Atlas,
    pub excluded: BTreeSet<String>,
    pub missing_textures: BTreeSet<String>,
    pub source: MapSource,
    light_uvs: Vec<Vec2>,
    object_numbers: HashMap<String, usize>,
    material_numbers: HashMap<(String, Lighting), u32>,
}

impl MapBuilder {
    pub fn object(&mut self, name: &str) -> u32 {
        intern(&mut self.builder.mesh.objects, &mut self.object_numbers, name.to_owned()) as u32
    }

    /// All the entities of one class are one object, apart from those that need a `suffix` to be treated otherwise.
    pub fn entity_object(&mut self, entity: &Entity, suffix: &str) -> u32 {
        let game = self.builder.mesh.collision.game;
        let is_flagged = game.is_some_and(|game| entity.is_flagged_not_solid(game));
        let name = format!("{}{}{suffix}", entity.class(), if is_flagged { " (not solid)" } else { "" });
        if is_flagged || game.is_some_and(|game| !entity.is_solid(game)) {
            self.excluded.insert(name.clone());
        }
        if entity.is_only_a_volume() {
            self.builder.mesh.hidden.insert(name.clone());
        }
        self.object(&name)
    }

    /// Reads the entities of the mode that the map is played in, and takes their markers.
    pub fn entities<'a>(&mut self, text: &'a str, game: Game, options: ReadOptions) -> Vec<Entity<'a>> {
        let mut entities = entities::parse(text);
        let mesh = &mut self.builder.mesh;
        mesh.collision.game = Some(game);
        mesh.collision.game_mode = entities::keep_one_mode(&mut entities, game, options);
        mesh.markers = entities::markers(&entities, game, mesh.collision.game_mode);
        self.source.entities = text.into();
        entities
    }

    /// The record of a brush entity's model, whose `bounds` are as the map stores them.
    pub fn model_of(&mut self, entity: &Entity, bounds: [Vec3; 2]) -> &mut PlacedModel {
        let bounds = bounds.map(|corner| corner + entity.origin().as_vec3());
        self.source.models.entry(entity.number).or_insert_with(|| PlacedModel { bounds, ..PlacedModel::default() })
    }

    /// Gives an entity that has a model the faces that were added since there were `first`.
    pub fn give_faces(&mut self, entity: Option<&Entity>, first: usize) {
        if let Some(model) = entity.and_then(|entity| self.source.models.get_mut(&entity.number)) {
            model.faces.push([first as u32, self.builder.mesh.faces.len() as u32]);
        }
    }

    /// A convex polygon that winds clockwise, and that is solid but not drawn.
    pub fn add_collider(&mut self, corners: &[DVec3], origin: DVec3, object: u32, kind: ColliderKind) -> Result<()> {
        let corners: Vec<_> =
            corners.iter().map(|corner| MapVertex { position: origin + corner, ..MapVertex::default() }).collect();
        let material = self.builder.collider_material(kind);
        self.add_polygon(&corners, object, material)
    }

    /// One texture may be lit in several ways, and is a material for each.
    pub fn material(&mut self, material: &Material, lighting: Lighting) -> u32 {
        let materials = &mut self.builder.mesh.materials;
        *self.material_numbers.entry((material.name.clone(), lighting)).or_insert_with(|| {
            materials.push(Material { lighting, ..material.clone() });
            materials.len() as u32 - 1
        })
    }

    pub fn add_image(&mut self, image: Image) -> usize {
        self.builder.mesh.images.push(image);
        self.builder.mesh.images.len() - 1
    }

    /// `triangles` are indices into `vertices`, and wind clockwise as the games have them.
    pub fn add_triangles(
        &mut self,
        vertices: &[MapVertex],
        triangles: impl ExactSizeIterator<Item = [u32; 3]>,
        object: u32,
        material: u32,
    ) -> Result<()> {
        MeshBuilder::check_triangle_count(self.builder.mesh.faces.len() + triangles.len())?;
        let first = self.builder.positions.len() as u32;
        for vertex in vertices {
            self.builder.add_vertex(vertex.position, vertex.shading);
            self.light_uvs.push(vertex.light_uv);
        }
        let face = |[a, b, c]: [u32; 3]| Face { corners: [a, c, b].map(|corner| first + corner), object, material };
        self.builder.mesh.faces.extend(triangles.map(face));
        Ok(())
    }

    /// A convex polygon that winds clockwise.
    pub fn add_polygon(&mut self, corners: &[MapVertex], object: u32, material: u32) -> Result<()> {
        let fan = (2..corners.len().max(2) as u32).map(|corner| [0, corner - 1, corner]);
        self.add_triangles(corners, fan, object, material)
    }

    /// `advice` says where missing textures belong.
    pub fn finish(mut self, advice: &str) -> Result<Contents> {
        let mesh = &mut self.builder.mesh;
        mesh.map = Some(self.source);
        if let Some(example) = self.missing_textures.first() {
            let count = counted(self.missing_textures.len(), "texture");
            mesh.warnings.push(format!("it lacks {count}, such as {}; {advice}", quoted(example)));
        }
        if let Some(atlas) = self.atlas.into_image() {
            let size = UVec2::from(atlas.dimensions()).as_vec2();
            self.light_uvs.iter_mut().for_each(|uv| *uv /= size);
            mesh.lightmap = Some(Lightmap { image: mesh.images.len(), uvs: self.light_uvs });
            mesh.images.push(Image::Pixels(atlas));
        }
        Ok(Contents { excluded: self.excluded, ..Contents::new(self.builder.finish()?).with_frame(Up::Z, MAP_UNIT) })
    }
}

#[derive(Default)]
/// Packs a map's many small lightmaps into one image, in rows.
pub struct Atlas {
    /// Four bytes for each texel of the rows that are in use.
    texels: Vec<u8>,
    /// The top left corner of the free part of the last row of lightmaps.
    cursor: UVec2,
}

impl Atlas {
    /// Returns the corner at which the lightmap lies, or `None` if there is no room. `texel` is given an index in the lightmap.
    pub fn add(&mut self, size: UVec2, texel: impl Fn(usize) -> [u8; 3]) -> Option<UVec2> {
        let fits_in_the_row = size.x <= WIDTH - self.cursor.x;
        let corner = if fits_in_the_row { self.cursor } else { uvec2(0, self.height()) };
        if size.x > WIDTH || size.y > MAX_HEIGHT - corner.y {
            return None;
        }
        self.cursor = corner + uvec2(size.x, 0);
        let height = self.height().max(corner.y + size.y);
        self.texels.resize((4 * WIDTH * height) as usize, u8::MAX);
        for (index, (x, y)) in (0..size.y).flat_map(|y| (0..size.x).map(move |x| (x, y))).enumerate() {
            let at = 4 * ((corner.y + y) * WIDTH + corner.x + x) as usize;
            self.texels[at..at + 3].copy_from_slice(&texel(index));
        }
        Some(corner)
    }

    fn height(&self) -> u32 {
        self.texels.len() as u32 / (4 * WIDTH)
    }

    /// `None` if it holds no lightmap.
    fn into_image(self) -> Option<RgbaImage> {
        let height = Some(self.height()).filter(|height| *height > 0)?;
        RgbaImage::from_raw(WIDTH, height, self.texels)
    }
}
