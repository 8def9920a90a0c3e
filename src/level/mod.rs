//! A level: a mesh with its tree, and the frame that gives its up axis, unit and origin.

mod built_in;
mod entities;
mod exclusion;
mod frame;
mod guess;
mod nearby;
mod open;
mod probe;
mod references;
mod request;
mod role_blueprints;
mod roles;
#[cfg(test)]
mod roles_tests;
mod save;
mod source;
mod spawn;
#[cfg(test)]
pub mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;

pub use built_in::{BuiltIn, Geometry};
pub use exclusion::{KnownNames, Switches, named_by, solid_faces, switch, switches_between, unmatched_warning};
pub use frame::{Basis, Frame, Length, Pose, Viewpoint, format_point, parse_point};
pub use guess::{UNITS, unit_name};
pub use nearby::Nearby;
#[cfg(fuzzing)]
pub use open::open_bytes;
pub use open::{level_of, open_level};
pub use probe::{floor_samples, point_in, raycast};
pub use references::references;
pub use request::{LevelRequest, TreeChoice};
pub use role_blueprints::SAME_THING;
#[cfg(feature = "viewer")]
pub use roles::assign_roles;
pub use roles::foot_of;
pub use save::{TreeFormat, check_not_a_source, check_tree_path, write_tree};
pub use source::Source;
#[cfg(feature = "viewer")]
pub use spawn::Spawn;
pub use spawn::{Start, StartBasis, find_spawn, is_usable_spawn, locate_spawn, pose_at_hit, starts_of_a_check};

use crate::bsp::{BuildObserver, BuildRules, NodeLinks};
use crate::entity::{Entities, Roles};
use crate::files::by_address_space;
use crate::formats::{CollisionRules, MapEntities, ReadOptions};
use crate::mesh::{FloorPlan, Marker, MarkerKind, Mesh, Up};
use crate::names::Named;
use crate::task::run_to_end;
use crate::text::{counted, grouped};
use crate::{Bsp, BuildError, BuildOptions, Progress, Stats};

/// An item is dropped from this many metres over its place.
const ITEM_LIFT: f32 = 0.15;

/// The furthest that an item drops, in metres.
const MAX_ITEM_DROP: f32 = 6.5;

const MAX_TREE_BYTES: usize = by_address_space(2 << 30, 512 << 20) as usize;

/// An open level. Cheap to clone.
///
/// Positions in a level, and everywhere else in the program, are in the file's axes and units and are
/// measured from the frame's origin.
#[derive(Clone, Debug)]
pub struct Level {
    pub source: Source,
    pub mesh: Arc<Mesh>,
    /// All that is solid, with the movers where they are modelled.
    pub tree: Arc<Bsp>,
    /// The same without the movers.
    pub still_tree: Arc<Bsp>,
    /// The faces that stand still and stop sight and shots. It is empty unless the level is a game map with entities.
    pub opaque_tree: Arc<Bsp>,
    /// The roles that the setup gives, and all the roles that hold.
    pub setup_roles: Arc<Roles>,
    pub assignments: Arc<[roles::Assignment]>,
    pub map: Arc<MapEntities>,
    /// First those of `map`, and then one for each assignment.
    pub entities: Arc<Entities>,
    pub stats: Stats,
    pub links: Arc<NodeLinks>,
    pub frame: Frame,
    pub up_basis: Basis,
    pub scale_basis: Basis,
    /// If the scale was guessed, the guess and then any other scales that are nearly as likely. If the file states
    /// an absurd one, the likely one and then that.
    pub likely_scales: Vec<f64>,
    pub read_options: ReadOptions,
    /// The names of the objects and materials that are not solid.
    pub excluded: BTreeSet<String>,
    /// Those that the file itself does not mean to be solid.
    pub excluded_by_file: BTreeSet<String>,
    /// The spawn, if the user has chosen it.
    pub start: Option<Viewpoint>,
}

impl Level {
    /// A copy of this level, with a new tree built from its solid triangles.
    pub async fn rebuilt(&self, options: BuildOptions, progress: &Progress) -> Result<Self, BuildError> {
        Ok(self.with_tree(self.build_tree(options, BuildRules::default(), progress, &mut ()).await?).with_entities())
    }

    pub async fn build_tree(
        &self,
        options: BuildOptions,
        rules: BuildRules,
        progress: &Progress,
        observer: &mut impl BuildObserver,
    ) -> Result<Bsp, BuildError> {
        build_solid_tree(&self.mesh, &self.excluded, options, rules, progress, observer).await
    }

