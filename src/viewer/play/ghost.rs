//! A ghost that gets the player's inputs as they happen.

use std::collections::VecDeque;

use crate::inspect::body::{draw_body, draw_trail};
use crate::inspect::draw::DrawList;
use crate::inspect::palette;
use crate::sim::ghost::Ghost;
use crate::sim::{Input, State};

/// How many ticks of a path are drawn behind a body, and in a paused history ahead of it too.
pub const TRAIL_TICKS: usize = 300;

pub struct LiveGhost {
    pub ghost: Ghost,
    /// The ticks since the ghost set out.
    pub age: usize,
    /// Each state, with whether a teleport led to it.
    trail: VecDeque<(bool, State)>,
}

impl LiveGhost {
    pub fn new(ghost: Ghost, age: usize) -> Self {
        Self { ghost, age, trail: VecDeque::new() }
    }

    pub fn tick(&mut self, input: &Input) {
        let Ghost { sim, level, settings } = &mut self.ghost;
        sim.tick(level, &settings.input_for(input), &mut ());
        self.age += 1;
        if self.trail.len() == TRAIL_TICKS {
            self.trail.pop_front();
        }
        self.trail.push_back((input.teleport.is_some(), sim.state.clone()));
    }

    pub fn draw(&self, list: &mut DrawList) {
        draw_trail(&self.ghost.level, self.trail.iter().cloned(), palette::GHOST, list);
        draw_body(&self.ghost.level, &self.ghost.sim.state, palette::GHOST, list);
    }
}
