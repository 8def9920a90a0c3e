//! Finding the box or the dome that surrounds a level. It would catch every fall.

use std::collections::HashMap;

use glam::{DVec3, Vec3};

use super::bounds::Bounds;
use super::names::{SkyName, sky_name};
use crate::geom::Triangle;
use crate::mesh::{Face, Lighting, MarkerKind, MeshBuilder};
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

/// An unnamed sky is at least this many times as high as it is wide. A hall is flatter.
const MIN_ROUNDNESS: f64 = 0.3;

/// The objects that are skies. Only the objects for which `counts` is true are looked at.
pub fn find_skies(builder: &MeshBuilder, mut counts: Vec<bool>) -> Vec<u32> {
    let mut bounds = vec![Bounds::EMPTY; counts.len()];
    let mut names = vec![None; counts.len()];
    for face in &builder.mesh.faces {
        let object = face.object as usize;
        bounds[object] = bounds[object].union(Bounds::around(corners(builder, face)));
        let name = || {
            sky_name(&builder.mesh.objects[object])
                .max(sky_name(&builder.mesh.material_of(face).name).min(SkyName::Likely))
        };
        names[object].get_or_insert_with(name);
    }
    let mut skies = Vec::new();
    for _ in 0..MAX_SKIES {
        let objects = || (0..counts.len()).filter(|object| counts[*object]);
        let named = |least| objects().filter(|object| names[*object] >= Some(least)).collect::<Vec<_>>();
        let widest = objects().max_by(|a, b| bounds[*a].width().total_cmp(&bounds[*b].width()));
        // A sky may be made of several objects, such as the six sides of a box.
        let is_a_sky = |group: &Vec<usize>| {
            let name = group.iter().filter_map(|object| names[*object]).min().unwrap_or(SkyName::None);
            let mut is_rest = counts.clone();
            group.iter().for_each(|object| is_rest[*object] = false);
            let around = |objects: &mut dyn Iterator<Item = usize>| {
                objects.fold(Bounds::EMPTY, |all, object| all.union(bounds[object]))
            };
            let (own, rest) =
                (around(&mut group.iter().copied()), around(&mut objects().filter(|object| is_rest[*object])));
            let may_be_one =
                !group.is_empty() && rest.width() > 0.0 && (name > SkyName::None || is_vast(builder, own, rest));
            may_be_one && surrounds(builder, group, &is_rest, rest, name == SkyName::Certain)
        };
        let groups = [named(SkyName::Certain), named(SkyName::Likely), Vec::from_iter(widest)];
        let Some(group) = groups.into_iter().find(is_a_sky) else { break };
        group.iter().for_each(|object| counts[*object] = false);
        skies.extend(group.into_iter().map(|object| object as u32));
    }
    skies
}

fn corners(builder: &MeshBuilder, face: &Face) -> [DVec3; 3] {
    face.corners.map(|corner| builder.positions[corner as usize])
}

/// A start that lies far from the rest shows that the player stands in the large object, and not on the rest.
fn is_vast(builder: &MeshBuilder, own: Bounds, rest: Bounds) -> bool {
    let mut starts = builder.mesh.markers.iter().filter(|marker| marker.kind == MarkerKind::Start);
    rest.width() >= MIN_LEVEL_WIDTH
        && own.width() > MIN_WIDTH_RATIO * rest.width()
        && (own.1 - own.0).min_element() >= MIN_ROUNDNESS * own.width()
        && starts.all(|start| rest.union(Bounds::around([start.position])).width() < 2.0 * rest.width())
}

/// Whether the `group` of objects lies all round the `rest`, and clear of them unless it `may_touch`. A dome is open on one side.
fn surrounds(builder: &MeshBuilder, group: &[usize], is_rest: &[bool], rest: Bounds, may_touch: bool) -> bool {
    let middle = rest.0.midpoint(rest.1);
    let local = |face: &Face| corners(builder, face).map(|corner| (corner - middle).as_vec3());
    let own_faces = builder.mesh.faces.iter().filter(|face| group.binary_search(&(face.object as usize)).is_ok());
    let triangles: Vec<Triangle> = own_faces.take(MAX_SKY_TRIANGLES + 1).map(|face| local(face).into()).collect();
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
    open_sides <= 1 && (may_touch || extremes.map(|corner| (corner - middle).as_vec3()).chain(sample).all(is_clear))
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
