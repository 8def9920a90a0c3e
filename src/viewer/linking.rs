//! From a link to the commands that open it, and from what is open to a link.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};

use super::command::{Command, lesson_load};
use super::document::Document;
use super::lessons::{LESSONS, OpenLesson, read_course};
use super::link::{Link, LinkedView};
use super::play::PlayCommand;
use super::sandbox::{Drawing, SandboxCommand};
use super::tab_command::{LearnCommand, LearnProgress, TabId};
use super::tabs::learn::LearnTab;
use super::workspace::Workspace;
use crate::files::Files;
use crate::formats::{FileKind, identify};
use crate::level::{BuiltIn, Level, LevelRequest, Pose, Source, TreeChoice, Viewpoint};
use crate::setup::{Setup, body_in_metres, view_named};
use crate::sim::{Bodies, BodyOverrides, WalkerOverrides};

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
        let request = LevelRequest {
            up: self.up,
            scale: self.scale,
            tree,
            collision: self.collision,
            game_mode: self.game_mode,
            solid_switches: self.solid.clone(),
            ..request
        };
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
    pub fn finish(self, Workspace { document, play, tabs, .. }: &Workspace) -> Result<Vec<Command>> {
        let (mut commands, plan) = (Vec::new(), document.level.floor_plan());
        ensure!(self.walls.is_none() || plan.is_some(), "it has walls, but its level is no sandbox");
        let is_lesson = tabs.find::<LearnTab>().is_some_and(|tab| tab.state.lesson.is_some());
        let picks = self.progress.picks.clone();
        if let Some(plan) = self.walls.or(plan.filter(|_| !picks.is_empty()).cloned()) {
            commands.push(Command::sandbox(SandboxCommand::Start(Drawing { plan, picks })));
        } else if !is_lesson
            && !play.is_paused()
            && self.progress == LearnProgress::default()
            && self.view.eye.is_none()
        {
            commands.push(Command::sandbox(SandboxCommand::Resume));
        }
        // A recording brings its own body and place.
        if !play.is_paused() {
            commands.extend(self.view.restart(&document.level, play.bodies())?.map(Command::play));
            commands.extend(self.view.pose(document)?.map(|pose| Command::play(PlayCommand::GoTo(pose))));
        }
        if self.progress != LearnProgress::default() {
            commands.push(Command::switch_tab(TabId::Learn));
            commands.push(Command::learn(LearnCommand::Restore(self.progress)));
        }
        commands.extend(self.view.tab.map(Command::switch_tab));
        if let Some(finding) = self.view.finding {
            commands.extend(Command::show_finding(finding, self.view.start));
        }
        Ok(commands)
    }
}

impl LinkedView {
    fn restart(&self, level: &Level, own: Bodies) -> Result<Option<PlayCommand>> {
        let mode = self.mode.unwrap_or(own.mode);
        if self.body.is_none() {
            return Ok(self.mode.map(|_| PlayCommand::Restart(Bodies { mode, ..own })));
        }
        let setup = Setup { body: self.body, ..Setup::default() };
        setup.validate()?;
        Ok(Some(PlayCommand::RestartBorrowed(Bodies { mode, ..setup.bodies(level)? })))
    }

    fn pose(&self, Document { level, spawn, views, .. }: &Document) -> Result<Option<Pose>> {
        if let Some(name) = &self.name {
            return Ok(Some(view_named(views, name)?.pose(&level.frame)));
        }
        let pose = spawn.with(self.eye, self.look_at, &level.frame).context("its look-at is where the eye is")?;
        Ok(self.eye.or(self.look_at).map(|_| pose))
    }
}

/// `opened` is what the user has named: the level, or its setup or recording. `address_of` gives the address that a
/// file came from. It fails if the link would need a file that is only on this machine.
pub fn link_to(workspace: &Workspace, opened: &Source, address_of: impl Fn(&Path) -> Option<String>) -> Result<Link> {
    let document = &workspace.document;
    let learn = workspace.tabs.find::<LearnTab>().map(|tab| &tab.state);
    let lesson = learn.and_then(|state| state.lesson.as_ref());
    let address = |path: &Path| {
        address_of(path).with_context(|| {
            let name = Source::File(path.into()).title();
            format!("{name} is only on this machine. Put it on a web server, and type its address into Open, in the File panel")
        })
    };
    let plan = document.level.floor_plan();
    let mut link = match (lesson, opened) {
        (Some(lesson), _) => {
            let file = lesson.file.as_deref().map(address).transpose()?;
            Link { file, lesson: Some(lesson.index + 1), ..Link::default() }
        }
        (None, Source::BuiltIn(scene)) => Link { scene: Some(scene), ..Link::default() },
        // A sandbox needs no file, since the link can hold its walls.
        (None, Source::File(path)) if plan.is_some() && address_of(path).is_none() => {
            Link { walls: plan.cloned(), ..Link::default() }
        }
        (None, Source::File(path)) => Link { file: Some(address(path)?), ..Link::default() },
        (None, Source::Packed { archive, entry }) => {
            Link { file: Some(address(archive)?), entry: Some(entry.clone()), ..Link::default() }
        }
    };
    // The file at an address may be changed, and the picks would then be of other walls.
    if document.has_drawn_walls || (lesson.is_none() && link.file.is_some()) {
        link.walls = plan.cloned();
    }
    add_choices(&mut link, document, lesson);
    link.progress = learn.map(|state| state.progress()).unwrap_or_default();
    link.view = view_of(workspace, lesson.is_some() || plan.is_some());
    Ok(link)
}

/// What the user has chosen for the frame, the tree and what is solid.
fn add_choices(link: &mut Link, document: &Document, lesson: Option<&OpenLesson>) {
    let setup = document.setup();
    link.up = setup.up;
    link.scale = setup.scale;
    link.collision = setup.collision;
    link.game_mode = setup.game_mode;
    link.solid = setup.solid;
    if lesson.is_none_or(|lesson| lesson.request().tree != document.tree_choice()) {
        link.tree = document.tree_choice();
    }
}

/// A lesson and a sandbox open in the Learn tab, which then has a camera of its own.
fn view_of(Workspace { document, play, tabs, .. }: &Workspace, opens_in_learn: bool) -> LinkedView {
    let tab = match tabs.active().id() {
        TabId::Learn if opens_in_learn => return LinkedView::default(),
        // The link holds no history to inspect.
        TabId::Play | TabId::Inspect => opens_in_learn.then_some(TabId::Play),
        other => Some(other),
    };
    let frame = &document.level.frame;
    let Viewpoint { eye, look_at } = Viewpoint::of(play.player.pose(&document.level), frame);
    let body = Some(own_sizes(play.bodies(), &document.level));
    LinkedView {
        tab,
        mode: Some(play.bodies().mode),
        body,
        eye: Some(eye),
        look_at: Some(look_at),
        ..LinkedView::default()
    }
}

/// In metres, the settings that differ from those that the level starts with.
fn own_sizes(bodies: Bodies, level: &Level) -> BodyOverrides {
    let [own, first] = [bodies, Bodies::first_in(level)].map(|bodies| body_in_metres(bodies, &level.frame));
    let changed = |own: Option<f32>, first| own.filter(|_| own != first);
    BodyOverrides {
        sphere_radius: changed(own.sphere_radius, first.sphere_radius),
        walker: WalkerOverrides::from_fn(|setting| changed(own.walker.get(setting), first.walker.get(setting))),
        speed: changed(own.speed, first.speed),
        ..BodyOverrides::default()
    }
}
