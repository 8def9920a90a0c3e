//! The open level, the user's choices for it, and its rebuilds and reloads.

mod command;
mod loaded;
mod open_level;
mod parts;
#[cfg(test)]
mod tests;

pub use command::{ChangeKind, DocumentCommand, LevelChange};
pub use loaded::LoadedLevel;
pub use open_level::{Document, Reload};
