//! Guessing a file's up axis and unit from its geometry alone.
//!
//! To guess the unit, the level's stair rise, doors, head room and width are converted to metres under each
//! candidate. Each length gets a penalty for how unusual it is, and the unit with the lowest total wins.

mod measures;
mod stairs;
#[cfg(test)]
mod tests;

use glam::Vec3;

use self::measures::{common_wall_top, door_height, head_room, quantile, wall_height};
use self::stairs::stair_rise;
use super::probe::RayBudget;
use crate::Bsp;
use crate::geom::Triangle;
use crate::mesh::Up;

/// The units that a guess chooses among, each with its length in metres.
pub const UNITS: [(&str, f64); 6] = [
    ("metres", 1.0),
    ("millimetres", 0.001),
    ("centimetres", 0.01),
    ("inches", 0.0254),
    ("decimetres", 0.1),
    ("feet", 0.3048),
];

/// What the unit of a level is that was shrunk on its way out, as by a conversion that was made twice.
const LARGE_UNITS: [(&str, f64); 3] = [("tens of metres", 10.0), ("hundreds of metres", 100.0), ("kilometres", 1000.0)];

/// A stated unit is not doubted if it makes the level this many metres wide.
const PLAUSIBLE_WIDTH: std::ops::Range<f64> = 4.0..150.0;
const POSSIBLE_WIDTH: std::ops::Range<f64> = 4.0..500.0;

/// A stated unit is absurd only if the likely one is this many times as long or as short.
const ABSURD_RATIO: f64 = 20.0;

/// A length with a lower penalty than this bears a stated unit out.
const PLAUSIBLE_PENALTY: f32 = 2.0;

/// Stairs rise by 0.17 m in buildings, and by up to 0.45 m in games.
const STAIR_RISE: LengthDistribution = LengthDistribution { metres: 0.22, spread: 1.45, max_penalty: 5.0 };
const HEAD_ROOM: LengthDistribution = LengthDistribution { metres: 3.5, spread: 1.8, max_penalty: 12.0 };
const DOOR_HEIGHT: LengthDistribution = LengthDistribution { metres: 2.25, spread: 1.25, max_penalty: 4.0 };
const WALL_HEIGHT: LengthDistribution = LengthDistribution { metres: 3.2, spread: 1.7, max_penalty: 6.0 };
const YARD_WALL: LengthDistribution = LengthDistribution { metres: 10.0, spread: 2.0, max_penalty: 6.0 };
/// The room under a table, a chair or a bed.
const FURNITURE: LengthDistribution = LengthDistribution { metres: 0.45, spread: 2.2, max_penalty: 6.0 };
const WIDTH: LengthDistribution = LengthDistribution { metres: 45.0, spread: 3.0, max_penalty: f32::INFINITY };

/// The penalty for every unit other than the metre. It grows as the level's best evidence gets weaker: the
/// entries are for a level with stairs or doors, one with ceilings, one with only walls, and one with none of those.
const OTHER_UNIT_PENALTIES: [f32; 4] = [2.5, 4.5, 6.0, 16.0];
/// How much higher Z's [`uprightness`] must be than Y's for Z to be taken as up.
const Z_UP_MARGIN: f32 = 0.35;

/// Under this many metres of head room, nobody could walk there.
const MIN_HEAD_ROOM: f32 = 2.1;
const TOO_LOW_PENALTY: f32 = 3.0;

/// A unit whose penalty is within this of the best is offered to the user. It is over a seventh as likely.
const UNSURE_MARGIN: f32 = 2.0;

/// A level whose height is under this fraction of its width could be a town or a landscape.
const LANDSCAPE_HEIGHT_RATIO: f32 = 0.08;

/// About the most triangles that are sampled to judge the level's shape.
const MAX_SAMPLES: usize = 100_000;

/// A log-normal distribution of a length that is found in levels.
struct LengthDistribution {
    /// The median length.
    metres: f32,
    /// The factor by which the length usually differs from the median.
    spread: f32,
    /// A cap on the penalty, since any one measurement can mislead.
    max_penalty: f32,
}

impl LengthDistribution {
    /// How unusual a length is. This is its negative log-likelihood, so the penalties of several lengths can
    /// be added.
    fn penalty(&self, metres: f32) -> f32 {
        ((metres / self.metres).log(self.spread).powi(2) / 2.0).min(self.max_penalty)
    }
}

/// A sample of the solid triangles. It takes runs of 1,000 consecutive ones, so that a stair's steps stay together.
fn sample_triangles(tree: &Bsp) -> Vec<Triangle> {
    let stride = tree.triangles().len() / MAX_SAMPLES + 1;
    tree.solid_triangles().filter(|(index, _)| index / 1000 % stride == 0).map(|(_, triangle)| *triangle).collect()
}

