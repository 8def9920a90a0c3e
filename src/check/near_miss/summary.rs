//! Says what a designer must change to open a near miss.

use glam::Vec3;

use crate::WalkerSize;
use crate::check::limit::Limit;
use crate::level::Frame;
use crate::text::distinct_lengths;

/// A ledge that is landed on within this many metres of the take-off has no gap before it that is worth naming.
const MAX_RUN_UP: f32 = 2.0;

/// `eased` only just gets past the obstacle. `crossing` leads from the ground before it to the first foothold beyond.
pub fn obstacle(frame: &Frame, limit: Limit, size: WalkerSize, eased: WalkerSize, crossing: Vec3) -> String {
    let pair = |found: f32, own: f32| distinct_lengths([found, own].map(|units| frame.metres(units)));
    match limit {
        Limit::Radius => {
            let [opening, body] = pair(2.0 * eased.radius, 2.0 * size.radius);
            format!("This opening is {opening} wide, and the body needs {body}.")
        }
        Limit::Height => {
            let [opening, body] = pair(eased.crouch_height(), size.crouch_height());
            format!("This opening is {opening} high, and the crouching body needs {body}.")
        }
        Limit::StepHeight => {
            let [rise, step] = pair(eased.step_height, size.step_height);
            format!("This step rises {rise}, and the body steps up {step}.")
        }
        Limit::MaxSlope => {
            format!("This slope is {:.1}° steep, and the body walks up {:.1}°.", eased.max_slope, size.max_slope)
        }
        Limit::JumpHeight => {
            let rise = frame.metres(crossing.dot(frame.up.vector()));
            let across = frame.metres(crossing.reject_from_normalized(frame.up.vector()).length());
            // Rounded up, so that the printed height serves.
            let [needed, jump] =
                pair(frame.units((frame.metres(eased.jump_height) * 100.0).ceil() / 100.0), size.jump_height);
            let place = match rise {
                0.1.. if across < MAX_RUN_UP => format!("{rise:.2} m high"),
                0.1.. => format!("{rise:.2} m up and {across:.1} m away"),
                -0.1.. => format!("{across:.1} m away, at the same height"),
                _ => format!("{:.2} m down and {across:.1} m away", -rise),
            };
            format!("This ledge is {place}. It takes a jump of {needed}, and the body jumps {jump}.")
        }
    }
}
