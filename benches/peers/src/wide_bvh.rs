//! Rays through obvhs's compressed wide BVH.

use std::time::Duration;

use bspwalk::glam::Vec3;
use obvhs::BvhBuildParams;
use obvhs::cwbvh::builder::build_cwbvh_from_tris;
use obvhs::ray::{Ray, RayHit};
use obvhs::rt_triangle::RtTriangle;
use obvhs::triangle::Triangle;

use crate::level::Level;
use crate::queries::{Queries, Runner, count_hits};

/// As obvhs's own examples do, it puts the triangles in the tree's order, with their edges worked out.
pub fn ray_runner<'a>(level: &Level, queries: &'a Queries) -> Runner<'a> {
    let corners = level.triangles().map(|triangle| triangle.corners.map(|corner| corner.to_array().into()));
    let triangles: Vec<Triangle> = corners.map(|[v0, v1, v2]| Triangle { v0, v1, v2 }).collect();
    let bvh = build_cwbvh_from_tris(&triangles, BvhBuildParams::medium_build(), &mut Duration::default());
    let ordered: Vec<RtTriangle> =
        bvh.primitive_indices.iter().map(|&index| (&triangles[index as usize]).into()).collect();
    let cast = move |(from, to): (Vec3, Vec3)| {
        let ray = Ray::new(from.to_array().into(), (to - from).to_array().into(), 0.0, 1.0);
        let mut hit = RayHit::none();
        let has_hit = bvh.ray_traverse(ray, &mut hit, |ray, id| ordered[id].intersect(ray));
        has_hit.then(|| (hit.t, ordered[hit.primitive_id as usize].compute_normal()))
    };
    Box::new(move || count_hits(&queries.rays, &cast))
}