pub fn up(tree: &Bsp) -> Up {
    let triangles = sample_triangles(tree);
    let [y, z] = [Up::Y, Up::Z].map(|up| uprightness(&triangles, up.vector(), &RayBudget::new(tree)));
    log::debug!("uprightness with Y up {y}, with Z up {z}");
    if z > y + Z_UP_MARGIN { Up::Z } else { Up::Y }
}

/// A score for how likely `up` is to be the level's up axis. It rewards what levels usually have: ground that
/// faces up, faces that are exactly vertical or horizontal, more width than height, and stairs that climb.
fn uprightness(triangles: &[Triangle], up: Vec3, rays: &RayBudget) -> f32 {
    let mean_by_area = |weight: fn(f32) -> f32| {
        let area = |triangle: &Triangle| f64::from(triangle.area());
        let weighted: f64 = triangles.iter().map(|t| area(t) * f64::from(weight(t.normal().dot(up)))).sum();
        (weighted / triangles.iter().map(area).sum::<f64>()) as f32
    };
    let facing_up = mean_by_area(|cosine| cosine).abs();
    let axis_aligned = mean_by_area(|cosine| f32::from(!(0.01..0.999).contains(&cosine.abs())));
    let size = trimmed_size(triangles);
    let flatness = 1.0 - size.dot(up) / size.max_element().max(f32::MIN_POSITIVE);
    let floors = mean_by_area(|cosine| f32::from(cosine.abs() > 0.9));
    2.0 * facing_up
        + 2.0 * axis_aligned
        + flatness
        + floors
        + 1.2 * f32::from(stair_rise(triangles, up, rays).is_some())
}

/// The size of the box around the middle 90% of the corners on each axis. In a detailed level, that leaves
/// out a sky box or a huge ground plane.
fn trimmed_size(triangles: &[Triangle]) -> Vec3 {
    Vec3::AXES
        .map(|axis| triangles.iter().flat_map(|t| t.corners).map(|corner| corner.dot(axis)).collect::<Vec<_>>())
        .map(|mut along| quantile(&mut along, 0.95).unwrap_or(0.0) - quantile(&mut along, 0.05).unwrap_or(0.0))
        .into()
}

/// The likeliest length of the file's unit in metres, and then any others that are nearly as likely.
pub fn scales(tree: &Bsp, up: Up) -> Vec<f64> {
    let lengths = Lengths::of(tree, up.vector());
    let penalty = |unit: f64| lengths.penalty(unit, 1.0);
    let mut scales = UNITS.map(|(_, unit)| unit);
    scales.sort_by(|a, b| penalty(*a).total_cmp(&penalty(*b)));
    let best = scales[0];
    // Where only the prior has chosen the metre, a unit that suits the walls better is worth asking about.
    let has_walls = lengths.wall.or(lengths.open_walls).is_some();
    let suits_better = |unit: f64| has_walls && lengths.misfit(unit) < lengths.misfit(best) - 0.25 * UNSURE_MARGIN;
    scales
        .into_iter()
        .filter(|&unit| unit == best || penalty(unit) < penalty(best) + UNSURE_MARGIN || suits_better(unit))
        .collect()
}

/// The likely unit, if the `stated` one is absurd. `width` is the level's, in its own units.
pub fn instead_of_stated(tree: &Bsp, up: Up, stated: f64, width: f64) -> Option<f64> {
    let trimmed_width = f64::from(trimmed_size(&sample_triangles(tree)).max_element());
    let is_plausible = |width: f64| PLAUSIBLE_WIDTH.contains(&(width * stated));
    if is_plausible(width) && is_plausible(trimmed_width) {
        return None;
    }
    let lengths = Lengths::of(tree, up.vector());
    let Lengths { rise, head_room, door, wall, .. } = lengths;
    let measures = [(STAIR_RISE, rise), (HEAD_ROOM, head_room), (DOOR_HEIGHT, door), (WALL_HEIGHT, wall)];
    if measures
        .iter()
        .any(|(usual, units)| units.is_some_and(|units| usual.penalty(units * stated as f32) < PLAUSIBLE_PENALTY))
    {
        return None;
    }
    // Stairs and doors tell a size. Without them, the corners may just crowd on one small object.
    if rise.or(door).is_none() && POSSIBLE_WIDTH.contains(&(width * stated)) {
        return None;
    }
    let penalty = |unit: f64| lengths.penalty(unit, stated);
    let units = UNITS.iter().chain(&LARGE_UNITS).map(|(_, unit)| *unit);
    let best = units.min_by(|a, b| penalty(*a).total_cmp(&penalty(*b)))?;
    let is_far_off = (best / stated).max(stated / best) >= ABSURD_RATIO;
    (is_far_off && penalty(best) + UNSURE_MARGIN < penalty(stated)).then_some(best)
}

