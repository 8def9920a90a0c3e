//! Single moves of the real walker: how they are aimed and steered, and where they end.

pub mod aims;
pub mod driver;
pub mod flight;
pub mod mover;
pub mod openings;
pub mod ride;
pub mod steering;
pub mod swim;
