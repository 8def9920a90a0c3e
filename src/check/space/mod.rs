//! The level as a check sees it: its free space, its gates and what opens them, and what is asked.

pub mod ball_drop;
mod dry_run;
pub mod gates;
pub mod heightfield;
pub mod layout;
pub mod needs;
pub mod rules;
pub mod settings;
pub mod targets;
pub mod wiring;
