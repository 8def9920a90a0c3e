//! The walker among colliders that move.

use approx::assert_abs_diff_eq;
use glam::{Quat, Vec3, vec3};

use super::testing::{assert_clear, go};
use crate::geom::Triangle;
use crate::testing::{cuboid, every_tree, fast_tree};
use crate::{Collider, ColliderId, Filter, Isometry, Ride, Sphere, WalkState, Walker, WalkerSize, Wish, World};

const SECONDS: f32 = 1.0 / 60.0;

struct Scene {
    world: World,
    still: Vec<Triangle>,
    mover: (ColliderId, Vec<Triangle>),
    walker: Walker,
    state: WalkState,
    tick: u32,
}

impl Scene {
    fn new(still: Vec<Triangle>, mover: Vec<Triangle>, feet: Vec3) -> Self {
        let mut world = World::new();
        world.add(Collider::new(fast_tree(&still)));
        let mover = (world.add(Collider::new(fast_tree(&mover))), mover);
        let walker = Walker::new(WalkerSize::default(), Vec3::Y).unwrap();
        Self { world, still, mover, walker, state: WalkState { grounded: true, ..WalkState::at(feet) }, tick: 0 }
    }

    /// `pose` is a function of the time. Unless the body is crushed, it must end clear of everything.
    fn step(&mut self, wish: Wish, pose: impl Fn(f32) -> Isometry) -> Ride {
        self.tick += 1;
        let pose = pose(self.tick as f32 * SECONDS);
        self.world.move_colliders([(self.mover.0, pose)]);
        let stride = self.walker.step_in(&self.world, self.state, wish, SECONDS);
        let ride = stride.ride;
        self.state = stride.state;
        if ride.crushed_by.is_none() {
            let placed = self.mover.1.iter().map(|face| face.corners.map(|corner| pose.transform_point(corner)).into());
            assert_clear(&placed.chain(self.still.clone()).collect::<Vec<_>>(), WalkerSize::default(), &self.state);
        }
        ride
    }
}

fn deck(center: Vec3) -> Vec<Triangle> {
    cuboid(center + vec3(-2.0, -0.2, -2.0), center + vec3(2.0, 0.0, 2.0))
}

fn floor() -> Vec<Triangle> {
    cuboid(vec3(-50.0, -1.0, -50.0), vec3(50.0, 0.0, 50.0))
}

fn moving(velocity: Vec3) -> impl Fn(f32) -> Isometry + Copy {
    move |time| Isometry::from_translation(velocity * time)
}

#[test]
fn platform_carries_the_body_in_any_direction_at_any_speed() {
    for velocity in [Vec3::Y * 2.0, Vec3::NEG_Y * 4.0, Vec3::NEG_Y * 90.0, Vec3::Y * 90.0, vec3(30.0, -3.0, 7.0)] {
        let mut scene = Scene::new(Vec::new(), deck(Vec3::ZERO), Vec3::ZERO);
        for tick in 0..120 {
            let ride = scene.step(go(if tick < 60 { 1.0 } else { 0.0 }, 0.0), moving(velocity));
            assert!(scene.state.grounded, "at {velocity} it is in the air in tick {tick}");
            assert_eq!((ride.carrier, ride.pushed), (Some(scene.mover.0), Vec3::ZERO));
        }
        assert!(scene.state.feet.abs_diff_eq(2.0 * velocity + Vec3::X, 0.01), "{velocity}: {}", scene.state.feet);
    }
}

#[test]
fn platform_far_from_its_origin_turns_the_body_round() {
    let pivot = vec3(300.0, 20.0, -400.0);
    let pose = |time: f32| {
        let rotation = Quat::from_rotation_y(time * std::f32::consts::PI);
        Isometry { rotation, translation: pivot - rotation * pivot }
    };
    let mut scene = Scene::new(Vec::new(), deck(pivot), pivot + Vec3::X * 1.5);
    let turned: f32 = (0..630).map(|_| scene.step(Wish::default(), pose).turned).sum();
    assert!(scene.state.grounded);
    assert_abs_diff_eq!(turned, 10.5 * std::f32::consts::PI, epsilon = 0.01);
    assert!(scene.state.feet.abs_diff_eq(pivot + Vec3::NEG_Z * 1.5, 0.02), "{}", scene.state.feet);
}

