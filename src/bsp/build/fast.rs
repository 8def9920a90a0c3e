//! The fast builder. It uses the classic builder's score, but tries only a few planes at each node.
//! Leaves refer to whole triangles: a triangle that a plane cuts is not split, but goes to both sides.

use glam::Vec3;

use super::choice::{LEAF_SIZE, PlaneSelector, is_allowed};
use super::{BuildError, BuildObserver, BuildState, Link, SideCounts};
use crate::geom::{Aabb, Plane, ROUNDING, Triangle};
use crate::task::yield_now;

/// The most references that a tree may hold for each source triangle. Without this budget, a low cut
/// weight would make the tree explode in size.
const MAX_REFERENCES_PER_TRIANGLE: f64 = 4.0;

/// No deeper than the inline capacity of a search's stack, so that a search never allocates, whatever the weights.
const MAX_DEPTH: u32 = crate::bsp::stack::INLINE_DEPTH as u32;

/// Progress is reported in steps of this size, since all threads contend for the one atomic counter.
const PROGRESS_STEP: f64 = 1.0 / 512.0;

/// A subtree that is yet to be built.
struct Job {
    /// Indices of source triangles, in ascending order.
    triangles: Vec<u32>,
    link: Link,
    depth: u32,
    /// The most references that the subtree may hold.
    budget: f64,
    /// The subtree's estimated fraction of the whole build's time.
    work_fraction: f64,
}

/// A list of triangles, divided by a plane. A triangle that the plane cuts is in both `front` and `back`.
struct Partition {
    plane: Plane,
    thickness: f32,
    front: Vec<u32>,
    back: Vec<u32>,
}

pub(super) async fn build<O: BuildObserver>(
    state: &mut BuildState<'_>,
    usable: Vec<u32>,
    observer: &mut O,
) -> Result<(), BuildError> {
    let job = Job {
        budget: MAX_REFERENCES_PER_TRIANGLE * usable.len() as f64,
        triangles: usable,
        link: Link::Root,
        depth: 1,
        work_fraction: 1.0,
    };
    // An observer and a forced plane both need each node's final index, which a parallel build only knows later.
    #[cfg(feature = "parallel")]
    if !O::IS_WATCHING && state.forced.is_none() {
        return build_in_parallel(state, job);
    }
    build_serially(state, job, observer).await
}

async fn build_serially(
    state: &mut BuildState<'_>,
    job: Job,
    observer: &mut impl BuildObserver,
) -> Result<(), BuildError> {
    let mut selector = PlaneSelector::default();
    let mut jobs = vec![job];
    let mut unreported_progress = 0.0;
    while let Some(job) = jobs.pop() {
        yield_now().await;
        let work_fraction = job.work_fraction;
        match add_node(state, job, &mut selector, observer)? {
            Some([front, back]) => jobs.extend([back, front]),
            None => unreported_progress += work_fraction,
        }
        if unreported_progress >= PROGRESS_STEP || jobs.is_empty() {
            state.progress.advance(std::mem::take(&mut unreported_progress));
        }
    }
    Ok(())
}

/// Makes the same tree as [`build_serially`]: a subtree depends only on its job, and the back subtree
/// is always appended after the front subtree.
#[cfg(feature = "parallel")]
fn build_in_parallel(state: &mut BuildState, job: Job) -> Result<(), BuildError> {
    // A job that is under either of these sizes is not worth handing to another thread.
    const MIN_TRIANGLES: usize = 256;
    const MIN_WORK_FRACTION: f64 = 1.0 / 128.0;

    if job.triangles.len() < MIN_TRIANGLES || job.work_fraction < MIN_WORK_FRACTION || !has_threads() {
        return crate::task::run_to_end(build_serially(state, job, &mut ()));
    }
    let Some([front, back]) = add_node(state, job, &mut PlaneSelector::default(), &mut ())? else { return Ok(()) };
    let mut back_state = state.for_subtree();
    let back_link = back.link;
    let back = Job { link: Link::Root, ..back };
    let (front_result, back_result) =
        rayon_core::join(|| build_in_parallel(state, front), || build_in_parallel(&mut back_state, back));
    front_result?;
    back_result?;
    state.append_subtree(back_link, back_state);
    Ok(())
}

/// Whether Rayon's pool is running. If the system refuses to start the pool's threads, `join` would panic.
#[cfg(feature = "parallel")]
fn has_threads() -> bool {
    use std::error::Error;

    // `build_global` also fails if the pool is already running. Only that error has no source.
    static IS_RUNNING: std::sync::LazyLock<bool> = std::sync::LazyLock::new(|| {
        rayon_core::ThreadPoolBuilder::new().build_global().err().is_none_or(|error| error.source().is_none())
    });
    rayon_core::current_thread_index().is_some() || *IS_RUNNING
}

