//! The levels that need no download: the program's own two, and two that are dense where a body touches them.

mod hall;
mod house;
mod model;

use anyhow::Result;

use crate::level::Level;

pub fn levels() -> Result<Vec<Level>> {
    Ok(vec![
        Level::asset("courtyard")?,
        Level::asset("keep")?,
        Level::of_triangles("house", &house::house().triangles),
        Level::of_triangles("hall", &hall::hall().triangles),
    ])
}
