//! A level's setup: all that a designer has chosen for it, and the file that keeps that. `docs/setups.md` describes the file.

mod file;
mod schema;
#[cfg(test)]
mod tests;

pub use file::{check_setup_path, read_setup, resolve_setup, write_setup};
pub use schema::{NamedView, Setup, body_in_metres, view_named};
