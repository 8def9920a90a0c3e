//! The level around a body, cut by the upright plane along the body's way.

use glam::{Vec2, Vec3, vec2};

use super::slice::line_through;
use super::trace::Trace;
use crate::geom::Plane;
use crate::level::Level;
use crate::sim::surroundings::Surroundings;

/// How far from the body's surface the level is cut, in radii.
const REACH: f32 = 4.0;

pub struct SideView {
    /// The middle of the body.
    center: Vec3,
    forward: Vec3,
    up: Vec3,
    /// Where the plane cuts each triangle, with that triangle's index.
    pub lines: Vec<(usize, [Vec2; 2])>,
}

impl SideView {
    /// The body goes to the right: the way that it asked for, or else the way that it went, or else `heading`.
    pub fn of(level: &Level, trace: &Trace, heading: Vec3) -> Self {
        let (up, body) = (level.frame.up.vector(), trace.after.clone());
        let ways = [trace.wish - trace.before.lower_center(up), body.position - trace.before.position, heading];
        let forward =
            ways.into_iter().find_map(|way| way.reject_from_normalized(up).try_normalize()).unwrap_or(Vec3::X);
        let center = body.lower_center(up).midpoint(body.upper_center(up));
        let mut view = Self { center, forward, up, lines: Vec::new() };
        let normal = forward.cross(up);
        let plane = Plane { normal, offset: normal.dot(center) };
        let cut = |index: usize| {
            Some((index, line_through(&level.tree.triangles()[index].corners, plane)?.map(|end| view.place(end))))
        };
        view.lines =
            Surroundings::default().triangles(level, &body, REACH * body.body.radius()).filter_map(cut).collect();
        view
    }

    /// How far a point is ahead of the body's middle, and how far above it.
    pub fn place(&self, point: Vec3) -> Vec2 {
        vec2((point - self.center).dot(self.forward), (point - self.center).dot(self.up))
    }
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;
    use crate::sim::{Bodies, Input, Mode, Sim, State};

    #[test]
    fn stairs_ahead_rise_to_the_right() {
        let level = Level::built_in("stairs");
        let body = Bodies::default_for(&level.frame).for_mode(Mode::Walk);
        let sim = Sim::new(State::at(level.frame.local(dvec3(-0.6, 0.0, 1.0)), body), 60.0);
        let view = SideView::of(
            &level,
            &Trace::of(sim, &level, &Input { velocity: Vec3::X * 6.0, ..Input::default() }),
            Vec3::Z,
        );
        let is_first_riser =
            |[a, b]: [Vec2; 2]| (a.x - 0.5).abs() < 1e-3 && (b.x - 0.5).abs() < 1e-3 && a.y.min(b.y) > -0.91;
        assert!(view.lines.iter().any(|(_, line)| is_first_riser(*line)), "{:?}", view.lines);
    }
}
