//! The viewer's top type. It holds the parts, and hands each command to its owner.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, anyhow};
use glam::DVec3;
use image::RgbImage;

use super::command::{Command, open_lesson};
use super::document::LoadedLevel;
use super::file_choice::{Opening, choose_among};
use super::keys::Steering;
use super::lessons::{OpenLesson, read_course};
use super::link::{Link, as_link};
use super::linking::link_to;
use super::loader::{FinishedLoad, LaunchFlags, LoadPurpose, Loader};
use super::notices::Notices;
use super::platform::{self, FILES, Job};
use super::report_saving::save_report;
use super::sandbox::SandboxCommand;
use super::saves::Saves;
use super::settings::Settings;
use super::setup_memory::SetupMemory;
use super::setup_store::SetupStore;
use super::tab_command::TabId;
use super::tabs::{self, TabKind};
use super::view::{ViewCommand, ViewOptions};
use super::workspace::Workspace;
use crate::formats::{FileKind, identify};
use crate::level::{Length, LevelRequest, Source};
use crate::render::{RenderMesh, write_png};
use crate::sim::Mode;
use crate::verify::PathOptions;

const BAD_LINK: &str = "The link cannot be opened";

/// What the viewer opens first.
pub enum Start {
    /// A level, or a recording, which brings its own body.
    Level(Box<LevelRequest>, Option<LaunchFlags>),
    /// A level, with a logged path in the inspector.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line names a path"))]
    Path {
        level: Box<LevelRequest>,
        flags: LaunchFlags,
        file: PathBuf,
        mode: Option<Mode>,
        options: PathOptions<Length>,
    },
    /// A level, checked from `start` or its own starts, with the finding at a point shown.
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line names a finding"))]
    Finding { level: Box<LevelRequest>, flags: LaunchFlags, finding: DVec3, start: Option<DVec3> },
    #[cfg_attr(not(feature = "cli"), expect(dead_code, reason = "only the command line names a lesson"))]
    Lesson(OpenLesson),
}

pub struct Viewer {
    /// `None` until the first level is open.
    workspace: Option<Workspace>,
    /// What the user named to open it: the level, or its setup or recording.
    opened: Source,
    loader: Loader,
    /// Ends with the file that was chosen in it.
    file_dialog: Option<Job<Option<PathBuf>>>,
    memory: SetupMemory,
    saves: Saves,
    notices: Notices,
    view: ViewOptions,
    wants_screenshot: bool,
}

impl Viewer {
    /// A viewer that has begun to load its first level.
    pub fn start(start: Start, settings: Settings, store: SetupStore) -> Self {
        let mut viewer = Self::new(None, ViewOptions::new(settings), store);
        match start {
            Start::Level(request, flags) => viewer.loader.start(*request, flags, Vec::new()),
            Start::Path { level, flags, file, mode, options } => {
                viewer.loader.start(*level, Some(flags), Command::open_path(file, mode, options))
            }
            Start::Finding { level, flags, finding, start } => {
                viewer.loader.start(*level, Some(flags), Command::show_finding(finding, start))
            }
            Start::Lesson(lesson) => viewer.apply(open_lesson(&lesson.course, lesson.index)),
        }
        viewer
    }

    /// A viewer that remembers nothing, and whose eye is exactly at the level's spawn.
    #[cfg(any(test, feature = "cli"))]
    pub fn with_level(loaded: LoadedLevel, view: ViewOptions) -> Self {
        let store = SetupStore::default();
        Self::new(Some(Workspace::new(loaded, &store, &mut Notices::default())), view, store)
    }

    fn new(workspace: Option<Workspace>, view: ViewOptions, store: SetupStore) -> Self {
        Self {
            opened: workspace.as_ref().map(|workspace| workspace.document.level.source.clone()).unwrap_or_default(),
            workspace,
            loader: Loader::new(store.clone()),
            file_dialog: None,
            memory: SetupMemory::new(store),
            saves: Saves::default(),
            notices: Notices::default(),
            view,
            wants_screenshot: false,
        }
    }

    pub fn memory(&self) -> &SetupMemory {
        &self.memory
    }

