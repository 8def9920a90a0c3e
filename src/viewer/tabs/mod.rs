//! The tabs. Each has a folder with its own state, commands, keys, panels and drawing.

pub mod check;
pub mod inspect;
pub mod learn;
pub mod play;
mod switcher;
mod tab;

pub use switcher::{Tabs, kind};
#[cfg(test)]
pub use tab::Tab;
pub use tab::{FrameInfo, TabContext, TabKind, TabScene, TabView};
