//! A student's walls and picks, with undo. They outlive the level and the window, so that no drawing is lost.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::link::Link;
use super::platform::{self, FILES};
use super::setup_store::SetupStore;
use super::tab_command::LearnProgress;
use crate::bsp::WallPick;
use crate::files::decode_text;
use crate::level::{Level, Source};
use crate::mesh::FloorPlan;

const MAX_UNDO: usize = 1000;

/// So many of the last drawings are remembered, so that Undo also works after a restart.
const REMEMBERED_DRAWINGS: usize = 20;
const MAX_REMEMBERED_BYTES: u64 = 4 << 20;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Drawing {
    pub plan: FloorPlan,
    /// The splitters that the student has picked among these walls, in order.
    pub picks: Vec<WallPick>,
}

/// What one step of undo or redo changes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum UndoScope {
    /// The walls, which come with the picks that they had.
    Walls,
    Picks,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SandboxCommand {
    /// With `continues`, it is a further move of one drag, and is undone with the edit before it.
    Edit {
        plan: FloorPlan,
        continues: bool,
    },
    SetPicks(Vec<WallPick>),
    /// A link's drawing. Undo goes back only to what the user has drawn before.
    Start(Drawing),
    Undo(UndoScope),
    Redo(UndoScope),
    /// Goes back to what was drawn last in this sandbox.
    Resume,
}

/// Each sandbox has edits of its own, so that undo never brings one file's walls into another.
pub struct SandboxHistory {
    store: SetupStore,
    /// Of each sandbox that has been open, with the open one last.
    sandboxes: Vec<Edits>,
}

impl SandboxHistory {
    pub fn new(store: SetupStore) -> Self {
        Self { store, sandboxes: Vec::new() }
    }

    /// Call when a level has been read from its source. It fails if the remembered drawings cannot be read.
    pub fn on_open(&mut self, level: &Level) -> Result<()> {
        let Some(plan) = level.floor_plan() else { return Ok(()) };
        let shown = Drawing { plan: plan.clone(), picks: Vec::new() };
        // A file whose walls have changed is another sandbox, so that the newer file wins over older edits.
        let key = (level.source.clone(), plan.clone());
        if let Some(index) = self.sandboxes.iter().position(|edits| edits.key == key) {
            let edits = self.sandboxes.remove(index);
            self.sandboxes.push(Edits { shown, redo: Vec::new(), ..edits });
            return Ok(());
        }
        let slot = self.store.drawing_slot(&level.source, link_of(&shown).as_bytes());
        let edits = self.sandboxes.push_mut(Edits { key, shown, ..Edits::default() });
        if let Some(slot) = slot.filter(|_| is_for_drawing(&level.source)) {
            edits.recall(slot)?;
        }
        Ok(())
    }

    pub fn can_undo(&self, scope: UndoScope) -> bool {
        self.sandboxes.last().is_some_and(|edits| edits.can_undo(scope))
    }

    pub fn can_redo(&self, scope: UndoScope) -> bool {
        self.sandboxes.last().is_some_and(|edits| edits.can_redo(scope))
    }

    /// Returns the drawing to show, if the command has one.
    pub fn apply(&mut self, command: SandboxCommand) -> Option<Drawing> {
        self.sandboxes.last_mut()?.apply(command)
    }

    /// Writes the drawings that have changed. After a failure one is not tried again, so that the error shows once.
    pub fn remember(&mut self) -> Result<()> {
        self.sandboxes.iter_mut().try_for_each(Edits::remember).context("The drawing will not be remembered")
    }
}

/// The other built-in scenes with walls are examples, and always open as they were made.
fn is_for_drawing(source: &Source) -> bool {
    !matches!(source, Source::BuiltIn(scene) if scene.name != "sandbox")
}

fn link_of(Drawing { plan, picks }: &Drawing) -> String {
    let progress = LearnProgress { picks: picks.clone(), ..LearnProgress::default() };
    Link { walls: Some(plan.clone()), progress, ..Link::default() }.to_string()
}

#[derive(Default)]
struct Edits {
    /// The sandbox, and its walls before any edit.
    key: (Source, FloorPlan),
    /// The file that remembers the drawings, as one link a line, the newest last.
    slot: Option<PathBuf>,
    undo: Vec<Drawing>,
    redo: Vec<Drawing>,
    shown: Drawing,
    /// What the user has made last. It is what is shown, unless the sandbox was opened afresh since.
    latest: Option<Drawing>,
    is_remembered: bool,
}

