//! The sizes of a walker that the search for near misses eases.

use crate::WalkerSize;
use crate::names::Named;

/// One of a walker's sizes that can keep it from getting somewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    Radius,
    Height,
    StepHeight,
    MaxSlope,
    JumpHeight,
}

impl Named for Limit {
    const NAMES: &'static [&'static str] = &["radius", "height", "step_height", "max_slope", "jump_height"];
    const VALUES: &'static [Self] = &[Self::Radius, Self::Height, Self::StepHeight, Self::MaxSlope, Self::JumpHeight];
}

impl Limit {
    pub fn of(self, mut size: WalkerSize) -> f32 {
        *self.field(&mut size)
    }

    /// `size`, with this limit eased by a fraction of itself, as far as a capsule stays possible.
    pub fn eased(self, mut size: WalkerSize, fraction: f32) -> WalkerSize {
        let value = self.of(size);
        *self.field(&mut size) = match self {
            Self::Radius => value * (1.0 - fraction),
            Self::Height => (value * (1.0 - fraction)).max(2.0 * size.radius).max(size.step_height.next_up()),
            Self::StepHeight => (value * (1.0 + fraction)).min(size.height.next_down()),
            Self::MaxSlope => (value * (1.0 + fraction)).min(WalkerSize::STEEPEST),
            Self::JumpHeight => value * (1.0 + fraction),
        };
        size
    }

    fn field(self, size: &mut WalkerSize) -> &mut f32 {
        match self {
            Self::Radius => &mut size.radius,
            Self::Height => &mut size.height,
            Self::StepHeight => &mut size.step_height,
            Self::MaxSlope => &mut size.max_slope,
            Self::JumpHeight => &mut size.jump_height,
        }
    }
}
