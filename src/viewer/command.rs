use std::path::PathBuf;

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
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Switch {
    Panels,
    Help,
    ThirdPerson,
    Wireframe,
    FullScreen,
}
