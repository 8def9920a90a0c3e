//! Finding the box or the dome that surrounds a level. It would catch every fall.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use crate::geom::Triangle;
use crate::mesh::{Face, Lighting, MeshBuilder};
use crate::{Bsp, BuildOptions};

/// Clouds and a backdrop may lie within the sky.
const MAX_SKIES: usize = 4;

/// An object with more triangles is scenery.
const MAX_SKY_TRIANGLES: usize = 200_000;

/// About the most corners of the level that are tested against a sky.
const MAX_TESTED_CORNERS: usize = 2000;

/// An object that is not named like a sky must be this many times as wide as the rest.
const MIN_WIDTH_RATIO: f64 = 10.0;

/// And the rest must be this many units wide. A lamp that hangs in a room does not make the room a sky.
const MIN_LEVEL_WIDTH: f64 = 2.0;

/// The sky touches the level if it comes within this fraction of the level's width.
const TOUCHING: f32 = 0.002;

#[derive(Clone, Copy)]
struct Bounds(DVec3, DVec3);

impl Bounds {
    const EMPTY: Self = Self(DVec3::MAX, DVec3::MIN);

    fn union(self, other: Self) -> Self {
        Self(self.0.min(other.0), self.1.max(other.1))
    }

    fn width(self) -> f64 {
        (self.1 - self.0).max_element()
    }
}

/// The objects that are skies, the outermost first. Only the objects for which `counts` is true are looked at.
pub fn find_skies(builder: &MeshBuilder, mut counts: Vec<bool>) -> Vec<u32> {
    let mut bounds = vec![Bounds::EMPTY; counts.len()];
    for face in &builder.mesh.faces {
        let own = &mut bounds[face.object as usize];
        *own = corners(builder, face).into_iter().filter(|p| p.is_finite()).fold(*own, |b, p| b.union(Bounds(p, p)));
    }
    let mut skies = Vec::new();
    while skies.len() < MAX_SKIES {
        let objects = || (0..counts.len()).filter(|object| counts[*object]);
        let Some(widest) = objects().max_by(|a, b| bounds[*a].width().total_cmp(&bounds[*b].width())) else { break };
        let rest = objects().filter(|object| *object != widest).fold(Bounds::EMPTY, |all, i| all.union(bounds[i]));
        counts[widest] = false;
        let is_vast = rest.width() >= MIN_LEVEL_WIDTH && bounds[widest].width() > MIN_WIDTH_RATIO * rest.width();
        let may_be_sky = rest.width() > 0.0 && (is_vast || is_named_like_a_sky(builder, widest));
        if !(may_be_sky && surrounds(builder, widest, &counts, rest)) {
            break;
        }
        skies.push(widest as u32);
    }
    skies
}

fn corners(builder: &MeshBuilder, face: &Face) -> [DVec3; 3] {
    face.corners.map(|corner| builder.positions[corner as usize])
}

fn faces_of(builder: &MeshBuilder, object: usize) -> impl Iterator<Item = &Face> {
    builder.mesh.faces.iter().filter(move |face| face.object as usize == object)
}

fn is_named_like_a_sky(builder: &MeshBuilder, object: usize) -> bool {
    let material = faces_of(builder, object).next().map(|face| &builder.mesh.material_of(face).name);
    [Some(&builder.mesh.objects[object]), material]
        .into_iter()
        .flatten()
        .any(|name| name.to_lowercase().contains("sky"))
}

/// Whether the object lies all round the `rest` of the objects, and clear of them. A dome is open on one side.
fn surrounds(builder: &MeshBuilder, object: usize, is_rest: &[bool], rest: Bounds) -> bool {
    let middle = rest.0.midpoint(rest.1);
    let local = |face: &Face| corners(builder, face).map(|corner| (corner - middle).as_vec3());
    let triangles: Vec<Triangle> =
        faces_of(builder, object).take(MAX_SKY_TRIANGLES + 1).map(|face| local(face).into()).collect();
    if triangles.len() > MAX_SKY_TRIANGLES {
        return false;
    }
    let reach = 2.0 * triangles.iter().map(|triangle| triangle.bounds().magnitude()).fold(0.0, f32::max);
    let Ok(tree) = Bsp::build(triangles, BuildOptions::default()) else { return false };
    let directions = Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]);
    let open_sides = directions.filter(|direction| tree.intersect(Vec3::ZERO, direction * reach).is_none()).count();
    let is_clear = |corner: Vec3| {
        tree.intersect(Vec3::ZERO, corner).is_none()
            && tree.closest_point(corner, TOUCHING * rest.width() as f32).is_none()
    };
    let faces = || builder.mesh.faces.iter().filter(|face| is_rest[face.object as usize]);
    let sample = faces().step_by(3 * faces().count() / MAX_TESTED_CORNERS + 1).flat_map(local);
    // The sample may miss the few corners that stand on the floor of a room.
    let extremes = (0..3)
        .flat_map(|axis| [rest.0, rest.1].map(|end| (axis, end[axis])))
        .filter_map(|(axis, end)| faces().flat_map(|face| corners(builder, face)).find(|corner| corner[axis] == end));
    open_sides <= 1 && extremes.map(|corner| (corner - middle).as_vec3()).chain(sample).all(is_clear)
}

/// Gives the object copies of its materials that are unlit and cast no shadow.
pub fn light_as_a_sky(builder: &mut MeshBuilder, object: u32) {
    let materials = &mut builder.mesh.materials;
    let mut copies = HashMap::new();
    for face in builder.mesh.faces.iter_mut().filter(|face| face.object == object) {
        face.material = *copies.entry(face.material).or_insert_with(|| {
            let mut copy = materials[face.material as usize].clone();
            let is_bare = copy.name.is_empty() && copy.texture.is_none();
            copy.lighting = if is_bare { Lighting::Sky } else { Lighting::Backdrop };
            materials.push(copy);
            materials.len() as u32 - 1
        });
    }
}
