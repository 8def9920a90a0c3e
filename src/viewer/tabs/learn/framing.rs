//! Where the Learn tab's camera, map and queries start, for a level or a lesson.

use glam::{DVec3, Vec2, Vec3};

use crate::bsp::NodeId;
use crate::geom::Aabb;
use crate::inspect::explain::Flight;
use crate::level::{Level, Pose};
use crate::mesh::FloorPlan;
use crate::sim::{SphereConfig, TICK_RATE, WalkerConfig};
use crate::viewer::lessons::{Lesson, Tool};
use crate::viewer::orbit::Orbit;
use crate::viewer::tab_command::LearnOptions;

/// A level up to this many metres across is seen whole. A larger one is seen around the player.
const SEEN_WHOLE: f32 = 30.0;

/// The map starts no further than this many metres from the player.
const MAP_REACH: f32 = 100.0;

/// A large level's map is fitted to about this many of its triangles.
const MAP_SAMPLES: usize = 2000;

pub struct Framing {
    pub orbit: Orbit,
    /// The point that the camera circles. `None` for the player.
    pub center: Option<Vec3>,
    /// What the map shows until it is panned or zoomed.
    pub map_area: Aabb,
}

impl Framing {
    pub fn new(level: &Level, player: Pose, lesson: Option<&Lesson>, options: &LearnOptions) -> Self {
        let metres = |metres| level.frame.units(metres);
        if let Some(flight) = lesson.and_then(|lesson| lesson.flights.first()) {
            return Self::of_flight(level, flight);
        }
        if options.tool == Tool::Ride {
            let up = level.frame.up.vector();
            let map_area = Aabb::around([options.to, options.from + up * metres(1.3)]).grown(metres(1.3));
            let yaw = level.frame.angles(options.to - options.from).0 + 1.3;
            return Self {
                orbit: Orbit { yaw, pitch: -0.3, distance: metres(7.5) },
                center: Some(map_area.center()),
                map_area,
            };
        }
        if options.tool == Tool::Walk {
            let up = level.frame.up.vector();
            let map_area =
                Aabb::around([options.from, options.to, options.from + up * metres(1.3)]).grown(metres(0.55));
            let yaw = level.frame.angles(options.to - options.from).0 + 1.0;
            let center = Some(map_area.center());
            return Self { orbit: Orbit { yaw, pitch: -0.3, distance: metres(3.5) }, center, map_area };
        }
        if !is_small(level) {
            let orbit = Orbit { yaw: level.frame.angles(player.forward).0, pitch: -0.55, distance: metres(SEEN_WHOLE) };
            return Self { orbit, center: None, map_area: built_up_area(level, player.eye) };
        }
        let area = match level.floor_plan().filter(|plan| lesson.is_some() && !plan.walls.is_empty()) {
            Some(plan) => Aabb::around(plan.walls.as_flattened().iter().map(|end| FloorPlan::on_floor(*end))),
            None => level.bounds(),
        };
        if lesson.is_none() && level.floor_plan().is_some() {
            let orbit = Orbit { yaw: 0.3, pitch: -0.8, distance: metres(19.0) };
            return Self { orbit, center: Some(area.center()), map_area: area };
        }
        let queries = lesson.into_iter().flat_map(|lesson| [lesson.from, lesson.to, lesson.sphere]).flatten();
        let area = area.union(Aabb::around(queries.map(|point| level.frame.local(point))));
        let (size, has_walls) = (area.min.distance(area.max), level.floor_plan().is_some());
        let (yaw, pitch, distance) = if has_walls { (0.3, -0.8, 1.05 * size) } else { (0.7, -0.55, 1.2 * size) };
        Self {
            orbit: Orbit { yaw, pitch, distance },
            center: Some(area.center()),
            map_area: area.grown(metres(if has_walls { 1.7 } else { 1.2 })),
        }
    }

