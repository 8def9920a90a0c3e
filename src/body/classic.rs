//! How the demos of ATI's 2006 SDK move their camera.

use glam::Vec3;

use crate::bsp::{Bsp, Contact, Observer, StepKind};

/// How far in front of a crossed triangle the centre is put, in radii.
const STAND_OFF: f32 = 0.025;

/// Stops the centre at the first triangle that it would cross, then pushes once.
pub(super) fn slide(
    tree: &Bsp,
    from: Vec3,
    to: Vec3,
    radius: f32,
    contacts: &mut Vec<Contact>,
    observer: &mut impl Observer,
) -> Vec3 {
    let stopped = match tree.intersect_observed(from, to, observer) {
        // The triangle's own normal, even where the sphere came from behind it.
        Some(hit) => hit.point + tree.triangles()[hit.triangle].normal() * (STAND_OFF * radius),
        None => to,
    };
    observer.wish(stopped.into());
    let pushed = tree.push_sphere_classic(stopped, radius, contacts, observer);
    observer.step(from.into(), to.into(), pushed.into(), StepKind::Pushed);
    pushed
}
