//! The faults that are planted. Each takes sound play from the sample before it, and gives the samples that replace it.
//! It gives none where it cannot be, as a snag cannot where the body is at rest.

use bspwalk::glam::Vec3;
use bspwalk::{Bsp, WalkerSize};
use fastrand::Rng;

use super::play::Row;
use crate::controller::TICK;
use crate::random;

/// No fault lasts longer.
pub const MAX_TICKS: usize = 125;

/// The body touches what is within this many metres of it.
const TOUCH: f32 = 0.03;

pub struct Kind {
    pub name: &'static str,
    pub sizes: &'static str,
    /// How the names of the marks start that count as finding it.
    pub marks: &'static [&'static str],
    pub plant: fn(&[Row], &Bsp, &mut Rng) -> Option<Vec<Row>>,
}

pub const KINDS: [Kind; 15] = [
    Kind {
        name: "stall",
        sizes: "0.15 to 2 s",
        marks: &["stopped", "snagged"],
        plant: |rows, tree, rng| stall(rows, tree, rng, false),
    },
    Kind {
        name: "snag along a wall",
        sizes: "0.15 to 2 s",
        marks: &["snagged"],
        plant: |rows, tree, rng| stall(rows, tree, rng, true),
    },
    Kind { name: "creep", sizes: "3 to 20% for 0.5 to 2 s", marks: &["creeping"], plant: creep },
    Kind { name: "drift", sizes: "0.05 to 0.5 m/s for 1 to 2 s", marks: &["drifting"], plant: drift },
    Kind {
        name: "hang in the air",
        sizes: "0.3 to 2 s",
        marks: &["hanging"],
        plant: |rows, tree, rng| hang(rows, tree, rng, false),
    },
    Kind {
        name: "hang on a wall",
        sizes: "0.3 to 2 s",
        marks: &["hanging"],
        plant: |rows, tree, rng| hang(rows, tree, rng, true),
    },
    Kind { name: "climb a wall", sizes: "0.5 to 2 m", marks: &["climbing"], plant: climb },
    Kind { name: "swallow a jump", sizes: "1 m", marks: &["jump swallowed"], plant: swallow_a_jump },
    Kind { name: "cut a jump short", sizes: "0.3 to 0.9 m", marks: &["jump cut short"], plant: cut_a_jump_short },
    Kind { name: "flicker", sizes: "every 1 to 4 ticks for 0.5 to 2 s", marks: &["flickering"], plant: flicker },
    Kind { name: "hover", sizes: "0.1 to 0.3 m for 0.25 to 1 s", marks: &["hovering"], plant: hover },
    Kind { name: "sink", sizes: "2 to 15 cm", marks: &["inside"], plant: sink },
    Kind { name: "shake", sizes: "1 to 3 cm for 0.2 to 1 s", marks: &["shaking"], plant: shake },
    Kind { name: "throw", sizes: "0.2 to 1 m", marks: &["thrown"], plant: throw },
    Kind { name: "pass through a wall", sizes: "0.8 to 1.5 m", marks: &["through"], plant: tunnel },
];

fn between(rng: &mut Rng, low: f32, high: f32) -> f32 {
    low + (high - low) * rng.f32()
}

fn ticks(rng: &mut Rng, shortest: f32, longest: f32) -> usize {
    (between(rng, shortest, longest) / TICK) as usize
}

/// The direction from the wall that the body's middle touches.
fn wall_at(tree: &Bsp, feet: Vec3) -> Option<Vec3> {
    let WalkerSize { radius, height, .. } = WalkerSize::default();
    let middle = feet + Vec3::Y * height / 2.0;
    Some((middle - tree.closest_point(middle, radius + TOUCH)?.point).normalize()).filter(|normal| normal.y.abs() < 0.1)
}

/// Whether the capsule is over `gap` from everything.
fn is_clear(tree: &Bsp, feet: Vec3, gap: f32) -> bool {
    let body = crate::controller::Body::Walk(WalkerSize::default());
    body.balls(feet).all(|ball| tree.closest_point(ball, body.radius() + gap).is_none())
}

