//! The world and the brush entities of a Quake or Half-Life map: which object each is, and which has a hull.

use std::collections::{BTreeMap, HashMap};

use anyhow::Result;
use glam::{DVec3, Vec3};

use super::convex::Polygon;
use super::entities::{Entity, liquid_of};
use super::hulls::{EMPTY, Hulls};
use super::map_builder::MapBuilder;
use crate::mesh::{ColliderKind, Convention, Game};
use crate::text::quoted;

const WORLD: &str = "worldspawn";

pub struct ShownModel<'a> {
    pub number: usize,
    /// `None` for the world.
    pub entity: Option<&'a Entity<'a>>,
}

impl ShownModel<'_> {
    pub fn origin(&self) -> DVec3 {
        self.entity.map_or(DVec3::ZERO, Entity::origin)
    }

    fn needs_a_hull(&self) -> bool {
        self.entity.is_none_or(Entity::needs_a_hull)
    }
}

#[derive(Clone, Copy)]
pub struct FaceObjects {
    pub faces: u32,
    /// The name of an object of their own for the liquids.
    pub liquids: Option<&'static str>,
}

pub struct BrushModels<'a> {
    pub placed: Vec<ShownModel<'a>>,
    /// By the models' numbers, since several entities may show one model. `None` for a hull that is damaged.
    hulls: HashMap<usize, Option<Vec<(Polygon, ColliderKind)>>>,
}

impl<'a> BrushModels<'a> {
    pub fn of(entities: &'a [Entity<'a>], model_count: usize) -> Self {
        let placed = |entity: &'a Entity| {
            Some(ShownModel { number: entity.model().filter(|number| *number < model_count)?, entity: Some(entity) })
        };
        let world = ShownModel { number: 0, entity: None };
        Self { placed: [world].into_iter().chain(entities.iter().filter_map(placed)).collect(), hulls: HashMap::new() }
    }

    pub async fn read_hulls(&mut self, hulls: &mut Hulls, out: &mut MapBuilder) {
        let warnings = &mut out.builder.mesh.warnings;
        if hulls.is_empty() {
            return warnings.push("it was compiled with no clip hulls, so its drawn faces are solid instead".into());
        }
        let needed = self.placed.iter().rev().filter(|placed| placed.needs_a_hull());
        for (number, entity) in needed.map(|placed| (placed.number, placed.entity)).collect::<BTreeMap<_, _>>() {
            let surface = hulls.surface(number).await;
            if let Err(error) = &surface {
                let class = quoted(entity.map_or(WORLD, Entity::class));
                warnings.push(format!(
                    "the hull of {class}, model {number}, is damaged: {error}. Its drawn faces are solid instead, \
                     and its clip brushes are left out"
                ));
            }
            self.hulls.insert(number, surface.ok());
        }
    }

    /// Reads the world's liquids and, in Half-Life, the shapes of the volumes. Call after each entity has its model.
    pub async fn read_spaces(&self, hulls: &mut Hulls, game: Game, out: &mut MapBuilder) {
        match hulls.cells(0, liquid_of).await {
            Ok(cells) => {
                cells.into_iter().for_each(|(kind, corners)| out.source.liquids.entry(kind).or_default().push(corners))
            }
            Err(error) => out
                .builder
                .mesh
                .warnings
                .push(format!("its liquids are passed over, since their tree is damaged: {error}")),
        }
        for ShownModel { number, entity } in self.placed.iter().filter(|_| game == Game::HalfLife) {
            // With no cells, its bounds are its shape.
            if let Some(entity) = entity.filter(|entity| entity.is_only_a_volume() || entity.liquid().is_some())
                && let Ok(cells) = hulls.cells(*number, |contents| (contents != EMPTY).then_some(())).await
                && let Some(model) = out.source.models.get_mut(&entity.number)
            {
                let placed = |((), corners): ((), Vec<Vec3>)| {
                    corners.into_iter().map(|corner| corner + entity.origin().as_vec3()).collect()
                };
                model.brushes = cells.into_iter().map(placed).collect();
            }
        }
    }

    pub fn objects_of(&self, placed: &ShownModel, out: &mut MapBuilder) -> FaceObjects {
        let hull = self.hulls.get(&placed.number).filter(|_| placed.needs_a_hull());
        match placed.entity {
            Some(entity) => {
                let suffix = if matches!(hull, Some(None)) { " (no hull)" } else { "" };
                FaceObjects { faces: out.entity_object(entity, suffix), liquids: None }
            }
            None => FaceObjects {
                faces: out.object(WORLD),
                liquids: matches!(hull, Some(Some(_))).then_some("worldspawn/liquids"),
            },
        }
    }

    /// Call after the faces are added, so that those have the same numbers with the hulls and without.
    pub fn add_hulls(&self, out: &mut MapBuilder) -> Result<()> {
        for placed in self.placed.iter().filter(|placed| placed.needs_a_hull()) {
            let Some(Some(surface)) = self.hulls.get(&placed.number) else { continue };
            let object = self.objects_of(placed, out).faces;
            let mesh = &mut out.builder.mesh;
            mesh.collision.replaced.insert(mesh.objects[object as usize].clone());
            mesh.collision.conventions.insert(Convention::ClipHulls);
            let first = mesh.faces.len();
            surface.iter().try_for_each(|(polygon, kind)| out.add_collider(polygon, placed.origin(), object, *kind))?;
            out.give_faces(placed.entity, first);
        }
        Ok(())
    }
}
