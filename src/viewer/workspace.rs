//! The parts of the viewer that exist only while a level is open.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Result, anyhow};
use glam::UVec2;

use super::command::WorkspaceCommand;
use super::document::{ChangeKind, Document, LevelChange, LoadedLevel};
use super::keys::Steering;
use super::lessons::Tool;
use super::level_check::LevelCheck;
use super::notices::Notices;
use super::platform::{self, FILES, saved_files};
use super::play::{Play, PlayCommand};
use super::sandbox::{Drawing, SandboxCommand, SandboxHistory};
use super::saves::Saves;
use super::setup_store::SetupStore;
use super::tab_command::{InspectCommand, LearnCommand, LearnProgress, TabCommand, TabId};
use super::tabs::{TabContext, TabView, Tabs};
use super::tints::Tints;
use super::view::ViewOptions;
use crate::files::folder_of;
use crate::level::{Basis, Level};
use crate::render::Camera;
use crate::setup::{Setup, body_in_metres, check_setup_path, write_setup};

pub struct Workspace {
    pub document: Document,
    pub play: Play,
    pub tints: Tints,
    pub check: LevelCheck,
    pub sandbox: SandboxHistory,
    pub tabs: Tabs,
}

impl Workspace {
    pub fn new(loaded: LoadedLevel, store: &SetupStore, notices: &mut Notices) -> Self {
        let check = LevelCheck::new(&loaded.setup, &loaded.level);
        let document = Document::new(loaded);
        let mut this = Self {
            play: Play::new(&document),
            document,
            tints: Tints::default(),
            check,
            sandbox: SandboxHistory::new(store.clone()),
            tabs: Tabs::default(),
        };
        this.open_sandbox_history(notices);
        this
    }