    pub fn workspace(&self) -> Option<&Workspace> {
        self.workspace.as_ref()
    }

    pub fn loader(&self) -> &Loader {
        &self.loader
    }

    pub fn notices(&self) -> &Notices {
        &self.notices
    }

    pub fn view(&self) -> &ViewOptions {
        &self.view
    }

    pub fn active_tab(&self) -> &'static TabKind {
        tabs::kind(self.workspace.as_ref().map_or(TabId::Play, |workspace| workspace.tabs.active().id()))
    }

    pub fn has_orbit_camera(&self) -> bool {
        self.workspace.as_ref().is_some_and(|workspace| workspace.tabs.active().has_orbit_camera())
    }

    /// The level that is open, or else the first one while it loads. `None` once that was cancelled.
    pub fn source(&self) -> Option<&Source> {
        let open = self.workspace.as_ref().map(|workspace| &workspace.document.level.source);
        open.or(self.loader.source())
    }

    /// Whether the next frame would differ even if the user did nothing.
    pub fn is_busy(&self) -> bool {
        self.loader.activity().is_some()
            || self.saves.is_busy()
            || self.notices.is_counting_down()
            || self.workspace.as_ref().is_some_and(Workspace::is_busy)
    }

    pub fn link(&self) -> Result<Link> {
        link_to(self.workspace.as_ref().context("no level is open")?, &self.opened, platform::download_address)
    }

    pub fn apply(&mut self, command: Command) {
        if let Err(error) = self.try_apply(command) {
            self.notices.show_error(&error);
        }
    }

    fn apply_all(&mut self, commands: Vec<Command>) {
        commands.into_iter().for_each(|command| self.apply(command));
    }

    fn try_apply(&mut self, command: Command) -> Result<()> {
        match command {
            Command::Load { request, then } => self.load(request, then)?,
            Command::LoadNamed(name) => self.load_named(&name)?,
            Command::OpenFiles(paths) => {
                match choose_among(FILES, &paths).inspect_err(|_| platform::end_batch(false))? {
                    Opening::Command(command) => self.apply(command),
                    Opening::Ask(choice) => self.loader.ask(choice),
                }
            }
            Command::OpenLink(text) => self.open_link(&text).context(BAD_LINK)?,
            Command::FinishLink(link) => self.finish_link(*link).context("The link is only partly open")?,
            Command::ChooseLevel(index) => self.loader.choose(index),
            Command::Browse => _ = self.file_dialog.get_or_insert_with(platform::choose_file),
            Command::SaveSetup(path) => self.save_setup(path),
            Command::SaveReport(path) => {
                let workspace = self.workspace.as_ref().context("no level is open")?;
                save_report(workspace, self.memory.setup_file(), path, &mut self.saves)?;
            }
            Command::ForgetSetup => {
                if let Some(opened) = self.memory.opened() {
                    self.loader.start_forgetting(opened.clone());
                }
            }
            Command::CancelLoad => self.loader.cancel(),
            Command::ShowNotice(text) => self.notices.show_notice(text),
            Command::ShowError(text) => return Err(anyhow!(text)),
            Command::DismissNotice => self.notices.clear(),
            Command::Screenshot => self.wants_screenshot = true,
            Command::View(command) => self.view.apply(command),
            Command::Workspace(command) => {
                if let Some(workspace) = &mut self.workspace {
                    workspace.apply(command, &self.view, &mut self.notices, &mut self.saves);
                }
            }
        }
        Ok(())
    }

    fn load_named(&mut self, name: &Path) -> Result<()> {
        let source = Source::named(FILES, name, Path::new(""));
        // In a page, a name that no dropped file has is an address, relative to the page.
        let is_address = platform::page_address().is_some() && source.file().is_some_and(|file| !FILES.exists(file));
        match name.to_str().and_then(|text| as_link(text, is_address)) {
            Some(link) => self.try_apply(Command::OpenLink(link)),
            None => self.load(LevelRequest::new(source), Vec::new()),
        }
    }

    fn finish_link(&mut self, link: Link) -> Result<()> {
        let commands = self.workspace.as_ref().map_or(Ok(Vec::new()), |workspace| link.finish(workspace));
        let applied = commands.map(|commands| self.apply_all(commands));
        if let Some(workspace) = &self.workspace {
            self.memory.on_link_open(workspace.setup());
        }
        applied
    }

    fn open_link(&mut self, text: &str) -> Result<()> {
        let link: Link = text.parse()?;
        match link.file.clone() {
            Some(address) => self.loader.start_download(&address, link),
            None => self.try_apply(link.load(FILES, None)?),
        }
    }

    fn load(&mut self, request: LevelRequest, then: Vec<Command>) -> Result<()> {
        let kind = request.source.file().and_then(|file| identify(FILES, file).ok());
        match (kind, &request.source) {
            (Some(FileKind::Lessons), Source::File(file)) => self.apply(open_lesson(&read_course(FILES, file)?, 0)),
            (Some(FileKind::Path), Source::File(file)) if self.workspace.is_some() => {
                self.notices.clear();
                self.apply_all(Command::open_path(file.clone(), None, PathOptions::default()));
            }
            _ => {
                // The level may be opened again, and must then find its latest setup.
                self.remember();
                self.loader.start(request, None, then);
            }
        }
        Ok(())
    }

    /// Stores the setup and the drawing, if they have changed.
    fn remember(&mut self) {
        let Some(workspace) = &mut self.workspace else { return };
        let setup = self.memory.remember(workspace.setup(), &workspace.document.level.source);
        if let Err(error) = setup.and(workspace.sandbox.remember()) {
            self.notices.show_error(&error);
        }
    }

    fn save_setup(&mut self, path: PathBuf) {
        if !self.memory.may_save_to(&path) {
            let name = platform::full_path(&path);
            self.notices.show_error(&anyhow!("{name} holds another setup; save again to replace it, or open it"));
        } else if let Some(workspace) = &self.workspace {
            workspace.save_setup(path, &mut self.saves);
        }
    }

    /// Lets `seconds` pass. Returns whether the steering was used, which it is only by a tick.
    pub fn advance(&mut self, steering: Steering, seconds: f32) -> bool {
        if steering.direction != glam::Vec3::ZERO {
            self.view.apply(ViewCommand::HideMovementHint);
        }
        self.notices.advance(seconds);
        let Some(workspace) = &mut self.workspace else { return true };
        let has_ticked = workspace.advance(steering, seconds, &mut self.notices, &mut self.saves);
        if let Some(source) = workspace.play.next_map.take() {
            let game_mode = workspace.document.level.read_options.game_mode;
            self.apply(Command::Load {
                request: LevelRequest { game_mode, ..LevelRequest::new(source) },
                then: Vec::new(),
            });
        }
        has_ticked
    }

    /// Brings the tints up to date, and hands over a mesh if the renderer needs a new one.
    pub fn prepare_to_draw(&mut self) -> Option<RenderMesh> {
        let workspace = self.workspace.as_mut()?;
        workspace.update_tints(&self.view);
        workspace.document.take_render_mesh()
    }

    pub fn take_screenshot_request(&mut self) -> bool {
        std::mem::take(&mut self.wants_screenshot)
    }

    /// Saves the picture under the first free name like `bspwalk-1.png`, in the current folder.
    pub fn save_screenshot(&mut self, picture: Result<RgbImage>) {
        let mut names = (1..).map(|number| PathBuf::from(format!("bspwalk-{number}.png")));
        let path = names.find(|path| !FILES.exists(path)).unwrap_or_default();
        self.saves.start(path, async move |path| {
            let picture = picture?;
            platform::save(path, |out| write_png(&picture, out))
        });
    }

    /// Takes in the background work that ends within `timeout`, and shows any error.
    /// It fails only if the first level cannot be opened, which leaves nothing to show.
    pub fn poll_jobs(&mut self, timeout: Duration) -> Result<()> {
        match self.take_finished_jobs(timeout) {
            Err(error) if self.workspace.is_some() => self.notices.show_error(&error),
            result => result?,
        }
        Ok(())
    }

    fn take_finished_jobs(&mut self, timeout: Duration) -> Result<()> {
        if let Some((link, file)) = self.loader.poll_download(timeout) {
            self.apply(file.and_then(|file| link.load(FILES, Some(file))).context(BAD_LINK)?);
        }
        if let Some(FinishedLoad { result, source, purpose }) = self.loader.poll(timeout) {
            platform::end_batch(result.is_ok());
            self.adopt(result?, source, purpose)?;
        }
        // A save that fails never stops the viewer, even before the first level is open.
        if let Some(path) = self.saves.poll(timeout)
            && let Err(error) = path.and_then(|path| self.on_saved(&path))
        {
            self.notices.show_error(&error);
        }
        match &mut self.workspace {
            Some(workspace) => workspace.poll_jobs(timeout, &mut self.notices, &mut self.saves),
            None => Ok(()),
        }
    }

    fn on_saved(&mut self, path: &Path) -> Result<()> {
        self.notices.clear();
        self.remember();
        self.memory.on_saved(path)?;
        let message = format!("Saved {}", platform::save_place(path));
        log::debug!("{message}");
        self.notices.show_notice(&message);
        Ok(())
    }

    fn adopt(&mut self, loaded: LoadedLevel, source: Source, purpose: LoadPurpose) -> Result<()> {
        self.notices.clear();
        self.remember();
        match (purpose, &mut self.workspace) {
            (LoadPurpose::Reload, Some(workspace)) => workspace.reload(loaded, &mut self.notices, &mut self.saves),
            (LoadPurpose::Reload, None) => {}
            // Dropping the level again is how a browser reloads it, and the check then says what has changed.
            (LoadPurpose::Open { flags: None, then }, Some(workspace))
                if then.is_empty()
                    && self.memory.is_same_origin(&loaded.origin)
                    && workspace.is_revised_by(&loaded) =>
            {
                workspace.reload(loaded, &mut self.notices, &mut self.saves)
            }
            (LoadPurpose::Open { then, .. }, _) => self.replace_level(loaded, source, then),
            (LoadPurpose::Forget, _) => {
                self.memory.delete_remembered()?;
                self.replace_level(loaded, source, Vec::new());
            }
        }
        Ok(())
    }

    fn replace_level(&mut self, mut loaded: LoadedLevel, opened: Source, mut then: Vec<Command>) {
        // A lesson, a link and a recording each say what the walls are.
        if then.is_empty() && loaded.recording.is_none() {
            then.push(Command::sandbox(SandboxCommand::Resume));
        }
        self.opened = opened;
        let origin = std::mem::take(&mut loaded.origin);
        let Self { workspace, memory, notices, saves, .. } = self;
        let workspace = Workspace::open(workspace, loaded, memory.store(), notices, saves);
        memory.on_open(origin, workspace.setup(), notices);
        self.apply_all(then);
    }

    /// Call a few times a second, also while idle. It remembers the setup, reloads a level whose files
    /// have changed, and takes the answer of the file dialog. Returns whether there is something new to show.
    pub fn poll_files(&mut self) -> bool {
        self.remember();
        if let Some(workspace) = &mut self.workspace
            && self.loader.is_idle()
            && !workspace.holds_reloads_back()
            && let Some(reload) = workspace.document.poll_changed_files()
        {
            self.loader.start_reload(reload);
        }
        match Job::take_finished(&mut self.file_dialog, Duration::ZERO) {
            None => return false,
            Some(Ok(None)) => {}
            Some(Ok(Some(file))) => self.apply(Command::OpenFiles(vec![file])),
            Some(Err(error)) => self.notices.show_error(&error),
        }
        true
    }

    /// Waits for the files that are being written, so that closing the window loses none.
    #[cfg_attr(target_family = "wasm", expect(dead_code, reason = "a page cannot wait"))]
    pub fn finish_saves(&mut self) {
        self.remember();
        while let Some(result) = self.saves.poll(Duration::MAX) {
            if let Err(error) = result {
                log::warn!("{error:#}");
            }
        }
    }
}
