//! What moves through a tree.

mod classic;
mod slide;
mod sphere;
#[cfg(test)]
mod sphere_tests;

pub use sphere::{BodyError, Motion, Solver, Sphere};
