//! From a file to inputs that are known to make sense.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec3, Vec3};
use serde::Deserialize;

use super::{Body, Entry, Recording, Set, StartState, Tree, VERSION};
use crate::level::{Frame, Level, Request, Source, TreeChoice};
use crate::sim::{Input, Setup, State, TICK_RATE};
use crate::text::grouped;
use crate::{WalkerSize, files, text};

const MAX_BYTES: u64 = 256 << 20;
const MAX_TICKS: u64 = 10_000_000;

/// Far past any level, and small enough that sums over all ticks stay finite in `f32`.
const MAX_NUMBER: f64 = 1e20;

/// A recording in a level's own terms, checked from end to end.
pub struct Script {
    pub start: State,
    pub tick_rate: f32,
    runs: Vec<(u32, Input)>,
}

impl Script {
    /// One for each tick.
    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        self.runs.iter().flat_map(|&(ticks, first)| {
            std::iter::once(first).chain(std::iter::repeat(first.held())).take(ticks as usize)
        })
    }
}

impl Recording {
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(&text::decode(&files::read(path, MAX_BYTES)?))
    }

    pub(super) fn parse(json: &str) -> Result<Self> {
        // The version comes first, so that a later format is not refused for its new fields.
        #[derive(Deserialize)]
        struct Header {
            version: u64,
        }
        let Header { version } = serde_json::from_str(json).context("this is not a recording")?;
        ensure!(
            version == VERSION,
            "this is a recording of version {version}, and this program reads version {VERSION}"
        );
        let recording: Self = serde_json::from_str(json)?;
        let ticks: u64 = recording.inputs.iter().map(|entry| u64::from(entry.ticks.unwrap_or(1))).sum();
        ensure!(ticks <= MAX_TICKS, "it has {ticks} ticks, over the limit of {}", grouped(MAX_TICKS as usize));
        Ok(recording)
    }

    /// The level to run in, for a recording that lies at `path`.
    pub fn request(&self, path: &Path) -> Request {
        let Tree { builder, cut_weight, unbalance_weight } = self.tree;
        let builder = builder.map(|named| named.0);
        let source = Source::named(&self.level, path.parent().unwrap_or(path));
        let tree = TreeChoice { builder, cut_weight, unbalance_weight };
        Request {
            source,
            up: self.up,
            scale: self.scale,
            never_guess: true,
            tree,
            exclude: self.exclude.clone(),
            also_exclude: Vec::new(),
        }
    }

    pub fn check_level_is_there(source: &Source) -> Result<()> {
        let is_there = !matches!(source, Source::File(path) if !path.exists());
        ensure!(
            is_there,
            "its level, {source}, is missing; put it there, or name another with `bspwalk replay --level`"
        );
        Ok(())
    }

    pub fn warning_about(&self, level: &Level) -> Option<String> {
        let has_changed = self.level_hash.as_ref().is_some_and(|hash| *hash != level.hash());
        has_changed.then(|| format!("{} has changed since this was recorded, so the path may differ", level.source))
    }

    pub fn script(&self, frame: &Frame) -> Result<Script> {
        let tick_rate = self.tick_rate.unwrap_or(TICK_RATE);
        ensure!((0.1..=1e6).contains(&tick_rate), "tick_rate must be from 0.1 to 1,000,000, but it is {tick_rate}");
        let mut said = Set { mode: self.mode, solver: self.solver, body: self.body };
        let (position, setup) = (vector("start", self.start - frame.origin)?, said.setup(frame)?);
        let StartState { vertical_speed, grounded, crouched } = self.start_state;
        vector("vertical_speed", DVec3::splat(vertical_speed.into()))?;
        let start = State { setup, position, vertical_speed, grounded, crouched };
        let mut convert = |entry: &Entry| {
            let ticks = entry.ticks.unwrap_or(1);
            if ticks == 0 && (entry.set.is_some() || entry.teleport.is_some()) {
                bail!("set and teleport need at least one tick to take effect in");
            }
            said = entry.set.map_or(said, |set| set.over(said));
            let set = entry.set.map(|_| said.setup(frame)).transpose()?;
            let teleport = entry.teleport.map(|point| vector("teleport", point - frame.origin)).transpose()?;
            Ok((
                ticks,
                Input {
                    velocity: vector("velocity", entry.velocity)?,
                    jump: entry.jump,
                    crouch: entry.crouch,
                    look: entry.look.filter(|look| look.is_finite()),
                    set,
                    teleport,
                },
            ))
        };
        let runs = (1..).zip(&self.inputs).map(|(n, entry)| convert(entry).with_context(|| format!("input {n}")));
        Ok(Script { start, tick_rate, runs: runs.collect::<Result<_>>()? })
    }
}

impl Set {
    /// What is said here, and otherwise what `old` said.
    fn over(self, old: Self) -> Self {
        let (new, before) = (self.body, old.body);
        let body = Body {
            radius: new.radius.or(before.radius),
            height: new.height.or(before.height),
            step_height: new.step_height.or(before.step_height),
            max_slope: new.max_slope.or(before.max_slope),
            jump_height: new.jump_height.or(before.jump_height),
        };
        Self { mode: self.mode.or(old.mode), solver: self.solver.or(old.solver), body }
    }

    /// What is not said has the mode's default.
    fn setup(self, frame: &Frame) -> Result<Setup> {
        let (Setup { mode, solver, size }, body) = (Setup::new(self.mode.unwrap_or_default(), frame), self.body);
        let size = WalkerSize {
            radius: body.radius.unwrap_or(size.radius),
            height: body.height.unwrap_or(size.height),
            step_height: body.step_height.unwrap_or(size.step_height),
            max_slope: body.max_slope.unwrap_or(size.max_slope),
            jump_height: body.jump_height.unwrap_or(size.jump_height),
            ..size
        };
        let setup = Setup { mode, solver: self.solver.map_or(solver, |named| named.0), size };
        setup.check().map(|()| setup)
    }
}

fn vector(name: &str, value: DVec3) -> Result<Vec3> {
    ensure!(value.abs().max_element() <= MAX_NUMBER, "{name} has a number beyond {MAX_NUMBER:e}");
    Ok(value.as_vec3())
}
