//! How the fast builder chooses one node's plane.

use glam::Vec3;

use super::side_counts::PackedTriangles;
use super::{BuildObserver, BuildState, SideCounts};
use crate::geom::Plane;

/// A node with no more triangles than this becomes a leaf.
pub(super) const LEAF_SIZE: usize = 32;

/// A node with `n` triangles scores its planes on a sample of `SAMPLE_FACTOR × √n` triangles. A plane
/// cuts about `√n` of the `n`, so a sample of that size shows about the same number of cuts for any `n`.
const SAMPLE_FACTOR: f64 = 8.0;

/// A node tries the plane of one of its triangles for every so many triangles in the sample.
const SAMPLES_PER_FACE_PLANE: usize = 16;
const MAX_FACE_PLANES: usize = 8;

/// How many more face planes a node tries if all its candidates were dropped and it would become a large leaf.
const FALLBACK_FACE_PLANES: usize = 48;

/// The largest fraction of a node's triangles that one child may get. More would make the tree a long chain.
const MAX_SIDE_FRACTION: f64 = 0.9;

/// How far a corner may be from a plane and count as on it, as a fraction of the sample's largest coordinate.
const TOLERANCE: f32 = 1e-5;

/// Chooses the plane of one node after another, and reuses its buffers.
#[derive(Default)]
pub(super) struct PlaneSelector {
    /// The indices of the triangles that the candidates are scored on.
    sample: Vec<u32>,
    packed_sample: PackedTriangles,
    sort_keys: Vec<u64>,
    /// How many planes the current node has tried. A forced plane is named by this count.
    pub candidates_tried: usize,
}

impl PlaneSelector {
    pub fn sample_size(triangle_count: usize) -> usize {
        triangle_count.min((SAMPLE_FACTOR * (triangle_count as f64).sqrt()) as usize)
    }

    /// The plane that scores best on `sample_size` of the triangles in `list`, and the tolerance that
    /// it was scored with. `None` if [`is_allowed`] drops every candidate.
    ///
    /// `budget` is the number of references that the node's whole subtree may hold.
    pub fn choose(
        &mut self,
        state: &BuildState,
        list: &[u32],
        sample_size: usize,
        budget: f64,
        observer: &mut impl BuildObserver,
    ) -> Option<(Plane, f32)> {
        debug_assert!((1..=list.len()).contains(&sample_size), "a sample of {sample_size} from {}", list.len());
        let source = |index: &u32| state.triangles[*index as usize];
        let is_whole_list = sample_size == list.len();
        self.sample.clear();
        if is_whole_list {
            self.sample.extend(list)
        } else {
            self.sample.extend(evenly_spaced(list, sample_size))
        }
        self.packed_sample.fill(&self.sample, source);
        let tolerance = TOLERANCE * self.packed_sample.magnitude();
        observer.node_started(state.next_id(), list.iter().map(|index| (*index, source(index))), tolerance);

        let axis_planes = [self.axis_planes(state, 0), self.axis_planes(state, 1), self.axis_planes(state, 2)];
        let face_planes = |count| evenly_spaced(list, count).map(|index| source(&index).plane());
        let mut best_of = |planes: &mut dyn Iterator<Item = Plane>| {
            let scored = planes.filter_map(|plane| {
                let candidate = self.candidates_tried;
                self.candidates_tried += 1;
                let counts = self.packed_sample.count_sides(&plane, tolerance);
                let score = is_allowed(counts, budget / list.len() as f64).then(|| state.tree.options.score(counts));
                observer.candidate(state.next_id(), plane, counts, score);
                Some((state.effective_score(candidate, score?), plane))
            });
            scored.min_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, plane)| (plane, tolerance))
        };
        let face_count = (sample_size / SAMPLES_PER_FACE_PLANE).min(MAX_FACE_PLANES);
        let best = best_of(&mut axis_planes.into_iter().flatten().chain(face_planes(face_count)));
        if best.is_none() && is_whole_list && list.len() > 2 * LEAF_SIZE {
            return best_of(&mut face_planes(FALLBACK_FACE_PLANES));
        }
        best
    }

    /// The two planes perpendicular to `axis` that bound the sample's median triangle on that axis.
    ///
    /// Axis planes are needed because a flat or convex mesh has no face whose plane divides it. They go
    /// through a triangle's corners in order to follow the seams of a tiled surface. A plane through a
    /// triangle's centre would cut a whole row of tiles.
    fn axis_planes(&mut self, state: &BuildState, axis: usize) -> [Plane; 2] {
        self.sort_keys.clear();
        // The median of every fourth triangle is near enough. A key has the triangle's centre in its
        // high half, and the triangle's index in its low half.
        let key = |(center, group): (f32, &[u32])| ordered_bits(center) << 32 | u64::from(group[0]);
        self.sort_keys.extend(self.packed_sample.doubled_centers(axis).zip(self.sample.chunks(4)).map(key));
        let half = self.sort_keys.len() / 2;
        let (_, median, _) = self.sort_keys.select_nth_unstable(half);
        let bounds = state.triangles[*median as u32 as usize].bounds();
        let normal = Vec3::AXES[axis];
        [Plane::through(bounds.min, normal), Plane::through(bounds.max, normal)]
    }
}

/// Maps a float to a 32-bit integer, so that the integers sort in the same order as the floats.
fn ordered_bits(number: f32) -> u64 {
    let bits = number.to_bits();
    (bits ^ ((bits.cast_signed() >> 31).cast_unsigned() | 1 << 31)).into()
}

/// Whether a plane divides the triangles evenly enough, and cuts few enough of them. A cut triangle
/// goes to both children, so each cut costs one more reference.
pub(super) fn is_allowed(SideCounts { front, back, cut }: SideCounts, max_references_per_triangle: f64) -> bool {
    let count = (front + back + cut) as u32;
    let larger_side = (front.max(back) + cut) as u32;
    f64::from(larger_side) <= MAX_SIDE_FRACTION * f64::from(count)
        && f64::from(count + cut as u32) <= max_references_per_triangle * f64::from(count)
}

/// Up to `count` items, evenly spread over the list.
fn evenly_spaced(list: &[u32], count: usize) -> impl Iterator<Item = u32> {
    let count = count.min(list.len()) as u64;
    // In 32.32 fixed point.
    let stride = ((list.len() as u64) << 32) / count.max(1);
    (0..count).map(move |i| list[((i * stride + stride / 2) >> 32) as usize])
}
