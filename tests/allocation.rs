//! This test has a file of its own, since the allocation counter replaces the allocator of the whole test program.

use bspwalk::geom::Triangle;
use bspwalk::glam::{Vec3, vec3};
use bspwalk::{Bsp, BuildOptions, Collider, Isometry, Sphere, WalkState, Walker, WalkerSize, Wish, World};

#[test]
fn steady_ticks_and_queries_allocate_nothing() {
    let at = |x: i32, z: i32| vec3(x as f32 / 2.0, 0.25 * ((x / 2 + z / 3) % 3) as f32, z as f32 / 2.0);
    let cells = (0..40).flat_map(|x| (0..40).map(move |z| [at(x, z), at(x, z + 1), at(x + 1, z + 1), at(x + 1, z)]));
    let tree = Bsp::build(
        cells.flat_map(|[a, b, c, d]| [Triangle::new(a, b, c), Triangle::new(a, c, d)]),
        BuildOptions::default(),
    )
    .unwrap();
    let mut walker = Walker::new(WalkerSize::default(), Vec3::Y).unwrap();
    let mut sphere = Sphere::new(0.5).unwrap();
    let mut world = World::new();
    let raft = world.add(Collider::new(tree.clone()));
    let mut tour = || {
        let mut rider = WalkState::at(vec3(2.0, 1.0, 15.0));
        world.get_mut(raft).unwrap().teleport(Isometry::IDENTITY);
        for tick in 0..300 {
            world.move_colliders([(raft, Isometry::from_translation(vec3(0.0, -0.01, 0.3) * tick as f32))]);
            let moved = walker.step_in(&world, rider, Wish::new(Vec3::X).with_jump(tick == 150), 1.0 / 60.0).state;
            world.view().cast_capsule(walker.capsule(&rider), moved.feet - rider.feet);
            rider = moved;
        }
        assert!(rider.feet.z > 70.0, "the rider is left behind at {}", rider.feet);

        let mut state = WalkState::at(vec3(2.0, 1.0, 2.0));
        let mut center = vec3(2.0, 2.0, 2.0);
        for tick in 0..300 {
            let wish = Wish::new(vec3(3.0, 0.0, 2.0)).with_jump(tick % 100 == 50).with_crouch(tick % 70 < 9);
            state = walker.step(&tree, state, wish, 1.0 / 60.0).state;
            center = sphere.slide(&tree, center, vec3(0.05, -0.03, 0.04)).position;
            assert!(tree.push_sphere(center - Vec3::Y * 0.1, 0.5).resolved, "no room at {center}");
            assert!(tree.intersect(center, center - Vec3::Y * 9.0).is_some(), "no ground under {center}");
            assert!(tree.cast_sphere(center, center - Vec3::Y * 9.0, 0.3).is_some(), "no ground under {center}");
            assert!(tree.closest_point(center, 9.0).is_some(), "nothing is near {center}");
        }
        assert!(state.feet.x > 10.0, "the walker only gets to {}", state.feet);
        assert!(center.x > 10.0, "the sphere only gets to {center}");
    };
    // The first tour grows the buffers, which also shows that the counter works.
    assert_ne!(allocation_counter::measure(&mut tour).count_total, 0);
    assert_eq!(allocation_counter::measure(&mut tour).count_total, 0);
}
