//! What the surfaces that a body touches let it do. The judge needs no more of them than this.

use glam::Vec3;
use smallvec::SmallVec;

use super::surroundings::Touch;
use super::{BodyConfig, State};
use crate::geom::Feature;

/// A slope counts as walkable only this many degrees under the limit, and as too steep only this many over it.
const SLOPE_MARGIN: f32 = 1.0;

/// Least upward parts of a normal: of a surface that holds a body up at all, and of an edge that is a foothold.
const SUPPORT_COSINE: f32 = 0.01;
const FOOTHOLD_COSINE: f32 = 0.1;

/// An edge whose normal has at least this upward part is so low that every controller rolls over it.
const LOW_EDGE_COSINE: f32 = 0.95;

/// A surface whose normal has more than this downward part stops a jump.
const CEILING_COSINE: f32 = 0.02;

#[derive(Clone, Debug, Default)]
pub struct Contacts {
    /// The unit normals of what may stand in the way. A walker's are level, since it steers only sideways.
    pub walls: SmallVec<[Vec3; 4]>,
    /// The normal of the nearest surface, if a walker can stand on that.
    pub floor: Option<Vec3>,
    /// Whether any of them pushes upward.
    pub is_supported: bool,
    /// Whether a walker has a walkable face or an edge under it.
    pub has_foothold: bool,
    /// Whether any is no foothold, as a wall is.
    pub has_steep_surface: bool,
    /// Whether any is under it but too steep to stand on, so that a controller may rightly doubt its ground.
    pub has_steep_ground: bool,
    pub has_ceiling: bool,
}

impl Contacts {
    /// `touches` are the surfaces within the skin, the nearest first.
    pub fn of(state: &State, touches: &[Touch], up: Vec3) -> Self {
        let BodyConfig::Walk(walker) = state.body else {
            return Self { walls: touches.iter().map(|touch| touch.contact.normal).collect(), ..Self::default() };
        };
        let [walkable, steep] =
            [-SLOPE_MARGIN, SLOPE_MARGIN].map(|margin| (walker.size().max_slope + margin).to_radians().cos());
        let has_ceiling = touches.iter().any(|touch| touch.contact.normal.dot(up) < -CEILING_COSINE);
        let mut contacts = Self { has_ceiling, ..Self::default() };
        for (index, Touch { contact, .. }) in touches.iter().enumerate() {
            let (upward, is_a_face) = (contact.normal.dot(up), contact.feature == Feature::Face);
            let is_climbable = upward >= if is_a_face { walkable } else { LOW_EDGE_COSINE.max(walkable) };
            let is_a_foothold = upward > if is_a_face { steep } else { FOOTHOLD_COSINE };
            if index == 0 && is_climbable {
                contacts.floor = Some(contact.normal);
            }
            contacts.is_supported |= upward > SUPPORT_COSINE;
            contacts.has_foothold |= is_a_foothold;
            contacts.has_steep_surface |= !is_a_foothold;
            contacts.has_steep_ground |= upward > FOOTHOLD_COSINE && upward < walkable;
            // Under a ceiling even a ramp can wedge the body.
            if !(is_climbable && state.grounded && !has_ceiling) {
                contacts.walls.extend(
                    Some(contact.normal.reject_from_normalized(up))
                        .filter(|level| level.length() > 1e-3)
                        .map(Vec3::normalize),
                );
            }
        }
        contacts
    }
}

/// What is left of a move if it may go into none of the walls: the nearest move to it that does not.
pub fn slide_along(walls: &[Vec3], wish: Vec3) -> Vec3 {
    let slack = 1e-4 * wish.length();
    let is_free = |slide: &Vec3| walls.iter().all(|wall| slide.dot(*wall) >= -slack);
    let along_one = walls.iter().map(|wall| wish.reject_from_normalized(*wall));
    let pairs = walls.iter().enumerate().flat_map(|(index, a)| walls[..index].iter().map(|b| a.cross(*b)));
    let along_two = pairs.filter_map(Vec3::try_normalize).map(|crease| wish.project_onto_normalized(crease));
    let slides = std::iter::once(wish).chain(along_one).chain(along_two).filter(is_free);
    slides.max_by(|a, b| a.length_squared().total_cmp(&b.length_squared())).unwrap_or(Vec3::ZERO)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::testing::{point, seeded};

    proptest! {
        #![proptest_config(seeded(200))]

        #[test]
        fn no_free_direction_makes_more_of_the_wish_than_the_slide(
            walls in proptest::collection::vec(point(1.0), 0..5),
            wish in point(1.0),
            tries in proptest::collection::vec(point(1.0), 200),
        ) {
            let walls: Vec<Vec3> = walls.into_iter().filter_map(Vec3::try_normalize).collect();
            let slide = slide_along(&walls, wish);
            prop_assert!(walls.iter().all(|wall| slide.dot(*wall) > -1e-3));
            for direction in tries.into_iter().filter_map(Vec3::try_normalize) {
                if walls.iter().all(|wall| direction.dot(*wall) >= 0.0) {
                    prop_assert!(direction.dot(wish) <= slide.length() + 1e-3, "{direction} beats {slide}");
                }
            }
        }
    }
}
