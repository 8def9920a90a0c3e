//! The commands that need no display, run as a user runs them.

mod build;
mod info;
mod program;
mod query;
mod replay;
