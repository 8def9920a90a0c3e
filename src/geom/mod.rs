//! Planes and triangles, and the tests on them that the tree is made of.

mod aabb;
mod facet;
mod half_spaces;
mod plane;
mod segment;
mod split;
mod triangle;

pub use facet::Feature;
pub use plane::Plane;
pub use split::Split;
pub use triangle::Triangle;

pub(crate) use aabb::Aabb;
pub(crate) use facet::{Facet, Nearest};
pub(crate) use half_spaces::{HalfSpace, nearest_inside};
pub(crate) use segment::Segment;
pub(crate) use split::Side;
#[cfg(feature = "app")]
pub(crate) use triangle::is_sliver;
