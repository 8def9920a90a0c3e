//! The search, which chooses the moves that grow the graph.

pub mod aiming;
pub mod approach;
pub mod explorer;
pub mod search;
pub mod unlocking;
