//! The commands that need no display, run as a user runs them.

mod build;
mod check;
#[cfg(feature = "viewer")]
mod drawing;
mod info;
mod program;
mod query;
mod replay;
mod setup;
mod solids;
mod verify;