fn speed([before, after]: [&Row; 2]) -> f32 {
    (after.position - before.position).with_y(0.0).length() / TICK
}

/// Whether the body runs on the ground in all of these samples, at half of the asked speed or more.
fn runs(rows: &[Row]) -> bool {
    let is_running =
        |[before, after]: &[Row; 2]| speed([before, after]) > (0.5 * after.velocity.with_y(0.0).length()).max(1.5);
    rows.iter().all(|row| row.is_grounded && row.velocity.y <= 0.0) && rows.array_windows().all(is_running)
}

fn stall(rows: &[Row], tree: &Bsp, rng: &mut Rng, is_at_a_wall: bool) -> Option<Vec<Row>> {
    let is_brushing = wall_at(tree, rows[0].position).is_some_and(|normal| normal.dot(rows[1].velocity) < -0.1);
    let is_in_the_open = || is_clear(tree, rows[0].position + Vec3::Y * 0.2, 0.08);
    let fits = runs(&rows[..4]) && if is_at_a_wall { is_brushing } else { is_in_the_open() };
    fits.then(|| vec![Row { position: rows[0].position, ..rows[1] }; ticks(rng, 0.15, 2.0)])
}

/// The same way, at a share of the speed.
fn slowed(rows: &[Row], share: f32, count: usize) -> Option<Vec<Row>> {
    let rows = Some(&rows[..(share * count as f32) as usize + 2]).filter(|rows| runs(rows))?;
    let row = |tick: usize| {
        let at = share * tick as f32;
        let (before, after) = (rows[at as usize], rows[at as usize + 1]);
        Row { position: before.position.lerp(after.position, at.fract()), ..after }
    };
    Some((1..=count).map(row).collect())
}

fn creep(rows: &[Row], _: &Bsp, rng: &mut Rng) -> Option<Vec<Row>> {
    slowed(rows, between(rng, 0.03, 0.2), ticks(rng, 0.5, 2.0))
}

fn drift(rows: &[Row], _: &Bsp, rng: &mut Rng) -> Option<Vec<Row>> {
    let share = between(rng, 0.05, 0.5) / speed([&rows[0], &rows[1]]).max(1.5);
    let rows = slowed(rows, share, ticks(rng, 1.0, 2.0))?;
    Some(rows.into_iter().map(|row| Row { velocity: Vec3::Y * row.velocity.y, ..row }).collect())
}

fn hang(rows: &[Row], tree: &Bsp, rng: &mut Rng, is_at_a_wall: bool) -> Option<Vec<Row>> {
    let Row { position, velocity, is_grounded, .. } = rows[0];
    let wall = wall_at(tree, position);
    let is_free = is_clear(tree, position + wall.unwrap_or_default() * 0.15, 0.1);
    let fall = |tick: usize| velocity.with_y(velocity.y.min(0.0) - WalkerSize::default().gravity * TICK * tick as f32);
    let row = |tick| Row { velocity: fall(tick), ..rows[0] };
    (!is_grounded && is_free && wall.is_some() == is_at_a_wall).then(|| (1..=ticks(rng, 0.3, 2.0)).map(row).collect())
}

fn climb(rows: &[Row], tree: &Bsp, rng: &mut Rng) -> Option<Vec<Row>> {
    let (start, step, height) = (rows[0], between(rng, 1.0, 3.0) * TICK, between(rng, 0.5, 2.0));
    let normal = wall_at(tree, start.position)
        .filter(|normal| start.is_grounded && start.velocity.y < 0.0 && normal.dot(start.velocity) < -1.0)?;
    let along = Vec3::Y.reject_from_normalized(normal).normalize() * step;
    let is_grounded = rng.bool();
    let row = |tick: usize| Row { position: start.position + along * tick as f32, is_grounded, ..start };
    let climb: Vec<Row> = (1..=(height / step) as usize).map(row).collect();
    let is_on_the_wall = |row: &Row| {
        wall_at(tree, row.position).is_some_and(|other| other.dot(normal) > 0.999)
            && is_clear(tree, row.position, -0.005)
    };
    climb.iter().all(is_on_the_wall).then_some(climb)
}

