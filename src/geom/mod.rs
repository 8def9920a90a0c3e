//! Planes and triangles, and the geometric tests that the tree and the solver are built on.

mod aabb;
#[cfg(feature = "program")]
mod clusters;
#[cfg(feature = "program")]
mod convex_hull;
mod half_spaces;
mod nearest;
mod pack;
mod plane;
mod segment;
mod simd;
mod sweep;
mod triangle;

pub use nearest::Feature;
pub use plane::Plane;
pub use triangle::{Split, Triangle};

pub(crate) use aabb::Aabb;
#[cfg(feature = "program")]
pub(crate) use clusters::clusters;
#[cfg(feature = "program")]
pub(crate) use convex_hull::{MAX_HULL_POINTS, convex_hull};
pub(crate) use half_spaces::{HalfSpace, nearest_inside};
pub(crate) use nearest::{Nearest, PreciseTriangle};
pub(crate) use pack::{DistanceBounds, Pack, PackedAxis, PackedSegment};
pub(crate) use segment::Segment;
pub(crate) use simd::{JoinedLanes, Lanes, Vec3x4};
pub(crate) use sweep::order_of_touch;
#[cfg(feature = "program")]
pub(crate) use triangle::is_sliver;
pub(crate) use triangle::{Side, gap_along};

/// An upper bound on the `f32` rounding error of a distance, as a fraction of the largest coordinate involved.
pub(crate) const ROUNDING: f32 = 16.0 * f32::EPSILON;
