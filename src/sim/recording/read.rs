//! Reading a recording, and checking every value in it.

use std::collections::HashMap;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use glam::{DVec3, Vec3};
use serde::Deserialize;

use super::schema::{Entry, LevelStart, RecordingFile, Set, StartState, Tree, VERSION};
use crate::Progress;
use crate::entity::{EntityId, LevelState};
use crate::files::{Files, decode_text};
use crate::formats::CollisionRules;
use crate::level::{Frame, Level, LevelRequest, Source, TreeChoice};
use crate::sim::history::{self, History, MAX_TICK_RATE};
use crate::sim::{BodyConfig, Input, Sim, State, TICK_RATE};
use crate::task::report_and_yield;
use crate::text::{grouped, length, quoted};

const MAX_BYTES: u64 = 256 << 20;
const MAX_TICKS: u64 = 10_000_000;

/// Far past any level, and small enough that sums over all ticks stay finite in `f32`.
const MAX_NUMBER: f64 = 1e20;

/// A later clock would be too coarse for a tick.
const MAX_SECONDS: f64 = 1e9;

/// A replay that ends within this many radii of the recorded end has taken the same path.
const SAME_END: f32 = 0.01;

/// A recording that has been checked in full, with its positions measured from the level's origin.
pub struct Script {
    pub start: State,
    pub tick_rate: f32,
    runs: Vec<(u32, Input)>,
}

impl Script {
    /// Replaces the body at the start and at each change. Returns whether any is another now.
    pub fn replace_bodies(&mut self, up: Vec3, replace: impl Fn(BodyConfig) -> Result<BodyConfig>) -> Result<bool> {
        let first = replace(self.start.body)?;
        let mut has_changed = first != self.start.body;
        self.start = self.start.before_move(&Input { body: Some(first), ..Input::default() }, up);
        for body in self.runs.iter_mut().filter_map(|(_, input)| input.body.as_mut()) {
            let new = replace(*body)?;
            has_changed |= std::mem::replace(body, new) != new;
        }
        Ok(has_changed)
    }

    /// Runs every tick, for the window to play.
    pub async fn run(&self, level: &Level, progress: &Progress) -> Result<History> {
        let count = self.inputs().take(history::MAX_TICKS + 1).count();
        ensure!(
            count <= history::MAX_TICKS && self.tick_rate <= MAX_TICK_RATE,
            "the window plays at most {} ticks, and {MAX_TICK_RATE} a second; run this with `bspwalk replay`",
            grouped(history::MAX_TICKS)
        );
        let mut sim = Sim::new(self.start.clone(), self.tick_rate);
        let mut ticks = Vec::with_capacity(count);
        for input in self.inputs() {
            report_and_yield(progress, ticks.len(), count).await;
            sim.tick(level, &input, &mut ());
            ticks.push((input, sim.state.clone()));
        }
        Ok(History::of_ticks(self.start.clone(), self.tick_rate, ticks))
    }

    /// The input of each tick.
    pub fn inputs(&self) -> impl Iterator<Item = Input> {
        self.runs.iter().flat_map(|&(ticks, first)| {
            std::iter::once(first).chain(std::iter::repeat(first.held())).take(ticks as usize)
        })
    }
}

/// A recording that has been parsed. It is checked further once its level is open.
pub struct Recording(RecordingFile);

impl Recording {
    pub fn read(files: &dyn Files, path: &Path) -> Result<Self> {
        Self::parse(&decode_text(&files.read(path, MAX_BYTES)?))
    }

    pub(super) fn parse(json: &str) -> Result<Self> {
        // The version comes first, so that a later format is not refused for its new fields.
        #[derive(Deserialize)]
        struct Header {
            version: u64,
        }
        let Header { version } = serde_json::from_str(json).context("this is not a recording")?;
        ensure!(
            (1..=VERSION).contains(&version),
            "this is a recording of version {version}, and this program reads versions 1 to {VERSION}"
        );
        let recording: RecordingFile = serde_json::from_str(json)?;
        ensure!(
            !recording.level.as_os_str().is_empty(),
            "its `level` is empty; write the path of a level there, or a built-in scene's name"
        );
        let ticks: u64 = recording.inputs.iter().map(|entry| u64::from(entry.ticks.unwrap_or(1))).sum();
        ensure!(ticks <= MAX_TICKS, "it has {ticks} ticks, over the limit of {}", grouped(MAX_TICKS as usize));
        Ok(Self(recording))
    }

    /// The level to run in, for a recording that lies at `path`.
    pub fn request(&self, files: &dyn Files, path: &Path) -> LevelRequest {
        let Tree { builder, cut_weight, unbalance_weight } = self.0.tree;
        let builder = builder.map(|named| named.0);
        let source = Source::named(files, &self.0.level, path.parent().unwrap_or(path));
        let tree = TreeChoice { builder, cut_weight, unbalance_weight };
        let excluded = self.0.exclude.iter().flatten().map(|name| (name.clone(), false));
        LevelRequest {
            source,
            up: self.0.up,
            scale: self.0.scale,
            never_guess: true,
            tree,
            // In version 1, `exclude` is the whole list of what is not solid.
            collision: self
                .0
                .collision
                .or((self.0.version == 1 && self.0.exclude.is_some()).then_some(CollisionRules::All)),
            game_mode: self.0.game_mode,
            solid_switches: excluded.chain(self.0.solid.iter().map(|name| (name.clone(), true))).collect(),
            roles: self.0.roles.clone(),
            // The window may have passed over the same faults when it made the recording.
            forgives_roles: true,
            ..LevelRequest::default()
        }
    }

