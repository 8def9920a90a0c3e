//! The keys that steer the body while they are held.

use std::collections::HashSet;

use glam::Vec3;
use winit::keyboard::KeyCode;

/// Where the held keys lead.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Steering {
    /// Right, up and forward, each from -1 to 1.
    pub direction: Vec3,
    pub is_fast: bool,
}

/// The steering keys that are down. They go by position, so WASD is ZQSD on a French keyboard.
#[derive(Default)]
pub struct HeldKeys {
    down: HashSet<KeyCode>,
    /// Pressed since the last tick. A tap between two slow frames must not be lost.
    pressed_since_tick: HashSet<KeyCode>,
}

const FORWARD: &[KeyCode] = &[KeyCode::KeyW, KeyCode::ArrowUp];
const BACK: &[KeyCode] = &[KeyCode::KeyS, KeyCode::ArrowDown];
const LEFT: &[KeyCode] = &[KeyCode::KeyA, KeyCode::ArrowLeft];
const RIGHT: &[KeyCode] = &[KeyCode::KeyD, KeyCode::ArrowRight];
const UP: &[KeyCode] = &[KeyCode::Space, KeyCode::KeyE];
const DOWN: &[KeyCode] = &[KeyCode::KeyC, KeyCode::KeyQ];
const FASTER: &[KeyCode] = &[KeyCode::ShiftLeft, KeyCode::ShiftRight];
const ARROWS: &[KeyCode] = &[KeyCode::ArrowUp, KeyCode::ArrowDown, KeyCode::ArrowLeft, KeyCode::ArrowRight];

/// Which of the steering keys steer in a tab. The others are free for its shortcuts.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SteeringKeys {
    All,
    AllButArrowsAndSpace,
    None,
}

impl SteeringKeys {
    pub fn contains(self, key: KeyCode) -> bool {
        let steers = [FORWARD, BACK, LEFT, RIGHT, UP, DOWN, FASTER].iter().any(|keys| keys.contains(&key));
        match self {
            Self::All => steers,
            Self::AllButArrowsAndSpace => steers && !ARROWS.contains(&key) && key != KeyCode::Space,
            Self::None => false,
        }
    }
}

impl HeldKeys {
    pub fn press(&mut self, key: KeyCode) {
        self.down.insert(key);
        self.pressed_since_tick.insert(key);
    }

    pub fn release(&mut self, key: KeyCode) {
        self.down.remove(&key);
    }

    pub fn release_all(&mut self) {
        *self = Self::default();
    }

    /// Call once a tick has used the steering.
    pub fn mark_used(&mut self) {
        self.pressed_since_tick.clear();
    }

    pub fn steering(&self) -> Steering {
        let held =
            |keys: &[KeyCode]| keys.iter().any(|key| self.down.contains(key) || self.pressed_since_tick.contains(key));
        let axis = |more, less| f32::from(held(more)) - f32::from(held(less));
        let direction = Vec3::new(axis(RIGHT, LEFT), axis(UP, DOWN), axis(FORWARD, BACK));
        Steering { direction, is_fast: held(FASTER) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_keys_for_one_direction_do_not_add_up_or_release_each_other() {
        let mut keys = HeldKeys::default();
        keys.press(KeyCode::KeyW);
        keys.press(KeyCode::ArrowUp);
        assert_eq!(keys.steering().direction, Vec3::Z);
        keys.release(KeyCode::KeyW);
        keys.mark_used();
        assert_eq!(keys.steering().direction, Vec3::Z);
    }

    #[test]
    fn tap_lasts_until_a_tick_has_used_it() {
        let mut keys = HeldKeys::default();
        keys.press(KeyCode::KeyD);
        keys.release(KeyCode::KeyD);
        assert_eq!(keys.steering().direction, Vec3::X);
        keys.mark_used();
        assert_eq!(keys.steering().direction, Vec3::ZERO);
    }
}
