//! Everything that a key, a panel or the window can ask for.

use std::path::PathBuf;

use glam::{DVec3, UVec2};

use super::document::DocumentCommand;
use super::lessons::{Course, OpenLesson};
use super::level_check::{CheckStart, LevelCheckCommand};
use super::link::Link;
use super::play::PlayCommand;
use super::sandbox::SandboxCommand;
use super::tab_command::{
    CheckCommand, InspectCommand, LearnCommand, MouseEvent, PickCommand, Pointer, Replay, TabCommand, TabId,
};
use super::view::ViewCommand;
use crate::inspect::coloring::Coloring;
use crate::level::{BuiltIn, Length, LevelRequest, Source};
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
    /// Opens the level at this index of those that the user is asked to choose among.
    ChooseLevel(usize),
    Browse,
    SaveSetup(PathBuf),
    /// Writes the last check as a page or as Markdown.
    SaveReport(PathBuf),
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
    /// Lays an inspector of these ticks over the active tab, until the next switch of tabs.
    Watch(Replay),
    /// Tells the active tab where the pointer is, in a view of this size.
    Aim(Pointer, UVec2),
    /// For the active tab. It is ignored if it belongs to another.
    Tab(TabCommand),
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

    pub const fn select_role(name: Option<String>) -> Self {
        Self::Workspace(WorkspaceCommand::Tab(TabCommand::SelectRole(name)))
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
    pub fn open_path(file: PathBuf, mode: Option<Mode>, options: PathOptions<Length>) -> Vec<Self> {
        vec![Self::switch_tab(TabId::Inspect), Self::inspect(InspectCommand::OpenPath(file, mode, options))]
    }

    /// The commands that check the level, and then show the finding at a point. Both points are in the file's coordinates.
    pub fn show_finding(finding: DVec3, start: Option<DVec3>) -> Vec<Self> {
        vec![
            Self::level_check(LevelCheckCommand::Start(start.map_or(CheckStart::Spawn, CheckStart::At))),
            Self::switch_tab(TabId::Check),
            Self::check(CheckCommand::ShowWhenChecked(finding)),
        ]
    }

    pub const fn learn(command: LearnCommand) -> Self {
        Self::Workspace(WorkspaceCommand::Tab(TabCommand::Learn(command)))
    }
}

/// Opens the lesson's scene, and then begins the lesson in the Learn tab.
pub fn open_lesson(course: &Course, index: usize) -> Command {
    let (request, then) = lesson_load(OpenLesson { course: course.clone(), index });
    Command::Load { request, then }
}

/// The lesson's scene, and the commands that begin the lesson once that is open.
pub fn lesson_load(lesson: OpenLesson) -> (LevelRequest, Vec<Command>) {
    (lesson.request(), vec![Command::switch_tab(TabId::Learn), Command::learn(LearnCommand::BeginLesson(lesson))])
}

pub fn open_sandbox() -> Command {
    Command::load(LevelRequest::new(Source::BuiltIn(BuiltIn::named("sandbox").expect("the tests open it"))))
}