    pub fn check_level_is_there(files: &dyn Files, source: &Source) -> Result<()> {
        let is_there = source.file().is_none_or(|path| files.exists(path));
        ensure!(
            is_there,
            "its level, {source}, is missing; put it there, or name another with `bspwalk replay --level`"
        );
        Ok(())
    }

    pub fn warning_about(&self, level: &Level) -> Option<String> {
        let has_changed = self.0.level_hash.as_ref().is_some_and(|hash| *hash != level.hash());
        has_changed.then(|| format!("{} has changed since this was recorded, so the path may differ", level.source))
    }

    /// Where the body was after the last tick, in the program that wrote the recording.
    pub fn end(&self) -> Option<DVec3> {
        self.0.end
    }

    /// A warning if a replay has ended at `end`, and the recording says that it ended elsewhere.
    pub fn warning_about_end(&self, frame: &Frame, end: &State) -> Option<String> {
        let distance = frame.local(self.end()?).distance(end.position);
        (distance > SAME_END * end.body.radius()).then(|| {
            format!(
                "this replay ends {} from where the recording did, so the level, the inputs or this program's \
                 solver differ from when it was made",
                length(frame.metres(distance))
            )
        })
    }

    fn first_level_state(&self, level: &Level) -> Result<LevelState> {
        let Some(LevelStart { phase, clock, records, signals }) =
            self.0.level_state.as_ref().filter(|_| !level.entities.is_empty())
        else {
            return Ok(level.first_state());
        };
        let mut state = LevelState::in_phase(*phase);
        state.clock = *clock;
        let ids: HashMap<&String, EntityId> =
            level.entities.with_ids().map(|(id, entity)| (&entity.name, id)).collect();
        let id_of = |name: &String| {
            ids.get(name).copied().with_context(|| format!("level_state: the level has no entity {}", quoted(name)))
        };
        for (name, record) in records {
            state.set(id_of(name)?, *record);
        }
        for signal in signals {
            state.send(signal.with_source(id_of(&signal.source)?));
        }
        let mut numbers = records.values().flat_map(|record| [record.time, record.value]).chain([*clock]);
        ensure!(numbers.all(|number| number.abs() <= MAX_SECONDS), "level_state has a number beyond {MAX_SECONDS:e}");
        Ok(state)
    }

    pub fn script(&self, level: &Level) -> Result<Script> {
        let frame = &level.frame;
        let tick_rate = self.0.tick_rate.unwrap_or(TICK_RATE);
        ensure!((0.1..=1e6).contains(&tick_rate), "tick_rate must be from 0.1 to 1,000,000, but it is {tick_rate}");
        let mut current = Set { mode: self.0.mode, solver: self.0.solver, body: self.0.body };
        let position = vector("start", self.0.start - frame.origin)?;
        let body = current.body_config(frame)?;
        let StartState { vertical_speed, air_velocity, momentum, grounded, crouched } = self.0.start_state;
        vector("momentum", momentum.into())?;
        vector("vertical_speed", DVec3::splat(vertical_speed.into()))?;
        vector("air_velocity", air_velocity.into())?;
        let level = self.first_level_state(level)?;
        let start = State { body, position, vertical_speed, air_velocity, momentum, grounded, crouched, level };
        let mut convert = |entry: &Entry| {
            let ticks = entry.ticks.unwrap_or(1);
            if ticks == 0 && (entry.set.is_some() || entry.teleport.is_some() || entry.restart) {
                bail!("set, teleport and restart need at least one tick to take effect in");
            }
            current = entry.set.map_or(current, |set| set.or(current));
            let body = entry.set.map(|_| current.body_config(frame)).transpose()?;
            let teleport = entry.teleport.map(|point| vector("teleport", point - frame.origin)).transpose()?;
            Ok((
                ticks,
                Input {
                    velocity: vector("velocity", entry.velocity)?,
                    jump: entry.jump,
                    crouch: entry.crouch,
                    look: entry.look.filter(|look| look.is_finite()),
                    body,
                    teleport,
                    restart: entry.restart,
                    uses: entry.uses,
                },
            ))
        };
        let runs = (1..).zip(&self.0.inputs).map(|(n, entry)| convert(entry).with_context(|| format!("input {n}")));
        Ok(Script { start, tick_rate, runs: runs.collect::<Result<_>>()? })
    }
}

fn vector(name: &str, value: DVec3) -> Result<Vec3> {
    ensure!(value.abs().max_element() <= MAX_NUMBER, "{name} has a number beyond {MAX_NUMBER:e}");
    Ok(value.as_vec3())
}
