//! The point nearest to a target that lies inside several half-spaces.
//!
//! The half-spaces are added one at a time. If the best point so far is outside the next half-space,
//! the new best point lies on that half-space's boundary. Finding it there is the same problem with
//! one dimension fewer: first on a plane, then on a line.

use glam::DVec3;

/// Directions that differ by less than this many radians are parallel.
const PARALLEL: f64 = 1e-9;

/// The points `p` for which `normal.dot(p) >= offset`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct HalfSpace {
    pub normal: DVec3,
    pub offset: f64,
}

impl HalfSpace {
    /// How far inside `point` is. Negative outside.
    pub fn margin(&self, point: DVec3) -> f64 {
        self.normal.dot(point) - self.offset
    }
}

/// The point nearest to `target` that is inside all of `spaces`, or `None` if they have no point in
/// common. The point may be outside any of them by up to `slack`.
#[inline]
pub(crate) fn nearest_inside(spaces: &[HalfSpace], target: DVec3, slack: f64) -> Option<DVec3> {
    spaces.iter().enumerate().try_fold(target, |best, (i, space)| {
        if space.margin(best) >= -slack { Some(best) } else { nearest_on_plane(space, &spaces[..i], target, slack) }
    })
}

/// As [`nearest_inside`], for a point that must lie on the boundary of `plane`.
#[inline]
fn nearest_on_plane(plane: &HalfSpace, spaces: &[HalfSpace], target: DVec3, slack: f64) -> Option<DVec3> {
    let projected = target - plane.normal * plane.margin(target);
    spaces.iter().enumerate().try_fold(projected, |best, (i, space)| {
        if space.margin(best) >= -slack {
            return Some(best);
        }
        let crease = plane.normal.cross(space.normal);
        let sine = crease.length();
        if sine < PARALLEL {
            return None;
        }
        let direction = crease / sine;
        let on_crease = projected - direction.cross(plane.normal) * (space.margin(projected) / sine);
        nearest_on_line(on_crease, direction, &spaces[..i], slack)
    })
}

/// As [`nearest_inside`], for a point that must lie on a line. `projected` is the target's projection
/// onto the line, and `direction` is a unit vector along the line.
fn nearest_on_line(projected: DVec3, direction: DVec3, spaces: &[HalfSpace], slack: f64) -> Option<DVec3> {
    let mut low = f64::NEG_INFINITY;
    let mut high = f64::INFINITY;
    for space in spaces {
        let margin = space.margin(projected) + slack;
        let rate = space.normal.dot(direction);
        if rate > PARALLEL {
            low = low.max(-margin / rate);
        } else if rate < -PARALLEL {
            high = high.min(-margin / rate);
        } else if margin < 0.0 {
            return None;
        }
    }
    (low <= high).then(|| projected + direction * 0f64.clamp(low, high))
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use super::*;

    fn solve(spaces: &[(DVec3, f64)]) -> Option<DVec3> {
        let spaces: Vec<_> = spaces.iter().map(|&(normal, offset)| HalfSpace { normal, offset }).collect();
        nearest_inside(&spaces, DVec3::ZERO, 0.0)
    }

    #[test]
    fn rests_on_a_plane_a_crease_or_a_corner() {
        let walls = [(DVec3::X, 1.0), (DVec3::Y, 2.0), (DVec3::NEG_Z, 3.0)];
        assert_eq!(solve(&walls[..0]), Some(DVec3::ZERO));
        assert_eq!(solve(&walls[..1]), Some(dvec3(1.0, 0.0, 0.0)));
        assert_eq!(solve(&walls[..2]), Some(dvec3(1.0, 2.0, 0.0)));
        assert_eq!(solve(&walls), Some(dvec3(1.0, 2.0, -3.0)));
    }

    #[test]
    fn lets_go_of_a_plane_that_a_later_one_makes_needless() {
        let slope = dvec3(0.6, 0.8, 0.0);
        let nearest = solve(&[(DVec3::X, 1.0), (slope, 5.0)]).unwrap();
        assert!(nearest.abs_diff_eq(slope * 5.0, 1e-12), "{nearest}");
    }

    #[test]
    fn finds_no_room_between_walls_that_have_crossed() {
        assert_eq!(solve(&[(DVec3::X, 1.0), (DVec3::NEG_X, 1.0)]), None);
        assert_eq!(solve(&[(DVec3::X, 1.0), (DVec3::Y, 1.0), (dvec3(-0.6, -0.8, 0.0), 0.0)]), None);
    }
}