    /// A tree of the faces that the file draws but does not mean to be solid, if it has any. Only a pick needs it.
    #[cfg(feature = "viewer")]
    pub async fn scenery_tree(&self) -> Option<Bsp> {
        let (is_solid, is_hidden) =
            (solid_faces(&self.mesh, &self.excluded_by_file), named_by(&self.mesh, &self.mesh.hidden));
        let faces = &self.mesh.faces;
        let is_scenery = |index: usize| {
            let face = &faces[index];
            !is_solid(face)
                && !is_hidden(face)
                && self.mesh.material_of(face).opacity == 1.0
                && self.mover_of(index).is_none()
        };
        (0..faces.len()).find(|index| is_scenery(*index))?;
        let (triangles, options) =
            (self.tree.triangles().to_vec(), BuildOptions { max_bytes: MAX_TREE_BYTES, ..BuildOptions::default() });
        Bsp::build_in_slices(triangles, is_scenery, options, BuildRules::default(), &Progress::new(), &mut ())
            .await
            .ok()
    }

    pub fn with_tree(&self, tree: Bsp) -> Self {
        let tree = Arc::new(tree);
        let (stats, links) = (tree.stats(), Arc::new(NodeLinks::of(&tree)));
        Self { stats, links, tree, ..self.clone() }.with_parts_of_the_tree()
    }

    /// The level's walls, if it is a sandbox that is the right way up.
    pub fn floor_plan(&self) -> Option<&FloorPlan> {
        self.mesh.floor_plan.as_ref().filter(|_| self.frame.up == Up::Y)
    }

    /// A copy of this sandbox with other walls. They are few, so the tree is built at once.
    pub fn with_floor_plan(&self, plan: &FloorPlan) -> anyhow::Result<Self> {
        let level = Self { mesh: Arc::new(plan.to_mesh()?), ..self.clone() };
        Ok(run_to_end(level.rebuilt(self.tree.options(), &Progress::new()))?)
    }

    /// The names of a triangle's object and material. Either may be empty.
    pub fn names(&self, triangle: usize) -> (&str, &str) {
        let face = &self.mesh.faces[triangle];
        (&self.mesh.objects[face.object as usize], &self.mesh.materials[face.material as usize].name)
    }

    /// A checksum of the triangles' corners, in order. Names, colours and the tree do not affect it.
    pub fn hash(&self) -> String {
        let mut hasher = crc32fast::Hasher::new();
        let kept = self.tree.triangles().iter().filter(|triangle| !triangle.is_degenerate());
        for corner in kept.flat_map(|triangle| triangle.corners) {
            hasher.update(self.frame.in_file(corner).to_array().map(f64::to_le_bytes).as_flattened());
        }
        format!("crc32:{:08x}", hasher.finalize())
    }

    /// The units that the user should be offered, if the unit is an unsure guess, or is stated and absurd.
    pub fn unsure_scales(&self) -> Option<&[f64]> {
        (self.scale_basis != Basis::Chosen && self.likely_scales.len() > 1).then_some(&self.likely_scales)
    }

    /// How wide the level would be with this unit, as in "12.5 m".
    pub fn width_at(&self, scale: f64) -> String {
        match (self.mesh.summary.max - self.mesh.summary.min).max_element() * scale {
            metres @ ..1.0 => format!("{metres:.2} m"),
            metres @ ..10.0 => format!("{metres:.1} m"),
            metres => format!("{} m", grouped(metres.round() as usize)),
        }
    }

    /// What a command says of a unit that is in doubt.
    pub fn unit_warning(&self) -> Option<String> {
        let (scales, scale) = (self.unsure_scales()?, self.frame.scale);
        if self.scale_basis == Basis::Guessed {
            let units: Vec<String> = scales.iter().map(|unit| format!("{unit} for {}", unit_name(*unit))).collect();
            return Some(format!(
                "its unit is guessed to be {scale} m, but unsurely; give --scale {}",
                units.join(", or ")
            ));
        }
        let (likely, name) = (scales[0], unit_name(scales[0]));
        let [stated_width, likely_width] = [scale, likely].map(|scale| self.width_at(scale));
        Some(format!(
            "by the unit that it states it is {stated_width} wide, but it looks as if it were in {name}, and {likely_width} wide; \
             give --scale {likely}, or --scale {scale} to keep the stated unit"
        ))
    }

