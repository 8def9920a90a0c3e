//! Walks on built ground: floors, stairs, ramps and doors.

use approx::assert_abs_diff_eq;
use glam::{Vec2, Vec3, vec2, vec3};
use proptest::prelude::*;

use super::testing::{START, assert_clear, go, lintel, ramp, walks, walks_of};
use super::{WalkState, Walker, WalkerSize, Wish};
use crate::scenes::{self, grid, stairs, strip, wall};
use crate::testing::{Placement, clearance, clutter, every_tree, fast_tree, point, room, seeded};

#[test]
fn walker_keeps_its_speed_over_seams_and_along_a_wall() {
    let scene = [scenes::floor(12), wall(vec2(-8.0, 0.0), vec2(8.0, 0.0))].concat();
    for walk in walks(&scene, vec3(-3.0, 0.0, 0.4), &[(2.0, go(3.0, -2.0))]) {
        assert!(walk.end().abs_diff_eq(vec3(3.0, 0.0, 0.35), 0.002), "{}", walk.end());
        walk.assert_stays_below(1e-4);
        walk.assert_always_grounded();
    }
}

#[test]
fn stairs_up_to_the_step_height_are_climbed_and_descended_on_the_ground_at_full_speed() {
    for (rise, run, x, z) in [
        (0.18, 0.28, 0.5, 0.0),
        (0.18, 0.28, 10.0, 0.0),
        (0.18, 0.28, 1.0, 2.0),
        (0.3, 0.3, 2.0, 0.5),
        (0.3, 0.2, 5.0, 0.0),
    ] {
        for walk in walks(&stairs(6, rise, run), START, &[(4.0 / x, go(x, z)), (4.0 / x, go(-x, -z))]) {
            assert_abs_diff_eq!(walk.highest(), 6.0 * rise, epsilon = 0.001);
            assert!(walk.end().abs_diff_eq(START, 0.05), "{rise} at {x}: {}", walk.end());
            assert_eq!(walk.seconds_in_the_air(), 0.0, "{rise} at {x}");
        }
    }
}

#[test]
fn stairs_that_are_nearly_a_ladder_are_climbed_at_any_speed() {
    for (rise, run, speed) in [(0.2, 0.1, 8.0), (0.3, 0.15, 2.0), (0.3, 0.15, 8.0)] {
        for walk in walks(&stairs(12, rise, run), START, &[(6.0 / speed, go(speed, 0.0))]) {
            assert_abs_diff_eq!(walk.end().y, 12.0 * rise, epsilon = 0.001);
        }
    }
}

#[test]
fn trim_with_no_flat_top_is_stepped_over_up_to_the_step_height() {
    // The far side of the wide trim is too steep to stand on, so the walker falls there briefly.
    for (height, half_width) in [(0.08, 0.0), (0.2, 0.0), (0.15, 0.12), (0.33, 0.0)] {
        let trim = strip(&[vec2(-half_width, 0.0), vec2(0.0, height), vec2(half_width, 0.0)]);
        for walk in walks(&[scenes::floor(1), trim].concat(), START, &[(2.0, go(1.0, 0.0))]) {
            assert_eq!(walk.end().x > 0.9, height < 0.3, "{height}: {}", walk.end());
            let in_the_air = walk.seconds_in_the_air();
            assert!(in_the_air <= 2.0 * half_width, "{height}: {in_the_air} s in the air");
        }
    }
}

#[test]
fn walker_stays_on_the_ground_going_downhill_against_a_bank() {
    let bank = grid(vec3(-8.0, -1.0, 0.0), Vec3::X * 16.0, vec3(0.0, 4.8, 4.0), 1);
    for walk in walks(
        &[strip(&[vec2(-8.0, 0.4), vec2(8.0, -0.4)]), bank].concat(),
        vec3(-4.0, 0.201, 0.0),
        &[(2.0, go(3.0, 2.5))],
    ) {
        assert!(walk.end().x > 1.5, "{}", walk.end());
        walk.assert_always_grounded();
    }
}

