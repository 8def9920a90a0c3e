//! The keys of one move from place to place, in a form that is small and that replays exactly.

use std::f32::consts::TAU;

use glam::Vec3;
use serde::Serialize;

use crate::level::Frame;
use crate::sim::rules::Controls;
use crate::sim::{Input, Sim};

/// What a player must do to get somewhere. Each includes the ones before it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Effort {
    #[default]
    Walk,
    Crouch,
    Jump,
}

/// A horizontal direction, in 256ths of a turn.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Heading(pub u8);

impl Heading {
    /// The eight that are tried from every place. Those along the cells' axes come first, since they make the shortest moves.
    pub const MAIN: [Self; 8] = [Self(0), Self(128), Self(64), Self(192), Self(32), Self(160), Self(96), Self(224)];

    pub fn direction(self, frame: &Frame) -> Vec3 {
        frame.direction(f32::from(self.0) / 256.0 * TAU, 0.0)
    }
}

/// A set of the [main](Heading::MAIN) headings.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Headings(u8);

impl Headings {
    pub const ALL: Self = Self(u8::MAX);

    pub fn insert(&mut self, heading: Heading) {
        self.0 |= 1 << (heading.0 / 32);
    }

    pub fn contains(self, heading: Heading) -> bool {
        self.0 & 1 << (heading.0 / 32) != 0
    }

    #[must_use]
    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[must_use]
    pub fn filter(self, mut keeps: impl FnMut(Heading) -> bool) -> Self {
        let mut kept = Self::default();
        self.iter().filter(|heading| keeps(*heading)).for_each(|heading| kept.insert(heading));
        kept
    }

    pub fn is_empty(self) -> bool {
        self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Heading> {
        Heading::MAIN.into_iter().filter(move |heading| self.contains(*heading))
    }
}

/// What is pressed in one tick.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Keys {
    pub heading: Option<Heading>,
    pub jump: bool,
    pub crouch: bool,
}

impl Keys {
    /// The same keys in the next tick. The jump key is only tapped.
    #[must_use]
    pub fn held(self) -> Self {
        Self { jump: false, ..self }
    }

    /// Zero if no heading is held.
    pub fn direction(self, frame: &Frame) -> Vec3 {
        self.heading.map_or(Vec3::ZERO, |heading| heading.direction(frame))
    }

    /// The next tick's input for `sim`, by the rules of play.
    pub fn input(self, sim: &Sim, frame: &Frame, speed: f32) -> Input {
        sim.input_for(self.controls(sim, self.direction(frame)), speed)
    }

    /// The checker sprints while it is crouched, which gives the running speed. Creeping would only take more ticks.
    pub fn controls(self, sim: &Sim, direction: Vec3) -> Controls {
        Controls { direction, jump: self.jump, crouch: self.crouch, sprint: sim.state.crouched }
    }
}

/// Up to three legs, each of keys that are held for a number of ticks. Unused legs have no ticks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct KeySequence([(Keys, u16); 3]);

impl KeySequence {
    /// Adds ticks. New keys need [room](Self::has_room).
    pub fn push(&mut self, keys: Keys, count: u16) {
        let used = self.0.iter().take_while(|(_, ticks)| *ticks > 0).count();
        match self.0[..used].last_mut() {
            Some((last, ticks)) if last.held() == keys => *ticks = ticks.saturating_add(count),
            _ => self.0[used] = (keys, count),
        }
    }

    /// Whether the keys can change once more.
    pub fn has_room(&self) -> bool {
        self.0[2].1 == 0
    }

    pub fn effort(&self) -> Effort {
        if self.0.iter().any(|(keys, _)| keys.jump) {
            Effort::Jump
        } else if self.0.iter().any(|(keys, _)| keys.crouch) {
            Effort::Crouch
        } else {
            Effort::Walk
        }
    }

    /// The keys of each tick.
    pub fn ticks(self) -> impl Iterator<Item = Keys> {
        let leg =
            |(keys, ticks): (Keys, u16)| std::iter::once(keys).chain(std::iter::repeat(keys.held())).take(ticks.into());
        self.0.into_iter().flat_map(leg)
    }
}
