//! The flags that choose the body.

use anyhow::{Result, ensure};

use super::values::length;
use crate::WalkerSize;
use crate::level::{Frame, Length};
use crate::sim::presets::Preset;
use crate::sim::{Bodies, BodyConfig, Mode, SPEED, SphereConfig, WalkerConfig};

const HEADING: &str = "Body options (lengths in the file's units, or in metres as in 0.4m)";

#[derive(Clone, Copy, Default, PartialEq, clap::Args)]
#[command(next_help_heading = HEADING)]
pub struct BodyOptions {
    /// How to move [default: fly, or walk if one of a walker's sizes is given]
    #[arg(long, ignore_case = true)]
    pub mode: Option<Mode>,
    #[command(flatten)]
    sizes: SizeOptions,
}

#[derive(Clone, Copy, Default, PartialEq, clap::Args)]
#[command(next_help_heading = HEADING)]
pub struct SizeOptions {
    /// Start from the sizes, speed and gravity of an engine's default character [default: quake in a Quake map]
    #[arg(long, ignore_case = true, value_parser = super::values::one_of::<Preset>())]
    preset: Option<Preset>,
    /// The body's radius [default: 0.35m walking; flying, 0.3m, or 0.5m in a built-in scene or with verify]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, value_parser = length)]
    radius: Option<Length>,
    /// The walker's height [default: 1.8m]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, value_parser = length)]
    height: Option<Length>,
    /// The highest ledge that it walks up [default: 0.3m]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, value_parser = length)]
    step_height: Option<Length>,
    /// The steepest slope that it stands on [default: 45]
    #[arg(long, value_name = "DEGREES", allow_negative_numbers = true)]
    max_slope: Option<f32>,
    /// How high it jumps [default: 1m]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, value_parser = length)]
    jump_height: Option<Length>,
    /// Its downward acceleration, as a length a second squared [default: 9.81m]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, value_parser = length)]
    gravity: Option<Length>,
    /// How fast the body moves, as a length a second [default: 4m]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, value_parser = length)]
    speed: Option<Length>,
}

impl BodyOptions {
    /// `defaults`, with what the flags give replaced. `--radius` sizes the body of the mode that the window starts in.
    pub fn applied_to(&self, defaults: Bodies, frame: &Frame) -> Result<Bodies> {
        let sizes = self.sizes;
        let sizes_a_walker = sizes.preset.is_some()
            || sizes.max_slope.is_some()
            || sizes.height.or(sizes.step_height).or(sizes.jump_height).or(sizes.gravity).is_some();
        let mode = self.mode.unwrap_or(if sizes_a_walker { Mode::Walk } else { defaults.mode });
        let speed = sizes.speed(defaults, frame)?;
        let sphere = match sizes.radius.filter(|_| mode != Mode::Walk) {
            Some(radius) => SphereConfig::new(radius.units(frame), defaults.sphere.solver)?,
            None => defaults.sphere,
        };
        let walker =
            SizeOptions { radius: sizes.radius.filter(|_| mode == Mode::Walk), ..sizes }.walker(defaults, frame)?;
        Ok(Bodies { mode, sphere, walker, speed })
    }

    /// These flags for the body of a logged path, which walks unless `--mode fly` is given.
    pub fn for_path(self) -> Result<Self> {
        ensure!(self.mode != Some(Mode::Noclip), "nothing stops a body in noclip; give --mode walk or --mode fly");
        Ok(Self { mode: self.mode.or(Some(Mode::Walk)), ..self })
    }

    /// A recorded body, with what the flags give replaced. It keeps its mode unless `--mode` is given.
    pub fn overriding(&self, body: BodyConfig, frame: &Frame) -> Result<BodyConfig> {
        ensure!(self.sizes.speed.is_none(), "--speed does not apply, since each input has its own velocity");
        let mut bodies = Bodies::default_for(frame);
        bodies.select(body);
        Ok(Self { mode: self.mode.or(Some(body.mode())), ..*self }.applied_to(bodies, frame)?.current())
    }
}

impl SizeOptions {
    pub fn walker(&self, defaults: Bodies, frame: &Frame) -> Result<WalkerConfig> {
        let or = |given: Option<Length>, default: f32| given.map_or(default, |given| given.units(frame));
        let base = self.preset.map_or(defaults.walker.size(), |preset| preset.size().scaled(frame.units(1.0)));
        Ok(WalkerConfig::new(WalkerSize {
            radius: or(self.radius, base.radius),
            height: or(self.height, base.height),
            step_height: or(self.step_height, base.step_height),
            max_slope: self.max_slope.unwrap_or(base.max_slope),
            jump_height: or(self.jump_height, base.jump_height),
            gravity: or(self.gravity, base.gravity),
        })?)
    }

    /// In metres a second.
    pub fn speed(&self, defaults: Bodies, frame: &Frame) -> Result<f32> {
        let speed = match self.speed {
            Some(Length::Units(units)) => frame.metres(units),
            Some(Length::Metres(metres)) => metres,
            None => self.preset.map_or(defaults.speed, Preset::speed),
        };
        ensure!(
            SPEED.contains(&speed),
            "the speed must be from {} to {} m/s, but it is {speed} m/s; a bare number is in the file's units, and 4m is in metres",
            SPEED.start(),
            SPEED.end()
        );
        Ok(speed)
    }
}
