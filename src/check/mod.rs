//! The level checker: it sends the real walker everywhere that it can go, and reports where it can
//! fall out or be trapped, and what it only just fails to reach. `docs/check.md` describes the method.

mod falls;
mod faults;
mod finding;
mod graph;
mod ground_map;
mod known;
mod limit;
mod lookahead;
mod monitor;
mod mover;
mod moves;
mod near_miss;
mod report;
mod route;
mod search;
mod settings;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod traps;

pub use finding::{Finding, FindingKind};
pub use ground_map::{Access, GroundMap};
pub use known::{KnownFinding, match_findings, unmatched};
pub use monitor::Monitor;
pub use moves::Effort;
pub use report::{Ending, Report, check_level, describe_reach};
pub use route::Witness;
pub use settings::CheckSettings;
