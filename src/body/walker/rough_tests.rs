//! Walks on rough ground: banks, ditches, ledges, and walls and roofs that lean.

use approx::assert_abs_diff_eq;
use glam::{DVec3, Vec2, Vec3, Vec3Swizzles, vec2, vec3};

use super::testing::{START, go, ramp, walks, walks_of};
use super::{WalkObserver, WalkState, Walker, WalkerSize, Wish};
use crate::bsp::SearchObserver;
use crate::geom::Triangle;
use crate::scenes::{floor, grid, stairs, strip};
use crate::solver::SolverObserver;
use crate::testing::fast_tree;

/// A plane through the origin that rises by these angles along x and along z.
fn incline(x_degrees: f32, z_degrees: f32) -> Vec<Triangle> {
    let along_x = vec3(1.0, x_degrees.to_radians().tan(), 0.0) * 24.0;
    let along_z = vec3(0.0, z_degrees.to_radians().tan(), 1.0) * 24.0;
    grid(-(along_x + along_z) / 2.0, along_z, along_x, 3)
}

fn sized(radius: f32, step_height: f32) -> WalkerSize {
    WalkerSize { radius, step_height, ..WalkerSize::default() }
}

/// Where a body that is let go at `from` comes to rest.
fn settled(size: WalkerSize, scene: &[Triangle], from: Vec3) -> Vec3 {
    walks_of(size, scene, from, &[(1.0, go(0.0, 0.0))])[0].end()
}

/// Counts what a tick's cost grows with.
#[derive(Default)]
struct Work {
    casts: u32,
    gathers: u32,
}

impl SearchObserver for Work {
    const IS_WATCHING: bool = false;
}

impl SolverObserver for Work {
    fn gathered(&mut self, _: impl Iterator<Item = u32>) {
        self.gathers += 1;
    }
}

impl WalkObserver for Work {
    fn cast(&mut self, _: DVec3, _: bool) {
        self.casts += 1;
    }
}

/// The work of each tick of a run along x.
fn work_of_a_run(scene: &[Triangle], start: Vec3, speed: f32) -> Vec<Work> {
    let tree = fast_tree(scene);
    let mut walker = Walker::new(WalkerSize::default(), Vec3::Y).unwrap();
    let mut state = WalkState { grounded: true, ..WalkState::at(start) };
    let tick = |_| {
        let mut work = Work::default();
        state = walker.step_observed(&(&tree).into(), state, go(speed, 0.0), 1.0 / 60.0, &mut work).state;
        work
    };
    (0..60).map(tick).collect()
}

#[test]
fn run_over_the_top_of_a_steep_bank_takes_few_casts_in_any_tick() {
    for degrees in [48.0f32, 50.0, 60.0, 75.0] {
        let bank = strip(&[vec2(-8.0, 0.0), Vec2::ZERO, vec2(6.0 / degrees.to_radians().tan(), -6.0)]);
        for speed in [2.0, 6.0, 10.0] {
            let most = work_of_a_run(&bank, START, speed).iter().map(|work| work.casts).max().unwrap();
            assert!(most <= 30, "{most} casts at {speed} m/s over {degrees}°");
        }
    }
}

#[test]
fn one_gather_serves_several_ticks_on_open_ground() {
    let gathers: u32 = work_of_a_run(&floor(4), START, 4.0).iter().map(|work| work.gathers).sum();
    assert!((2..=12).contains(&gathers), "{gathers} gathers in 60 ticks");
}

#[test]
fn path_that_runs_down_beside_a_bank_is_never_left() {
    for (radius, path, bank, into_bank) in [(0.35, 12.0, 65.0, 2.0), (0.25, 27.0, 48.0, 0.3), (0.6, 35.0, 75.0, 0.0)] {
        let size = sized(radius, 0.3);
        let scene = [incline(path, 0.0), incline(0.0, bank)].concat();
        let start = settled(size, &scene, vec3(0.0, 0.4, -radius - 0.1));
        for walk in walks_of(size, &scene, start, &[(1.5, go(-4.0, into_bank))]) {
            walk.assert_always_grounded();
            assert!(walk.end().x < -2.0, "{path}° by {bank}°: {}", walk.end());
        }
    }
}

