//! What every side's character controller does, and the bodies that it moves.

use anyhow::Result;
use bspwalk::WalkerSize;
use bspwalk::glam::Vec3;

pub const TICK: f32 = 1.0 / 60.0;

#[derive(Clone, Copy, Debug)]
pub enum Body {
    /// A sphere of this radius.
    Fly(f32),
    Walk(WalkerSize),
}

impl Body {
    pub fn radius(self) -> f32 {
        match self {
            Self::Fly(radius) => radius,
            Self::Walk(size) => size.radius,
        }
    }

    /// The centres of balls that about fill the body. They are at most half a radius apart.
    pub fn balls(self, position: Vec3) -> impl Iterator<Item = Vec3> {
        let (lowest, length) = match self {
            Self::Fly(_) => (0.0, 0.0),
            Self::Walk(size) => (size.radius, size.height - 2.0 * size.radius),
        };
        let gaps = (2.0 * length / self.radius()).ceil();
        (0..=gaps as u32).map(move |ball| position + Vec3::Y * (lowest + length * ball as f32 / gaps.max(1.0)))
    }
}

pub struct Trip {
    pub body: Body,
    pub start: Vec3,
    /// One for each tick.
    pub velocities: Vec<Vec3>,
}

pub struct Moved {
    /// A sphere's centre or a walker's feet, as every position of a body is.
    pub position: Vec3,
    pub grounded: bool,
}

/// Moves a body for one tick at a velocity.
pub type Mover<'a> = Box<dyn FnMut(Vec3) -> Moved + 'a>;

/// A level, as one side holds it.
pub trait Controller {
    /// Makes a body at `start`. This is not timed.
    fn spawn(&mut self, body: Body, start: Vec3) -> Result<Mover<'_>>;
}