fn swallow_a_jump(rows: &[Row], tree: &Bsp, _: &mut Rng) -> Option<Vec<Row>> {
    let WalkerSize { gravity, jump_height, .. } = WalkerSize::default();
    let mut kept = rows[1..6].to_vec();
    kept[0].velocity.y = (2.0 * gravity * jump_height).sqrt();
    let stays_down = rows[..6].iter().all(|row| row.is_grounded && row.velocity.y <= 0.0);
    (stays_down && is_clear(tree, rows[1].position + Vec3::Y * 0.5, -0.01)).then_some(kept)
}

/// The controller loses the jump's speed, and the game learns of it a tick later.
fn cut_a_jump_short(rows: &[Row], tree: &Bsp, _: &mut Rng) -> Option<Vec<Row>> {
    let rises = (2.45..4.2).contains(&rows[1].velocity.y)
        && rows[1].position.y - rows[0].position.y > 0.9 * rows[1].velocity.y * TICK;
    let position = rows[1].position.with_y(rows[0].position.y);
    (rises && is_clear(tree, position, -0.005)).then(|| vec![Row { position, ..rows[1] }])
}

fn on_the_ground(rows: &[Row], count: usize) -> Option<Vec<Row>> {
    rows[..=count].iter().all(|row| row.is_grounded && row.velocity.y <= 0.0).then(|| rows[1..=count].to_vec())
}

fn flicker(rows: &[Row], _: &Bsp, rng: &mut Rng) -> Option<Vec<Row>> {
    let (mut rows, period) = (on_the_ground(rows, ticks(rng, 0.5, 2.0))?, rng.usize(1..=4));
    rows.iter_mut().enumerate().for_each(|(tick, row)| row.is_grounded = tick / period % 2 == 1);
    Some(rows)
}

fn hover(rows: &[Row], tree: &Bsp, rng: &mut Rng) -> Option<Vec<Row>> {
    let (mut rows, lift) = (on_the_ground(rows, ticks(rng, 0.25, 1.0))?, between(rng, 0.1, 0.3));
    rows.iter_mut().for_each(|row| row.position.y += lift);
    rows.iter().all(|row| is_clear(tree, row.position, -0.005)).then_some(rows)
}

fn sink(rows: &[Row], _: &Bsp, rng: &mut Rng) -> Option<Vec<Row>> {
    // Jolt keeps 2 cm from the ground.
    let (mut rows, depth) = (on_the_ground(rows, rng.usize(1..30))?, 0.02 + between(rng, 0.02, 0.15));
    rows.iter_mut().for_each(|row| row.position.y -= depth);
    Some(rows)
}

fn shake(rows: &[Row], _: &Bsp, rng: &mut Rng) -> Option<Vec<Row>> {
    let swing = random::direction(rng).with_y(0.0).normalize() * between(rng, 0.01, 0.03);
    let row = |tick: usize| Row { position: rows[0].position + swing * (tick % 2) as f32, ..rows[1] };
    let is_held = rows[0].is_grounded && rows[1].is_grounded && speed([&rows[0], &rows[1]]) < 0.1;
    is_held.then(|| (1..=ticks(rng, 0.2, 1.0)).map(row).collect())
}

fn throw(rows: &[Row], tree: &Bsp, rng: &mut Rng) -> Option<Vec<Row>> {
    let position = rows[1].position + rows[1].velocity.with_y(0.0).try_normalize()? * between(rng, 0.2, 1.0);
    (runs(&rows[..2]) && is_clear(tree, position, -0.005)).then(|| vec![Row { position, ..rows[1] }])
}

fn tunnel(rows: &[Row], tree: &Bsp, rng: &mut Rng) -> Option<Vec<Row>> {
    let normal = wall_at(tree, rows[0].position)?;
    Some(vec![Row { position: rows[0].position - normal * between(rng, 0.8, 1.5), ..rows[0] }])
}
