//! The level checker: it sends the real walker everywhere that it can go, and reports where it can
//! fall out or be trapped, and what it only just fails to reach. `docs/check.md` describes the method.

mod aims;
mod arrival;
#[cfg(feature = "cli")]
pub mod audit;
mod ball_drop;
mod coverage;
mod driver;
mod falls;
mod faults;
mod finding;
mod graph;
mod ground_map;
mod heightfield;
mod known;
mod limit;
mod monitor;
mod mover;
mod near_miss;
mod openings;
mod pilot;
mod plain;
mod regions;
mod report;
mod search;
#[cfg(test)]
mod search_tests;
mod settings;
mod steering;
mod targets;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod traps;

pub use coverage::Unreached;
pub use finding::{Finding, FindingKind};
pub use graph::Travel;
pub use ground_map::{Access, GroundMap};
pub use known::{KnownFinding, Matches};
pub use monitor::Monitor;
pub use pilot::Witness;
pub use report::{Ending, Reach, Report, check_level, describe_reach, warning_about_roles};
pub use settings::CheckSettings;
pub use targets::Spot;
