//! The open level, the user's choices for it, and its loads, rebuilds and reloads.

mod change;
mod command;
mod loaded;
mod loader;
mod open_level;
#[cfg(test)]
mod tests;

pub use change::{ChangeKind, LevelChange};
pub use command::DocumentCommand;
pub use loaded::LoadedLevel;
pub use loader::{FinishedLoad, LoadPurpose, Loader};
pub use open_level::Document;
