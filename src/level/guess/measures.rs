//! The lengths in a building that are much the same in all buildings: head room, doors and walls.

use glam::Vec3;

use crate::Bsp;
use crate::geom::Triangle;
use crate::level::probe::{RayBudget, floor_samples};

/// The most undersides that are looked at as the lintel of a door.
const MAX_LINTELS: usize = 2000;

/// How wide a door is, as a fraction of its height.
const DOOR_WIDTH: std::ops::Range<f32> = 0.28..0.65;

pub fn quantile(values: &mut [f32], fraction: f32) -> Option<f32> {
    let at = (values.len().checked_sub(1)? as f32 * fraction).round() as usize;
    Some(*values.select_nth_unstable_by(at, f32::total_cmp).1)
}

/// The median height from a floor to the ceiling over it, if enough floors have a ceiling, and the share that do.
pub fn head_room(tree: &Bsp, up: Vec3, width: f32, rays: &RayBudget) -> (Option<f32>, f32) {
    let floor_samples = floor_samples(tree, up, 500);
    let floors = floor_samples.iter().filter(|sample| sample.faces_up).take_while(|_| !rays.is_spent());
    // Ignore back faces. A ray from a floor that runs on under a wall or a crate hits the back of that
    // solid's top, which is no ceiling.
    let ceilings = floors
        .filter_map(|sample| rays.raycast(sample.point + up * 1e-4 * width, up, width))
        .filter(|hit| hit.is_front);
    let mut heights: Vec<f32> = ceilings.map(|hit| hit.distance).collect();
    let share = heights.len() as f32 / floor_samples.iter().filter(|sample| sample.faces_up).count().max(1) as f32;
    (quantile(&mut heights, 0.5).filter(|_| heights.len() >= floor_samples.len() / 20), share)
}

/// The median height of the openings that are shaped like a door.
pub fn door_height(triangles: &[Triangle], up: Vec3, width: f32, rays: &RayBudget) -> Option<f32> {
    let undersides: Vec<&Triangle> = triangles.iter().filter(|triangle| triangle.normal().dot(up) < -0.999).collect();
    let lintels = undersides.iter().step_by(undersides.len() / MAX_LINTELS + 1).take_while(|_| !rays.is_spent());
    quantile(&mut lintels.filter_map(|lintel| opening_under(lintel, up, width, rays)).collect::<Vec<_>>(), 0.5)
}

/// The height of the opening under a triangle, if it has a jamb on each side and is open in front and behind.
fn opening_under(&Triangle { corners: [a, b, c] }: &Triangle, up: Vec3, width: f32, rays: &RayBudget) -> Option<f32> {
    let mut edges = [b - a, c - b, a - c];
    edges.sort_by(|a, b| a.length().total_cmp(&b.length()));
    // Of half a lintel's underside, the shortest edge goes through the wall.
    let (through, gap) = (edges[0].try_normalize()?, 0.01 * edges[0].length());
    let top = (a + b + c) / 3.0 - up * gap;
    let height = rays.raycast(top, -up, width)?.distance + gap;
    let middle = top - up * height / 2.0;
    let free = |direction: Vec3| rays.raycast(middle, direction, height).map_or(height, |wall| wall.distance);
    let across = through.cross(up);
    let is_a_door = DOOR_WIDTH.contains(&((free(across) + free(-across)) / height))
        && free(through).min(free(-through)) > DOOR_WIDTH.start * height;
    is_a_door.then_some(height)
}

/// The usual height of the walls, if most of what stands upright is plain walls.
pub fn wall_height(triangles: &[Triangle], up: Vec3) -> Option<f32> {
    let upright = triangles.iter().filter(|triangle| triangle.normal().dot(up).abs() < 0.7);
    // A face counts by no more than the square of its height, or the rim of a wide slab of ground would outweigh the building on it.
    let mut walls: Vec<(f32, f32)> = Vec::new();
    let mut total_weight = 0.0;
    for triangle in upright {
        let mut heights = triangle.corners.map(|corner| corner.dot(up));
        heights.sort_unstable_by(f32::total_cmp);
        let [bottom, middle, top] = heights;
        let (height, weight) = (top - bottom, triangle.area().min((top - bottom).powi(2)));
        total_weight += weight;
        if triangle.normal().dot(up).abs() < 0.01 && (middle - bottom).min(top - middle) < 0.01 * height {
            walls.push((height, weight));
        }
    }
    walls.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut weight_left = walls.iter().map(|(_, weight)| weight).sum::<f32>() / 2.0;
    if weight_left < 0.4 * total_weight {
        return None;
    }
    walls.into_iter().find_map(|(height, weight)| {
        weight_left -= weight;
        (weight_left <= 0.0).then_some(height)
    })
}

/// The height of the walls, if much of what stands upright ends at one height that nothing much rises above.
/// Unlike [`wall_height`], it does not mind furniture, or walls that are cut up round their windows.
pub fn common_wall_top(triangles: &[Triangle], up: Vec3) -> Option<f32> {
    let heights = |triangle: &Triangle| triangle.corners.map(|corner| corner.dot(up));
    let upright = triangles.iter().filter(|triangle| triangle.normal().dot(up).abs() < 0.01);
    let mut faces: Vec<(f32, f32, f32)> = upright
        .map(|face| (Vec3::from(heights(face)).max_element(), Vec3::from(heights(face)).min_element(), face.area()))
        .collect();
    faces.sort_by(|a, b| b.0.total_cmp(&a.0));
    let total_area: f32 = faces.iter().map(|(.., area)| area).sum();
    let mut area_above = 0.0;
    let &(top, ..) = faces.iter().find(|(.., area)| {
        area_above += area;
        area_above > 0.1 * total_area
    })?;
    let height =
        top - faces.iter().filter(|(own_top, ..)| *own_top >= top).map(|(_, bottom, _)| *bottom).reduce(f32::min)?;
    let area_at_the_top: f32 =
        faces.iter().filter(|(own_top, ..)| (own_top - top).abs() < 0.02 * height).map(|(.., area)| area).sum();
    (area_at_the_top > 0.3 * total_area).then_some(height)
}
