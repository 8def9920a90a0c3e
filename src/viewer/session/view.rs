//! What the user is doing, with the state that only that needs.

use super::{Rewind, Study};
use crate::viewer::command::Activity;

#[derive(Default)]
pub enum View {
    #[default]
    Walk,
    Inspect(Box<Rewind>),
    /// With the paused history, if it was opened over one.
    Learn(Box<Study>, Option<Box<Rewind>>),
}

impl View {
    pub fn activity(&self) -> Activity {
        match self {
            Self::Walk => Activity::Walk,
            Self::Inspect(_) => Activity::Inspect,
            Self::Learn(..) => Activity::Learn,
        }
    }

    pub fn rewind(&self) -> Option<&Rewind> {
        if let Self::Inspect(rewind) = self { Some(rewind) } else { None }
    }

    pub(super) fn rewind_mut(&mut self) -> Option<&mut Rewind> {
        if let Self::Inspect(rewind) = self { Some(rewind) } else { None }
    }

    pub fn study(&self) -> Option<&Study> {
        if let Self::Learn(study, _) = self { Some(study) } else { None }
    }

    pub(super) fn study_mut(&mut self) -> Option<&mut Study> {
        if let Self::Learn(study, _) = self { Some(study) } else { None }
    }

    /// Whether there is a paused history, shown or set aside.
    pub(super) fn is_paused(&self) -> bool {
        matches!(self, Self::Inspect(_) | Self::Learn(_, Some(_)))
    }

    /// Takes that history away. Inspect, which cannot do without it, becomes Walk.
    pub(super) fn take_paused(&mut self) -> Option<Box<Rewind>> {
        if let Self::Learn(_, paused) = self {
            return paused.take();
        }
        if let Self::Inspect(rewind) = std::mem::take(self) { Some(rewind) } else { None }
    }
}
