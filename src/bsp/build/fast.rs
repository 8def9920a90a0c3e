//! The classic score on a sample of planes. Leaves refer to whole triangles, and nothing is split.

use glam::Vec3;
use smallvec::SmallVec;

use super::tally::Packs;
use super::{BuildError, Draft, Link, Tally};
use crate::bsp::{NodeId, Observer, ROUNDING};
use crate::geom::{Aabb, Plane, Side, Triangle};

/// A list this short becomes a leaf.
const LEAF_SIZE: usize = 12;

/// How many triangles lend their planes at each node.
const FACE_SAMPLES: usize = 8;

/// How many do where all of those were dropped, and the leaf would be a large one.
const SECOND_SAMPLES: usize = 48;

/// How many triangles are looked at to place the axis planes.
const AXIS_SAMPLES: usize = 31;

/// A plane may leave this share of the triangles on one side. More would grow a chain.
const MAX_SIDE: f64 = 0.9;

/// References for each source triangle. With no budget, a low cut weight blows the tree up.
const BUDGET: f64 = 4.0;

/// Keeps a search's stack off the heap, whatever the weights.
const MAX_DEPTH: u32 = 64;

/// How far a corner may be off a plane and count as on it, as a share of the coordinates there.
const TOLERANCE: f32 = 1e-5;

struct Job {
    triangles: Vec<u32>,
    link: Link,
    depth: u32,
    /// This subtree's part of the reference budget, which is also its part of the build's time.
    share: f64,
}

pub(super) fn grow(draft: &mut Draft, usable: Vec<u32>, observer: &mut impl Observer) -> Result<(), BuildError> {
    let budget = BUDGET * usable.len() as f64;
    let mut packs = Packs::default();
    let mut jobs = vec![Job { triangles: usable, link: Link::Root, depth: 1, share: 1.0 }];
    while let Some(job) = jobs.pop() {
        draft.check(size_of_val(job.triangles.as_slice()))?;
        let Some((plane, tolerance)) = choose(draft, &job, budget * job.share, &mut packs, observer) else {
            draft.add_node(job.link, None, 0.0, &job.triangles, observer);
            draft.finish_share(job.share);
            continue;
        };
        let id = draft.next_id();
        draft.add_node(job.link, Some(plane), tolerance * (1.0 + ROUNDING / TOLERANCE), &[], observer);
        let (front, back) = partition(draft, id, job.triangles, &plane, tolerance, observer);
        let share_each = job.share / (front.len() + back.len()) as f64;
        for (triangles, link) in [(back, Link::BackOf(id)), (front, Link::FrontOf(id))] {
            jobs.push(Job { share: share_each * triangles.len() as f64, triangles, link, depth: job.depth + 1 });
        }
    }
    Ok(())
}

/// The best plane and its tolerance, or `None` to make a leaf.
fn choose(
    draft: &Draft,
    job: &Job,
    budget: f64,
    packs: &mut Packs,
    observer: &mut impl Observer,
) -> Option<(Plane, f32)> {
    if job.triangles.len() <= LEAF_SIZE || job.depth >= MAX_DEPTH {
        return None;
    }
    let source = |index: &u32| draft.tree.triangles[*index as usize];
    packs.fill(&job.triangles, source);
    let tolerance = TOLERANCE * packs.magnitude();
    observer.sorting(draft.next_id(), job.triangles.iter().map(|index| (*index, source(index))), tolerance);

    let faces = |count| sample(&job.triangles, count).map(|index| source(index).plane());
    let axes = axis_planes(&sample(&job.triangles, AXIS_SAMPLES).map(source).collect::<SmallVec<[_; 32]>>());
    let mut turns = 0..;
    let mut best_of = |planes: &mut dyn Iterator<Item = Plane>| {
        let scored = planes.zip(&mut turns).filter_map(|(plane, turn)| {
            let tally = packs.tally(&plane, tolerance);
            let score = is_allowed(tally, budget).then(|| draft.tree.options.score(tally));
            observer.candidate(draft.next_id(), plane, tally, score);
            Some((draft.rank(turn, score?), plane))
        });
        scored.min_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, plane)| (plane, tolerance))
    };
    best_of(&mut axes.into_iter().chain(faces(FACE_SAMPLES)))
        .or_else(|| best_of(&mut faces(SECOND_SAMPLES).filter(|_| job.triangles.len() > 2 * LEAF_SIZE)))
}

fn is_allowed(Tally { front, back, cut }: Tally, budget: f64) -> bool {
    let count = front + back + cut;
    (front.max(back) + cut) as f64 <= MAX_SIDE * count as f64 && (count + cut) as f64 <= budget
}

/// Up to `count` items, evenly spread over the list.
fn sample(list: &[u32], count: usize) -> impl Iterator<Item = &u32> {
    let count = count.min(list.len());
    (0..count).map(move |i| &list[((2 * i + 1) as u64 * list.len() as u64 / (2 * count) as u64) as usize])
}

/// For each axis, the planes on either side of the middle triangle.
///
/// A flat or convex mesh has no face whose plane divides it. A plane through a corner follows the
/// seams of a tiled surface, where one through a centre would cut a whole row.
fn axis_planes(triangles: &[Triangle]) -> SmallVec<[Plane; 6]> {
    let mut boxes: SmallVec<[Aabb; 32]> = triangles.iter().map(Triangle::bounds).collect();
    let mut planes = SmallVec::new();
    for (axis, normal) in Vec3::AXES.into_iter().enumerate() {
        let by_center = |a: &Aabb, b: &Aabb| a.center()[axis].total_cmp(&b.center()[axis]);
        let (_, middle, _) = boxes.select_nth_unstable_by(triangles.len() / 2, by_center);
        planes.extend([middle.min, middle.max].map(|corner| Plane::through(corner, normal)));
    }
    planes
}

fn partition(
    draft: &mut Draft,
    node: NodeId,
    triangles: Vec<u32>,
    plane: &Plane,
    tolerance: f32,
    observer: &mut impl Observer,
) -> (Vec<u32>, Vec<u32>) {
    let (mut front, mut back) = (Vec::with_capacity(triangles.len()), Vec::with_capacity(triangles.len()));
    for index in triangles {
        let side = draft.tree.triangles[index as usize].side(plane, tolerance);
        if side != Side::Back {
            front.push(index);
        }
        if side != Side::Front {
            back.push(index);
        }
        if side == Side::Cut {
            draft.count_cut(node, index, observer);
        }
    }
    (front, back)
}
