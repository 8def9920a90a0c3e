//! The flags that say how a logged path lies in its level, and which marks are faults.

use super::values::{distance, one_of};
use crate::level::Length;
use crate::names::ByName;
use crate::sim::marks::Marks;
use crate::verify::{Anchor, Axes, PathFit, PathOptions};

#[derive(Default, PartialEq, clap::Args)]
#[command(next_help_heading = "Path options")]
pub struct PathArguments {
    /// The point of a walker that was logged. A sphere's is its centre [default: feet]
    #[arg(long, ignore_case = true, value_parser = one_of::<Anchor>())]
    anchor: Option<Anchor>,
    /// The path's axis for each of the level's, as in -x,z,y [default: x,y,z]
    #[arg(long, allow_hyphen_values = true)]
    axes: Option<Axes>,
    /// The level's units in one of the path's [default: 1]
    #[arg(long, value_name = "FACTOR", allow_negative_numbers = true, value_parser = factor)]
    path_scale: Option<f64>,
    /// How deep the body may sink [default: a note from 0.002 radii plus the log's rounding, and a fault from 0.02]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, value_parser = distance)]
    tolerance: Option<Length>,
    /// The widest gap that the controller keeps from what it touches [default: 0.2 radii]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, value_parser = distance)]
    skin: Option<Length>,
    #[command(flatten)]
    faults: FaultArguments,
}

#[derive(Default, PartialEq, clap::Args)]
pub struct FaultArguments {
    /// A mark that is never a fault, by its name or its first words, as in hovering. May be given several times
    #[arg(long, value_name = "MARK", value_delimiter = ',', value_parser = Marks::named)]
    allow: Vec<Marks>,
    /// Count the notes as faults too, which are too small for a player to notice
    #[arg(long)]
    pub strict: bool,
}

impl FaultArguments {
    pub fn allowed(&self) -> Marks {
        self.allow.iter().copied().fold(Marks::default(), Marks::union)
    }
}

impl PathArguments {
    pub fn options(&self) -> PathOptions<Length> {
        let &Self { anchor, axes, path_scale, tolerance, skin, ref faults } = self;
        let (allow, strict) = (faults.allowed(), faults.strict);
        PathOptions { anchor: anchor.map(ByName), axes, path_scale, tolerance, skin, allow, strict }
    }
}

fn factor(text: &str) -> Result<f64, &'static str> {
    text.parse().ok().filter(|factor| PathFit::SCALES.contains(factor)).ok_or("write a number from 1e-9 to 1e9")
}
