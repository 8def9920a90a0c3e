//! The builder of ATI's 2006 SDK: every triangle's plane is tried, and a node holds one piece.

use smallvec::SmallVec;

use super::side_counts::PackedTriangles;
use super::{BuildError, BuildObserver, BuildState, Link, SideCounts};
use crate::bsp::{Node, NodeId};
use crate::geom::{Aabb, Pack, Plane, ROUNDING, Side, Triangle};
use crate::task::yield_now;

/// The SDK's tolerance, in the level's own units.
pub(super) const TOLERANCE: f32 = 0.001;

/// The fraction of a subtree's time that goes to choosing its first plane, if every plane halves its list.
const FIRST_PLANE_FRACTION: f64 = 0.4;

/// A flat part of the level, which a node can hold and a plane can split.
pub(super) trait Piece: Copy {
    /// The plane of the piece's source. A plane computed from a sliver's rounded corners could point anywhere.
    fn plane(&self) -> Plane;
    /// A triangle that is on the same side of every plane as the piece, with the index of its source.
    fn stand_in(&self) -> (u32, Triangle);
    /// The triangles that make up the piece, each with the index of its source.
    fn triangles(&self) -> impl Iterator<Item = (u32, Triangle)>;
    /// The parts in front of a plane that cuts the piece, and the parts behind it.
    fn split(&self, plane: &Plane, tolerance: f32) -> [SmallVec<[Self; 2]>; 2];
}

/// A source triangle, or a part that splitting has left of one.
#[derive(Clone, Copy)]
struct TrianglePiece {
    triangle: Triangle,
    plane: Plane,
    source: u32,
}

impl Piece for TrianglePiece {
    fn plane(&self) -> Plane {
        self.plane
    }

    fn stand_in(&self) -> (u32, Triangle) {
        (self.source, self.triangle)
    }

    fn triangles(&self) -> impl Iterator<Item = (u32, Triangle)> {
        std::iter::once(self.stand_in())
    }

    fn split(&self, plane: &Plane, tolerance: f32) -> [SmallVec<[Self; 2]>; 2] {
        let split = self.triangle.split(plane, tolerance);
        debug_assert!(!split.front().is_empty(), "splitting {:?} lost its front", self.triangle);
        debug_assert!(!split.back().is_empty(), "splitting {:?} lost its back", self.triangle);
        [split.front(), split.back()].map(|parts| parts.iter().map(|&triangle| Self { triangle, ..*self }).collect())
    }
}

/// A subtree that is yet to be built.
struct Job<P> {
    pieces: Vec<P>,
    link: Link,
    /// The subtree's estimated fraction of the whole build's time.
    work_fraction: f64,
}

pub(super) async fn build(
    state: &mut BuildState<'_>,
    usable: Vec<u32>,
    observer: &mut impl BuildObserver,
) -> Result<(), BuildError> {
    state.check_can_continue(bytes_to_come(state, usable.len()))?;
    let whole = |source: u32| {
        let triangle = state.triangles[source as usize];
        TrianglePiece { triangle, plane: triangle.plane(), source }
    };
    let pieces = usable.into_iter().map(whole).collect();
    build_subtree(state, pieces, Link::Root, |_| None, observer).await
}

