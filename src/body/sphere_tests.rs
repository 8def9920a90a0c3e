//! Flights of a sphere of radius 0.5 m through the hard cases, on and off the axes.

use approx::assert_abs_diff_eq;
use glam::{Vec3, vec2, vec3};
use proptest::prelude::*;

use super::{Solver, Sphere};
use crate::geom::{Feature, Triangle};
use crate::testing::{Placement, clearance, clutter, every_tree, fast_tree, first_hit, point, room, seeded};
use crate::{Bsp, scenes};

const RADIUS: f32 = 0.5;

/// The start, then the position after each tick.
struct Path(Vec<Vec3>);

impl Path {
    fn end(&self) -> Vec3 {
        *self.0.last().unwrap()
    }

    /// The size of the box around the last `ticks` positions.
    fn spread(&self, ticks: usize) -> Vec3 {
        let last = self.0.iter().rev().take(ticks);
        last.clone().fold(Vec3::MIN, |a, b| a.max(*b)) - last.fold(Vec3::MAX, |a, b| a.min(*b))
    }

    fn assert_at_rest(&self) {
        assert!(self.spread(20).max_element() < 1e-4, "it shakes by {}", self.spread(20));
    }
}

fn follow(tree: &Bsp, solver: Solver, start: Vec3, moves: impl IntoIterator<Item = Vec3>) -> Vec<Vec3> {
    let mut sphere = Sphere::new(RADIUS).unwrap().with_solver(solver);
    let mut path = vec![start];
    for displacement in moves {
        path.push(sphere.slide(tree, path[path.len() - 1], displacement).position);
    }
    path
}

/// One flight for each placement of the scene and several tick rates. In no flight may the sphere
/// sink into the scene, or move further in a tick than it was asked to.
fn flights(scene: &[Triangle], start: Vec3, velocity: Vec3, seconds: f32) -> Vec<Path> {
    let fly = |placement: Placement, tick_rate: f32| {
        let tree = fast_tree(&placement.place_all(scene));
        let moves = std::iter::repeat_n(placement.rotation * velocity / tick_rate, (seconds * tick_rate) as usize);
        let path = follow(&tree, Solver::Robust, placement.place(start), moves);
        let path: Vec<Vec3> = path.into_iter().map(|position| placement.undo(position)).collect();
        for pair in path.windows(2) {
            let distance = clearance(scene, pair[1]);
            assert!(distance > 0.998 * RADIUS, "it sinks in to {distance} at {}", pair[1]);
            let moved = pair[0].distance(pair[1]);
            assert!(moved < velocity.length() / tick_rate + 1e-3, "it is thrown by {moved} from {}", pair[0]);
        }
        Path(path)
    };
    Placement::several()
        .into_iter()
        .flat_map(|placement| [30.0, 60.0, 240.0].map(|rate| fly(placement, rate)))
        .collect()
}

#[test]
fn sphere_keeps_its_speed_and_height_over_seams() {
    let tiles = scenes::floor(24);
    let flipped: Vec<_> = tiles.iter().map(|Triangle { corners: [a, b, c] }| Triangle::new(*c, *b, *a)).collect();
    for scene in [tiles.clone(), [tiles, flipped, scenes::floor(5)].concat()] {
        for path in flights(&scene, vec3(-3.0, RADIUS, 0.07), vec3(6.0, -3.0, 0.0), 1.0) {
            assert_abs_diff_eq!(path.end().x, 3.0, epsilon = 0.001);
            let spread = path.spread(usize::MAX);
            assert!(spread.y < 1e-5, "it bumps by {}", spread.y);
            assert!(spread.z < 5e-4, "it swerves by {}", spread.z);
        }
    }
}

#[test]
fn sphere_slides_along_a_wall_at_the_speed_asked_along_it() {
    for path in flights(&scenes::thin_wall(), vec3(-4.0, 2.0, 1.0), vec3(2.0, 0.0, -5.0), 3.0) {
        assert!(path.end().abs_diff_eq(vec3(2.0, 2.0, RADIUS), 0.002), "{}", path.end());
    }
}

#[test]
fn sphere_rests_in_corners() {
    for degrees in [10.0f32, 30.0, 90.0, 150.0] {
        for path in flights(&scenes::corner(degrees), vec3(0.0, 2.0, 7.5), vec3(0.1, 0.0, -6.0), 3.0) {
            assert_abs_diff_eq!(path.end().z * (degrees.to_radians() / 2.0).sin(), RADIUS, epsilon = 0.001);
            path.assert_at_rest();
        }
    }
}

