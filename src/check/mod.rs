//! The level checker: it sends the real walker everywhere that it can go, and reports where it can
//! fall out or be trapped, and what it only just fails to reach. `docs/check.md` describes the method.
//!
//! Each folder uses only those before it: `space`, `places`, `moves`, `routing`, `exploring`, `findings`. `run.rs` is a whole check.

#[cfg(feature = "cli")]
pub mod audit;
mod baseline;
mod exploring;
mod findings;
#[cfg(test)]
mod finish_tests;
#[cfg(test)]
mod lockout_tests;
mod moves;
mod places;
mod report;
mod routing;
mod run;
#[cfg(test)]
mod search_tests;
mod space;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;

pub use baseline::{Baseline, Changes, KnownGround, KnownTarget, Piece};
pub use findings::coverage::Unreached;
pub use findings::exits::Exit;
pub use findings::finding::{Finding, FindingKind};
pub use findings::known::{FileBox, KnownFinding, Matches};
pub use places::graph::Travel;
pub use places::ground_map::{Access, GroundMap};
pub use places::monitor::Monitor;
pub use report::{Ending, Itinerary, Proof, Reach, Report, describe_reach};
pub use routing::itinerary::Step;
pub use routing::pilot::Witness;
pub use run::check_level;
pub use space::settings::CheckSettings;
pub use space::targets::{Spot, spots_of};
