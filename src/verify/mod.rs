//! Judging a path that another engine has logged, by the rules that our own ticks are judged by.

mod advice;
#[cfg(test)]
mod fault_tests;
mod fit;
mod settings;
#[cfg(test)]
mod tests;
mod verifier;

pub use advice::{Advice, advise};
pub use fit::{Anchor, Axes, PathFit};
pub use settings::{PathOptions, PathSettings};
pub use verifier::{history_of, remark_on_rounding, verify, without_platforms};