/// Adds the top node of the job's subtree. Returns the jobs for its front and back children, or `None` for a leaf.
fn add_node<O: BuildObserver>(
    state: &mut BuildState,
    job: Job,
    selector: &mut PlaneSelector,
    observer: &mut O,
) -> Result<Option<[Job; 2]>, BuildError> {
    debug_assert!(job.triangles.is_sorted_by(|a, b| a < b), "node {}'s list is out of order", state.next_id());
    state.check_can_continue(0)?;
    let Some(Partition { plane, thickness, front, back }) = choose_partition(state, &job, selector, observer) else {
        state.add_node(job.link, None, 0.0, &job.triangles);
        return Ok(None);
    };
    let id = state.next_id();
    let count = front.len() + back.len();
    state.add_node(job.link, Some(plane), thickness, &[]);
    state.tree.cuts += count - job.triangles.len();
    if O::IS_WATCHING {
        // The cut triangles are those in both lists, and both lists are sorted.
        for &index in &front {
            if back.binary_search(&index).is_ok() {
                observer.triangle_cut(id, index);
            }
        }
    }
    let child = |triangles: Vec<u32>, link| {
        let fraction = triangles.len() as f64 / count as f64;
        Job {
            triangles,
            link,
            depth: job.depth + 1,
            budget: job.budget * fraction,
            work_fraction: job.work_fraction * fraction,
        }
    };
    Ok(Some([child(front, Link::FrontOf(id)), child(back, Link::BackOf(id))]))
}

/// Chooses a plane and partitions the job's triangles by it. `None` if the node is to be a leaf.
///
/// The planes for a long list are scored on a sample. If the sample allows no plane, or its winner
/// breaks the rules of [`is_allowed`] on the whole list, the planes are scored again on the whole list.
fn choose_partition(
    state: &BuildState,
    job: &Job,
    selector: &mut PlaneSelector,
    observer: &mut impl BuildObserver,
) -> Option<Partition> {
    let count = job.triangles.len();
    if count <= LEAF_SIZE || job.depth >= MAX_DEPTH {
        return None;
    }
    let is_forced = state.forced.is_some_and(|forced| forced.node == state.next_id());
    selector.candidates_tried = 0;
    let sample_sizes = [PlaneSelector::sample_size(count), count];
    let attempts = if sample_sizes[0] < count { 2 } else { 1 };
    sample_sizes.into_iter().take(attempts).find_map(|sample_size| {
        let (plane, tolerance) = selector.choose(state, &job.triangles, sample_size, job.budget, observer)?;
        let sides = partition(state.triangles, &job.triangles, plane, tolerance);
        let front = count - sides.back.len();
        let back = count - sides.front.len();
        let counts = SideCounts { front, back, cut: count - front - back };
        (is_forced || is_allowed(counts, job.budget / count as f64)).then_some(sides)
    })
}

fn partition(triangles: &[Triangle], list: &[u32], plane: Plane, tolerance: f32) -> Partition {
    let corners = |index: u32| &triangles[index as usize].corners;
    let magnitude;
    let (front, back) = match plane.axis() {
        // Most planes are axis-aligned. A height is then one subtraction, so its rounding depends only
        // on the plane's offset, and no pass over the list is needed to find the largest coordinate.
        Some(axis) => {
            magnitude = plane.offset.abs() + tolerance;
            partition_by_height(list, corners, |corner| corner.as_ref()[axis] - plane.offset, tolerance)
        }
        None => {
            magnitude = Aabb::around(list.iter().flat_map(|&index| *corners(index))).magnitude();
            partition_by_height(list, corners, |corner| plane.distance(*corner), tolerance)
        }
    };
    debug_assert!(is_union(list, &front, &back), "{plane:?} lost or reordered some of {} triangles", list.len());
    Partition { plane, thickness: tolerance + ROUNDING * magnitude, front, back }
}

/// Whether `front` and `back` together hold exactly the items of `list`, each in the list's order.
fn is_union(list: &[u32], front: &[u32], back: &[u32]) -> bool {
    let mut front = front.iter().peekable();
    let mut back = back.iter().peekable();
    for index in list {
        let is_in_front = front.next_if_eq(&index).is_some();
        let is_in_back = back.next_if_eq(&index).is_some();
        if !is_in_front && !is_in_back {
            return false;
        }
    }
    front.next().is_none() && back.next().is_none()
}

/// The front list and the back list. Each triangle is classified exactly as by [`Triangle::side`].
fn partition_by_height<'a>(
    list: &[u32],
    corners: impl Fn(u32) -> &'a [Vec3; 3],
    height: impl Fn(&Vec3) -> f32,
    tolerance: f32,
) -> (Vec<u32>, Vec<u32>) {
    let mut front = list.to_vec();
    let mut back = list.to_vec();
    let mut front_len = 0;
    let mut back_len = 0;
    for &index in list {
        let [a, b, c] = corners(index);
        let heights = Vec3::new(height(a), height(b), height(c));
        let reaches_back = heights.min_element() < -tolerance;
        let reaches_front = heights.max_element() > tolerance;
        // Write to both lists, but lengthen only those that the triangle belongs in. That leaves no
        // branch to mispredict.
        front[front_len] = index;
        back[back_len] = index;
        front_len += usize::from(reaches_front | !reaches_back);
        back_len += usize::from(reaches_back);
    }
    front.truncate(front_len);
    back.truncate(back_len);
    (front, back)
}
