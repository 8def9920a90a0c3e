//! The tabs by name, and what each can be asked to do. This is plain data, so that commands and links can carry it
//! without depending on the tabs.

use std::ops::Range;
use std::path::PathBuf;
use std::sync::Arc;

use glam::{DVec3, Vec2, Vec3};
use strum::{IntoStaticStr, VariantArray};

use super::lessons::{OpenLesson, Tool};
use super::saves::SavePath;
use crate::Builder;
use crate::bsp::{NodeId, WallPick};
use crate::inspect::draw::Color;
use crate::inspect::palette;
use crate::level::Length;
use crate::sim::ghost::GhostSettings;
use crate::sim::history::History;
use crate::sim::{Mode, SphereConfig, WalkerConfig};
use crate::solver::Faults;
use crate::verify::{PathOptions, PathSettings};

/// In the order of the tab bar, and named as links spell them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "lowercase")]
pub enum TabId {
    #[strum(serialize = "explore")]
    Play,
    Check,
    Inspect,
    Learn,
}

#[derive(Clone, Debug, PartialEq)]
pub enum TabCommand {
    Mouse(MouseEvent),
    Pick(PickCommand),
    TogglePlan,
    /// For the Roles panel, by name.
    SelectRole(Option<String>),
    Check(CheckCommand),
    Inspect(InspectCommand),
    Learn(LearnCommand),
}

/// What the mouse did over the 3D view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MouseEvent {
    /// The left button was pressed and released in one place under an orbit camera, or pressed while the mouse is captured.
    Click,
    RightClick,
    /// By points to the right and down, under an orbit camera.
    Drag(Vec2),
    /// By notches away from the user.
    Wheel(f32),
}

/// Where the pointer is. A position is in fractions of the view, from its top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Pointer {
    /// The mouse is captured, and the crosshair aims.
    Captured,
    OverScene(Vec2),
    OverPanel(Vec2),
    OutsideWindow,
}

impl Pointer {
    /// The middle of the view if there is no cursor in it.
    pub fn position(self) -> Vec2 {
        match self {
            Self::OverScene(position) | Self::OverPanel(position) => position,
            Self::Captured | Self::OutsideWindow => Vec2::splat(0.5),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PickCommand {
    /// Moves the player to the newest pin, or else to what is picked.
    GoThere,
    /// Moves the player to what is picked.
    GoToPick,
    ClearPins,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CheckCommand {
    /// Selects it, and turns the view to it.
    Show(Subject),
    /// Shows the finding or the exit at this point of the file, or else the point, once the check has ended.
    ShowWhenChecked(DVec3),
    NextFinding,
    /// Selects nothing, and frames all the reached ground.
    ShowAll,
    /// The same, from straight above.
    ShowAllFromAbove,
    /// Sets the height of the storey's floor, and cuts away what is above the storey.
    SetStorey(f32),
    ToggleCut,
    /// Whether the selection's route goes on back to a start.
    ToggleWayBack,
    /// Plays the way to the selection.
    Watch,
    /// Puts the player at the selection, on foot.
    TryIt,
}

/// Ticks to watch in an inspector of their own.
#[derive(Clone, Debug, PartialEq)]
pub struct Replay {
    /// Never empty.
    pub history: Arc<History>,
    pub first_tick: usize,
    /// Whether it is seen through the player's eyes.
    pub is_first_person: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Subject {
    /// By its index in the report.
    Finding(usize),
    /// By its index among the goals' spots.
    Goal(usize),
    /// By its index in the report.
    Exit(usize),
    /// In the file's coordinates.
    Point(DVec3),
}

#[derive(Clone, Debug, PartialEq)]
pub enum InspectCommand {
    Seek(usize),
    StepTicks(isize),
    SelectRow(Whose, usize),
    StepRows(isize),
    NextMark,
    TogglePlay,
    /// Plays at full speed, through the player's eyes if the history says where they looked.
    PlayFrom(usize),
    Set(InspectOptions),
    Compare(GhostSettings),
    StopComparing,
    SaveRecording(SavePath),
    SaveCsv(SavePath),
    /// Shows a logged path in place of the player's history. The mode and the options win over the log's and the setup's.
    OpenPath(PathBuf, Option<Mode>, PathOptions<Length>),
    /// Judges the open path again.
    SetPath(PathSettings),
    ClosePath,
}

/// Which of a tick's two traces a row is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Whose {
    Body,
    Ghost,
}

impl Whose {
    pub fn color(self) -> Color {
        match self {
            Self::Body => palette::BODY,
            Self::Ghost => palette::GHOST,
        }
    }
}

/// What the panels set directly.
#[derive(Clone, Debug, PartialEq)]
pub struct InspectOptions {
    /// As a fraction of real time.
    pub play_speed: f32,
    pub is_first_person: bool,
    /// Whether only a player's bar is shown, and none of the tick's rows and arrows.
    pub is_plain_player: bool,
    pub looks_at_contact: bool,
    /// Arrows are drawn this many times as long as the moves that they stand for.
    pub exaggeration: f32,
    pub checks_brute_force: bool,
    /// Whether "Next mark" also stops where the body was held up.
    pub stops_at_hold_ups: bool,
    pub ghost_follows_live: bool,
    /// The ticks to save, and to give to a ghost.
    pub range: Range<usize>,
}

#[derive(Clone, Debug, PartialEq)]
pub enum LearnCommand {
    /// The lesson's scene must be the open level.
    BeginLesson(OpenLesson),
    Set(Box<LearnOptions>),
    Restore(LearnProgress),
    /// Shows the picks that the sandbox's history has arrived at.
    ShowPicks(Vec<WallPick>),
    /// Puts the point, the segment and the sphere back where the lesson has placed them.
    ResetQuery,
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
