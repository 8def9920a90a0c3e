//! What a finished search says of the level, with a file for each kind of claim.

pub mod arrival;
pub mod coverage;
pub mod exits;
pub mod falls;
pub mod faults;
pub mod finding;
pub mod known;
pub mod limit;
pub mod lockouts;
pub mod losses;
pub mod near_miss;
pub mod plain;
pub mod rocket_jump;
pub mod stranded;
pub mod traps;
