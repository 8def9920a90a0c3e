//! What moves through a tree.

mod classic;
mod error;
mod sphere;
#[cfg(test)]
mod sphere_tests;
mod walker;

pub use error::BodyError;
pub use sphere::{Motion, Solver, Sphere};
pub use walker::{Stride, WalkState, Walker, WalkerSize, Wish};

#[cfg(feature = "program")]
pub(crate) use walker::{Phase, StepUpResult, WalkObserver};