#[test]
fn jump_from_a_platform_keeps_its_velocity_and_lands_on_the_same_spot() {
    for velocity in [Vec3::X * 6.0, vec3(0.0, 3.0, 3.0), Vec3::NEG_Y * 3.0] {
        let mut scene = Scene::new(Vec::new(), deck(Vec3::ZERO), Vec3::ZERO);
        let mut in_the_air = 0;
        for tick in 0..120 {
            scene.step(Wish::default().with_jump(tick == 10), moving(velocity));
            in_the_air += u32::from(!scene.state.grounded);
        }
        assert!((52..=56).contains(&in_the_air), "at {velocity} the jump takes {in_the_air} ticks");
        assert!(scene.state.feet.abs_diff_eq(2.0 * velocity, 0.01), "{velocity}: {}", scene.state.feet);
    }
}

#[test]
fn thin_wall_pushes_both_bodies_however_fast_it_is() {
    let wall = cuboid(vec3(-1.01, 0.0, -5.0), vec3(-1.0, 3.0, 5.0));
    for speed in [2.0, 40.0, 1200.0] {
        let mut scene = Scene::new(floor(), wall.clone(), Vec3::ZERO);
        let (mut sphere, mut center) = (Sphere::new(0.5).unwrap(), Vec3::Y);
        let pose = |time: f32| Isometry::from_translation(Vec3::X * (speed * time).min(30.0));
        for _ in 0..60 {
            assert_eq!(scene.step(Wish::default(), pose).crushed_by, None);
            assert!(scene.state.grounded);
            center = sphere.slide_in(&scene.world, center, Vec3::ZERO).position;
        }
        let face = speed.min(30.0) - 1.0;
        assert_abs_diff_eq!(scene.state.feet.x, face + 0.35, epsilon = 1e-3);
        assert_abs_diff_eq!(center.x, face + 0.5, epsilon = 1e-3);
    }
}

#[test]
fn crush_names_the_mover_and_leaves_the_body_on_its_side_of_the_wall() {
    let wall = cuboid(vec3(1.0, 0.0, -5.0), vec3(1.01, 3.0, 5.0));
    let ceiling = cuboid(vec3(-5.0, 2.5, -5.0), vec3(5.0, 2.51, 5.0));
    for (still, mover, velocity, last) in [
        ([floor(), wall].concat(), cuboid(vec3(-2.0, 0.0, -5.0), vec3(-1.0, 3.0, 5.0)), Vec3::X, Vec3::X * 0.65),
        (ceiling, deck(Vec3::ZERO), Vec3::Y, Vec3::Y * 0.7),
        (floor(), deck(Vec3::Y * 3.0), Vec3::NEG_Y, Vec3::ZERO),
    ] {
        let mut scene = Scene::new(still, mover, Vec3::ZERO);
        let crusher = (0..120).find_map(|_| scene.step(Wish::default(), moving(velocity)).crushed_by);
        assert_eq!(crusher, Some(scene.mover.0));
        assert!(scene.state.feet.abs_diff_eq(last, 0.03), "{velocity}: {}", scene.state.feet);
    }
}

#[test]
fn wall_sweeps_a_rider_off_its_platform() {
    let mut scene = Scene::new(cuboid(vec3(1.0, 0.05, -5.0), vec3(1.1, 3.0, 5.0)), deck(Vec3::ZERO), Vec3::ZERO);
    (0..120).for_each(|_| assert_eq!(scene.step(Wish::default(), moving(Vec3::X * 2.0)).crushed_by, None));
    assert!(!scene.state.grounded);
    assert!(scene.state.feet.y < -0.5, "{}", scene.state.feet);
}