#[test]
fn floors_buried_in_a_steep_slope_are_no_footholds() {
    let slabs = [0.5, 1.0, 1.5].map(|y: f32| strip(&[vec2(y / 60f32.to_radians().tan(), y), vec2(5.0, y)]));
    for walk in walks(&[ramp(60.0), slabs.concat()].concat(), START, &[(5.0, go(3.0, 0.0).with_jump(true))]) {
        walk.assert_stays_below(1.01);
    }
}

#[test]
fn no_ledge_over_the_step_height_is_climbed() {
    for (radius, step_height, ledge) in
        [(0.35, 0.3, 0.305), (0.35, 0.3, 0.345), (0.15, 0.3, 0.31), (0.5, 0.05, 0.08), (0.35, 0.0, 0.02)]
    {
        let size = WalkerSize { radius, step_height, ..WalkerSize::default() };
        for wishes in [[(1.0, go(2.0, 0.0)), (1.0, go(0.02, 3.0))], [(1.0, go(12.0, 1.0)), (1.0, go(12.0, 0.0))]] {
            for walk in walks_of(size, &stairs(1, ledge, 1.0), START, &wishes) {
                assert!(walk.highest() < 0.003, "{size:?} rises to {}", walk.highest());
                assert!(walk.end().x < 0.0, "{size:?} gets to {}", walk.end());
            }
        }
    }
}

#[test]
fn bevelled_kerb_and_kerb_at_the_top_of_a_ramp_are_climbed_at_a_stroll() {
    let bevel = strip(&[vec2(-8.0, 0.0), Vec2::ZERO, vec2(0.14, 0.25), vec2(8.0, 0.25)]);
    let after_ramp = strip(&[vec2(-8.0, 0.0), vec2(-0.5, 0.0), vec2(0.5, 0.6), vec2(0.5, 0.88), vec2(8.0, 0.88)]);
    for (scene, top) in [(bevel, 0.25), (after_ramp, 0.88)] {
        for walk in walks(&scene, START, &[(5.0, go(0.5, 0.0))]) {
            assert!(walk.end().abs_diff_eq(vec3(1.5, top, -3.0), 0.03), "{}", walk.end());
        }
    }
}

#[test]
fn doorstep_is_climbed_under_a_lintel_that_leaves_just_enough_room() {
    for walk in walks(&[stairs(1, 0.15, 1.0), lintel(1.97)].concat(), START, &[(2.0, go(2.0, 0.0))]) {
        assert!(walk.end().x > 2.5, "{}", walk.end());
    }
}

#[test]
fn stairs_beside_a_wall_do_not_stick_even_if_it_leans() {
    for lean in [0.0, 0.15, -0.1] {
        let side = grid(vec3(-8.0, 0.0, 0.0), Vec3::X * 16.0, vec3(0.0, 5.0, 5.0 * lean), 3);
        for walk in walks(&[stairs(8, 0.18, 0.28), side].concat(), vec3(-1.0, 0.0, -0.7), &[(2.5, go(2.0, 1.5))]) {
            assert!(walk.end().x > 3.5, "{lean}: {}", walk.end());
            assert_eq!(walk.seconds_in_the_air(), 0.0, "{lean}");
        }
    }
}

#[test]
fn stairs_beside_a_terrace_do_not_stick_where_the_body_rises_past_its_edge() {
    let top = grid(vec3(-8.0, 1.8, 0.0), Vec3::Z * 2.0, Vec3::X * 16.0, 1);
    let side = grid(vec3(-8.0, 0.0, 0.0), Vec3::X * 16.0, Vec3::Y * 1.8, 1);
    for sideways in [0.2, 1.5] {
        for walk in walks(
            &[stairs(10, 0.18, 0.3), top.clone(), side.clone()].concat(),
            vec3(-1.0, 0.0, -0.35),
            &[(1.2, go(4.0, sideways))],
        ) {
            assert!(walk.end().x > 3.5, "{}", walk.end());
            walk.assert_always_grounded();
        }
    }
}

