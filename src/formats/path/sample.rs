//! One sample of a log, and how the two readers put it together from its values.

use std::borrow::Cow;

use anyhow::{Result, anyhow, bail};
use glam::{DVec3, Vec3};

use super::fields::Field;
use crate::text::quoted;

/// What a game logs for no platform, besides false.
const NOTHING: [&str; 6] = ["none", "null", "<null>", "<object#null>", "nil", "-1"];

/// One row of a log, in the game's own axes and units.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Sample {
    pub time: f64,
    pub position: DVec3,
    /// What the game handed to its move.
    pub velocity: Option<Vec3>,
    pub grounded: Option<bool>,
    pub crouched: bool,
    /// Whether the game put the body here, as at a respawn.
    pub teleport: bool,
    /// Whether the body rides, swims or climbs, or is pushed or stopped by something that the level lacks.
    pub is_forced: bool,
    pub mode: Option<LoggedMode>,
    pub sphere_radius: Option<f32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum LoggedMode {
    Walk,
    Fly,
    Noclip,
}

/// A sample as a reader gives it. Its own time is not set yet.
#[derive(Default)]
pub struct Row {
    pub line: u64,
    pub time: Option<f64>,
    /// The name of what it rides on.
    pub platform: Option<String>,
    sample: Sample,
    position: [Option<f64>; 3],
    velocity: [Option<f64>; 3],
}

/// A cell of a table, or a value of JSON.
pub enum Value<'a> {
    Number(f64),
    Text(Cow<'a, str>),
}

impl Value<'_> {
    fn number(&self) -> Option<f64> {
        let number = match self {
            Self::Number(number) => Ok(*number),
            Self::Text(text) => text.parse().or_else(|_| text.trim_matches('"').replace(',', ".").parse()),
        };
        number.ok().filter(|number| number.is_finite())
    }

    fn is_one_of(&self, words: &[&str]) -> bool {
        matches!(self, Self::Text(text) if words.iter().any(|word| word.eq_ignore_ascii_case(text)))
    }

    fn flag(&self) -> Option<bool> {
        // Spreadsheets translate the two words.
        let is_true = self.is_one_of(&["true", "yes", "wahr", "vrai", "verdadero"]);
        if is_true || self.is_one_of(&["false", "no", "falsch", "faux", "falso"]) {
            return Some(is_true);
        }
        self.number().map(|number| number != 0.0)
    }

    fn refusal(&self, name: &str, expected: &str) -> anyhow::Error {
        let text = match self {
            Self::Number(number) => number.to_string(),
            Self::Text(text) => quoted(text),
        };
        anyhow!("{} has {text}, which is not {expected}", quoted(name))
    }
}

impl Row {
    pub fn on_line(line: u64) -> Self {
        Self { line, ..Self::default() }
    }

    /// `name` is the log's own for the field. A time is left in the log's unit.
    pub fn set(&mut self, field: Field, name: &str, value: &Value) -> Result<()> {
        let number = || value.number().ok_or_else(|| value.refusal(name, "a number"));
        let flag = || value.flag().ok_or_else(|| value.refusal(name, "true, false, 1 or 0"));
        let sample = &mut self.sample;
        match field {
            Field::Time => self.time = Some(number()?),
            Field::Position(Some(axis)) => self.position[axis] = Some(number()?),
            Field::Velocity(Some(axis)) => self.velocity[axis] = Some(number()?),
            Field::Position(None) | Field::Velocity(None) => return Err(value.refusal(name, "three numbers")),
            Field::Grounded => sample.grounded = Some(flag()?),
            Field::Crouched => sample.crouched = flag()?,
            Field::Teleport => sample.teleport = flag()?,
            Field::Pushed => sample.is_forced |= flag()?,
            Field::SphereRadius => sample.sphere_radius = Some(number()? as f32),
            Field::Platform if value.is_one_of(&NOTHING) || value.number() == Some(-1.0) => {}
            Field::Platform => {
                sample.is_forced |= value.flag().unwrap_or(true);
                if let (Value::Text(text), None) = (value, value.flag()) {
                    self.platform = Some(text.to_string());
                }
            }
            Field::Mode if value.is_one_of(&["swim", "swimming", "climb", "climbing", "ladder", "MOVE_Swimming"]) => {
                sample.is_forced = true
            }
            Field::Mode if value.is_one_of(&["fly"]) => sample.mode = Some(LoggedMode::Fly),
            Field::Mode if value.is_one_of(&["noclip"]) => sample.mode = Some(LoggedMode::Noclip),
            // A capsule that flies, as Unreal's does, obeys none of a walker's rules.
            Field::Mode if value.is_one_of(&["flying", "MOVE_Flying"]) => sample.is_forced = true,
            Field::Mode => sample.mode = Some(LoggedMode::Walk),
        }
        Ok(())
    }

    pub fn sample(&self) -> Result<Sample> {
        let vector = |axes: [Option<f64>; 3], field: fn(Option<usize>) -> Field| match axes {
            [Some(x), Some(y), Some(z)] => Ok(DVec3::new(x, y, z)),
            [None, None, None] => bail!("it has no {}", field(None).name()),
            _ => bail!("{} has no value", field(axes.iter().position(Option::is_none)).name()),
        };
        let has_velocity = self.velocity.iter().any(Option::is_some);
        let velocity = has_velocity.then(|| vector(self.velocity, Field::Velocity)).transpose()?;
        Ok(Sample {
            position: vector(self.position, Field::Position)?,
            velocity: velocity.map(|velocity| velocity.as_vec3()),
            ..self.sample
        })
    }
}