    pub fn of_flight(level: &Level, flight: &Flight) -> Self {
        let [yaw, pitch, distance] = flight.camera;
        let (start, center) = (level.frame.local(flight.start), level.frame.local(flight.look_at));
        let end = start + flight.velocity * flight.ticks as f32 / TICK_RATE;
        let map_area = Aabb::around([start, center, end]).grown(level.frame.units(1.2));
        Self { orbit: Orbit { yaw, pitch, distance }, center: Some(center), map_area }
    }
}

/// The box of the player and most of the triangles. Scenery far away has few, and would shrink the rest to a dot.
fn built_up_area(level: &Level, player: Vec3) -> Aabb {
    let faces = level.mesh.faces.iter().step_by(level.mesh.faces.len() / MAP_SAMPLES + 1);
    let mut corners: Vec<Vec3> = faces
        .filter(|face| !face.is_skipped())
        .map(|face| level.mesh.triangle(face).corners[0])
        .chain([player])
        .collect();
    let mut area = Aabb::around([player]);
    let reach = level.frame.units(MAP_REACH);
    for axis in 0..3 {
        corners.sort_unstable_by(|a, b| a[axis].total_cmp(&b[axis]));
        let left_out = corners.len() / 20;
        area.min[axis] = corners[left_out][axis].clamp(player[axis] - reach, player[axis]);
        area.max[axis] = corners[corners.len() - 1 - left_out][axis].clamp(player[axis], player[axis] + reach);
    }
    area.grown(0.08 * area.min.distance(area.max).max(level.frame.units(SEEN_WHOLE)))
}

/// Where a lesson places no query, the query starts in front of the player.
pub fn initial_options(level: &Level, player: Pose, lesson: Option<&Lesson>, top: NodeId) -> LearnOptions {
    let frame = level.frame;
    let up = frame.up.vector();
    let given = |point: fn(&Lesson) -> Option<DVec3>| lesson.and_then(point).map(|point| frame.local(point));
    let ahead = |metres| player.eye + frame.direction(frame.angles(player.forward).0, 0.0) * frame.units(metres);
    let floor_ahead = level.tree.intersect(ahead(2.0), ahead(2.0) - up * diagonal(level));
    let sunk_in_the_floor = floor_ahead.map(|hit| hit.point + up * frame.units(0.3));
    let first_tool = if level.floor_plan().is_some() { Tool::Draw } else { Tool::Nodes };
    LearnOptions {
        tool: lesson.map_or(first_tool, |lesson| lesson.tool),
        node: top,
        from: given(|lesson| lesson.flights.first().map(|flight| flight.start).or(lesson.from)).unwrap_or(ahead(1.0)),
        to: given(|lesson| lesson.to).unwrap_or(ahead(if is_small(level) { 10.0 } else { 18.0 })),
        sphere_center: given(|lesson| lesson.sphere).or(sunk_in_the_floor).unwrap_or(ahead(2.0)),
        sphere: SphereConfig::default_for(&frame),
        walker: WalkerConfig::default_for(&frame),
        slice: slice_height(level, player.eye, lesson.is_some() && is_small(level)),
        is_first_person: false,
        scene_area: [Vec2::ZERO, Vec2::ONE],
        flight: 0,
        faults: lesson.map(|lesson| lesson.faults(0)).unwrap_or_default(),
        prediction: None,
        shows_answer: false,
        picks: Vec::new(),
        hovered_choice: None,
        shuffle: 0,
    }
}

/// A lesson's triangles can narrow upwards, so its scene is sliced near the base.
fn slice_height(level: &Level, eye: Vec3, is_lessons_scene: bool) -> f32 {
    let (bounds, up) = (level.bounds(), level.frame.up.vector());
    if is_lessons_scene {
        bounds.min.dot(up) + 0.1 * (bounds.max - bounds.min).dot(up)
    } else if eye.dot(up) < bounds.max.dot(up) {
        eye.dot(up)
    } else {
        bounds.center().dot(up)
    }
}

fn diagonal(level: &Level) -> f32 {
    level.bounds().min.distance(level.bounds().max)
}

fn is_small(level: &Level) -> bool {
    level.frame.metres(diagonal(level)) <= SEEN_WHOLE
}
