//! Judging a path that another engine has logged, by the rules that our own ticks are judged by.

mod advice;
mod fit;
#[cfg(test)]
mod tests;
mod verifier;

pub use advice::{Advice, advise};
pub use fit::{Anchor, Axes, PathFit};
pub use verifier::{PathOptions, PathSettings, history_of, verify};
