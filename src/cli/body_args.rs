//! The flags that choose the body, and where a check starts it.

use anyhow::{Result, ensure};
use clap::{Arg, ArgMatches, Args, Command, FromArgMatches};
use glam::DVec3;

use super::level_args::warn;
use super::values::{length, one_of, point};
use crate::check::CheckSettings;
use crate::level::{Frame, Length, Level, Start, locate_spawn, starts_of_a_check};
use crate::names::Named;
use crate::setup::Setup;
use crate::sim::presets::Preset;
use crate::sim::{Bodies, BodyConfig, BodyOverrides, Mode, SPEED, WalkerOverrides, WalkerSetting};

const HEADING: &str = "Body options (lengths in the file's units, or in metres as in 0.4m)";

#[derive(Clone, Copy, Default, PartialEq, Args)]
#[command(next_help_heading = HEADING)]
pub struct BodyOptions {
    /// How to move [default: fly, or walk if one of a walker's sizes is given]
    #[arg(long, ignore_case = true)]
    pub mode: Option<Mode>,
    #[command(flatten)]
    sizes: SizeOptions,
}

#[derive(Default, PartialEq, Args)]
pub struct CheckOptions {
    /// Where the walker's feet start [default: the level's own starts, or under the spawn]
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = point)]
    start: Option<DVec3>,
    #[command(flatten)]
    sizes: SizeOptions,
}

#[derive(Clone, Copy, Default, PartialEq, Args)]
#[command(next_help_heading = HEADING)]
struct SizeOptions {
    /// Start from the sizes, speed and gravity of an engine's default character [default: a map's own game]
    #[arg(long, ignore_case = true, value_parser = one_of::<Preset>())]
    preset: Option<Preset>,
    #[command(flatten)]
    walker: WalkerOverrides<Length>,
    /// How fast the body moves, as a length a second [default: 4m]
    #[arg(long, value_name = "LENGTH", allow_hyphen_values = true, value_parser = length)]
    speed: Option<Length>,
}

/// A flag for each of a walker's settings.
impl Args for WalkerOverrides<Length> {
    fn augment_args(command: Command) -> Command {
        command.args(WalkerSetting::all().map(|setting| {
            let flag = Arg::new(setting.name()).long(setting.name().replace('_', "-")).help(setting.row().flag_help);
            if setting.has_unit() {
                let parse = move |text: &str| match setting.infinite_word() {
                    Some(word) if word.eq_ignore_ascii_case(text) => Ok(Length::Units(f32::INFINITY)),
                    _ => length(text),
                };
                flag.value_name("LENGTH").allow_hyphen_values(true).value_parser(parse)
            } else {
                // A bare number is never converted.
                flag.value_name("DEGREES")
                    .allow_negative_numbers(true)
                    .value_parser(|text: &str| text.parse().map(Length::Units))
            }
        }))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl FromArgMatches for WalkerOverrides<Length> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        Ok(Self::from_fn(|setting| matches.get_one(setting.name()).copied()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?.or(*self);
        Ok(())
    }
}

impl SizeOptions {
    /// `--radius` sizes the body of `mode`, and leaves the other one alone.
    fn applied_to(&self, defaults: Bodies, mode: Mode, frame: &Frame) -> Result<Bodies> {
        let mut walker = WalkerOverrides::from_fn(|setting| self.walker.get(setting).map(|value| value.units(frame)));
        let mut sphere_radius = None;
        if mode != Mode::Walk {
            sphere_radius = walker.get(WalkerSetting::Radius);
            walker = walker.with(WalkerSetting::Radius, None);
        }
        let defaults = self.preset.map_or(defaults, |preset| defaults.with_preset(preset, frame));
        BodyOverrides { mode: Some(mode), solver: None, sphere_radius, walker, speed: self.speed(frame)? }
            .applied_to(defaults)
    }

    /// In metres a second.
    fn speed(&self, frame: &Frame) -> Result<Option<f32>> {
        let speed = match self.speed {
            Some(Length::Units(units)) => frame.metres(units),
            Some(Length::Metres(metres)) => metres,
            None => return Ok(None),
        };
        ensure!(
            SPEED.contains(&speed),
            "the speed must be from {} to {} m/s, but it is {speed} m/s; a bare number is in the file's units, and 4m is in metres",
            SPEED.start(),
            SPEED.end()
        );
        Ok(Some(speed))
    }

    /// Whether a flag is given that only a walker has.
    fn implies_walking(&self) -> bool {
        self.preset.is_some() || self.walker.given().any(|(setting, _)| setting != WalkerSetting::Radius)
    }
}

impl BodyOptions {
    pub fn preset(&self) -> Option<Preset> {
        self.sizes.preset
    }

    /// `defaults`, with what the flags give replaced.
    pub fn applied_to(&self, defaults: Bodies, frame: &Frame) -> Result<Bodies> {
        let mode = self.mode.unwrap_or(if self.sizes.implies_walking() { Mode::Walk } else { defaults.mode });
        self.sizes.applied_to(defaults, mode, frame)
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

impl CheckOptions {
    pub fn preset(&self) -> Option<Preset> {
        self.sizes.preset
    }

    pub fn settings(&self, level: &Level, setup: &Setup) -> Result<CheckSettings> {
        let bodies = self.sizes.applied_to(setup.bodies(level)?, Mode::Walk, &level.frame)?;
        let starts = match self.start {
            Some(start) => vec![Start::given(level.frame.local(start))],
            None => {
                let spawn = locate_spawn(level);
                let starts = starts_of_a_check(level, || spawn.pose.eye)?;
                warn(&level.source, &spawn.warnings, ", which `info --json` lists");
                starts
            }
        };
        CheckSettings::new(level, &starts, bodies.walker, bodies.speed)
    }
}