#[test]
fn body_that_is_pressed_into_a_bank_on_a_slope_does_not_shake() {
    for (path, bank, sideways) in [(6.0, 50.0, 0.02), (17.0, 62.0, 0.05), (25.0, 80.0, -0.05)] {
        let scene = [incline(0.0, -path), incline(bank, 0.0)].concat();
        let start = settled(WalkerSize::default(), &scene, vec3(-1.0, 0.2, 0.0));
        for walk in walks(&scene, start, &[(2.0, go(6.0, sideways))]) {
            let moves: Vec<Vec3> = walk.states.windows(2).map(|pair| pair[1].feet - pair[0].feet).collect();
            let worst = moves.windows(2).map(|pair| pair[0].dot(pair[1])).fold(0.0, f32::min);
            assert!(worst > -1e-8, "{path}° by {bank}°: it turns back by {}", (-worst).sqrt());
        }
    }
}

#[test]
fn ditch_is_ground_while_its_bed_is_within_the_slope_limit() {
    for (radius, sides, bed) in [(0.35, 50.0, 1.0), (0.5, 70.0, 20.0), (0.2, 58.0, 38.0)] {
        let size = sized(radius, 0.3);
        let ditch = [incline(sides, bed), incline(-sides, bed)].concat();
        let start = settled(size, &ditch, Vec3::Y * 1.2);
        for walk in walks_of(size, &ditch, start, &[(1.0, go(0.0, 3.0)), (0.5, go(0.0, 0.0))]) {
            walk.assert_always_grounded();
            assert_abs_diff_eq!(walk.end().z - start.z, 3.0, epsilon = 0.05);
        }
        for walk in walks_of(size, &ditch, start, &[(0.0, go(0.0, 0.0).with_jump(true)), (1.0, go(0.0, 0.0))]) {
            assert_abs_diff_eq!(walk.highest() - start.y, 1.0, epsilon = 0.01);
        }
    }
    let too_steep = [incline(60.0, 50.0), incline(-60.0, 50.0)].concat();
    for walk in walks(&too_steep, Vec3::Y * 0.6, &[(1.0, go(0.0, 0.0))]) {
        assert!(walk.end().y < -1.0, "it stays at {}", walk.end());
    }
}

#[test]
fn stepping_down_beside_a_high_kerb_does_not_mount_it() {
    for (radius, step_height, kerb, down) in [(0.3, 0.2, 0.22, 0.1), (0.58, 0.3, 0.5, 0.25), (0.45, 0.1, 0.3, 0.09)] {
        let stair = strip(&[vec2(-8.0, 0.0), Vec2::ZERO, vec2(0.0, -down), vec2(8.0, -down)]);
        let side = grid(vec3(-8.0, -1.0, 0.0), Vec3::X * 16.0, Vec3::Y * (1.0 + kerb), 1);
        let top = grid(vec3(-8.0, kerb, 0.0), Vec3::Z * 4.0, Vec3::X * 16.0, 1);
        let start = vec3(-2.0, 0.0, -radius - 0.05);
        for walk in walks_of(sized(radius, step_height), &[stair, side, top].concat(), start, &[(2.0, go(2.0, 2.5))]) {
            walk.assert_stays_below(0.002);
            assert!(walk.end().x > 1.0, "{kerb}: {}", walk.end());
        }
    }
}

#[test]
fn slow_body_steps_down_from_an_edge_that_it_hangs_on_within_a_step_of_the_floor() {
    // Each ledge is higher than a step, but the round foot sinks by 0.29 radii before it leaves the edge.
    for (radius, step_height, ledge, run) in [(0.35, 0.3, 0.38, 0.0), (0.5, 0.146, 0.27, 0.0), (0.35, 0.3, 0.36, 0.3)] {
        let scene = strip(&[vec2(-8.0, 0.0), Vec2::ZERO, vec2(run, -ledge), vec2(8.0, -ledge)]);
        for walk in walks_of(sized(radius, step_height), &scene, vec3(-0.1, 0.0, 0.0), &[(3.0, go(0.3, 0.2))]) {
            walk.assert_always_grounded();
            assert_abs_diff_eq!(walk.end().y, -ledge, epsilon = 0.002);
        }
    }
}