    /// The rules that have decided what is solid, as in "Godot's suffixes, the sky left out".
    pub fn describe_collision(&self) -> String {
        let collision = &self.mesh.collision;
        let mut parts: Vec<String> = collision.conventions.iter().map(|convention| convention.title().into()).collect();
        if parts.is_empty() {
            let has_a_role = |name: &String| {
                let mut objects = self.assignments.iter().flat_map(|assignment| &assignment.objects);
                objects.any(|object| self.mesh.objects[*object as usize] == *name)
            };
            let is_whole =
                self.excluded_by_file.iter().all(has_a_role) || self.read_options.collision == CollisionRules::All;
            parts.push(if is_whole { "every triangle" } else { "the drawn faces" }.into());
        }
        parts.extend((!self.assignments.is_empty()).then(|| counted(self.assignments.len(), "role")));
        parts.extend(collision.game_mode.map(|mode| format!("game mode {}", mode.name())));
        parts.join(", ")
    }

    /// The map's items, each with its name and the floor that it drops to.
    pub fn items(&self) -> impl Iterator<Item = (&str, glam::DVec3)> {
        let items = self.mesh.markers.iter().filter(|marker| marker.kind == MarkerKind::Item);
        items.map(|item| (item.name.as_str(), self.item_position(item)))
    }

    /// A sentence on what is guessed of the up axis and the unit, if either is.
    pub fn describe_guesses(&self) -> Option<String> {
        let up = (self.up_basis == Basis::Guessed).then(|| format!("{:?} is up", self.frame.up));
        let unit = (self.scale_basis == Basis::Guessed).then(|| format!("its unit is {} m", self.frame.scale));
        let guesses: Vec<String> = up.into_iter().chain(unit).collect();
        (!guesses.is_empty())
            .then(|| format!("The file does not say so, but it is guessed that {}.", guesses.join(" and ")))
    }

    pub fn item_position(&self, item: &Marker) -> glam::DVec3 {
        self.floor_under_item(self.frame.local(item.position)).map_or(item.position, |floor| self.frame.in_file(floor))
    }

    fn floor_under_item(&self, position: Vec3) -> Option<Vec3> {
        let up = self.frame.up.vector();
        let above = position + up * self.frame.units(ITEM_LIFT);
        raycast(&self.tree, above, -up, self.frame.units(MAX_ITEM_DROP)).map(|floor| above - up * floor.distance)
    }

    /// A triangle's angle from the horizontal, in degrees.
    pub fn slope(&self, triangle: usize) -> f32 {
        90.0 - self.frame.angles(self.tree.triangles()[triangle].normal()).1.abs().to_degrees()
    }

    /// The box around the triangles that were kept. It takes in a sky only if that is solid.
    pub fn bounds(&self) -> crate::geom::Aabb {
        let [min, max] = [self.mesh.summary.min, self.mesh.summary.max].map(|corner| self.frame.local(corner));
        let without_sky = crate::geom::Aabb { min, max };
        if self.mesh.collision.skies.is_empty() { without_sky } else { without_sky.union(self.tree.bounds()) }
    }

    /// The end of a ray that is long enough to cross the whole level. `direction` has length 1.
    pub fn far_along(&self, from: Vec3, direction: Vec3) -> Vec3 {
        let bounds = self.bounds();
        from + direction * (from.distance(bounds.center()) + bounds.min.distance(bounds.max))
    }

    /// The first surface straight under `point`, or `point` itself if there is none.
    pub fn ground_under(&self, point: Vec3) -> Vec3 {
        let up = self.frame.up.vector();
        let depth = (point - self.bounds().min).dot(up) + self.frame.units(1.0);
        raycast(&self.tree, point, -up, depth).map_or(point, |hit| point - up * hit.distance)
    }
}

/// A tree of the mesh's triangles, without those of the `excluded` objects and materials.
async fn build_solid_tree(
    mesh: &Mesh,
    excluded: &BTreeSet<String>,
    mut options: BuildOptions,
    mut rules: BuildRules,
    progress: &Progress,
    observer: &mut impl BuildObserver,
) -> Result<Bsp, BuildError> {
    options.validate()?;
    options.max_bytes = options.max_bytes.min(MAX_TREE_BYTES);
    if mesh.floor_plan.is_some() {
        rules.wall_picks.get_or_insert_default();
    }
    let is_face_solid = solid_faces(mesh, excluded);
    let is_solid = |index: usize| is_face_solid(&mesh.faces[index]);
    let triangles = mesh.faces.iter().map(|face| mesh.triangle(face)).collect();
    Bsp::build_in_slices(triangles, is_solid, options, rules, progress, observer).await
}
