//! From a link to the commands that open it.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};

use super::{Link, LinkedView};
use crate::files::Files;
use crate::formats::{FileKind, identify};
use crate::level::{BuiltIn, LevelRequest, Pose, Source, TreeChoice};
use crate::setup::view_named;
use crate::sim::Bodies;
use crate::viewer::command::{Command, TabId};
use crate::viewer::document::Document;
use crate::viewer::play::PlayCommand;
use crate::viewer::sandbox::SandboxCommand;
use crate::viewer::tabs::LearnCommand;
use crate::viewer::tabs::learn::{LESSONS, LearnProgress, OpenLesson, lesson_load, read_course};
use crate::viewer::workspace::Workspace;

impl Link {
    /// The command that loads the link's level. `file` is where the file that the link names has been put.
    pub fn load(self, files: &dyn Files, file: Option<PathBuf>) -> Result<Command> {
        let course = match &file {
            Some(file) if matches!(identify(files, file), Ok(FileKind::Lessons)) => Some(read_course(files, file)?),
            Some(_) => None,
            None => self.lesson.map(|_| LESSONS.clone()),
        };
        let (request, mut then) = match course {
            Some(course) => lesson_load(OpenLesson::numbered(course, self.lesson)?),
            None => {
                ensure!(self.lesson.is_none(), "it names a lesson, but its file has no lessons");
                (LevelRequest::new(self.source(file)), Vec::new())
            }
        };
        let tree = TreeChoice { builder: self.tree.builder.or(request.tree.builder), ..self.tree };
        let request = LevelRequest { up: self.up, scale: self.scale, tree, ..request };
        then.push(Command::FinishLink(self.into()));
        Ok(Command::Load { request, then })
    }

    fn source(&self, file: Option<PathBuf>) -> Source {
        match (file, &self.entry) {
            (Some(archive), Some(entry)) => Source::Packed { archive, entry: entry.clone() },
            (Some(file), None) => Source::File(file),
            (None, _) => {
                let sandbox = self.walls.as_ref().and_then(|_| BuiltIn::named("sandbox"));
                self.scene.or(sandbox).map(Source::BuiltIn).unwrap_or_default()
            }
        }
    }

    /// What is left to do once the link's level is open.
    pub fn finish(self, Workspace { document, play, .. }: &Workspace) -> Result<Vec<Command>> {
        let mut commands = Vec::new();
        if let Some(plan) = self.walls {
            ensure!(document.level.floor_plan().is_some(), "it has walls, but its level is no sandbox");
            commands.push(Command::sandbox(SandboxCommand::Start(plan)));
        }
        // A recording brings its own body and place.
        if !play.is_paused() {
            let bodies = self.view.mode.map(|mode| Bodies { mode, ..play.bodies() });
            commands.extend(bodies.map(|bodies| Command::play(PlayCommand::Restart(bodies))));
            commands.extend(self.view.pose(document)?.map(|pose| Command::play(PlayCommand::GoTo(pose))));
        }
        if self.progress != LearnProgress::default() {
            commands.push(Command::switch_tab(TabId::Learn));
            commands.push(Command::learn(LearnCommand::Restore(self.progress)));
        }
        commands.extend(self.view.tab.map(Command::switch_tab));
        Ok(commands)
    }
}

impl LinkedView {
    fn pose(&self, Document { level, spawn, views, .. }: &Document) -> Result<Option<Pose>> {
        if let Some(name) = &self.name {
            return Ok(Some(view_named(views, name)?.pose(&level.frame)));
        }
        let pose = spawn.with(self.eye, self.look_at, &level.frame).context("its look-at is where the eye is")?;
        Ok(self.eye.or(self.look_at).map(|_| pose))
    }
}