#[test]
fn slopes_up_to_the_limit_are_walked_and_stood_on() {
    for walk in walks(&ramp(45.0), START, &[(1.0, go(2.0, 1.0)), (2.0, go(0.0, 0.0))]) {
        assert_abs_diff_eq!(walk.end().x, 1.0, epsilon = 0.01);
        walk.assert_at_rest();
    }
    for walk in walks(&ramp(44.0), vec3(4.0, 2.0, 0.0), &[(1.0, go(-10.0, 0.0))]) {
        assert!(walk.end().y.abs() < 0.001, "{}", walk.end());
        walk.assert_always_grounded();
    }
}

#[test]
fn steeper_slope_is_not_walked_or_hopped_up_and_is_slid_off() {
    for walk in walks(&ramp(47.0), START, &[(2.0, go(4.0, 0.0))]) {
        walk.assert_stays_below(0.001);
        walk.assert_at_rest();
    }
    for walk in walks(&ramp(50.0), START, &[(5.0, go(4.0, 0.0).with_jump(true)), (2.0, go(0.0, 0.0))]) {
        walk.assert_stays_below(1.01);
        assert!(walk.end().y < 0.001, "{}", walk.end());
    }
}

#[test]
fn gap_that_is_just_too_narrow_stops_the_walker_without_shaking() {
    for speed in [1.0, 12.0] {
        for walk in walks(&scenes::slot(0.69), vec3(0.05, 0.0, 1.0), &[(2.0, go(0.0, -speed))]) {
            assert!(walk.end().z > 0.0, "{speed}: {}", walk.end());
            walk.assert_stays_below(1e-4);
            walk.assert_at_rest();
        }
    }
}

#[test]
fn jump_reaches_its_height_even_leaning_on_a_wall_with_a_flush_floor_in_it() {
    let flush_floor = strip(&[vec2(0.0, 0.7), vec2(2.0, 0.7)]);
    let scene = [scenes::floor(1), wall(vec2(0.0, -8.0), vec2(0.0, 8.0)), flush_floor].concat();
    for walk in walks(&scene, vec3(-0.35, 0.0, 0.0), &[(0.0, go(3.0, 0.0).with_jump(true)), (1.5, go(3.0, 0.5))]) {
        assert_abs_diff_eq!(walk.highest(), 1.0, epsilon = 0.004);
        assert_abs_diff_eq!(walk.seconds_in_the_air(), 0.903, epsilon = 1.0 / walk.tick_rate);
    }
}

#[test]
fn ceiling_ends_a_jump() {
    let wishes = [(0.0, go(0.0, 0.0).with_jump(true)), (1.0, go(0.0, 0.0))];
    for walk in walks(&[scenes::floor(1), lintel(2.0)].concat(), Vec3::X, &wishes) {
        assert!((walk.highest() - 0.2).abs() < 0.001, "{}", walk.highest());
        assert!(walk.seconds_in_the_air() < 0.35, "{}", walk.seconds_in_the_air());
    }
}

#[test]
fn walker_stands_and_walks_in_a_steep_groove() {
    let groove = strip(&[vec2(-2.0, 4.0), Vec2::ZERO, vec2(2.0, 4.0)]);
    for walk in walks(&groove, vec3(0.1, 1.0, 0.0), &[(1.0, go(0.0, 0.0)), (1.0, go(0.0, 2.0))]) {
        assert!((walk.end().z - 2.0).abs() < 0.01, "{}", walk.end());
        assert!(walk.seconds_in_the_air() < 0.6, "{}", walk.seconds_in_the_air());
    }
}

