//! The things that the Learn tab can show, and what each needs.

use serde::{Deserialize, Serialize};

use crate::inspect::navigator::TreeNavigator;
use crate::level::Level;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Tool {
    Draw,
    Choose,
    #[serde(rename = "explore")]
    Nodes,
    Build,
    Point,
    Cells,
    Paint,
    Segment,
    Sphere,
    Weights,
    Flight,
    Walk,
    Ride,
}

pub const TOOLS: [(Tool, &str, &str); 13] = [
    (Tool::Draw, "Draw", "Draw, drag and delete walls. The tree follows."),
    (Tool::Choose, "Build it yourself", "Pick each splitter, and compare your tree with the builder's."),
    (Tool::Nodes, "Nodes", "Hover or click a node in the scene, on the map or in the diagram."),
    (Tool::Build, "Building", "Step through the planes that the builder tried at each node."),
    (Tool::Point, "Point", "Step a point down the tree. Drag it on the map."),
    (Tool::Cells, "Cells", "See each leaf as a region of the floor. Drag the point on the map."),
    (Tool::Paint, "Painting", "Draw the walls from back to front. Drag the eye on the map."),
    (Tool::Segment, "Segment", "Step through a segment's search. Drag its ends on the map."),
    (Tool::Sphere, "Sphere", "Step through a sphere's search and its push. Drag it on the map."),
    (Tool::Weights, "Weights", "Measure trees over a range of weights."),
    (Tool::Flight, "Flight", "Step through this lesson's flights, with a solver that you can break."),
    (Tool::Walk, "Stairs", "Step through the slides, lifts and drops of this lesson's walk."),
    (Tool::Ride, "Riding", "Step through a ride on this lesson's platform, with a carry that you can switch off."),
];

impl Tool {
    /// Whether it works only on the classic tree of a floor plan.
    pub fn needs_walls(self) -> bool {
        matches!(self, Self::Draw | Self::Choose | Self::Cells | Self::Paint)
    }

    /// Whether it shows a body's move that a lesson has set up, and no search of the tree.
    pub fn is_a_lessons_own(self) -> bool {
        matches!(self, Self::Flight | Self::Walk | Self::Ride)
    }

    /// Whether its map is an upright slice.
    pub fn is_side_on(self) -> bool {
        matches!(self, Self::Walk | Self::Ride)
    }

    /// `of_lesson` is the tool of the open lesson.
    pub fn is_offered(self, level: &Level, navigator: &TreeNavigator, of_lesson: Option<Tool>) -> bool {
        match self {
            _ if self.is_a_lessons_own() => of_lesson == Some(self),
            // A lesson's answer is about its own walls.
            Self::Draw => level.floor_plan().is_some() && of_lesson.is_none_or(|tool| tool == self),
            _ => !self.needs_walls() || navigator.has_walls(),
        }
    }

    pub fn has_steps(self) -> bool {
        !matches!(self, Self::Draw | Self::Choose | Self::Nodes | Self::Weights)
    }

    /// How fast its steps are played.
    pub fn steps_per_second(self) -> f32 {
        match self {
            Self::Flight => 15.0,
            Self::Ride => 6.0,
            Self::Walk | Self::Paint => 2.0,
            _ => 1.0,
        }
    }
}
