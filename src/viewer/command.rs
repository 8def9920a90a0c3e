//! Everything that a key, a panel or the window can ask for.

use std::path::PathBuf;

use glam::{UVec2, Vec2};

use super::document::DocumentCommand;
use super::level_check::LevelCheckCommand;
use super::link::Link;
use super::play::PlayCommand;
use super::sandbox::SandboxCommand;
pub use super::tab_id::TabId;
use super::tabs::{CheckCommand, InspectCommand, LearnCommand, PickCommand};
use super::view::ViewCommand;
use crate::inspect::coloring::Coloring;
use crate::level::LevelRequest;
use crate::sim::Mode;
use crate::verify::PathOptions;

#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    /// Opens a level, a setup, a recording or a logged path, and applies `then` once it is open.
    Load {
        request: LevelRequest,
        then: Vec<Command>,
    },
    /// Opens the file, the built-in scene or the link of this name.
    LoadNamed(PathBuf),
    /// Opens the level among files that came together.
    OpenFiles(Vec<PathBuf>),
    /// Opens what follows the `#` of a link.
    OpenLink(String),
    /// Applies the rest of a link whose level has opened.
    FinishLink(Box<Link>),
    Browse,
    SaveSetup(PathBuf),
    /// Deletes the remembered setup, and opens the level again without it.
    ForgetSetup,
    CancelLoad,
    ShowNotice(&'static str),
    ShowError(String),
    DismissNotice,
    /// Asks the next frame for a picture of itself.
    Screenshot,
    View(ViewCommand),
    /// Ignored until the first level is open.
    Workspace(WorkspaceCommand),
}

/// A command that needs an open level.
#[derive(Clone, Debug, PartialEq)]
pub enum WorkspaceCommand {
    Document(DocumentCommand),
    Play(PlayCommand),
    LevelCheck(LevelCheckCommand),
    Sandbox(SandboxCommand),
    SetColoring(Coloring),
    SwitchTab(TabId),
    /// Switches to this tab or, if it is the active one, back to the first.
    ToggleTab(TabId),
    /// Tells the active tab where the pointer is, in a view of this size.
    Aim(Pointer, UVec2),
    /// For the active tab. It is ignored if it belongs to another.
    Tab(TabCommand),
}

#[derive(Clone, Debug, PartialEq)]
pub enum TabCommand {
    Mouse(MouseEvent),
    Pick(PickCommand),
    TogglePlan,
    Check(CheckCommand),
    Inspect(InspectCommand),
    Learn(LearnCommand),
}

/// What the mouse did over the 3D view.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum MouseEvent {
    /// The left button was pressed and released in one place, under an orbit camera.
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

/// Short ways to write a nested command. Most are `const` for the tables of shortcuts.
impl Command {
    pub const TOGGLE_PLAN: Self = Self::Workspace(WorkspaceCommand::Tab(TabCommand::TogglePlan));

    pub const fn load(request: LevelRequest) -> Self {
        Self::Load { request, then: Vec::new() }
    }

    pub const fn document(command: DocumentCommand) -> Self {
        Self::Workspace(WorkspaceCommand::Document(command))
    }

    pub const fn play(command: PlayCommand) -> Self {
        Self::Workspace(WorkspaceCommand::Play(command))
    }

    pub const fn level_check(command: LevelCheckCommand) -> Self {
        Self::Workspace(WorkspaceCommand::LevelCheck(command))
    }

    pub const fn sandbox(command: SandboxCommand) -> Self {
        Self::Workspace(WorkspaceCommand::Sandbox(command))
    }

    pub const fn set_coloring(coloring: Coloring) -> Self {
        Self::Workspace(WorkspaceCommand::SetColoring(coloring))
    }

    pub const fn switch_tab(tab: TabId) -> Self {
        Self::Workspace(WorkspaceCommand::SwitchTab(tab))
    }

    pub const fn aim(pointer: Pointer, viewport: UVec2) -> Self {
        Self::Workspace(WorkspaceCommand::Aim(pointer, viewport))
    }

    pub const fn mouse(event: MouseEvent) -> Self {
        Self::Workspace(WorkspaceCommand::Tab(TabCommand::Mouse(event)))
    }

    pub const fn pick(command: PickCommand) -> Self {
        Self::Workspace(WorkspaceCommand::Tab(TabCommand::Pick(command)))
    }

    pub const fn check(command: CheckCommand) -> Self {
        Self::Workspace(WorkspaceCommand::Tab(TabCommand::Check(command)))
    }

    pub const fn inspect(command: InspectCommand) -> Self {
        Self::Workspace(WorkspaceCommand::Tab(TabCommand::Inspect(command)))
    }

    /// The commands that show a logged path in the inspector.
    pub fn open_path(file: PathBuf, mode: Mode, options: PathOptions) -> Vec<Self> {
        vec![Self::switch_tab(TabId::Inspect), Self::inspect(InspectCommand::OpenPath(file, mode, options))]
    }

    pub const fn learn(command: LearnCommand) -> Self {
        Self::Workspace(WorkspaceCommand::Tab(TabCommand::Learn(command)))
    }
}