impl Edits {
    fn recall(&mut self, slot: PathBuf) -> Result<()> {
        if FILES.exists(&slot) {
            let drawing = |line: &str| {
                let Link { walls, progress, .. } = line.parse()?;
                Ok(Drawing { plan: walls.context("it has no walls")?, picks: progress.picks })
            };
            let bytes = FILES.read(&slot, MAX_REMEMBERED_BYTES);
            self.undo =
                bytes.and_then(|bytes| decode_text(&bytes).lines().map(drawing).collect()).with_context(|| {
                    format!("No drawing is remembered until {} is mended or deleted", platform::full_path(&slot))
                })?;
            self.latest = self.undo.pop();
        }
        self.slot = Some(slot);
        self.is_remembered = true;
        Ok(())
    }

    fn remember(&mut self) -> Result<()> {
        let Some(slot) = self.slot.take_if(|_| !self.is_remembered) else { return Ok(()) };
        let mut newest_first: Vec<&Drawing> = self.undo.iter().chain(&self.latest).rev().collect();
        newest_first.dedup_by_key(|drawing| drawing.plan.clone());
        newest_first.truncate(REMEMBERED_DRAWINGS);
        platform::save_own(&slot, |out| {
            Ok(newest_first.iter().rev().try_for_each(|drawing| writeln!(out, "{}", link_of(drawing)))?)
        })?;
        log::debug!("drawing remembered");
        self.slot = Some(slot);
        self.is_remembered = true;
        Ok(())
    }

    /// What the user had drawn before the sandbox was opened afresh.
    fn set_aside(&self) -> Option<&Drawing> {
        self.latest.as_ref().filter(|latest| **latest != self.shown)
    }

    fn has_other_walls(&self, drawing: &Drawing) -> bool {
        drawing.plan != self.shown.plan
    }

    fn can_undo(&self, scope: UndoScope) -> bool {
        let mut earlier = self.undo.iter().chain(self.set_aside()).rev();
        match scope {
            UndoScope::Walls => earlier.any(|drawing| self.has_other_walls(drawing)),
            UndoScope::Picks => {
                !self.shown.picks.is_empty() || earlier.next().is_some_and(|drawing| !self.has_other_walls(drawing))
            }
        }
    }

    fn can_redo(&self, scope: UndoScope) -> bool {
        match scope {
            UndoScope::Walls => self.redo.iter().any(|drawing| self.has_other_walls(drawing)),
            UndoScope::Picks => self.redo.last().is_some_and(|drawing| !self.has_other_walls(drawing)),
        }
    }

    fn apply(&mut self, command: SandboxCommand) -> Option<Drawing> {
        match command {
            SandboxCommand::Edit { plan, continues: true } => self.shown = Drawing { plan, picks: Vec::new() },
            SandboxCommand::Edit { plan, continues: false } => self.edit(Drawing { plan, picks: Vec::new() }),
            SandboxCommand::SetPicks(picks) => self.edit(Drawing { picks, ..self.shown.clone() }),
            SandboxCommand::Start(drawing) => {
                self.shown = drawing;
                self.undo.extend(self.set_aside().cloned());
                self.redo.clear();
            }
            SandboxCommand::Undo(scope) if self.can_undo(scope) => self.step_back(scope),
            SandboxCommand::Redo(scope) if self.can_redo(scope) => {
                step(&mut self.shown, &mut self.redo, &mut self.undo, scope)
            }
            SandboxCommand::Resume if is_for_drawing(&self.key.0) => {
                self.shown = self.latest.clone()?;
                return Some(self.shown.clone());
            }
            SandboxCommand::Undo(_) | SandboxCommand::Redo(_) | SandboxCommand::Resume => return None,
        }
        self.undo.drain(..self.undo.len().saturating_sub(MAX_UNDO));
        self.latest = Some(self.shown.clone());
        self.is_remembered = false;
        Some(self.shown.clone())
    }

    fn edit(&mut self, drawing: Drawing) {
        self.undo.extend(self.set_aside().cloned());
        if drawing != self.shown {
            self.undo.push(std::mem::replace(&mut self.shown, drawing));
            self.redo.clear();
        }
    }

    fn step_back(&mut self, scope: UndoScope) {
        self.undo.extend(self.set_aside().cloned());
        if scope == UndoScope::Picks && self.undo.last().is_none_or(|drawing| self.has_other_walls(drawing)) {
            // Picks that came with a link or from an earlier visit have no steps of their own.
            self.redo.push(self.shown.clone());
            self.shown.picks.pop();
        } else {
            step(&mut self.shown, &mut self.undo, &mut self.redo, scope);
        }
    }
}

/// One undo or redo: shows the next drawing of `ahead`, and moves the one that was shown to `behind`. When the scope is the
/// walls, drawings with the same walls are skipped.
fn step(shown: &mut Drawing, ahead: &mut Vec<Drawing>, behind: &mut Vec<Drawing>, scope: UndoScope) {
    while let Some(next) = ahead.pop() {
        let is_there = scope == UndoScope::Picks || next.plan != shown.plan;
        behind.push(std::mem::replace(shown, next));
        if is_there {
            break;
        }
    }
}
