//! The best floor to start on. Points are sampled on the floors, and each is scored by the rays around
//! it. The best few are then compared by how much floor can be walked to from them.

use glam::Vec3;

use super::candidate::SpawnCandidate;
use super::walkable::{Floor, WalkableFloor};
use crate::level::probe::{RayBudget, floor_samples};
use crate::level::{Level, Pose};

const FLOOR_SAMPLES: usize = 600;

/// Samples are tried in steps of this many, so that a search that runs out of rays has still looked all over the level.
const SAMPLE_STRIDE: usize = 37;

/// How many separate floors are compared.
const MAX_FLOORS: usize = 6;

/// A floor that is at most this many metres over another counts as level with it.
const SAME_HEIGHT: f32 = 0.5;

pub fn best_floor(level: &Level, rays: &RayBudget) -> Option<Pose> {
    let up = level.frame.up.vector();
    let samples = floor_samples(&level.tree, up, FLOOR_SAMPLES);
    let has_floors = has_floors(level);
    let scattered = (0..SAMPLE_STRIDE).flat_map(|first| samples.iter().skip(first).step_by(SAMPLE_STRIDE));
    let candidates =
        scattered.take_while(|_| !rays.is_spent()).filter_map(|sample| SpawnCandidate::at(level, rays, *sample, 0.0));
    let candidates =
        outside_solids(level, candidates.filter(|candidate| has_floors || candidate.is_enclosed()).collect());

    let middle = samples.iter().map(|sample| sample.point).sum::<Vec3>() / samples.len() as f32;
    let spread = samples.iter().map(|sample| sample.point.distance(middle)).sum::<f32>() / samples.len() as f32;
    rays.refill();
    let scored = candidates.iter().take_while(|_| !rays.is_spent()).filter_map(|candidate| {
        // Prefer the middle of the level. A vertical offset counts for more than a horizontal one, since the
        // lowest floors are pits and the highest are roofs.
        let offset = candidate.sample.point - middle;
        let off_center = offset.length() + 3.0 * offset.dot(up).abs();
        let centrality = 1.0 / (1.0 + (off_center / (2.0 * spread)).powi(2));
        Some((candidate.score()? * centrality, candidate))
    });
    let mut scored: Vec<_> = scored.collect();
    scored.sort_by(|(a, _), (b, _)| b.total_cmp(a));

    rays.refill();
    let mut floor = WalkableFloor::new(level, rays);
    let mut finalists = Vec::new();
    let mut first_void = None;
    for (score, candidate) in scored {
        match floor.measure(candidate.sample.point) {
            Some(Floor { is_a_void: true, .. }) => first_void = first_void.or(Some(candidate)),
            Some(floor) => finalists.push((score * floor.score, candidate)),
            None => {}
        }
        if finalists.len() == MAX_FLOORS || rays.is_spent() {
            break;
        }
    }
    let best = finalists.into_iter().reduce(|best, next| if next.0 > best.0 { next } else { best });
    let best = best.map(|(_, candidate)| candidate).or(first_void)?;
    Some(Pose { eye: best.eye, forward: best.best_heading(middle) })
}

/// From within, a solid looks just like a room that is wound inside out. It is taken to be a solid if it
/// stands on open ground, or if it is a plain block in a level whose walls face outwards.
fn outside_solids<'a>(level: &Level, mut candidates: Vec<SpawnCandidate<'a>>) -> Vec<SpawnCandidate<'a>> {
    let height = |candidate: &SpawnCandidate| level.frame.metres(candidate.sample.point.dot(level.frame.up.vector()));
    let in_the_open =
        || candidates.iter().filter(|candidate| candidate.sample.faces_up && !candidate.sees_only_backs());
    let lowest_open = in_the_open().map(height).fold(f32::INFINITY, f32::min);
    let walls_face_outwards = in_the_open().any(SpawnCandidate::sees_a_wall);
    candidates.retain(|candidate| {
        let is_solid = || {
            lowest_open <= height(candidate) + SAME_HEIGHT || (walls_face_outwards && candidate.is_in_a_convex_space())
        };
        let is_in_a_solid = candidate.sees_only_backs() && is_solid();
        !is_in_a_solid && !candidate.is_in_a_mirrored_block()
    });
    candidates
}

/// False for a model such as a teapot, which is closed on all sides and has almost no horizontal faces.
fn has_floors(level: &Level) -> bool {
    let mut total_area = 0.0;
    let mut flat_area = 0.0;
    let mut facing_up = 0.0;
    for (_, triangle) in level.tree.solid_triangles() {
        let area = f64::from(triangle.area());
        let cosine = f64::from(triangle.normal().dot(level.frame.up.vector()));
        total_area += area;
        flat_area += if cosine.abs() > 0.9995 { area } else { 0.0 };
        facing_up += area * cosine;
    }
    flat_area > 0.02 * total_area || facing_up.abs() > 0.15 * total_area
}
