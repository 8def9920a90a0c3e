//! The level checker: it sends the real walker everywhere that it can go, and reports where it can
//! fall out or be trapped, and what it only just fails to reach. `docs/check.md` describes the method.

mod aiming;
mod aims;
mod approach;
mod arrival;
#[cfg(feature = "cli")]
pub mod audit;
mod ball_drop;
mod baseline;
mod coverage;
mod driver;
mod exits;
mod explorer;
mod falls;
mod faults;
mod finding;
#[cfg(test)]
mod finish_tests;
mod flight;
mod gates;
mod graph;
mod ground_map;
mod heightfield;
mod itinerary;
mod known;
mod layout;
mod limit;
mod monitor;
mod mover;
mod near_miss;
mod needs;
mod openings;
mod passages;
mod pilot;
mod plain;
mod planner;
mod regions;
mod report;
mod ride;
mod rocket_jump;
mod routes;
mod run;
mod runner;
mod search;
#[cfg(test)]
mod search_tests;
mod settings;
mod sites;
mod steering;
mod stranded;
mod survey;
mod swim;
mod targets;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod traps;
mod unlocking;
mod ways;
mod wiring;

pub use baseline::{Baseline, Changes, KnownGround, KnownTarget, Piece};
pub use coverage::Unreached;
pub use exits::Exit;
pub use finding::{Finding, FindingKind};
pub use graph::Travel;
pub use ground_map::{Access, GroundMap};
pub use itinerary::Step;
pub use known::{FileBox, KnownFinding, Matches};
pub use monitor::Monitor;
pub use pilot::Witness;
pub use report::{Ending, Itinerary, Proof, Reach, Report, describe_reach};
pub use run::check_level;
pub use settings::CheckSettings;
pub use targets::{Spot, spots_of};
