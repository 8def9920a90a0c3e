//! What a ray hits, and how much work the search took.

use std::collections::BTreeSet;

use glam::Vec3;

use super::draw::{Color, DrawList};
use super::palette;
use crate::entity::LevelState;
use crate::level::Level;
use crate::sweep::Cost;
use crate::{Bsp, Hit, WorldView};

/// A ray that goes through more hidden faces than this picks nothing.
const MAX_HIDDEN_FACES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Pick {
    pub from: Vec3,
    pub direction: Vec3,
    pub hit: Option<Hit>,
    /// The triangle that is drawn there, if that is not the one that is hit.
    pub scenery: Option<usize>,
    pub cost: Cost,
}

impl Pick {
    /// Casts a ray that is long enough to cross the whole level. `direction` has length 1.
    pub fn cast(level: &Level, from: Vec3, direction: Vec3) -> Self {
        Self::cast_in(&(&*level.tree).into(), level, from, direction)
    }

    pub fn cast_in(world: &WorldView, level: &Level, from: Vec3, direction: Vec3) -> Self {
        let mut cost = Cost::default();
        let hit = world.intersect_observed(from, level.far_along(from, direction), &mut cost);
        Self { from, direction, hit, scenery: None, cost }
    }

    /// As [`cast`](Self::cast), but through the objects and materials that the user has `hidden`. Those that the
    /// file itself hides are still picked, since they are the collision of what is drawn, as a Quake III brush is.
    ///
    /// `scenery` holds the faces that are drawn but not solid. What is seen is the nearest drawn face of either tree.
    pub fn cast_visible(
        level: &Level,
        (world, state): (&WorldView, &LevelState),
        scenery: Option<&Bsp>,
        hidden: &BTreeSet<String>,
        from: Vec3,
        direction: Vec3,
    ) -> Self {
        let has_name = |triangle, is_it: &dyn Fn(&str) -> bool| {
            let (object, material) = level.names(triangle);
            is_it(object) || (!material.is_empty() && is_it(material))
        };
        let cast = |world: WorldView, is_passed: &dyn Fn(&str) -> bool| {
            Self::cast_through(&world, level, from, direction, |triangle| has_name(triangle, is_passed))
        };
        let pick = cast(*world, &|name| hidden.contains(name) && !level.mesh.hidden.contains(name));
        let drawn = scenery
            .map(WorldView::from)
            .into_iter()
            .chain([*world])
            .filter_map(|world| cast(world, &|name| hidden.contains(name)).hit);
        // A mover whose hull is solid has its drawn faces in neither tree.
        let of_mover = level.opaque_mover_hit(state, from, level.far_along(from, direction));
        let drawn = drawn.chain(of_mover.filter(|hit| !has_name(hit.triangle, &|name| hidden.contains(name))));
        let seen = drawn.min_by(|a, b| a.point.distance(from).total_cmp(&b.point.distance(from)));
        Self { scenery: seen.filter(|seen| Some(*seen) != pick.hit).map(|seen| seen.triangle), ..pick }
    }

    fn cast_through(
        world: &WorldView,
        level: &Level,
        from: Vec3,
        direction: Vec3,
        is_passed: impl Fn(usize) -> bool,
    ) -> Self {
        let mut pick = Self::cast_in(world, level, from, direction);
        for _ in 0..MAX_HIDDEN_FACES {
            let Some(hit) = pick.hit.filter(|hit| is_passed(hit.triangle)) else { return pick };
            let rest = Self::cast_in(world, level, just_past(level, &hit, direction), direction);
            pick.hit = rest.hit;
            pick.cost.nodes += rest.cost.nodes;
            pick.cost.triangles += rest.cost.triangles;
        }
        Self { hit: None, ..pick }
    }

    pub fn seen_triangle(&self) -> Option<usize> {
        self.scenery.or(self.hit.map(|hit| hit.triangle))
    }

    /// Draws the hit's triangle, point and normal. The markers grow with their distance from `eye`, to stay
    /// readable.
    pub fn draw(&self, level: &Level, eye: Vec3, color: Color, list: &mut DrawList) {
        if let Some(triangle) = self.seen_triangle() {
            list.highlight(triangle, &level.tree.triangles()[triangle], color, 0.15);
        }
        let Some(hit) = self.hit else { return };
        let size = 0.07 * eye.distance(hit.point);
        list.circle(hit.point, hit.normal, 0.3 * size, color);
        list.arrow(hit.point, hit.point + hit.normal * size, color);
        list.dot(hit.point, color, 6.0);
    }
}

/// Where a ray goes on from so as not to hit the same face again, even where `f32` is coarse.
pub fn just_past(level: &Level, hit: &Hit, direction: Vec3) -> Vec3 {
    hit.point + direction * level.frame.units(1e-3).max(1e-6 * hit.point.length())
}

/// The distance, rise and slope from one pinned hit to another.
pub struct Measurement {
    from: Vec3,
    to: Vec3,
    /// The right-angled corner of the drawn triangle: at the height of `from`, and straight over or under `to`.
    corner: Vec3,
    /// In metres.
    pub distance: f32,
    pub rise: f32,
    /// In degrees.
    pub slope: f32,
}

impl Measurement {
    pub fn between(pins: &[Pick], level: &Level) -> Option<Self> {
        let [first, second] = pins else { return None };
        let from = first.hit?.point;
        let to = second.hit?.point;
        let frame = level.frame;
        let rise = (to - from).dot(frame.up.vector());
        let corner = to - frame.up.vector() * rise;
        let slope = frame.angles(to - from).1.to_degrees();
        Some(Self { from, to, corner, distance: frame.metres(from.distance(to)), rise: frame.metres(rise), slope })
    }

    pub fn draw(&self, list: &mut DrawList) {
        list.outline(&[self.from, self.corner, self.to], palette::WHITE, 1.0);
        list.line(self.from, self.to, palette::PINNED, 3.0);
    }
}

#[cfg(test)]
mod tests {
    use glam::vec3;

    use super::*;

    #[test]
    fn pick_finds_the_object_and_tests_few_triangles() {
        let level = Level::built_in("courtyard");
        let pick = Pick::cast(&level, level.frame.local(vec3(-9.0, 1.0, 0.0).into()), Vec3::NEG_Z);
        let hit = pick.hit.unwrap();
        assert_eq!(level.names(hit.triangle), ("paper-thin wall", "teal"));
        assert_eq!(hit.normal, Vec3::Z);
        assert!(pick.cost.nodes > 1, "{:?}", pick.cost);
        assert!((1..100).contains(&pick.cost.triangles), "{:?}", pick.cost);
    }

    #[test]
    fn pick_passes_what_the_user_hides_but_not_the_files_own_hidden_collision() {
        let mut level = Level::built_in("courtyard");
        let hidden = BTreeSet::from(["paper-thin wall".to_string()]);
        let from = level.frame.local(vec3(-9.0, 1.0, 0.0).into());
        let picked = |level: &Level| {
            let hit = Pick::cast_visible(
                level,
                (&(&*level.tree).into(), &LevelState::default()),
                None,
                &hidden,
                from,
                Vec3::NEG_Z,
            )
            .hit
            .unwrap();
            level.names(hit.triangle).0.to_string()
        };
        assert_ne!(picked(&level), "paper-thin wall");
        std::sync::Arc::get_mut(&mut level.mesh).unwrap().hidden = hidden.clone();
        assert_eq!(picked(&level), "paper-thin wall");
    }
}