#[test]
fn crouching_passes_under_a_low_ceiling_and_stands_up_only_past_it() {
    let scene = [scenes::floor(1), lintel(1.3)].concat();
    for walk in walks(&scene, START, &[(1.0, go(2.0, 0.0))]) {
        assert_abs_diff_eq!(walk.end().x, -0.35, epsilon = 0.001);
    }
    for walk in walks(&scene, START, &[(1.0, go(2.0, 0.0).with_crouch(true)), (1.0, go(2.0, 0.0))]) {
        for state in &walk.states {
            let is_at_ceilings_end = (state.feet.x - 2.4).abs() < 0.11;
            if !is_at_ceilings_end {
                assert_eq!(state.crouched, state.feet.x < 2.35, "at {}", state.feet);
            }
        }
        assert_abs_diff_eq!(walk.end().x, 3.0, epsilon = 0.002);
    }
}

#[test]
fn any_axis_can_be_up() {
    let up = vec3(1.0, 2.0, -2.0) / 3.0;
    let rotation = glam::Quat::from_rotation_arc(Vec3::Y, up);
    let tree = fast_tree(&Placement { rotation, translation: Vec3::ZERO }.place_all(&stairs(4, 0.25, 0.3)));
    let mut walker = Walker::new(WalkerSize::default(), up * 9.0).unwrap();
    let step = |state, _| walker.step(&tree, state, Wish::new(rotation * Vec3::X * 2.0), 1.0 / 60.0).state;
    let end = (0..120).fold(WalkState::at(rotation * vec3(-1.0, 0.2, 0.0)), step);
    assert!(end.grounded, "{end:?}");
    let feet = rotation.inverse() * end.feet;
    assert!(feet.abs_diff_eq(vec3(3.0, 1.0, 0.0), 0.01), "{feet}");
}

#[test]
fn senseless_sizes_are_refused_by_name() {
    let size = WalkerSize::default();
    for (size, name) in [
        (WalkerSize { height: 0.69, ..size }, "the height must be from 2 to"),
        (WalkerSize { step_height: 1.8, ..size }, "the step height"),
        (WalkerSize { max_slope: 90.0, ..size }, "the slope limit"),
        (WalkerSize { jump_height: f32::INFINITY, ..size }, "the jump height"),
        (WalkerSize { radius: 0.0, ..size }, "the radius"),
    ] {
        let message = Walker::new(size, Vec3::Y).unwrap_err().to_string();
        assert!(message.starts_with(name), "{message:?} does not start with {name:?}");
    }
    assert!(Walker::new(size, Vec3::ZERO).is_err());
}

proptest! {
    #![proptest_config(seeded(24))]

    #[test]
    fn random_walk_stays_clear_and_is_the_same_in_any_tree(
        loose in clutter(),
        wishes in proptest::collection::vec((point(8.0), prop::bool::weighted(0.3), prop::bool::weighted(0.2), 5usize..25), 20),
    ) {
        let size = WalkerSize::default();
        let mut level = [loose, room(4.5, 2)].concat();
        level.retain(|triangle| triangle.normal() == Vec3::Y || (1..6).all(|i| clearance(&[*triangle], Vec3::Y * 0.3 * i as f32) > 0.5));
        let [path, others @ ..] = every_tree(&level).map(|tree| {
            let mut walker = Walker::new(size, Vec3::Y).unwrap();
            let ticks = wishes.iter().flat_map(|&(velocity, jump, crouch, ticks)| std::iter::repeat_n(Wish { velocity, jump, crouch, floats: false }, ticks));
            let step = |state: &mut WalkState, wish| {
                *state = walker.step(&tree, *state, wish, 1.0 / 60.0).state;
                Some(*state)
            };
            ticks.scan(WalkState::default(), step).collect::<Vec<_>>()
        });
        for state in &path {
            assert_clear(&level, size, state);
            prop_assert!(state.feet.y > -0.001, "it is under the floor at {}", state.feet);
        }
        for other in &others {
            prop_assert_eq!(other, &path);
        }
    }

    #[test]
    fn tick_does_not_depend_on_what_the_walker_did_before(
        loose in clutter(),
        wishes in proptest::collection::vec((point(8.0), any::<bool>(), any::<bool>(), 0usize..2), 12),
    ) {
        // The second level is dense enough for a gather to give up its lookahead.
        let trees = [fast_tree(&[loose, room(4.5, 2)].concat()), fast_tree(&room(2.0, 32))];
        let new_walker = || Walker::new(WalkerSize::default(), Vec3::Y).unwrap();
        let mut walker = new_walker();
        let mut state = WalkState::default();
        for (velocity, jump, crouch, level) in wishes {
            state.feet = state.feet.clamp_length_max(1.6);
            for _ in 0..15 {
                let wish = Wish { velocity, jump, crouch, floats: false };
                let mut unused = new_walker();
                let stride = walker.step(&trees[level], state, wish, 1.0 / 60.0);
                prop_assert_eq!(stride, unused.step(&trees[level], state, wish, 1.0 / 60.0));
                state = stride.state;
            }
        }
    }
}