#[test]
fn sphere_pressed_hard_into_a_corner_creeps_along_it_over_the_seams() {
    // The walls' diagonals pass the contact points at heights of 1.18 m and 2.82 m.
    for path in flights(&scenes::corner(24.0), vec3(0.0, 3.0, 2.41), vec3(-7.0, -0.5, -9.0), 4.0) {
        for pair in path.0.windows(2) {
            assert!(pair[1].y < pair[0].y, "it does not descend from {} to {}", pair[0], pair[1]);
        }
        assert_abs_diff_eq!(path.end().y, 1.0, epsilon = 0.002);
    }
}

#[test]
fn sphere_slides_down_a_corridor_that_it_fits_exactly() {
    let wall_at = |z| scenes::wall(glam::vec2(-8.0, z), glam::vec2(8.0, z));
    let corridor = [scenes::floor(3), wall_at(-RADIUS), wall_at(RADIUS)].concat();
    for path in flights(&corridor, vec3(-3.0, RADIUS, 0.0), vec3(6.0, -2.0, 1.0), 1.0) {
        assert_abs_diff_eq!(path.end().x, 3.0, epsilon = 0.002);
    }
}

#[test]
fn sphere_rests_in_a_wedge() {
    for path in flights(&scenes::wedge(15.0), vec3(0.0, 0.8, 7.0), vec3(0.0, 0.0, -4.0), 2.0) {
        assert_abs_diff_eq!(path.end().z * 7.5f32.to_radians().tan(), RADIUS, epsilon = 0.001);
        path.assert_at_rest();
    }
}

#[test]
fn sphere_rests_in_a_funnel() {
    for sides in [3, 7, 48] {
        for path in flights(&scenes::funnel(sides), vec3(0.2, 4.0, 0.1), vec3(0.0, -4.0, 0.0), 2.0) {
            assert!(path.end().with_y(0.0).length() < 0.001, "{sides} sides: {}", path.end());
            path.assert_at_rest();
        }
    }
}

#[test]
fn slot_that_is_too_narrow_stops_the_sphere_at_any_speed() {
    for (width, speed) in [0.9f32, 0.97, 0.995].into_iter().flat_map(|w| [3.0, 12.0, 47.0, 900.0].map(|s| (w, s))) {
        for path in flights(&scenes::slot(width), vec3(0.0, 2.0, 1.0), Vec3::NEG_Z * speed, 1.5) {
            assert_abs_diff_eq!(path.end().z, (RADIUS.powi(2) - (width / 2.0).powi(2)).sqrt(), epsilon = 0.001);
            path.assert_at_rest();
        }
    }
}

#[test]
fn slot_that_is_just_wide_enough_lets_the_sphere_through() {
    for path in flights(&scenes::slot(1.002), vec3(0.1, 2.0, 2.0), Vec3::NEG_Z * 6.0, 1.0) {
        assert!(path.end().z < -3.5, "{}", path.end());
    }
}

#[test]
fn no_speed_gets_through_a_thin_wall_from_either_side() {
    for (side, speed) in [(1.0, 31.0), (-1.0, 61.0), (1.0, 1e5), (-1.0, 1e30)] {
        for path in flights(&scenes::thin_wall(), vec3(0.3, 2.0, side * 0.7), Vec3::NEG_Z * side * speed, 0.1) {
            assert_abs_diff_eq!(path.end().z, side * RADIUS, epsilon = 0.001);
        }
    }
}

#[test]
fn spike_holds_the_sphere_by_its_tip() {
    let mut sphere = Sphere::new(RADIUS).unwrap();
    let motion = sphere.slide(&fast_tree(&scenes::spike()), Vec3::Y * 3.0, Vec3::NEG_Y);
    assert_eq!(motion.position, Vec3::Y * 2.5);
    let [contact] = motion.contacts else { panic!("{:?}", motion.contacts) };
    assert_eq!((contact.point, contact.normal, contact.feature), (Vec3::Y * 2.0, Vec3::Y, Feature::Corner));
}

#[test]
fn sphere_lies_still_on_a_slope_a_hundred_kilometres_wide() {
    let slope = scenes::grid(vec3(-5e4, -1e4, -5e4), Vec3::Z * 1e5, vec3(1e5, 2e4, 0.0), 1);
    let into_it = -slope[0].normal() * 0.05;
    Path(follow(&fast_tree(&slope), Solver::Robust, Vec3::Y, [into_it; 60])).assert_at_rest();
}

#[test]
fn sphere_that_starts_in_a_wall_comes_out_on_its_own_side() {
    let path = follow(&fast_tree(&scenes::thin_wall()), Solver::Robust, vec3(0.0, 2.0, -0.01), [Vec3::Z * 0.2]);
    assert_eq!(path[1], vec3(0.0, 2.0, -RADIUS));
}

