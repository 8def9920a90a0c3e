use std::path::PathBuf;

use super::session::{RewindCommand, StudyCommand};
use super::settings::Settings;
use crate::BuildOptions;
use crate::inspect::coloring::Coloring;
use crate::level::{Source, Up};
use crate::sim::{Mode, Setup};

/// Something that the user has asked for, by a key or a panel.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Rebuild(BuildOptions),
    CancelRebuild,
    Open(Source),
    Browse,
    CancelLoad,
    SaveTree(PathBuf),
    SetUp(Up),
    SetScale(f64),
    /// For the objects and materials of this name.
    SetSolid(String, bool),
    SetVisible(String, bool),
    GoToPick,
    SetBody(Setup),
    SetMode(Mode),
    NextMode,
    SetColoring(Coloring),
    /// In metres a second.
    SetSpeed(f32),
    Respawn,
    Pin,
    ClearPins,
    SetSettings(Settings),
    Toggle(Switch),
    DismissNotice,
    SetActivity(Activity),
    TogglePause,
    Rewind(RewindCommand),
    RemoveGhost,
    Study(StudyCommand),
    /// By its index.
    OpenLesson(usize),
    Screenshot,
}

/// What the user is doing. Each has its own panels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Activity {
    Walk,
    Inspect,
    Learn,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    Panels,
    Help,
    ThirdPerson,
    Wireframe,
    FullScreen,
}

impl Command {
    /// Whether a key that is held down does it again and again.
    pub fn repeats(&self) -> bool {
        matches!(
            self,
            Self::Rewind(RewindCommand::StepTicks(_) | RewindCommand::StepRows(_))
                | Self::Study(StudyCommand::StepBy(_))
        )
    }
}
