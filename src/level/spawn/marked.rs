//! The start that the file marks: a map's entity, or a node or an object with a name such as `PlayerStart`.

use std::f32::consts::TAU;

use glam::Vec3;

use super::candidate::{EYE_HEIGHT, SpawnCandidate};
use crate::level::probe::{FloorSample, RayBudget};
use crate::level::{Level, Pose, format_point};
use crate::mesh::{Marker, MarkerKind, is_start_name};
use crate::text::quoted;

// Lengths here are in metres.
/// A marker may be sunk into its floor by this much.
const MAX_SINK: f32 = 0.3;
/// One that has no floor under it is tried again from this much higher up.
const RETRY_LIFT: f32 = 1.0;
const MAX_DROP: f32 = 100.0;
/// Objects of one name are one object. Faces that are further than this from the first belong to another start.
const MAX_FIGURE_SIZE: f32 = 4.0;
/// How far the eye may be moved away from a wall.
const MAX_PUSH: f32 = 0.35;
/// How far beside a marker room is looked for, since the marker may be a solid figure.
const RINGS: [f32; 2] = [1.2, 2.4];
const HEADINGS: usize = 8;

/// The most markers that are tried.
const MAX_MARKERS: usize = 256;

pub struct MarkedStart {
    pub name: String,
    /// `None` if it cannot be used.
    pub pose: Option<Pose>,
    /// Why it cannot be used, or has been moved.
    pub warning: Option<String>,
    /// False for a start of another game mode, and for a group that holds the real starts.
    pub is_in_play: bool,
}

/// The file's starts, the best first.
pub fn marked_starts(level: &Level, rays: &RayBudget) -> Vec<MarkedStart> {
    let mut markers: Vec<_> =
        level.mesh.markers.iter().filter(|marker| marker.kind == MarkerKind::Start).cloned().collect();
    // A group that is merely called "Spawn" may well hold the real start.
    let is_a_players = |marker: &Marker| marker.name.to_lowercase().contains("player");
    markers.sort_by_key(|marker| !is_a_players(marker));
    if markers.is_empty() {
        let objects = (0..).zip(&level.mesh.objects).filter(|(_, name)| name.split('/').any(is_start_name));
        markers.extend(objects.take(MAX_MARKERS).filter_map(|(object, _)| marker_under(level, object)));
        markers.sort_by_key(|marker| !is_a_players(marker));
    }
    let is_in_play = |marker: &Marker| match level.mesh.collision.game {
        Some(_) => marker.name == markers[0].name,
        None => is_a_players(marker) == is_a_players(&markers[0]),
    };
    let start = |marker: &Marker| {
        let (pose, trouble) = pose_at(level, rays, marker);
        let position = format_point(level.frame.rounded_in_file(level.frame.local(marker.position)));
        let warning = trouble.map(|trouble| format!("the start {} at {position} {trouble}", quoted(&marker.name)));
        MarkedStart { name: marker.name.clone(), pose, warning, is_in_play: is_in_play(marker) }
    };
    markers.iter().take(MAX_MARKERS).map(start).collect()
}

/// The pose at a marker or near it, and what is wrong with the marker's own place.
fn pose_at(level: &Level, rays: &RayBudget, marker: &Marker) -> (Option<Pose>, Option<String>) {
    let point = level.frame.local(marker.position);
    let Some(candidate) = room_near(level, rays, point) else {
        let has_floor = floor_under(level, rays, point).is_some();
        let reason = match (has_floor, level.excluded.is_empty()) {
            (true, _) => "there is no room to stand there".into(),
            (false, true) => "it has no floor under it".into(),
            (false, false) => {
                format!("it has no floor under it that is solid (collision: {})", level.describe_collision())
            }
        };
        return (None, Some(format!("cannot be used, since {reason}")));
    };
    let shift = (candidate.sample.point - point).reject_from_normalized(level.frame.up.vector()).length();
    let is_moved = level.frame.metres(shift) > MAX_PUSH && !is_a_figure(level, marker);
    let trouble =
        is_moved.then(|| format!("has no floor or no room, so the spawn is {} beside it", level.frame.length(shift)));
    let facing = marker.facing.and_then(Vec3::try_normalize);
    let forward = facing.unwrap_or_else(|| candidate.best_heading(level.bounds().center()));
    (Some(Pose { eye: candidate.eye, forward }), trouble)
}

fn room_near<'a>(level: &'a Level, rays: &'a RayBudget, point: Vec3) -> Option<SpawnCandidate<'a>> {
    let frame = level.frame;
    let ring = |metres: f32| {
        (0..HEADINGS).map(move |i| point + frame.direction(i as f32 / HEADINGS as f32 * TAU, 0.0) * frame.units(metres))
    };
    let points = [point, point + frame.up.vector() * frame.units(RETRY_LIFT)]
        .into_iter()
        .chain(RINGS.into_iter().flat_map(ring));
    let mut candidates = points.take_while(|_| !rays.is_spent()).filter_map(|point| standing_under(level, rays, point));
    candidates.find(|candidate| !candidate.sees_only_backs())
}

/// Whether the marker is an object, which stands in its own way.
fn is_a_figure(level: &Level, marker: &Marker) -> bool {
    level.mesh.objects.iter().any(|name| name.contains(&marker.name))
}

/// A place to stand on the first surface under `point`.
pub fn standing_under<'a>(level: &'a Level, rays: &'a RayBudget, point: Vec3) -> Option<SpawnCandidate<'a>> {
    SpawnCandidate::at(level, rays, floor_under(level, rays, point)?, MAX_PUSH)
}

fn floor_under(level: &Level, rays: &RayBudget, point: Vec3) -> Option<FloorSample> {
    let (frame, up) = (level.frame, level.frame.up.vector());
    let from = point + up * frame.units(MAX_SINK);
    let floor = rays.raycast(from, -up, frame.units(MAX_DROP + EYE_HEIGHT))?;
    Some(FloorSample { point: from - up * floor.distance, faces_up: floor.is_front, triangle: floor.triangle })
}

/// A marker under an object that is named as a start, for a format that has no nodes.
fn marker_under(level: &Level, object: usize) -> Option<Marker> {
    let faces = level.mesh.faces.iter().filter(|face| face.object as usize == object && !face.is_skipped());
    let mut triangles = faces.map(|face| level.mesh.triangle(face).corners).peekable();
    let [first, ..] = *triangles.peek()?;
    let figure = triangles.filter(|[corner, ..]| level.frame.metres(corner.distance(first)) < MAX_FIGURE_SIZE);
    let name = level.mesh.objects[object].clone();
    let marker = Marker { kind: MarkerKind::Start, name, position: level.frame.in_file(first), facing: None };
    Some(marker.under_figure(figure.map(|corners| corners.map(|corner| level.frame.in_file(corner))), level.frame.up))
}