#[test]
fn sphere_that_does_not_fit_says_so_and_stays_inside() {
    let tree = fast_tree(&room(0.4, 1));
    let mut sphere = Sphere::new(RADIUS).unwrap();
    let motion = sphere.slide(&tree, Vec3::X * 0.1, Vec3::X * 5.0);
    assert!(!motion.resolved, "{motion:?}");
    assert!(motion.position.abs_diff_eq(Vec3::X * 0.1, 1e-6), "{motion:?}");
}

#[test]
fn classic_solver_pulls_the_sphere_through_a_wall_from_behind() {
    for tree in every_tree(&scenes::thin_wall()) {
        let path = follow(&tree, Solver::Classic, vec3(3.0, 1.0, -0.6), [Vec3::Z * 0.2]);
        assert_eq!(path[1], vec3(3.0, 1.0, RADIUS));
    }
}

#[test]
fn classic_solver_stops_a_fast_sphere_and_is_not_pushed_by_corners() {
    for tree in every_tree(&scenes::thin_wall()) {
        assert_eq!(follow(&tree, Solver::Classic, vec3(3.0, 1.0, 4.0), [Vec3::Z * -64.0])[1], vec3(3.0, 1.0, RADIUS));
        let by_the_corner = vec3(8.1, 4.1, 0.0);
        assert_eq!(follow(&tree, Solver::Classic, by_the_corner, [Vec3::ZERO])[1], by_the_corner);
        let over_the_edge = follow(&tree, Solver::Classic, vec3(-3.0, 4.1, 0.0), [Vec3::ZERO])[1];
        assert!(over_the_edge.abs_diff_eq(vec3(-3.0, 4.5, 0.0), 1e-6), "{over_the_edge}");
    }
}

#[test]
fn senseless_radius_is_refused() {
    for radius in [0.0, -1.0, f32::NAN, f32::INFINITY] {
        assert!(Sphere::new(radius).is_err(), "{radius}");
    }
}

#[test]
fn sphere_that_starts_in_the_mouth_of_a_low_slot_moves_out_of_it() {
    for (half_height, inside) in [(0.45, 0.02), (0.49, 0.2), (0.3, 0.1)] {
        let lip = |side: f32| {
            scenes::strip(
                &[vec2(0.0, 3.0), vec2(0.0, half_height), vec2(4.0, half_height)].map(|p| p * vec2(1.0, side)),
            )
        };
        let scene = [lip(1.0), lip(-1.0)].concat();
        for placement in Placement::several() {
            let tree = fast_tree(&placement.place_all(&scene));
            let path = follow(&tree, Solver::Robust, placement.place(vec3(inside, 0.01, 0.0)), [Vec3::ZERO]);
            let end = placement.undo(path[1]);
            assert_abs_diff_eq!(clearance(&scene, end), RADIUS, epsilon = 0.001);
            assert!((-RADIUS..0.0).contains(&end.x), "{half_height}: {end}");
        }
    }
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn move_does_not_depend_on_what_the_sphere_did_before(
        loose in clutter(),
        wishes in proptest::collection::vec((point(0.25), 0usize..2), 20),
    ) {
        let trees = [fast_tree(&[loose, room(4.5, 2)].concat()), fast_tree(&room(2.0, 32))];
        let mut sphere = Sphere::new(RADIUS).unwrap();
        let mut center = Vec3::ONE;
        for (wish, level) in wishes {
            center = center.clamp_length_max(1.8);
            for _ in 0..15 {
                let mut unused = Sphere::new(RADIUS).unwrap();
                let motion = sphere.slide(&trees[level], center, wish);
                prop_assert_eq!(motion, unused.slide(&trees[level], center, wish));
                center = motion.position;
            }
        }
    }

    #[test]
    fn random_flight_stays_clear_crosses_nothing_and_is_the_same_in_any_tree(
        loose in clutter(),
        wishes in proptest::collection::vec((prop_oneof![point(0.05), point(0.25)], 5usize..25), 25),
    ) {
        let start = vec3(0.0, 2.0, 0.0);
        let mut level = [loose, room(4.5, 2)].concat();
        level.retain(|triangle| clearance(&[*triangle], start) > RADIUS);
        let moves = || wishes.iter().flat_map(|&(wish, ticks)| std::iter::repeat_n(wish, ticks));
        let [path, others @ ..] = every_tree(&level).map(|tree| follow(&tree, Solver::Robust, start, moves()));
        for (pair, wish) in path.windows(2).zip(moves()) {
            let distance = clearance(&level, pair[1]);
            prop_assert!(distance > 0.999 * RADIUS, "it sinks in to {distance} at {}", pair[1]);
            let moved = pair[0].distance(pair[1]);
            prop_assert!(moved < wish.length() + 1e-3, "a move of {wish} throws it by {moved} from {}", pair[0]);
            prop_assert_eq!(first_hit(&level, pair[0], pair[1]), None);
        }
        for other in &others {
            prop_assert_eq!(other, &path);
        }
    }
}
