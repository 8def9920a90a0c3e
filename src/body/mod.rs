//! What moves through a tree.

mod classic;
mod sphere;
#[cfg(test)]
mod sphere_tests;
mod walker;

pub use sphere::{Motion, Solver, Sphere};
pub use walker::{Crouch, Stride, WalkState, Walker, WalkerSize, Wish};

#[cfg(feature = "program")]
pub(crate) use walker::{Phase, StepUpResult, WalkObserver};

/// Why a body cannot be made.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum BodyError {
    /// The radius is zero, negative or not finite.
    #[error("the radius must be a finite number above zero, but it is {0}")]
    InvalidRadius(f32),
    /// One of a walker's sizes, other than its radius, is out of range.
    #[error("the {name} must be {rule}, but it is {value}")]
    InvalidSize {
        /// Which size, in words.
        name: &'static str,
        /// The value that was given.
        value: f32,
        /// The values that are allowed, in words.
        rule: &'static str,
    },
    /// The up vector is zero or not finite.
    #[error("the up vector must have a direction, but it is {0}")]
    InvalidUp(glam::Vec3),
}

impl BodyError {
    pub(crate) fn check_radius(radius: f32) -> Result<(), Self> {
        if radius > 0.0 && radius.is_finite() { Ok(()) } else { Err(Self::InvalidRadius(radius)) }
    }
}