#[test]
fn inner_corner_of_a_ledge_is_no_ramp() {
    for (ledge, speed) in [(0.2, 1.0), (0.32, 3.5), (0.32, 7.0)] {
        let along_x = stairs(1, ledge, 1.0);
        let along_z = along_x.iter().map(|triangle| Triangle { corners: triangle.corners.map(|corner| corner.zyx()) });
        let scene: Vec<Triangle> = along_x.iter().copied().chain(along_z).collect();
        for walk in walks_of(sized(0.5, 0.146), &scene, vec3(-1.0, 0.0, -1.0), &[(1.5, go(speed, speed))]) {
            walk.assert_stays_below(0.002);
        }
    }
}

#[test]
fn kerb_at_the_foot_of_a_ramp_is_measured_from_its_base() {
    for (degrees, level_part) in [(20.0f32, 0.0), (35.0, 0.0), (40.0, 0.15)] {
        for (kerb, is_climbed) in [(0.28, true), (0.33, false), (0.5, false)] {
            let ramp = [vec2(-4.0, 4.0 * degrees.to_radians().tan()), Vec2::ZERO];
            let scene = [
                strip(&ramp),
                strip(&[vec2(-1.0, 0.0), vec2(level_part, 0.0), vec2(level_part, kerb), vec2(9.0, kerb)]),
            ]
            .concat();
            let start = settled(WalkerSize::default(), &scene, vec3(-1.5, 2.0, 0.0));
            for speed in [1.0, 4.0] {
                for walk in walks(&scene, start, &[(3.0 / speed, go(speed, 0.0))]) {
                    assert_eq!(
                        walk.end().x > 0.5,
                        is_climbed,
                        "{kerb} m under {degrees}° at {speed} m/s: {}",
                        walk.end()
                    );
                }
            }
        }
    }
}

#[test]
fn narrow_ledge_at_the_foot_of_a_ramp_is_no_kerb() {
    let size = sized(0.5, 0.146);
    for width in [0.17, 0.18, 0.19] {
        let scene = strip(&[vec2(-4.0, 3.7), Vec2::ZERO, vec2(width, 0.0), vec2(width, -0.1), vec2(9.0, -0.1)]);
        let start = settled(size, &scene, vec3(-1.0, 1.5, 0.0));
        for walk in walks_of(size, &scene, start, &[(1.0, go(3.0, 0.0))]) {
            assert_abs_diff_eq!(walk.end().x, start.x + 3.0, epsilon = 0.1);
        }
    }
}

#[test]
fn fall_from_a_ledge_never_slows_down() {
    let cliff = strip(&[vec2(-8.0, 0.0), Vec2::ZERO, vec2(0.0, -9.0)]);
    for (radius, speed) in [(0.35, 2.0), (0.5, 8.0), (0.2, 4.0)] {
        for walk in walks_of(sized(radius, 0.3), &cliff, START, &[(1.0 / speed + 0.7, go(speed, 0.5))]) {
            let descents: Vec<f32> = walk.states.windows(2).map(|pair| pair[0].feet.y - pair[1].feet.y).collect();
            let slowing = descents.windows(2).map(|pair| (pair[0] - pair[1]) * walk.tick_rate).fold(0.0, f32::max);
            assert!(slowing < 0.5, "{speed} m/s: the fall slows by {slowing} m/s");
            assert!(walk.end().y < -1.0, "{speed} m/s: {}", walk.end());
        }
    }
}

#[test]
fn jump_mounts_its_height_and_at_most_three_tenths_of_a_radius_more() {
    for (radius, jump_height) in [(0.25, 0.6), (0.35, 1.0), (0.58, 1.2)] {
        let size = WalkerSize { radius, jump_height, ..WalkerSize::default() };
        for (ledge, mounts) in [(jump_height - 0.02, true), (jump_height + 0.31 * radius, false)] {
            let wishes = [(0.0, go(2.0, 0.3).with_jump(true)), (2.0, go(2.0, 0.3))];
            for walk in walks_of(size, &stairs(1, ledge, 1.0), vec3(-radius - 0.1, 0.0, 0.0), &wishes) {
                assert_abs_diff_eq!(walk.end().y, if mounts { ledge } else { 0.0 }, epsilon = 0.002);
            }
        }
    }
}

