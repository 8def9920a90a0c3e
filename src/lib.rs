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
//! For a level that moves, put its parts into a [`World`] as [`Collider`]s. [`WorldView`] has the same queries, and those of
//! a [`Capsule`]. With [`Walker::step_in`] the walker rides platforms and is pushed by doors.
//!
//! [`Bsp::save`] and [`Bsp::load`] keep a compiled tree, and read what `bspwalk build` writes.
//!
//! Any unit and any up axis will do. Coordinates are `f32`, so move a level that lies far from its
//! origin close to it first.
//!
//! # Features
//!
//! | feature | adds |
//! | --- | --- |
//! | `app` (default) | the whole `bspwalk` program: `cli` and `viewer` |
//! | `cli` | every command but the window and `screenshot`, with no GPU or window crates, and the module `playtest`; includes `parallel` |
//! | `viewer` | the file readers and the window, without the command line |
//! | `fbx` (default) | `viewer` with the FBX reader |
//! | `fbx-reader` | the FBX reader alone, to go with `cli` |
//! | `parallel` | building trees on Rayon's thread pool |
//!
//! A game turns them all off with `default-features = false`.

// Half of the program leaves some shared code unused. A build of the whole finds the code that is really dead.
#![cfg_attr(all(feature = "program", not(all(feature = "cli", feature = "viewer"))), allow(dead_code, unused_imports))]

pub mod geom;
#[cfg(feature = "cli")]
pub mod playtest;

mod body;
mod bsp;
mod solver;
mod task;
mod world;

#[cfg(any(test, feature = "program"))]
mod scenes;
#[cfg(test)]
mod testing;

#[cfg(feature = "program")]
mod check;
#[cfg(feature = "program")]
mod entity;
#[cfg(feature = "program")]
mod files;
#[cfg(feature = "program")]
mod formats;
#[cfg(feature = "program")]
mod inspect;
#[cfg(feature = "program")]
mod level;
#[cfg(feature = "program")]
mod mesh;
#[cfg(feature = "program")]
mod names;
#[cfg(feature = "program")]
mod panics;
#[cfg(feature = "program")]
mod report;
#[cfg(feature = "program")]
mod setup;
#[cfg(feature = "program")]
mod sim;
#[cfg(feature = "program")]
mod sweep;
#[cfg(feature = "program")]
mod text;
#[cfg(feature = "program")]
mod verify;

#[cfg(feature = "viewer")]
mod render;
#[cfg(feature = "viewer")]
#[warn(dead_code, unused_imports)]
mod viewer;

#[cfg(feature = "cli")]
#[warn(dead_code, unused_imports)]
mod cli;
#[cfg(feature = "cli")]
mod soak;

pub use body::{BodyError, Crouch, Motion, Solver, Sphere, Stride, WalkState, Walker, WalkerSize, Wish};
pub use bsp::{
    Bsp, BuildError, BuildOptions, Builder, ClosestPoint, ColliderId, Hit, LoadError, Piece, Saved, SphereHit, Stats,
};
#[cfg(feature = "cli")]
#[doc(hidden)]
pub use cli::run;
pub use glam;
#[cfg(fuzzing)]
#[doc(hidden)]
pub use sim::fuzz_open;
pub use solver::{Capsule, Contact, Push, Ride};
pub use task::Progress;
#[cfg(feature = "viewer")]
#[doc(hidden)]
pub use viewer::run_viewer;
pub use world::{Collider, Filter, Isometry, World, WorldView};
