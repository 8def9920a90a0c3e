//! A small game with a world that moves: the player rides a platform over a pit, trips a wire that opens a door,
//! and walks up to a guard.
//!
//! Run it with `cargo run --example moving_world --no-default-features`.

use bspwalk::geom::Triangle;
use bspwalk::glam::{Vec3, vec3};
use bspwalk::{Bsp, BuildError, BuildOptions, Collider, Filter, Isometry, WalkState, Walker, WalkerSize, Wish, World};

const TICK_SECONDS: f32 = 1.0 / 60.0;

/// The layers. A collider is on the first unless it is told otherwise.
const SOLID: u32 = 1;
const TRIGGER: u32 = 2;

/// A rectangle that is 4 m wide along Z, from one point to another.
fn strip(from: Vec3, to: Vec3) -> Result<Collider, BuildError> {
    let [a, b, c, d] = [from - 2.0 * Vec3::Z, from + 2.0 * Vec3::Z, to + 2.0 * Vec3::Z, to - 2.0 * Vec3::Z];
    Ok(Collider::new(Bsp::build([Triangle::new(a, b, c), Triangle::new(a, c, d)], BuildOptions::default())?))
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let mut world = World::new();
    world.add(strip(vec3(7.0, 0.0, 0.0), vec3(20.0, 0.0, 0.0))?);
    let platform = world.add(strip(Vec3::NEG_X, Vec3::X)?);
    let door = world.add(strip(vec3(12.0, 0.0, 0.0), vec3(12.0, 3.0, 0.0))?);
    world.add(strip(vec3(9.0, 0.0, 0.0), vec3(9.0, 3.0, 0.0))?.with_layers(TRIGGER));

    let size = WalkerSize::default().with_step_height(0.4);
    let (mut player, mut guard) = (Walker::new(size, Vec3::Y)?, Walker::new(size, Vec3::Y)?);
    let (mut player_state, mut guard_state) = (WalkState::at(Vec3::ZERO), WalkState::at(vec3(18.0, 0.0, 0.0)));
    let character = Collider::capsule(size.radius, size.height, Vec3::Y);
    let guards_body = world.add(character.with_pose(Isometry::from_translation(guard_state.feet)));
    let mut tripped_at = None;

    for tick in 0..540 {
        let time = tick as f32 * TICK_SECONDS;
        // First the colliders move, all in one call. The guard's follows the step that it made in the last tick.
        let door_rise = tripped_at.map_or(0.0, |start: f32| (2.0 * (time - start)).min(3.0));
        world.move_colliders([
            (platform, Isometry::from_translation(Vec3::X * (2.0 * time).min(6.0))),
            (door, Isometry::from_translation(Vec3::Y * door_rise)),
            (guards_body, Isometry::from_translation(guard_state.feet)),
        ]);

        // Then the bodies step. The guard must not meet its own collider.
        let patrol = Wish::new(Vec3::NEG_X * if time < 2.0 { 1.0 } else { 0.0 });
        let around_the_guard = world.filtered(Filter::layers(SOLID).ignoring(guards_body));
        guard_state = guard.step_in(around_the_guard, guard_state, patrol, TICK_SECONDS).state;

        let before = player_state;
        let wish = Wish::new(Vec3::X * if time > 3.0 { 3.0 } else { 0.0 });
        let stride = player.step_in(world.filtered(Filter::layers(SOLID)), before, wish, TICK_SECONDS);
        player_state = stride.state;
        if stride.ride.crushed_by.is_some() {
            return Err("the player is crushed".into());
        }
        if tick % 60 == 0 {
            let is_riding = stride.ride.carrier == Some(platform);
            let meets_the_guard = stride.contacts.iter().any(|contact| contact.collider == guards_body);
            println!("{time:.0} s: at {:.2}, riding: {is_riding}, at the guard: {meets_the_guard}", player_state.feet);
        }

        // A cast along the move meets even a trigger that is thinner than one tick's move.
        let triggers = world.filtered(Filter::layers(TRIGGER));
        if tripped_at.is_none()
            && triggers.cast_capsule(player.capsule(&before), player_state.feet - before.feet).is_some()
        {
            println!("the wire is tripped, and the door opens");
            tripped_at = Some(time);
        }
    }
    Ok(())
}
