//! From a history to a file that replays it bit for bit.

use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Body, Entry, Recording, Set, StartState, Tree, VERSION};
use crate::level::{Format, Level, Source, TreeChoice, check_replaces_only};
use crate::names::ByName;
use crate::sim::history::History;
use crate::sim::{Input, Setup, State};
use crate::{WalkerSize, files};

impl Recording {
    /// `tree` is what the user said about the level's tree. Only another recording is overwritten.
    pub fn save(history: &History, level: &Level, tree: TreeChoice, path: &Path) -> Result<()> {
        check_replaces_only(path, &[Format::Recording], "recording")?;
        let mut recording = Self::of(history, level, tree, files::folder_of(path));
        let inputs = std::mem::take(&mut recording.inputs);
        // One input a line keeps the file readable, and its changes small in a diff.
        let head = serde_json::to_string(&recording)?;
        let lines: Vec<String> = inputs.iter().map(serde_json::to_string).collect::<Result<_, _>>()?;
        files::write(path, |out| Ok(writeln!(out, "{}\n{}\n]}}", head.trim_end_matches("]}"), lines.join(",\n"))?))
    }

    fn of(history: &History, level: &Level, tree: TreeChoice, folder: &Path) -> Self {
        let (frame, State { setup, position, vertical_speed, grounded, crouched }) = (level.frame, history.start());
        let Set { mode, solver, body } = setup.into();
        let mut runs: Vec<(u32, Input)> = Vec::new();
        for input in history.inputs() {
            match runs.last_mut() {
                Some((ticks, first)) if first.held() == input => *ticks += 1,
                _ => runs.push((1, input)),
            }
        }
        let entry = |(ticks, Input { velocity, jump, crouch, look, set, teleport })| Entry {
            ticks: Some(ticks),
            velocity: velocity.into(),
            jump,
            crouch,
            look,
            teleport: teleport.map(|point| frame.in_file(point)),
            set: set.map(Set::from),
        };
        Self {
            version: VERSION,
            level: name_from(folder, &level.source),
            level_hash: Some(level.hash()),
            up: Some(frame.up),
            scale: Some(frame.scale),
            exclude: Some(level.excluded.clone()),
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
            start_state: StartState { vertical_speed, grounded, crouched },
            inputs: runs.into_iter().map(entry).collect(),
        }
    }
}

impl From<Setup> for Set {
    fn from(Setup { mode, solver, size }: Setup) -> Self {
        let WalkerSize { radius, height, step_height, max_slope, jump_height, .. } = size;
        let [radius, height, step_height, max_slope, jump_height] =
            [radius, height, step_height, max_slope, jump_height].map(Some);
        Self {
            mode: Some(mode),
            solver: Some(ByName(solver)),
            body: Body { radius, height, step_height, max_slope, jump_height },
        }
    }
}

/// Relative where the level is near the recording, so that the two can move together.
fn name_from(folder: &Path, source: &Source) -> PathBuf {
    const MOST_UP: usize = 3;
    let whole = |path: &Path| path.canonicalize().unwrap_or_else(|_| path.to_owned());
    let level = match source {
        Source::BuiltIn(scene) => return scene.name.into(),
        Source::File(path) => whole(path),
    };
    let folder = whole(folder);
    let mut shared =
        folder.ancestors().take(MOST_UP + 1).enumerate().filter(|(_, ancestor)| ancestor.parent().is_some());
    let relative = shared.find_map(|(up, ancestor)| Some(("../".repeat(up), level.strip_prefix(ancestor).ok()?)));
    relative.map_or(level.clone(), |(up, rest)| {
        (up + &rest.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")).into()
    })
}
