//! Turns trees and traces into lines, shapes and tables. It knows no GPU.

pub mod atlas;
pub mod body;
pub mod coloring;
pub mod draw;
pub mod palette;
pub mod pick;
pub mod story;
pub mod sweep;
pub mod trace;
pub mod vitals;
