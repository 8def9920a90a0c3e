//! Several trees, each with a pose and layers, and the same queries over all of them.

mod collider;
mod isometry;
#[cfg(test)]
mod tests;
mod view;

pub use collider::{Collider, Filter};
pub use isometry::Isometry;
pub use view::WorldView;

pub(crate) use isometry::Transform;
pub(crate) use view::{Placed, SphereTouch, TriangleId, bounds_of_segment};

use crate::bsp::ColliderId;

/// The colliders that bodies move among: a level, its doors and platforms, and other characters.
///
/// In each tick, call [`move_colliders`](Self::move_colliders) once, and then step the bodies. A query tests the
/// bounds of every collider, so keep what never moves in one tree.
///
/// ```
/// use bspwalk::geom::Triangle;
/// use bspwalk::glam::{Vec3, vec3};
/// use bspwalk::{Bsp, BuildOptions, Collider, Isometry, WalkState, Walker, WalkerSize, Wish, World};
///
/// let deck = Triangle::new(vec3(-2.0, 0.0, -2.0), vec3(0.0, 0.0, 2.0), vec3(2.0, 0.0, -2.0));
/// let mut world = World::new();
/// let lift = world.add(Collider::new(Bsp::build([deck], BuildOptions::default())?));
///
/// let mut walker = Walker::new(WalkerSize::default(), Vec3::Y)?;
/// let mut state = WalkState::at(Vec3::ZERO);
/// for tick in 0..=60 {
///     world.move_colliders([(lift, Isometry::from_translation(Vec3::NEG_Y * tick as f32 / 10.0))]);
///     state = walker.step_in(&world, state, Wish::default(), 1.0 / 60.0).state;
///     assert!(state.grounded);
/// }
/// assert!((state.feet.y + 6.0).abs() < 1e-3);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct World {
    /// In order of id.
    colliders: Vec<Collider>,
    next_id: u32,
}

impl World {
    /// A world with no colliders.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a collider, at rest. No id is ever given out twice.
    pub fn add(&mut self, collider: Collider) -> ColliderId {
        let id = ColliderId(self.next_id);
        self.next_id += 1;
        self.colliders.push(collider.with_id(id));
        id
    }

    /// Takes a collider out. `None` if it is not in this world.
    pub fn remove(&mut self, id: ColliderId) -> Option<Collider> {
        let mut collider = self.colliders.remove(collider::position_of(&self.colliders, id)?);
        collider.stop();
        Some(collider)
    }

    /// The collider with this id, unless it has been removed.
    pub fn get(&self, id: ColliderId) -> Option<&Collider> {
        Some(&self.colliders[collider::position_of(&self.colliders, id)?])
    }

    /// The same, to change its layers or to put it elsewhere.
    pub fn get_mut(&mut self, id: ColliderId) -> Option<&mut Collider> {
        let position = collider::position_of(&self.colliders, id)?;
        Some(&mut self.colliders[position])
    }

    /// Begins a tick, in which these colliders move to new poses and all others rest.
    ///
    /// Queries then see the new poses. A body's next step follows the moves: it rides on what it stands on, and is
    /// pushed by what runs into it. An id that has been removed is passed over, and so is a pose that is not finite.
    pub fn move_colliders(&mut self, poses: impl IntoIterator<Item = (ColliderId, Isometry)>) {
        self.colliders.iter_mut().for_each(Collider::stop);
        for (id, pose) in poses {
            if let Some(collider) = self.get_mut(id) {
                collider.move_to(pose);
            }
        }
    }

    /// All the colliders, to query or to move a body among.
    pub fn view(&self) -> WorldView<'_> {
        self.filtered(Filter::default())
    }

    /// The colliders that pass `filter`.
    pub fn filtered(&self, filter: Filter) -> WorldView<'_> {
        WorldView::new(None, &self.colliders, filter)
    }
}

impl<'a> From<&'a World> for WorldView<'a> {
    fn from(world: &'a World) -> Self {
        world.view()
    }
}
