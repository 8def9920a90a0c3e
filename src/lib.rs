//! Collision against a level: a BSP tree, a sphere that slides and a capsule that walks.
//!
//! Build a [`Bsp`] from any triangles. Then cast a segment with [`Bsp::intersect`] or a sphere with
//! [`Bsp::cast_sphere`], find the nearest surface with [`Bsp::closest_point`], free a sphere with
//! [`Bsp::push_sphere`], or move a body with [`Sphere::slide`] or [`Walker::step`].
//! A classic tree also gives a drawing order, with [`Bsp::back_to_front`].
//!
//! ```
//! use bspwalk::geom::Triangle;
//! use bspwalk::glam::vec3;
//! use bspwalk::{Bsp, BuildOptions, Sphere};
//!
//! let floor = Triangle::new(vec3(-9.0, 0.0, -9.0), vec3(0.0, 0.0, 9.0), vec3(9.0, 0.0, -9.0));
//! let tree = Bsp::build([floor], BuildOptions::default())?;
//!
//! let mut camera = Sphere::new(0.5)?;
//! let motion = camera.slide(&tree, vec3(0.0, 1.0, 0.0), vec3(2.0, -2.0, 0.0));
//! assert!(motion.position.abs_diff_eq(vec3(2.0, 0.5, 0.0), 1e-4));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`Bsp::save`] and [`Bsp::load`] keep a compiled tree, and read what `bspwalk build` writes.
//!
//! Any unit and any up axis will do. Coordinates are `f32`, so move a level that lies far from its
//! origin close to it first.
//!
//! The default feature, `app`, adds the `bspwalk` program. A game turns it off with
//! `default-features = false`, and then needs no GPU or window crates. The feature `parallel`, which
//! `app` includes, builds trees on Rayon's thread pool. The feature `viewer` is the part of `app`
//! that has the file readers and the window, without the command line. The default feature `fbx`
//! adds the FBX reader to those.

pub mod geom;

mod body;
mod bsp;
mod solver;
mod task;

#[cfg(any(test, feature = "viewer"))]
mod scenes;
#[cfg(test)]
mod testing;

#[cfg(feature = "viewer")]
mod check;
#[cfg(feature = "app")]
mod cli;
#[cfg(feature = "viewer")]
mod files;
#[cfg(feature = "viewer")]
mod formats;
#[cfg(feature = "viewer")]
mod inspect;
#[cfg(feature = "viewer")]
mod level;
#[cfg(feature = "viewer")]
mod limits;
#[cfg(feature = "viewer")]
mod mesh;
#[cfg(feature = "viewer")]
mod names;
#[cfg(feature = "viewer")]
mod panics;
#[cfg(feature = "viewer")]
mod render;
#[cfg(feature = "viewer")]
mod setup;
#[cfg(feature = "viewer")]
mod sim;
#[cfg(feature = "app")]
mod soak;
#[cfg(feature = "viewer")]
mod text;
#[cfg(feature = "viewer")]
mod verify;
#[cfg(feature = "viewer")]
mod viewer;

pub use body::{BodyError, Motion, Solver, Sphere, Stride, WalkState, Walker, WalkerSize, Wish};
pub use bsp::{Bsp, BuildError, BuildOptions, Builder, ClosestPoint, Hit, LoadError, Piece, Saved, SphereHit, Stats};
#[cfg(feature = "app")]
#[doc(hidden)]
pub use cli::run;
pub use glam;
#[cfg(fuzzing)]
#[doc(hidden)]
pub use level::fuzz_open;
pub use solver::{Contact, Push};
pub use task::Progress;
#[cfg(feature = "viewer")]
#[doc(hidden)]
pub use viewer::run_viewer;
