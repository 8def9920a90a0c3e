use glam::{Vec2, Vec3};

use super::lessons::OpenLesson;
use super::tool::Tool;
use crate::Builder;
use crate::bsp::{NodeId, WallPick};
use crate::sim::{SphereConfig, WalkerConfig};
use crate::solver::Faults;
use crate::viewer::saves::SavePath;

#[derive(Clone, Debug, PartialEq)]
pub enum LearnCommand {
    /// The lesson's scene must be the open level.
    BeginLesson(OpenLesson),
    Set(Box<LearnOptions>),
    Restore(LearnProgress),
    Hover(Option<NodeId>),
    GoToParent,
    GoToFront,
    GoToBack,
    Seek(usize),
    StepBy(isize),
    TogglePlay,
    /// Works out what the tree would come to with the current step's candidate plane.
    TryPlane,
    Sweep(Builder),
    CancelSweep,
    SaveDot(SavePath),
    SaveSandbox(SavePath),
}

/// What a student has done, as a link holds it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LearnProgress {
    pub tool: Option<Tool>,
    pub picks: Vec<WallPick>,
    pub prediction: Option<String>,
}

/// What the panels set directly. Points are in the level's coordinates.
#[derive(Clone, Debug, PartialEq)]
pub struct LearnOptions {
    pub tool: Tool,
    /// The selected node.
    pub node: NodeId,
    /// The point, the eye, or the start of a segment, a flight or a walk.
    pub from: Vec3,
    /// What the eye looks at, or the end of a segment or a walk.
    pub to: Vec3,
    pub sphere_center: Vec3,
    pub sphere: SphereConfig,
    pub walker: WalkerConfig,
    /// The height at which the map slices the level.
    pub slice: f32,
    pub is_first_person: bool,
    /// The corners of the room that the panels leave for the 3D view, in fractions of the window.
    pub scene_area: [Vec2; 2],
    /// An index into the lesson's flights.
    pub flight: usize,
    pub faults: Faults,
    /// What the student expects the lesson's answer to be.
    pub prediction: Option<String>,
    pub shows_answer: bool,
    /// The splitters that the student has picked, in order.
    pub picks: Vec<WallPick>,
    /// The index of the piece under the pointer, among those that can be picked next.
    pub hovered_choice: Option<usize>,
    /// The seed of the random order that the student's tree is compared with.
    pub shuffle: u64,
}

impl LearnOptions {
    /// Only Nodes and Build show a selected node, so any other tool gives way to Nodes.
    pub fn with_selected(&self, node: NodeId) -> Self {
        Self { node, tool: if self.tool == Tool::Build { Tool::Build } else { Tool::Nodes }, ..self.clone() }
    }
}
