//! The direction to hold in each tick of a flight, to land on an aim's target.

use glam::Vec3;

use super::aims::{Aim, FlightArc, Waypoint};
use super::driver::Driver;
use crate::WorldView;
use crate::check::space::heightfield::Grid;
use crate::geom::Aabb;

/// A body slides along a wall at full speed if its wish has at least this much along the wall.
const GLANCING: f32 = 0.3;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Style {
    Straight,
    /// It follows the path round corners, and back under ledges.
    Turning,
    /// It rises on the spot first, so as not to hit the underside of the target.
    Late,
    /// It flies no faster than it must, since a body with momentum cannot stop over the target.
    Timed,
}

/// A point to fly to, and the heights that the feet must keep between on the way there.
#[derive(Clone, Copy)]
struct Leg {
    end: Vec3,
    lowest: f32,
    highest: f32,
}

#[derive(Clone)]
pub struct Steering {
    style: Style,
    /// The next one is last.
    legs: Vec<Leg>,
    /// The height that the flight ends at.
    end_height: f32,
    is_a_fall: bool,
}

impl Steering {
    /// `None` if the style cannot succeed, or would fly as another does. The body stands at the aim's place.
    pub fn new(driver: &Driver, world: &WorldView, grid: &Grid, aim: &Aim, style: Style, crouch: bool) -> Option<Self> {
        let (before, last) = (aim.path[aim.path.len().saturating_sub(2)], aim.path.last()?);
        // The round foot stands on an edge that it overhangs, so a fall aims further out.
        let end = aim
            .landing
            .unwrap_or(last.feet + grid.flattened(last.feet - before.feet).normalize_or_zero() * driver.size.radius);
        let body_height = driver.size.height_when(crouch);
        let leg = |end: Vec3, waypoints: &[Waypoint]| Leg {
            end,
            lowest: waypoints.iter().map(|at| at.span.floor).fold(f32::MIN, f32::max) - FlightArc::catch(&driver.size),
            highest: waypoints.iter().map(|at| at.span.ceiling).fold(f32::MAX, f32::min) - body_height,
        };
        let mut legs = Vec::new();
        let mut rest = &aim.path[..];
        while style == Style::Turning
            && rest.len() > 1
            && let Some((index, turn)) = next_turn(driver, world, grid, rest, body_height, legs.is_empty())
        {
            legs.push(leg(turn, &rest[1..=index]));
            rest = &rest[index..];
        }
        let is_of_use = match style {
            Style::Straight => !aim.path.windows(2).any(|step| {
                goes_under(step, driver, grid, body_height) && step[1].span.ceiling < grid.height(driver.feet())
            }),
            Style::Late => true,
            Style::Turning => !legs.is_empty(),
            Style::Timed => driver.size.has_limited_air_control(),
        };
        legs.push(leg(end, &rest[1..]));
        legs.reverse();
        let end_height = aim.landing.map_or(grid.height(end) - 2.0 * body_height, |landing| grid.height(landing));
        is_of_use.then_some(Self { style, legs, end_height, is_a_fall: aim.landing.is_none() })
    }

    /// `None` once there is nothing left to steer for.
    pub fn direction(&mut self, driver: &Driver, grid: &Grid, is_taking_off: bool) -> Option<Vec3> {
        let (size, height) = (driver.size, grid.height(driver.feet()));
        let rising_speed = if is_taking_off {
            (2.0 * size.gravity * size.jump_height).sqrt()
        } else {
            driver.sim.state.vertical_speed
        };
        if let [.., next, leg] = self.legs[..]
            && height <= next.highest
            && (driver.flat_offset_to(leg.end).length() < driver.stride() || is_clear(driver, grid, next))
        {
            self.legs.pop();
        }
        let leg = self.legs.last()?;
        let offset = driver.flat_offset_to(leg.end);
        let is_over_the_void = self.is_a_fall && self.legs.len() == 1 && offset.length() < 0.5 * driver.stride();
        if is_over_the_void || (rising_speed < 0.0 && height < self.end_height - size.radius) {
            return None;
        }
        Some(match self.style {
            Style::Late if rising_speed > 0.0 && height < leg.lowest - size.radius => Vec3::ZERO,
            Style::Timed => {
                let speed_squared = rising_speed.powi(2) + 2.0 * size.gravity * (height - self.end_height);
                let seconds = (rising_speed + speed_squared.max(0.0).sqrt()) / size.gravity;
                let ticks = (seconds * driver.sim.tick_rate).max(1.0);
                (offset / (driver.stride() * ticks)).clamp_length_max(1.0)
            }
            _ => along_walls(driver, grid, driver.towards(leg.end)),
        })
    }
}

