//! The graph of the places that a search has found, and what is read from it.

pub mod graph;
pub mod ground_map;
pub mod monitor;
pub mod regions;
pub mod sites;
pub mod survey;
pub mod ways;
