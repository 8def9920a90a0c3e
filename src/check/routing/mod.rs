//! Ways through the graph for a real player: the order of keys and switches, and the pilot who plays them.

pub mod gaze;
pub mod itinerary;
pub mod passages;
pub mod pilot;
pub mod planner;
pub mod routes;
pub mod runner;
