use super::settings::Settings;
use crate::BuildOptions;
use crate::sim::Setup;

/// Something that the user has asked for, by a key or a panel.
#[derive(Clone, Debug, PartialEq)]
pub enum Command {
    Rebuild(BuildOptions),
    CancelRebuild,
    CancelLoad,
    SetBody(Setup),
    NextMode,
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