#[test]
fn launch_is_kept_until_a_wall_and_steering_adds_to_it() {
    let mut scene = Scene::new(floor(), cuboid(vec3(3.0, 0.0, -9.0), vec3(4.0, 9.0, 9.0)), Vec3::ZERO);
    scene.state = scene.walker.launch(scene.state, vec3(4.0, 9.81, 1.0));
    (0..30).for_each(|_| _ = scene.step(go(0.0, 2.0), moving(Vec3::ZERO)));
    assert!(scene.state.feet.with_y(0.0).abs_diff_eq(vec3(2.0, 0.0, 1.5), 1e-3), "{}", scene.state.feet);
    (0..30).for_each(|_| _ = scene.step(Wish::default(), moving(Vec3::ZERO)));
    assert!(scene.state.momentum.abs_diff_eq(Vec3::Z, 1e-3), "{}", scene.state.momentum);
    (0..70).for_each(|_| _ = scene.step(Wish::default(), moving(Vec3::ZERO)));
    assert_eq!((scene.state.grounded, scene.state.momentum), (true, Vec3::ZERO));
}

#[test]
fn floating_walker_moves_in_any_direction_and_says_when_a_move_is_cut_short() {
    let mut scene = Scene::new(floor(), deck(Vec3::Y * 4.0), Vec3::ZERO);
    let float = |velocity| Wish::new(velocity).with_floating(true);
    (0..120).for_each(|_| _ = scene.step(float(vec3(0.5, 2.0, 0.0)), moving(Vec3::ZERO)));
    (0..60).for_each(|_| _ = scene.step(float(Vec3::ZERO), moving(Vec3::ZERO)));
    assert!(scene.state.feet.abs_diff_eq(vec3(1.0, 2.0, 0.0), 1e-3), "{}", scene.state.feet);
    for (speed, expected) in [(500.0, false), (600.0, true)] {
        assert_eq!(scene.walker.step_in(&scene.world, scene.state, go(speed, 0.0), SECONDS).is_cut_short, expected);
        let motion = Sphere::new(0.35).unwrap().slide_in(&scene.world, Vec3::Y, Vec3::X * speed * SECONDS).is_cut_short;
        assert_eq!(motion, expected);
    }
}

#[test]
fn character_stops_at_another_and_does_not_shove_it() {
    let mut world = World::new();
    world.add(Collider::new(fast_tree(&floor())));
    let mut characters = [-1.0, 1.0].map(|x| {
        let pose = Isometry::from_translation(Vec3::X * x);
        let id = world.add(Collider::capsule(0.35, 1.8, Vec3::Y).with_pose(pose));
        (id, Walker::new(WalkerSize::default(), Vec3::Y).unwrap(), WalkState::at(pose.translation))
    });
    for _ in 0..120 {
        for ((id, walker, state), speed) in characters.iter_mut().zip([3.0, 0.0]) {
            *state =
                walker.step_in(world.filtered(Filter::default().ignoring(*id)), *state, go(speed, 0.0), SECONDS).state;
            world.get_mut(*id).unwrap().teleport(Isometry::from_translation(state.feet));
        }
    }
    assert_abs_diff_eq!(characters[0].2.feet.distance(Vec3::X), 0.7, epsilon = 0.005);
    assert!(characters[1].2.feet.abs_diff_eq(Vec3::X, 1e-3), "{}", characters[1].2.feet);
}

#[test]
fn path_among_movers_is_the_same_in_any_tree() {
    let steps = [crate::scenes::stairs(4, 0.2, 0.4), crate::scenes::spike()].concat();
    let paths = every_tree(&steps).map(|tree| {
        let mut world = World::new();
        let id = world.add(Collider::new(tree));
        let mut walker = Walker::new(WalkerSize::default(), Vec3::Y).unwrap();
        let mut state = WalkState::at(vec3(-2.0, 0.0, 0.3));
        let step = |tick: u32| {
            let rotation = Quat::from_scaled_axis(vec3(0.0005, 0.01, 0.0) * tick as f32);
            world.move_colliders([(id, Isometry { rotation, translation: vec3(0.01, 0.02, 0.0) * tick as f32 })]);
            state = walker.step_in(&world, state, go(2.0, 0.0).with_jump(tick == 70), SECONDS).state;
            state
        };
        (0..150).map(step).collect::<Vec<_>>()
    });
    assert!(paths[0].iter().filter(|state| state.grounded).count() > 60);
    assert!(paths.iter().all(|path| *path == paths[0]));
}
