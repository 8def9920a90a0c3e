//! Collision response for a sphere or a capsule: contacts, the push, the slide, the cast and the ride.
//!
//! The solver asks the world for two things only: the triangles near a body, and the first triangle
//! that a segment crosses. Its own work is in `f64`, and its results are the same in any tree.

mod cache;
mod cast;
mod contact;
#[cfg(feature = "program")]
mod faults;
mod measurements;
mod observer;
mod passage;
mod planes;
mod push;
mod query;
mod ride;
mod shape_queries;
mod slide;

pub use contact::Contact;
pub use ride::Ride;
pub use shape_queries::{Capsule, Push};

pub(crate) use cast::cast;
pub(crate) use contact::{ClimbLimit, IGNORED_OVERLAP, PreciseContact, Shape, StepLimit};
pub(crate) use observer::{SolverObserver, StepKind};
pub(crate) use push::PushSolver;
pub(crate) use ride::travel_near;
pub(crate) use slide::{MAX_MOVE, MAX_STEP, Slide};
#[cfg(feature = "program")]
pub(crate) use {
    faults::{Faults, FaultySphere},
    push::DEFAULT_MAX_PASSES,
    query::BodyQuery,
};
