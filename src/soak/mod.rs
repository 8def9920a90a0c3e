//! The soak test: random trips of a walker all over a level, with every tick judged by geometry that
//! shares no code with the tree or the solver.

mod reference;
mod rules;
#[cfg(test)]
mod tests;
mod trip;

pub use rules::BrokenRule;
pub use trip::{Event, soak};