/// The first waypoint at which the flight must turn, and the point to turn at. The first waypoint of all only counts `at_first`.
fn next_turn(
    driver: &Driver,
    world: &WorldView,
    grid: &Grid,
    path: &[Waypoint],
    body_height: f32,
    at_first: bool,
) -> Option<(usize, Vec3)> {
    let radius = driver.size.radius;
    let is_in_sight = |to: &Waypoint| {
        let center = to.feet + grid.up * radius;
        world.cast_sphere(center + grid.flattened(path[0].feet - to.feet), center, 0.45 * grid.cell).is_none()
    };
    let corner = path.iter().rposition(is_in_sight).unwrap_or(0).max(1);

    // Before it goes under a ledge, the body must fall past the ledge's rim.
    let goes_under = |index: &usize| goes_under(&path[*index..], driver, grid, body_height);
    if let Some(index) = (usize::from(!at_first)..=corner.min(path.len() - 2)).find(goes_under) {
        let beside_the_rim = grid.flattened(path[index].feet) + grid.up * path[index + 1].span.ceiling;
        let rim = world.closest_point(beside_the_rim, 2.0 * radius).map_or(path[index + 1].feet, |rim| rim.point);
        return Some((index, rim + grid.flattened(beside_the_rim - rim).normalize_or_zero() * 1.1 * radius));
    }
    let after = path.get(corner + 2).or(path.get(corner + 1))?;
    let [inward, outward] =
        [path[0], *after].map(|other| grid.flattened(path[corner].feet - other.feet).normalize_or_zero());
    // The path keeps only a thin ball's distance from the corner.
    Some((corner, path[corner].feet + (inward + outward).normalize_or_zero() * grid.cell))
}

/// Whether a path's first step leads under something that is well below the top of the flight.
fn goes_under(path: &[Waypoint], driver: &Driver, grid: &Grid, body_height: f32) -> bool {
    let ceiling = path[1].span.ceiling + driver.size.radius;
    ceiling < path[0].span.ceiling && ceiling - body_height < grid.height(path[0].feet)
}

/// Whether the lower ball can set out on a leg from where it is.
fn is_clear(driver: &Driver, grid: &Grid, leg: Leg) -> bool {
    let radius = driver.size.radius;
    let lift = (leg.lowest - grid.height(driver.feet())).max(0.0) + 1.5 * radius;
    let center = driver.feet() + grid.up * lift;
    let ahead = driver.flat_offset_to(leg.end).clamp_length_max(driver.flat_offset_to(leg.end).length() - radius);
    let region = Aabb::around([center, center + ahead]).grown(radius);
    driver
        .level
        .query(&driver.level_state, region, |world| world.cast_sphere(center, center + ahead, 0.95 * radius).is_none())
}

/// Pressing against a wall wastes speed, so this turns `direction` along one that the body only grazes.
fn along_walls(driver: &Driver, grid: &Grid, direction: Vec3) -> Vec3 {
    let contacts = if driver.is_grounded() { &[][..] } else { &driver.sim.report.contacts };
    let wall = contacts
        .iter()
        .find(|contact| contact.normal.dot(grid.up).abs() < GLANCING && contact.normal.dot(direction) < 0.0);
    let along = wall.map(|wall| direction.reject_from(grid.flattened(wall.normal)));
    along.filter(|along| along.length() > GLANCING).map_or(direction, |along| along.normalize() * direction.length())
}