#[test]
fn beam_that_grazes_the_head_on_stairs_nudges_the_body_aside() {
    for (overlap, rise, run, speed) in [(0.03, 0.15, 0.3, 3.0), (0.08, 0.22, 0.25, 3.0), (0.05, 0.18, 0.28, 0.7)] {
        let underside = grid(vec3(-3.0, 2.1, 0.35 - overlap), Vec3::X * 12.0, Vec3::Z * 2.0, 1);
        let side = grid(vec3(-3.0, 2.1, 0.35 - overlap), Vec3::X * 12.0, Vec3::Y * 0.25, 1);
        let scene = [stairs(10, rise, run), underside, side].concat();
        for walk in walks(&scene, vec3(-1.0, 0.0, 0.0), &[(7.5 / speed, go(speed, 0.0))]) {
            assert_abs_diff_eq!(walk.end().y, 10.0 * rise, epsilon = 0.002);
        }
    }
}

/// `walks` itself asserts that the body never sinks in.
#[test]
fn body_sinks_into_no_wall_that_is_almost_upright_and_no_sloping_roof() {
    for lean in [0.0003, 0.002, 0.02, -0.001] {
        let scene = [floor(1), strip(&[Vec2::ZERO, vec2(lean * 60.0, 60.0)])].concat();
        for walk in walks(&scene, vec3(-0.4 + lean * 40.0, 40.0, 0.0), &[(3.5, go(1.5, 0.4))]) {
            assert!(walk.end().abs_diff_eq(vec3(-0.35, 0.0, 1.4), 0.02), "{lean}: {}", walk.end());
        }
    }
    for (ground, roof) in [(15.0, -10.0), (30.0, 12.0), (4.0, -35.0)] {
        let mut scene = incline(roof, 3.0);
        scene.iter_mut().flat_map(|triangle| &mut triangle.corners).for_each(|corner| corner.y += 2.6);
        scene.extend(incline(ground, 0.0));
        let start = settled(WalkerSize::default(), &scene, vec3(-1.0, 0.1, 0.0));
        for walk in walks(&scene, start, &[(1.5, go(5.0, 1.0)), (0.5, go(5.0, -3.0).with_jump(true))]) {
            assert!(walk.end().x < 3.0, "{ground}° under {roof}°: {}", walk.end());
        }
    }
}

#[test]
fn stride_has_the_real_velocity_and_the_steep_ground() {
    let mut walker = Walker::new(WalkerSize::default(), Vec3::Y).unwrap();
    let mut after_half_a_second = |scene: &[Triangle], from: Vec3, wish: Wish| {
        let tree = fast_tree(scene);
        let state = (0..30).fold(WalkState::at(from), |state, _| walker.step(&tree, state, wish, 1.0 / 60.0).state);
        let stride = walker.step(&tree, state, wish, 1.0 / 60.0);
        assert!(stride.velocity.abs_diff_eq((stride.state.feet - state.feet) * 60.0, 1e-3), "{stride:?}");
        (stride.velocity, stride.state.grounded, stride.steep_ground.is_some())
    };
    let (velocity, grounded, is_steep) = after_half_a_second(&ramp(30.0), Vec3::Y * 0.1, go(2.0, 0.0));
    assert!(velocity.abs_diff_eq(vec3(2.0, 2.0 * 30f32.to_radians().tan(), 0.0), 1e-3), "{velocity}");
    assert_eq!((grounded, is_steep), (true, false));

    let (velocity, grounded, is_steep) = after_half_a_second(&incline(55.0, 0.0), Vec3::Y * 0.3, go(0.0, 0.0));
    assert_abs_diff_eq!(velocity.y / velocity.x, 55f32.to_radians().tan(), epsilon = 1e-3);
    assert_eq!((grounded, is_steep), (false, true));

    let ditch = [incline(60.0, 5.0), incline(-60.0, 5.0)].concat();
    assert_eq!(after_half_a_second(&ditch, Vec3::Y * 0.4, go(0.0, 0.0)), (Vec3::ZERO, true, true));
}

/// `walks_of` itself asserts that the body is never thrown.
#[test]
fn body_is_not_thrown_back_out_of_a_gap_that_narrows_very_slowly() {
    let height = WalkerSize::default().crouch_height();
    for narrowing in [1e-4, 3e-4, 1e-3] {
        let roof = strip(&[vec2(-4.0, height + 4.0 * narrowing), vec2(4.0, height - 4.0 * narrowing)]);
        for walk in walks(&[floor(1), roof].concat(), vec3(-5.0, 0.0, 0.0), &[(3.0, go(3.0, 0.5).with_crouch(true))]) {
            assert_abs_diff_eq!(walk.end().x, 0.0, epsilon = 0.5);
        }
    }
}
