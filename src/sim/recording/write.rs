//! Writing a history as a recording that replays it bit for bit.

use std::io::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::schema::{Entry, LevelStart, RecordingFile, Set, StartState, Tree, VERSION};
use crate::entity::{EntityId, LevelState, Phase};
use crate::files::{Files, folder_of};
use crate::formats::{FileKind, check_replaces_only};
use crate::level::{Level, TreeChoice};
use crate::names::ByName;
use crate::sim::history::History;
use crate::sim::{Input, State};

/// Fails unless `path` is free, or holds another recording.
pub fn check_recording_path(files: &dyn Files, path: &Path) -> Result<()> {
    check_replaces_only(files, path, "recording", VERSION, |kind| matches!(kind, FileKind::Recording))
}

/// Writes the recording that is to lie at `path` in `files`. `tree` is the user's choice of builder and weights.
pub fn write_recording(
    history: &History,
    level: &Level,
    tree: TreeChoice,
    files: &dyn Files,
    path: &Path,
    out: &mut dyn Write,
) -> Result<()> {
    let mut recording = recording_of(history, level, tree, level.source.name_from(files, folder_of(path)));
    let inputs = std::mem::take(&mut recording.inputs);
    // One input a line keeps the file readable, and its changes small in a diff.
    let head = serde_json::to_string(&recording)?;
    let lines: Vec<String> = inputs.iter().map(serde_json::to_string).collect::<Result<_, _>>()?;
    Ok(writeln!(out, "{}\n{}\n]}}", head.trim_end_matches("]}"), lines.join(",\n"))?)
}

fn recording_of(history: &History, level: &Level, tree: TreeChoice, level_path: PathBuf) -> RecordingFile {
    let frame = level.frame;
    let State { body, position, vertical_speed, air_velocity, momentum, grounded, crouched, level: state } =
        history.start();
    let Set { mode, solver, body } = Set::of(body);
    let mut runs: Vec<(u32, Input)> = Vec::new();
    for input in history.inputs() {
        match runs.last_mut() {
            Some((ticks, first)) if first.held() == input => *ticks += 1,
            _ => runs.push((1, input)),
        }
    }
    let entry = |(ticks, Input { velocity, jump, crouch, uses, look, body, teleport, restart })| Entry {
        ticks: Some(ticks),
        velocity: velocity.into(),
        jump,
        crouch,
        look,
        teleport: teleport.map(|point| frame.in_file(point)),
        set: body.map(Set::of),
        restart,
        uses,
    };
    RecordingFile {
        version: VERSION,
        level: level_path,
        level_hash: Some(level.hash()),
        up: Some(frame.up),
        scale: Some(frame.scale),
        collision: Some(level.read_options.collision),
        game_mode: level.mesh.collision.game_mode,
        exclude: Some(&level.excluded - &level.excluded_by_file),
        solid: &level.excluded_by_file - &level.excluded,
        tree: Tree {
            builder: tree.builder.map(ByName),
            cut_weight: tree.cut_weight,
            unbalance_weight: tree.unbalance_weight,
        },
        mode,
        solver,
        body,
        tick_rate: Some(history.tick_rate),
        start: frame.in_file(position),
        start_state: StartState { vertical_speed, air_velocity, momentum, grounded, crouched },
        level_state: (state != level.first_state()).then(|| level_start(level, &state)),
        roles: (*level.setup_roles).clone(),
        end: Some(frame.in_file(history.end().position)),
        inputs: runs.into_iter().map(entry).collect(),
    }
}

fn level_start(level: &Level, state: &LevelState) -> LevelStart {
    let name = |id: EntityId| level.entities[id as usize].name.clone();
    let records = state.records().into_iter().map(|(id, record)| (name(id), record)).collect();
    let signals = state.signals().iter().map(|signal| signal.with_source(name(signal.source))).collect();
    let phase = if state.phase == Phase::Unknown { Phase::Running } else { state.phase };
    LevelStart { phase, clock: state.clock, records, signals }
}