#[test]
fn limited_air_control_brakes_a_jump_only_as_fast_as_it_allows() {
    let tree = fast_tree(&scenes::floor(1));
    let flight = 2.0 * (2.0f32 / 9.81).sqrt();
    for (air_acceleration, carry) in [(0.0, 4.0 * flight), (8.0, 1.0), (f32::INFINITY, 0.0)] {
        let mut walker = Walker::new(WalkerSize { air_acceleration, ..WalkerSize::default() }, Vec3::Y).unwrap();
        let standing = WalkState { grounded: true, ..Default::default() };
        let mut state = walker.step(&tree, standing, Wish::new(Vec3::X * 4.0).with_jump(true), 1e-3).state;
        while !state.grounded {
            state = walker.step(&tree, state, Wish::default(), 1e-3).state;
        }
        assert_abs_diff_eq!(state.feet.x, carry, epsilon = 0.01);
        assert_eq!(state.air_velocity, Vec3::ZERO);
    }
}

#[test]
fn wall_takes_the_momentum_of_a_body_that_is_not_steered_into_it() {
    let tree = fast_tree(&wall(vec2(1.0, -9.0), vec2(1.0, 9.0)));
    let size = WalkerSize { air_acceleration: 0.0, gravity: 0.0, ..WalkerSize::default() };
    let mut walker = Walker::new(size, Vec3::Y).unwrap();
    let flying = WalkState { air_velocity: vec3(4.0, 0.0, 2.0), ..Default::default() };
    let end = (0..30).fold(flying, |state, _| walker.step(&tree, state, Wish::default(), 1.0 / 60.0).state);
    assert!(end.air_velocity.abs_diff_eq(Vec3::Z * 2.0, 1e-3), "{}", end.air_velocity);
}

#[test]
fn jump_from_a_crouch_is_limited_but_not_one_that_crouches_as_it_takes_off() {
    let floor = crate::Bsp::build(crate::scenes::floor(1), Default::default()).unwrap();
    let mut walker = Walker::new(WalkerSize::default().with_crouch_jump_height(0.4), Vec3::Y).unwrap();
    for (crouched, expected) in [(true, 0.4), (false, 1.0)] {
        let mut state = WalkState { grounded: true, crouched, ..WalkState::at(Vec3::ZERO) };
        let mut top = 0.0f32;
        for tick in 0..60 {
            state = walker
                .step(&floor, state, Wish::new(Vec3::ZERO).with_jump(tick == 0).with_crouch(true), 1.0 / 60.0)
                .state;
            top = top.max(state.feet.y);
        }
        assert!((top - expected).abs() < 0.01, "crouched: {crouched}, it rises by {top}");
    }
}
