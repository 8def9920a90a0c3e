//! Explains a build or a query as a list of steps, each with one sentence, its formula and its line of
//! pseudocode. The steps come from observing the real code.

mod build;
mod draw;
mod flight;
mod painting;
mod point;
mod ride;
mod segment;
mod sphere;
mod steps;
mod walk;
mod wording;

pub use build::{Trial, explain_build};
pub use flight::{Fault, Flight, explain_flight};
pub use painting::explain_painting;
pub use point::explain_point;
pub use ride::explain_ride;
pub use segment::explain_segment;
pub use sphere::explain_sphere;
pub use steps::{Explanation, FlightPaths, Painting, Step, StepEvent, Subject};
pub use walk::explain_walk;
