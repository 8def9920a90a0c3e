//! The edits of a sandbox's walls, for undo. They outlive the level, so that a visit to a lesson loses no drawing.

use crate::level::Source;
use crate::mesh::FloorPlan;

const MAX_UNDO: usize = 1000;

#[derive(Clone, Debug, PartialEq)]
pub enum SandboxCommand {
    /// With `continues`, it is a further move of one drag, and is undone with the edit before it.
    Edit {
        plan: FloorPlan,
        continues: bool,
    },
    /// Walls to start from. Undo goes back only to what the user has drawn before.
    Start(FloorPlan),
    Undo,
    Redo,
    /// Puts the walls that were drawn last into the open sandbox.
    Resume,
}

/// Each sandbox has edits of its own, so that undo never brings one file's walls into another.
#[derive(Default)]
pub struct SandboxHistory(Vec<(Source, Edits)>);

impl SandboxHistory {
    fn of(&self, source: &Source) -> Option<&Edits> {
        self.0.iter().find(|(edited, _)| edited == source).map(|(_, edits)| edits)
    }

    pub fn can_undo(&self, source: &Source) -> bool {
        self.of(source).is_some_and(|edits| !edits.undo.is_empty())
    }

    pub fn can_redo(&self, source: &Source) -> bool {
        self.of(source).is_some_and(|edits| !edits.redo.is_empty())
    }

    /// Returns the walls that are to replace `current`, if any.
    pub fn apply(&mut self, command: SandboxCommand, source: &Source, current: &FloorPlan) -> Option<FloorPlan> {
        if self.of(source).is_none() {
            self.0.push((source.clone(), Edits::default()));
        }
        self.0.iter_mut().find(|(edited, _)| edited == source)?.1.apply(command, current)
    }
}

#[derive(Default)]
struct Edits {
    undo: Vec<FloorPlan>,
    redo: Vec<FloorPlan>,
    last_drawn: Option<FloorPlan>,
}

impl Edits {
    fn apply(&mut self, command: SandboxCommand, current: &FloorPlan) -> Option<FloorPlan> {
        let plan = match command {
            SandboxCommand::Edit { plan, continues: true } => plan,
            SandboxCommand::Edit { plan, continues: false } => {
                // If the sandbox was opened afresh since, undo goes on to the drawing that it had before.
                self.undo.extend(self.last_drawn.take().filter(|drawn| drawn != current));
                self.undo.push(current.clone());
                self.undo.drain(..self.undo.len().saturating_sub(MAX_UNDO));
                self.redo.clear();
                plan
            }
            SandboxCommand::Start(plan) => {
                self.undo.extend(self.last_drawn.take().filter(|drawn| *drawn != plan));
                self.redo.clear();
                plan
            }
            SandboxCommand::Undo => {
                let plan = self.last_drawn.clone().filter(|drawn| drawn != current).or_else(|| self.undo.pop())?;
                self.redo.push(current.clone());
                plan
            }
            SandboxCommand::Redo => {
                let plan = self.redo.pop()?;
                self.undo.push(current.clone());
                plan
            }
            SandboxCommand::Resume => self.last_drawn.clone()?,
        };
        self.last_drawn = Some(plan.clone());
        Some(plan)
    }
}
