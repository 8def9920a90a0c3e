//! The sizes of a walker that the search for near misses eases, and what a designer must change for each.

use glam::Vec3;
use strum::VariantArray;

use crate::level::Frame;
use crate::sim::WalkerSetting;
use crate::{Crouch, WalkerSize};

/// A ledge that is landed on within this many metres of the take-off has no gap before it that is worth naming.
const MAX_RUN_UP: f32 = 2.0;

/// One of a walker's sizes that can keep it from getting somewhere.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Limit {
    Radius,
    Height,
    StepHeight,
    MaxSlope,
    JumpHeight,
}

impl Limit {
    pub fn setting(self, size: WalkerSize) -> WalkerSetting {
        match self {
            Self::Radius => WalkerSetting::Radius,
            Self::Height if matches!(size.crouch, Crouch::To(_)) => WalkerSetting::CrouchHeight,
            Self::Height => WalkerSetting::Height,
            Self::StepHeight => WalkerSetting::StepHeight,
            Self::MaxSlope => WalkerSetting::MaxSlope,
            Self::JumpHeight => WalkerSetting::JumpHeight,
        }
    }

    /// `size`, with this limit eased by a fraction of itself, as far as a capsule stays possible.
    pub fn eased(self, mut size: WalkerSize, fraction: f32) -> WalkerSize {
        let setting = self.setting(size);
        let value = setting.get(size);
        let eased = match self {
            Self::Radius => value * (1.0 - fraction),
            Self::Height => (value * (1.0 - fraction)).max(2.0 * size.radius).max(size.step_height.next_up()),
            Self::StepHeight => (value * (1.0 + fraction)).min(size.height.next_down()),
            Self::MaxSlope => (value * (1.0 + fraction)).min(WalkerSize::STEEPEST),
            Self::JumpHeight => value * (1.0 + fraction),
        };
        setting.set(&mut size, eased);
        size
    }
}

/// `eased` only just gets past the obstacle. `crossing` leads from the ground before it to the first foothold beyond.
pub fn describe_obstacle(frame: &Frame, limit: Limit, size: WalkerSize, eased: WalkerSize, crossing: Vec3) -> String {
    let pair = |found: f32, own: f32| frame.distinct_lengths([found, own]);
    match limit {
        Limit::Radius => {
            let [opening, body] = pair(2.0 * eased.radius, 2.0 * size.radius);
            format!("This opening is {opening} wide, and the body needs {body}.")
        }
        Limit::Height => {
            let [opening, body] = pair(eased.crouch_height(), size.crouch_height());
            let posture = if size.can_crouch() { "crouching " } else { "" };
            format!("This opening is {opening} high, and the {posture}body needs {body}.")
        }
        Limit::StepHeight => {
            let [rise, step] = pair(eased.step_height, size.step_height);
            format!("This step rises {rise}, and the body steps up {step}.")
        }
        Limit::MaxSlope => {
            format!("This slope is {:.1}° steep, and the body walks up {:.1}°.", eased.max_slope, size.max_slope)
        }
        Limit::JumpHeight => {
            let height = frame.length(crossing.dot(frame.up.vector()).abs());
            let rise = frame.metres(crossing.dot(frame.up.vector()));
            let across = frame.metres(crossing.reject_from_normalized(frame.up.vector()).length());
            // Rounded up, so that the printed height serves.
            let [needed, jump] =
                pair(frame.units((frame.metres(eased.jump_height) * 100.0).ceil() / 100.0), size.jump_height);
            let place = match rise {
                0.1.. if across < MAX_RUN_UP => format!("{height} high"),
                0.1.. => format!("{height} up and {across:.1} m away"),
                -0.1.. => format!("{across:.1} m away, at the same height"),
                _ => format!("{height} down and {across:.1} m away"),
            };
            format!("This ledge is {place}. It takes a jump of {needed}, and the body jumps {jump}.")
        }
    }
}
