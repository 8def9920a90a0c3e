//! Mouse look with a pointer that reports where it is, and not how far it has moved.
//!
//! Remote Desktop, a virtual machine's tablet and a pen do that. On Windows and X11, winit hands their positions
//! over as motion, with nothing to tell them from it. They run from 0 to 32,767 or 65,535 across the screen.

use glam::DVec2;

/// No mouse moves this many counts between two reports.
const SMALLEST_FIRST_POSITION: f64 = 2000.0;

/// Once positions have come, anything from this size up is another. So only the screen's very corner passes for motion.
const SMALLEST_LATER_POSITION: f64 = 200.0;

/// A sweep across 65,535 then turns the view once round.
const COUNTS_PER_UNIT: f64 = 0.05;

#[derive(Default)]
pub struct MouseMotion {
    /// `None` while the reports are true motion.
    last_position: Option<DVec2>,
}

impl MouseMotion {
    /// How many counts the mouse has moved, by this report.
    pub fn relative(&mut self, report: DVec2) -> DVec2 {
        let last = self.last_position.take();
        let smallest = if last.is_some() { SMALLEST_LATER_POSITION } else { SMALLEST_FIRST_POSITION };
        if report.min_element() < 0.0 || report.max_element() < smallest {
            return report;
        }
        // X11 gives zero for an axis that has not changed, so zero stands for "not known".
        let last = last.unwrap_or_default();
        let position = DVec2::select(report.cmpeq(DVec2::ZERO), last, report);
        self.last_position = Some(position);
        DVec2::select(last.cmpeq(DVec2::ZERO), DVec2::ZERO, position - last) * COUNTS_PER_UNIT
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counts<const N: usize>(reports: [[f64; 2]; N]) -> [[f64; 2]; N] {
        let mut motion = MouseMotion::default();
        reports.map(|report| motion.relative(report.into()).into())
    }

    #[test]
    fn motion_is_left_as_it_is() {
        let flick = [[3.0, -1.0], [900.0, 40.0], [950.0, 42.0], [-2500.0, 0.0]];
        assert_eq!(counts(flick), flick);
    }

    #[test]
    fn positions_become_their_differences_until_a_mouse_takes_over() {
        let reports = [[30_000.0, 0.0], [30_200.0, 900.0], [0.0, 800.0], [30_100.0, 0.0], [4.0, 2.0]];
        assert_eq!(counts(reports), [[0.0, 0.0], [10.0, 0.0], [0.0, -5.0], [-5.0, 0.0], [4.0, 2.0]]);
    }
}
