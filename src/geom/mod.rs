//! Planes and triangles, and the tests on them that the tree is made of.

mod aabb;
mod facet;
mod half_spaces;
mod pack;
mod plane;
mod segment;
mod split;
mod triangle;
mod wide;

pub use facet::Feature;
pub use plane::Plane;
pub use split::Split;
pub use triangle::Triangle;

pub(crate) use aabb::Aabb;
pub(crate) use facet::{Facet, Nearest};
pub(crate) use half_spaces::{HalfSpace, nearest_inside};
pub(crate) use pack::{Core, Pack, Sight};
pub(crate) use segment::Segment;
pub(crate) use split::Side;
#[cfg(feature = "app")]
pub(crate) use triangle::is_sliver;
pub(crate) use wide::Lanes;

/// The most that `f32` rounding can move a distance, as a share of the coordinates involved.
pub(crate) const ROUNDING: f32 = 16.0 * f32::EPSILON;
