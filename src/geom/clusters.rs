//! Parts triangles into the things that they make up, where one name stands for several.

use disjoint::DisjointSet;
use rustc_hash::FxHashMap;

use super::{Aabb, Triangle};

/// More separate meshes than this are one thing, such as a field of grass.
const MAX_MESHES: usize = 2000;

/// The indices of the triangles of each cluster. Meshes whose bounds are within `gap` of each other are one cluster.
pub(crate) fn clusters(triangles: &[Triangle], gap: f32) -> Vec<Vec<usize>> {
    let mut sets = DisjointSet::with_len(triangles.len());
    let mut first_at_corner = FxHashMap::default();
    for (index, triangle) in triangles.iter().enumerate() {
        for corner in triangle.corners {
            sets.join(index, *first_at_corner.entry(corner.to_array().map(f32::to_bits)).or_insert(index));
        }
    }
    let meshes = sets.sets();
    if meshes.len() > MAX_MESHES {
        return vec![(0..triangles.len()).collect()];
    }
    let bounds_of = |mesh: &Vec<usize>| Aabb::around(mesh.iter().flat_map(|index| triangles[*index].corners));
    let bounds: Vec<Aabb> = meshes.iter().map(bounds_of).collect();
    for (later, own) in bounds.iter().enumerate() {
        for earlier in (0..later).filter(|earlier| own.grown(gap).overlaps(bounds[*earlier])) {
            sets.join(meshes[later][0], meshes[earlier][0]);
        }
    }
    sets.sets()
}
