//! A level: a mesh with its tree, and the frame that gives its up axis, unit and origin.

mod built_in;
mod exclusion;
mod frame;
mod guess;
mod open;
mod probe;
mod references;
mod request;
mod save;
mod source;
mod spawn;
#[cfg(test)]
pub mod tests;

use std::collections::BTreeSet;
use std::sync::Arc;

use glam::Vec3;

pub use built_in::{BuiltIn, Geometry};
pub use exclusion::{Switches, apply_switches, named_by, switches_between};
pub use frame::{Basis, Frame, Length, Pose, Viewpoint, format_point, parse_point};
pub use guess::UNITS;
#[cfg(fuzzing)]
pub use open::fuzz_open;
pub use open::open_level;
pub use probe::{floor_samples, point_in, raycast};
pub use references::references;
pub use request::{LevelRequest, TreeChoice};
pub use save::{TreeFormat, check_not_a_source, check_tree_path, write_tree};
pub use source::Source;
pub use spawn::{find_spawn, is_usable_spawn, pose_at_hit};

use crate::bsp::{BuildObserver, BuildRules, NodeLinks};
use crate::files::by_address_space;
use crate::mesh::{FloorPlan, MarkerKind, Mesh, Up};
use crate::task::run_to_end;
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
    pub tree: Arc<Bsp>,
    pub stats: Stats,
    pub links: Arc<NodeLinks>,
    pub frame: Frame,
    pub up_basis: Basis,
    pub scale_basis: Basis,
    /// If the scale was guessed, the guess and then any other scales that are nearly as likely.
    pub likely_scales: Vec<f64>,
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
        Ok(self.with_tree(self.build_tree(options, BuildRules::default(), progress, &mut ()).await?))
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

    pub fn with_tree(&self, tree: Bsp) -> Self {
        Self { stats: tree.stats(), links: Arc::new(NodeLinks::of(&tree)), tree: Arc::new(tree), ..self.clone() }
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

    /// The units that the user should be offered, if the unit is a guess and an unsure one.
    pub fn unsure_scales(&self) -> Option<&[f64]> {
        (self.scale_basis == Basis::Guessed && self.likely_scales.len() > 1).then_some(&self.likely_scales)
    }

    /// The map's items, each with its name and the floor that it drops to.
    pub fn items(&self) -> impl Iterator<Item = (&str, glam::DVec3)> {
        let (up, items) =
            (self.frame.up.vector(), self.mesh.markers.iter().filter(|marker| marker.kind == MarkerKind::Item));
        items.map(move |item| {
            let above = self.frame.local(item.position) + up * self.frame.units(ITEM_LIFT);
            let floor = raycast(&self.tree, above, -up, self.frame.units(MAX_ITEM_DROP));
            (item.name.as_str(), floor.map_or(item.position, |floor| self.frame.in_file(above - up * floor.distance)))
        })
    }

    /// A triangle's angle from the horizontal, in degrees.
    pub fn slope(&self, triangle: usize) -> f32 {
        90.0 - self.frame.angles(self.tree.triangles()[triangle].normal()).1.abs().to_degrees()
    }

    /// The box around the triangles that were kept.
    pub fn bounds(&self) -> crate::geom::Aabb {
        let [min, max] = [self.mesh.summary.min, self.mesh.summary.max].map(|corner| self.frame.local(corner));
        crate::geom::Aabb { min, max }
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
    let is_excluded = named_by(mesh, excluded);
    let is_solid = |index: usize| !is_excluded(&mesh.faces[index]);
    let triangles = mesh.faces.iter().map(|face| mesh.triangle(face)).collect();
    Bsp::build_in_slices(triangles, is_solid, options, rules, progress, observer).await
}