/// `rank` can put pieces before all others as splitters, whatever their scores. The lowest rank wins.
pub(super) async fn build_subtree<P: Piece>(
    state: &mut BuildState<'_>,
    pieces: Vec<P>,
    link: Link,
    rank: impl Fn(&P) -> Option<usize>,
    observer: &mut impl BuildObserver,
) -> Result<(), BuildError> {
    let mut pending_pieces = pieces.len();
    let magnitude = Aabb::around(pieces.iter().flat_map(|piece| piece.stand_in().1.corners)).magnitude();
    // The tolerance must not be finer than `f32` is here, or a flat floor's planes would split it without end.
    let tolerance = TOLERANCE.max(4.0 * f32::EPSILON * magnitude);
    let thickness = tolerance + ROUNDING * magnitude;

    let mut packs = PackedTriangles::default();
    let mut fraction_done = 0.0;
    let mut jobs = if pieces.is_empty() { Vec::new() } else { vec![Job { pieces, link, work_fraction: 1.0 }] };
    while let Some(mut job) = jobs.pop() {
        let id = state.next_id();
        let count = job.pieces.len();
        yield_now().await;
        let ranked = job.pieces.iter().enumerate().filter_map(|(position, piece)| Some((rank(piece)?, position)));
        let position = match ranked.min() {
            Some((_, position)) => position,
            None => choose_splitter(state, &job, fraction_done, &mut packs, tolerance, observer).await?,
        };
        let winner = job.pieces.swap_remove(position);
        let sources: SmallVec<[u32; 2]> = winner.triangles().map(|(source, _)| source).collect();
        state.add_node(job.link, Some(winner.plane()), thickness, &sources);
        state.tree.pieces.extend(winner.triangles().map(|(_, triangle)| triangle));

        let (front, back) = partition(state, id, job.pieces, &winner.plane(), tolerance, observer);
        pending_pieces = pending_pieces - count + front.len() + back.len();
        state.check_can_continue(bytes_to_come(state, pending_pieces))?;

        // The time for a list grows with its length squared. Splits can make the children cost more than
        // their parent, and the children then divide all of the parent's fraction between them.
        let work = |length: usize| (length as f64).powi(2);
        let children_work = work(front.len()) + work(back.len());
        let fraction_per_work = job.work_fraction / work(count).max(children_work);
        fraction_done += job.work_fraction - fraction_per_work * children_work;
        state.progress.reach(fraction_done);
        for (pieces, link) in [(back, Link::BackOf(id)), (front, Link::FrontOf(id))] {
            if !pieces.is_empty() {
                jobs.push(Job { work_fraction: fraction_per_work * work(pieces.len()), pieces, link });
            }
        }
    }
    debug_assert_eq!(pending_pieces, 0, "some pieces are in no node");
    Ok(())
}

/// A lower bound on the memory that the tree has yet to take. Each pending piece ends up in a node of
/// its own, and every node, old or new, gets a pack when the tree is finished.
fn bytes_to_come(state: &BuildState, pending_pieces: usize) -> usize {
    const PER_PIECE: usize = size_of::<Node>() + size_of::<Triangle>() + size_of::<u32>() + size_of::<Pack>();
    pending_pieces.saturating_mul(PER_PIECE).saturating_add(state.tree.nodes.len() * size_of::<Pack>())
}

/// The position in `job.pieces` of the piece whose plane has the lowest score. Ties go to the first.
async fn choose_splitter(
    state: &BuildState<'_>,
    job: &Job<impl Piece>,
    fraction_done: f64,
    packs: &mut PackedTriangles,
    tolerance: f32,
    observer: &mut impl BuildObserver,
) -> Result<usize, BuildError> {
    observer.node_started(state.next_id(), job.pieces.iter().map(Piece::stand_in), tolerance);
    packs.fill(&job.pieces, |piece| piece.stand_in().1);
    let mut winner = 0;
    let mut lowest_score = f64::INFINITY;
    let mut previous: Option<(Plane, SideCounts)> = None;
    for (position, piece) in job.pieces.iter().enumerate() {
        if position % 64 == 63 {
            yield_now().await;
            state.check_can_continue(0)?;
            let scanned = position as f64 / job.pieces.len() as f64;
            state.progress.reach(fraction_done + job.work_fraction * FIRST_PLANE_FRACTION * scanned);
        }
        let plane = piece.plane();
        // Neighbours in the list often share a plane. Without reusing their counts, a tiled floor takes cubic time.
        let counts = match previous {
            Some((same, counts)) if same == plane => counts,
            _ => packs.count_sides(&plane, tolerance),
        };
        previous = Some((plane, counts));
        let score = state.tree.options.score(counts);
        observer.candidate(state.next_id(), plane, counts, Some(score));
        let effective_score = state.effective_score(position, score);
        if effective_score < lowest_score {
            winner = position;
            lowest_score = effective_score;
        }
    }
    Ok(winner)
}

/// The pieces in front of `plane` and the pieces behind it, after splitting those that it cuts.
fn partition<P: Piece>(
    state: &mut BuildState,
    node: NodeId,
    pieces: Vec<P>,
    plane: &Plane,
    tolerance: f32,
    observer: &mut impl BuildObserver,
) -> (Vec<P>, Vec<P>) {
    let mut front = Vec::new();
    let mut back = Vec::new();
    for piece in pieces {
        let (source, stand_in) = piece.stand_in();
        match stand_in.side(plane, tolerance) {
            Side::Front => front.push(piece),
            Side::Back => back.push(piece),
            Side::Cut => {
                state.tree.cuts += 1;
                observer.triangle_cut(node, source);
                let [in_front, behind] = piece.split(plane, tolerance);
                front.extend(in_front);
                back.extend(behind);
            }
        }
    }
    (front, back)
}