    /// Makes `loaded` the level of the workspace in `slot`, or of a new one if the slot is empty.
    pub fn open<'a>(
        slot: &'a mut Option<Self>,
        mut loaded: LoadedLevel,
        store: &SetupStore,
        notices: &mut Notices,
        saves: &mut Saves,
    ) -> &'a Self {
        let first_pose = loaded.first_pose;
        let spawn_warning = loaded.spawn_warning.take();
        let bodies = loaded.bodies.take();
        let recording = loaded.recording.take();
        let this = match slot {
            Some(this) => {
                this.check = LevelCheck::new(&loaded.setup, &loaded.level);
                let change = this.document.replace(loaded);
                this.on_level_change(change, notices, saves);
                this.open_sandbox_history(notices);
                this
            }
            None => slot.insert(Self::new(loaded, store, notices)),
        };
        if let Some(warning) = spawn_warning {
            notices.show_error(&anyhow!(warning));
        }
        if let Some(bodies) = bodies {
            this.play.apply(PlayCommand::Restart(bodies), &this.document, notices);
        }
        if let Some(pose) = first_pose {
            this.play.apply(PlayCommand::GoTo(pose), &this.document, notices);
        }
        if let Some(recording) = recording {
            this.play.set_history(recording.history);
            let (tabs, mut context) = this.split(notices, saves);
            tabs.switch(TabId::Inspect, &mut context);
            tabs.active_mut().apply(TabCommand::Inspect(InspectCommand::PlayFrom(0)), &mut context);
            if let Some(warning) = recording.warning {
                notices.show_error(&anyhow!(warning));
            }
        } else if this.document.level.floor_plan().is_some() {
            let (tabs, mut context) = this.split(notices, saves);
            tabs.switch(TabId::Learn, &mut context);
        }
        this
    }

    /// All that the user has chosen for the level.
    pub fn setup(&self) -> Setup {
        let setup = Setup {
            body: Some(body_in_metres(self.play.bodies(), &self.document.level.frame)),
            goals: self.check.goals.clone(),
            forbidden: self.check.forbidden.clone(),
            accepted: self.check.accepted.clone(),
            ..self.document.setup()
        };
        let is_worked_on = setup != Setup { up: setup.up, scale: setup.scale, body: setup.body, ..Setup::default() };
        if is_worked_on { self.with_guesses(setup) } else { setup }
    }

    /// A guess is written down too, so that an edit of the level or of what is solid cannot change it unnoticed.
    fn with_guesses(&self, setup: Setup) -> Setup {
        let Level { frame, up_basis, scale_basis, .. } = self.document.level;
        Setup {
            up: setup.up.or((up_basis == Basis::Guessed).then_some(frame.up)),
            scale: setup.scale.or((scale_basis == Basis::Guessed).then_some(frame.scale)),
            ..setup
        }
    }

    pub fn save_setup(&self, path: PathBuf, saves: &mut Saves) {
        let (setup, source) = (self.with_guesses(self.setup()), self.document.level.source.clone());
        saves.start(path, async move |path| {
            check_setup_path(saved_files(), path)?;
            platform::save(path, |out| write_setup(&setup, &source.name_from(FILES, folder_of(path)), out))
        });
    }

    pub fn reload(&mut self, mut loaded: LoadedLevel, notices: &mut Notices, saves: &mut Saves) {
        if let Some(warning) = loaded.spawn_warning.take() {
            notices.show_error(&anyhow!(warning));
        }
        let change = self.document.reload(loaded);
        self.on_level_change(change, notices, saves);
        self.open_sandbox_history(notices);
        notices.show_notice(&format!("Reloaded {}", self.document.level.source.title()));
    }

    /// Whether `loaded` is a newer version of the open level, which a reload can take in.
    pub fn is_revised_by(&self, loaded: &LoadedLevel) -> bool {
        let (old, new) = (&self.document.level, &loaded.level);
        old.source == new.source
            && (old.frame.up, old.frame.scale) == (new.frame.up, new.frame.scale)
            && old.read_options == new.read_options
            && old.floor_plan().is_none()
            && loaded.recording.is_none()
            && self.document.fingerprint.is_like(&loaded.fingerprint)
    }

    fn open_sandbox_history(&mut self, notices: &mut Notices) {
        if let Err(error) = self.sandbox.on_open(&self.document.level) {
            notices.show_error(&error);
        }
    }

    fn edit_drawing(&mut self, command: SandboxCommand, notices: &mut Notices, saves: &mut Saves) {
        let Some(old_plan) = self.document.level.floor_plan() else { return };
        let is_resuming = command == SandboxCommand::Resume;
        let Some(Drawing { plan, picks }) = self.sandbox.apply(command) else { return };
        if plan != *old_plan {
            match self.document.set_floor_plan(&plan) {
                Ok(change) => self.on_level_change(change, notices, saves),
                Err(error) => return notices.show_error(&error),
            }
        }
        let show = if is_resuming && !picks.is_empty() {
            LearnCommand::Restore(LearnProgress { tool: Some(Tool::Choose), picks, prediction: None })
        } else {
            LearnCommand::ShowPicks(picks)
        };
        let (tabs, mut context) = self.split(notices, saves);
        tabs.active_mut().apply(TabCommand::Learn(show), &mut context);
    }

    /// The one path by which every part learns that the document's level has changed.
    fn on_level_change(&mut self, change: LevelChange, notices: &mut Notices, saves: &mut Saves) {
        self.play.on_level_change(&change, &self.document, notices);
        self.tints.on_level_change(&change, &self.document.level);
        self.check.on_level_change(&change, &self.document, self.play.bodies());
        if change.kind == ChangeKind::Replaced {
            self.tabs = Tabs::default();
        } else {
            let (tabs, mut context) = self.split(notices, saves);
            tabs.on_level_change(&change, &mut context);
        }
        // Freeing a large level takes as long as several frames.
        platform::drop_in_background(change.old);
    }

    pub fn apply(&mut self, command: WorkspaceCommand, view: &ViewOptions, notices: &mut Notices, saves: &mut Saves) {
        match command {
            WorkspaceCommand::Document(command) => self.document.apply(command, notices, saves),
            WorkspaceCommand::Play(command) => self.play.apply(command, &self.document, notices),
            WorkspaceCommand::LevelCheck(command) => self.check.apply(command, &self.document, self.play.bodies()),
            WorkspaceCommand::Sandbox(command) => self.edit_drawing(command, notices, saves),
            WorkspaceCommand::SetColoring(coloring) => self.tints.set_coloring(&self.document.level, coloring),
            WorkspaceCommand::ToggleTab(tab) => {
                let to = if self.tabs.active().id() == tab { TabId::Play } else { tab };
                self.apply(WorkspaceCommand::SwitchTab(to), view, notices, saves);
            }
            WorkspaceCommand::SwitchTab(tab) => {
                let (tabs, mut context) = self.split(notices, saves);
                tabs.switch(tab, &mut context);
            }
            WorkspaceCommand::Watch(replay) => {
                let (tabs, context) = self.split(notices, saves);
                tabs.watch(replay, &context);
            }
            WorkspaceCommand::Aim(pointer, viewport) => {
                let camera = self.camera(view, viewport);
                self.tabs.active_mut().aim(&self.document, &self.play, &self.tints, &camera, pointer);
            }
            WorkspaceCommand::Tab(command) => {
                let (tabs, mut context) = self.split(notices, saves);
                tabs.active_mut().apply(command, &mut context);
                for command in context.then {
                    self.apply(command, view, notices, saves);
                }
            }
        }
    }

    pub fn advance(&mut self, steering: Steering, seconds: f32, notices: &mut Notices, saves: &mut Saves) -> bool {
        let (tabs, mut context) = self.split(notices, saves);
        tabs.active_mut().advance(steering, seconds, &mut context)
    }

    pub fn poll_jobs(&mut self, timeout: Duration, notices: &mut Notices, saves: &mut Saves) -> Result<()> {
        while let Some(change) = self.document.poll_jobs(timeout)? {
            self.on_level_change(change, notices, saves);
        }
        self.check.follow_player(&self.document, self.play.bodies());
        self.check.poll_jobs(&self.document.level, timeout, notices);
        self.tabs.active_mut().poll_jobs(&self.document, timeout)?;
        self.tints.poll_jobs(timeout)
    }

    /// A reload starts a new history, so it waits while the old one is paused for a look. A check wants the new level.
    pub fn holds_reloads_back(&self) -> bool {
        self.play.is_paused() && self.tabs.active().id() != TabId::Check
    }

    pub fn is_busy(&self) -> bool {
        self.document.is_busy()
            || self.tints.is_busy()
            || self.check.is_busy()
            || self.tabs.active().is_busy(&self.play, &self.document.level)
    }

    pub fn update_tints(&mut self, view: &ViewOptions) {
        let layer = self.tabs.active().tint_layer(self.tints.coloring());
        self.tints.update(&self.document, self.play.bodies().walker.size().max_slope, layer, view.collision);
    }

    pub fn camera(&self, view: &ViewOptions, viewport: UVec2) -> Camera {
        self.tabs.active().camera(&self.tab_view(view), viewport)
    }

    pub fn tab_view<'a>(&'a self, options: &'a ViewOptions) -> TabView<'a> {
        let Self { document, play, tints, check, sandbox, .. } = self;
        TabView { document, play, tints, check, sandbox, options }
    }

    /// The tabs, and the other parts as a tab may change them.
    fn split<'a>(&'a mut self, notices: &'a mut Notices, saves: &'a mut Saves) -> (&'a mut Tabs, TabContext<'a>) {
        let Self { document, play, tints, check, tabs, .. } = self;
        (tabs, TabContext { document, play, tints, check, notices, saves, then: Vec::new() })
    }
}