pub fn unit_name(scale: f64) -> &'static str {
    // FBX states its unit in `f32`.
    let is_it = |(_, unit): &&(_, f64)| (unit / scale - 1.0).abs() < 1e-6;
    UNITS.iter().chain(&LARGE_UNITS).find(is_it).map_or("other", |(name, _)| name)
}

/// What was measured in a level, in its own units.
#[derive(Debug)]
struct Lengths {
    width: f32,
    rise: Option<f32>,
    head_room: Option<f32>,
    door: Option<f32>,
    wall: Option<f32>,
    /// The height of the walls, if most of the floor has no ceiling and all that does lies low between them.
    open_walls: Option<f32>,
    other_unit_penalty: f32,
}

impl Lengths {
    fn of(tree: &Bsp, up: Vec3) -> Self {
        let (triangles, rays) = (sample_triangles(tree), &RayBudget::new(tree));
        let size = trimmed_size(&triangles);
        let width = size.max_element();
        let rise = stair_rise(&triangles, up, rays);
        let (head_room, covered_share) = head_room(tree, up, width, rays);
        // An opening that is about as high as the rooms is a gap between pillars.
        let any_door = door_height(&triangles, up, width, rays);
        let mut door = any_door.filter(|door| head_room.is_none_or(|room| *door < 0.9 * room));
        // The walls stand in for the head room of a building that has no ceiling, or little of it. Stairs
        // are better evidence, and their sides would pass for low walls.
        let wall = wall_height(&triangles, up).filter(|_| head_room.or(rise).is_none());
        let is_open = |walls: &f32| covered_share < 0.5 && head_room.is_none_or(|room| room < 0.5 * walls);
        let open_walls = common_wall_top(&triangles, up).filter(|walls| rise.or(wall).is_none() && is_open(walls));
        if let Some(walls) = open_walls {
            door = any_door.filter(|door| *door >= 0.5 * walls).or(door);
        }
        let has_walls = wall.or(open_walls).is_some() || size.dot(up) > LANDSCAPE_HEIGHT_RATIO * width;
        let evidence = [rise.or(door).is_some(), head_room.is_some(), has_walls];
        let other_unit_penalty = OTHER_UNIT_PENALTIES[evidence.into_iter().take_while(|found| !found).count()];
        let lengths = Self { width, rise, head_room, door, wall, open_walls, other_unit_penalty };
        log::debug!("{lengths:?}");
        lengths
    }

    fn penalty(&self, unit: f64, favoured_unit: f64) -> f32 {
        self.misfit(unit) + if unit == favoured_unit { 0.0 } else { self.other_unit_penalty }
    }

    /// How unusual the level would be, if it were in this unit.
    fn misfit(&self, unit: f64) -> f32 {
        let Self { width, rise, head_room, door, wall, open_walls, .. } = *self;
        let metres = |units: f32| units * unit as f32;
        let penalty =
            |usual: LengthDistribution, units: Option<f32>| units.map_or(0.0, |units| usual.penalty(metres(units)));
        // A building may be one room or a whole town, on ground of any size, so its width is weaker evidence.
        let width_weight = if head_room.or(door).or(rise).is_some() { 0.25 } else { 1.0 };
        let common =
            width_weight * WIDTH.penalty(metres(width)) + penalty(STAIR_RISE, rise) + penalty(WALL_HEIGHT, wall);
        let is_too_low = head_room.is_some_and(|units| metres(units) < MIN_HEAD_ROOM);
        let as_rooms =
            penalty(HEAD_ROOM, head_room) + penalty(DOOR_HEIGHT, door) + if is_too_low { TOO_LOW_PENALTY } else { 0.0 };
        let Some(walls) = open_walls else { return common + as_rooms };
        // What is overhead is either rooms within a yard's high walls, or the furniture of a flat with no ceiling.
        let in_a_yard = as_rooms + penalty(YARD_WALL, Some(walls).filter(|walls| metres(*walls) > YARD_WALL.metres));
        let door_penalty =
            penalty(if door.is_some_and(|door| door < 0.5 * walls) { FURNITURE } else { DOOR_HEIGHT }, door);
        let in_a_flat = penalty(WALL_HEIGHT, open_walls) + penalty(FURNITURE, head_room) + door_penalty;
        common + if head_room.or(door).is_some() { in_a_yard.min(in_a_flat) } else { in_a_flat }
    }
}
