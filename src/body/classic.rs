//! The camera's move in the demos of ATI's 2006 SDK, with its faults: it is here to be compared with.

use glam::Vec3;
use smallvec::{SmallVec, smallvec};

use crate::bsp::{Bsp, NodeId, ROOT, SkipReason};
use crate::geom::{Aabb, Feature, Plane, Triangle};
use crate::solver::{Contact, SolverObserver, StepKind};
use crate::world::{Placed, TriangleId};
use crate::{ColliderId, Hit, WorldView};

/// How far in front of a crossed triangle the centre is put, in radii.
const STAND_OFF: f32 = 0.025;

/// Stops the centre at the first triangle that it would cross, then pushes once.
pub(super) fn slide(
    world: &WorldView,
    from: Vec3,
    to: Vec3,
    radius: f32,
    contacts: &mut Vec<Contact>,
    observer: &mut impl SolverObserver,
) -> Vec3 {
    let face_normal = |hit: &Hit| match world.base() {
        Some(tree) if hit.collider == ColliderId::default() => tree.triangles()[hit.triangle].normal(),
        _ => world.triangle(TriangleId { collider: hit.collider, index: hit.triangle as u32 }).normal.as_vec3(),
    };
    let stopped = match world.intersect_observed(from, to, observer) {
        // The original uses the triangle's own normal, even where the sphere came from behind it.
        Some(hit) => hit.point + face_normal(&hit) * (STAND_OFF * radius),
        None => to,
    };
    observer.push_started(stopped.into());
    let mut pushed = world.base().map_or(stopped, |tree| push_sphere(tree, stopped, radius, contacts, observer));
    for Placed { id, tree, transform } in world.posed_near(Aabb::around([pushed]).grown(2.0 * radius)) {
        let first = contacts.len();
        let local = push_sphere(tree, transform.local_point(pushed.into()).as_vec3(), radius, contacts, &mut ());
        for contact in &mut contacts[first..] {
            contact.point = transform.point(contact.point.into()).as_vec3();
            contact.normal = transform.rotation.as_mat3() * contact.normal;
            contact.collider = id;
            pushed = transform.point(local.into()).as_vec3();
        }
    }
    observer.step(from.into(), pushed.into(), StepKind::Pushed);
    pushed
}

/// The original's `pushSphere`. It walks the tree once and pushes at each piece in turn, so the
/// result depends on the tree.
fn push_sphere(
    tree: &Bsp,
    mut center: Vec3,
    radius: f32,
    contacts: &mut Vec<Contact>,
    observer: &mut impl SolverObserver,
) -> Vec3 {
    let mut stack: SmallVec<[NodeId; 64]> = smallvec![ROOT];
    while let Some(id) = stack.pop() {
        observer.node_visited(id);
        let node = tree.node(id);
        let node_plane = node.plane.unwrap_or_default();
        // The original chooses the subtrees by the distance from before this node's push.
        let height = node_plane.distance(center);
        for (triangle, piece) in tree.pieces_in(id) {
            let plane = if tree.has_split_pieces() { node_plane } else { piece.plane() };
            let contact = find_contact(triangle, piece, &plane, center, radius);
            observer.triangle_tested(triangle as u32, contact.is_some());
            if let Some(contact) = contact {
                let depth = radius - contact.normal.dot(center - contact.point);
                center += contact.normal * depth;
                observer.pass(&contact, depth.into(), center.as_dvec3());
                contacts.push(contact);
            }
        }
        for (child, is_reached) in [(node.back, height < radius), (node.front, height > -radius)] {
            match child {
                Some(child) if is_reached => stack.push(child),
                Some(child) => observer.node_skipped(child, SkipReason::OtherSide),
                None => {}
            }
        }
    }
    center
}

/// As in the original, a face always pushes to its front, and corners never push.
fn find_contact(triangle: usize, piece: &Triangle, plane: &Plane, center: Vec3, radius: f32) -> Option<Contact> {
    let collider = ColliderId::default();
    let height = plane.distance(center);
    if height.abs() >= radius {
        return None;
    }
    if piece.is_above(center) {
        let point = center - plane.normal * height;
        return Some(Contact { point, normal: plane.normal, triangle, collider, feature: Feature::Face });
    }
    let [a, b, c] = piece.corners;
    [(a, b), (b, c), (c, a)].into_iter().find_map(|(start, end)| {
        let t = (center - start).dot(end - start) / start.distance_squared(end);
        let point = start.lerp(end, t);
        let overlaps = t > 0.0 && t < 1.0 && point.distance(center) < radius;
        let normal = (center - point).normalize_or(plane.normal);
        overlaps.then_some(Contact { point, normal, triangle, collider, feature: Feature::Edge })
    })
}
