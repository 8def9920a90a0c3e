//! A plain game on Jolt's character, played at random: it accelerates, brakes, rests, jumps and runs into things.

use anyhow::{Context, Result};
use bspwalk::glam::Vec3;
use bspwalk::{Bsp, WalkerSize};
use fastrand::Rng;

use crate::controller::{Body, Moved, Mover, TICK};
use crate::jolt::Jolt;
use crate::level::Level;
use crate::random;
use crate::trips::Floors;

/// The player starts somewhere else after this many ticks.
const TICKS_OF_A_LIFE: usize = 1800;

/// The velocity makes up this share of the rest to the wish in each tick.
const EASING: f32 = 0.15;

const JUMPS_IN_A_TICK: f32 = 1.0 / 150.0;

#[derive(Clone, Copy)]
pub struct Row {
    pub position: Vec3,
    /// What was handed to the move.
    pub velocity: Vec3,
    pub is_grounded: bool,
    pub is_teleport: bool,
}

pub fn play(level: &Level, tree: &Bsp, ticks: usize, rng: &mut Rng) -> Result<Vec<Row>> {
    let (mut jolt, floors, body) = (Jolt::new(level)?, Floors::of(level), Body::Walk(WalkerSize::default()));
    let lowest = level.vertices.iter().map(|vertex| vertex.y).fold(f32::MAX, f32::min);
    let mut rows = Vec::new();
    while rows.len() < ticks {
        let position = floors.point(rng).context("there is no floor")? + Vec3::Y * 0.2;
        if body.balls(position).all(|ball| tree.closest_point(ball, body.radius() + 0.05).is_none()) {
            rows.push(Row { position, velocity: Vec3::ZERO, is_grounded: false, is_teleport: true });
            let life = live(jolt.spawn_for_a_game(body, position)?, position, rng);
            // A fall off the level is no fault of the controller's.
            rows.extend(life.take_while(|row| row.position.y > lowest - 0.5).take(TICKS_OF_A_LIFE));
        }
    }
    rows.truncate(ticks);
    Ok(rows)
}

fn live<'a>(mut mover: Mover<'a>, mut position: Vec3, rng: &'a mut Rng) -> impl Iterator<Item = Row> + 'a {
    let size = WalkerSize::default();
    let (mut wish, mut ticks_left, mut velocity, mut is_grounded) = (Vec3::ZERO, 0, Vec3::ZERO, false);
    std::iter::repeat_with(move || {
        if ticks_left == 0 {
            let speed = if rng.f32() < 0.2 { 0.0 } else { 2.0 + 4.0 * rng.f32() };
            wish = random::direction(rng).with_y(0.0).normalize_or_zero() * speed;
            ticks_left = rng.usize(30..180);
        }
        ticks_left -= 1;
        let sideways = velocity.with_y(0.0).lerp(wish, EASING);
        let is_at_rest = wish == Vec3::ZERO && sideways.length() < 0.02;
        velocity = match is_grounded && velocity.y <= 0.0 {
            true if rng.f32() < JUMPS_IN_A_TICK => sideways.with_y((2.0 * size.gravity * size.jump_height).sqrt()),
            // With gravity Jolt would slide down every slope, so games leave it out at rest.
            true if is_at_rest => Vec3::ZERO,
            true => sideways.with_y(-size.gravity * TICK),
            false => sideways.with_y(velocity.y - size.gravity * TICK),
        };
        let Moved { position: end, grounded } = mover(velocity);
        let row = Row { position: end, velocity, is_grounded: grounded, is_teleport: false };
        // What a ceiling or a steep bank has stopped is not kept.
        let rise_speed = (end.y - position.y) / TICK;
        if rise_speed.abs() < 0.5 * velocity.y.abs() {
            velocity.y = rise_speed.min(0.0);
        }
        (position, is_grounded) = (end, grounded);
        row
    })
}
