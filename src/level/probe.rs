//! Raycasts and floor samples, for finding where a person could stand in a level.

use std::cell::Cell;

use glam::Vec3;

use crate::Bsp;
use crate::bsp::SearchObserver;
use crate::geom::Triangle;

/// A face is a floor or a ceiling if the cosine between its normal and the vertical is at least this: about 30°.
const MIN_FLOOR_COSINE: f32 = 0.86;

/// A point on a roughly horizontal surface.
#[derive(Clone, Copy)]
pub struct FloorSample {
    pub point: Vec3,
    /// False on the back of a ceiling, or on a floor whose faces are flipped.
    pub faces_up: bool,
    pub triangle: usize,
}

/// The first surface that a ray hits.
#[derive(Clone, Copy)]
pub struct RayHit {
    pub distance: f32,
    pub is_front: bool,
    pub triangle: usize,
}

/// Casts rays until they have tested a set number of triangles. A tree cannot part triangles that lie
/// in one place, so a ray through a pile of them tests them all.
pub struct RayBudget<'a> {
    tree: &'a Bsp,
    tests_left: Cell<usize>,
}

impl SearchObserver for &RayBudget<'_> {
    fn triangle_tested(&mut self, _: u32, _: bool) {
        self.tests_left.set(self.tests_left.get().saturating_sub(1));
    }
}

impl<'a> RayBudget<'a> {
    /// Many times what the spawn of any real level takes, and under a second's work.
    const TESTS: usize = 20_000_000;

    pub fn new(tree: &'a Bsp) -> Self {
        Self { tree, tests_left: Cell::new(Self::TESTS) }
    }

    /// Whether the budget is used up. Rays can still be cast then, so a caller must end its own search.
    pub fn is_spent(&self) -> bool {
        self.tests_left.get() == 0
    }

    /// For the next stage of a search, so that a stage that ran out does not starve it.
    pub fn refill(&self) {
        self.tests_left.set(Self::TESTS);
    }

    pub fn raycast(&self, from: Vec3, direction: Vec3, max_distance: f32) -> Option<RayHit> {
        observed_raycast(self.tree, from, direction, max_distance, &mut { self })
    }
}

/// `direction` has length 1.
pub fn raycast(tree: &Bsp, from: Vec3, direction: Vec3, max_distance: f32) -> Option<RayHit> {
    observed_raycast(tree, from, direction, max_distance, &mut ())
}

fn observed_raycast(
    tree: &Bsp,
    from: Vec3,
    direction: Vec3,
    max_distance: f32,
    observer: &mut impl SearchObserver,
) -> Option<RayHit> {
    let hit = tree.intersect_observed(from, from + direction * max_distance, observer)?;
    Some(RayHit {
        distance: hit.t * max_distance,
        is_front: tree.triangles()[hit.triangle].normal().dot(direction) < 0.0,
        triangle: hit.triangle,
    })
}

/// About `count` points, spread over the roughly horizontal triangles. The same tree always gives the same points.
///
/// A triangle gets points in proportion to the square root of its area. By area itself, a huge ground plane
/// would get all the points, and the buildings on it none.
pub fn floor_samples(tree: &Bsp, up: Vec3, count: usize) -> Vec<FloorSample> {
    let floors = tree.solid_triangles().filter(|(_, triangle)| triangle.normal().dot(up).abs() >= MIN_FLOOR_COSINE);
    let floors: Vec<_> = floors.map(|(index, floor)| (index, floor, f64::from(floor.area().sqrt()))).collect();
    let spacing = floors.iter().map(|(.., width)| width).sum::<f64>() / count as f64;
    let mut samples = Vec::new();
    let mut total_width = 0.0;
    for (triangle, floor, width) in floors {
        total_width += width;
        while (samples.len() as f64 + 0.5) * spacing < total_width {
            samples.push(FloorSample {
                point: point_in(floor, samples.len()),
                faces_up: floor.normal().dot(up) > 0.0,
                triangle,
            });
        }
    }
    samples
}

/// The `n`th point of a sequence that covers a triangle evenly.
pub fn point_in(&Triangle { corners: [a, b, c] }: &Triangle, n: usize) -> Vec3 {
    // This is the R2 low-discrepancy sequence, whose steps are the inverses of the plastic number and of its
    // square.
    let [u, v] = [0.754_877_666, 0.569_840_291].map(|step: f64| (0.3 + step * n as f64).fract() as f32);
    // Fold the far half of the parallelogram back into the triangle.
    let (u, v) = if u + v > 1.0 { (1.0 - u, 1.0 - v) } else { (u, v) };
    a + (b - a) * u + (c - a) * v
}
