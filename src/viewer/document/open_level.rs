//! The open level and the user's choices for it. Slow changes run in the background, and the level
//! stays as it is until they end.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;

use super::loaded::{LoadedLevel, prepare_mesh};
use super::parts::Parts;
use super::{ChangeKind, DocumentCommand, LevelChange};
use crate::entity::{Role, RoleKind};
use crate::formats::{CollisionRules, ReadOptions};
use crate::level::{
    Basis, Frame, KnownNames, Level, LevelRequest, Pose, Switches, TreeChoice, TreeFormat, Viewpoint, assign_roles,
    check_tree_path, find_spawn, is_usable_spawn, switch, switches_between, unmatched_warning, write_tree,
};
use crate::mesh::FloorPlan;
use crate::render::RenderMesh;
use crate::setup::{NamedView, Setup};
use crate::task::run_to_end;
use crate::verify::PathOptions;
use crate::viewer::fingerprint::Fingerprint;
use crate::viewer::notices::Notices;
use crate::viewer::platform::{self, FILES, FileWatch, Job};
use crate::viewer::saves::Saves;
use crate::{Bsp, BuildOptions, Stats};

pub struct Document {
    pub level: Level,
    pub spawn: Pose,
    pub fingerprint: Fingerprint,
    /// The names of the objects and materials that are not drawn.
    pub hidden: Arc<BTreeSet<String>>,
    pub views: Vec<NamedView>,
    pub path_options: PathOptions,
    pub parts: Parts,
    /// The faces that are drawn but not solid, for the pick to name.
    pub scenery: Option<Bsp>,
    /// What was missing or skipped in the level's files.
    pub warnings: Vec<String>,
    /// The tree that the last rebuild replaced.
    pub previous_tree: Option<(BuildOptions, Stats)>,
    /// Whether the walls were edited, so that the level's source no longer has them.
    pub has_drawn_walls: bool,
    /// What the user has said about this level, which a reload says again.
    request: LevelRequest,
    /// The setup's own `visible`, whose patterns are kept.
    visible_switches: Switches,
    watch: FileWatch,
    /// Whether the request has changed in a way that only reading the level again can follow.
    needs_reload: bool,
    /// A mesh that the renderer has yet to take.
    render_mesh: Option<RenderMesh>,
    mesh_job: Option<Job<RenderMesh>>,
    /// Finds the spawn again, after the user has dropped their own.
    spawn_job: Option<Job<Pose>>,
    rebuild: Option<Rebuild>,
    reframe: Option<Reframe>,
}

struct Rebuild {
    options: BuildOptions,
    excluded: BTreeSet<String>,
    /// Ends with the rebuilt level, and with its spawn if the old one will no longer do.
    job: Job<(Level, Option<Pose>)>,
}

/// Another up axis or unit, which takes effect once its spawn is found.
struct Reframe {
    frame: Frame,
    job: Job<Pose>,
}

/// What it takes to read the open level again.
pub struct Reload {
    pub request: LevelRequest,
    pub watch: FileWatch,
}

impl Document {
    pub fn new(loaded: LoadedLevel) -> Self {
        let LoadedLevel {
            level, spawn, fingerprint, later_warnings, scenery, render_mesh, request, watch, setup, ..
        } = loaded;
        let mut hidden = level.mesh.hidden.clone();
        let unmatched = KnownNames::of(&level.mesh).apply(&mut hidden, &setup.visible);
        let unmatched: Vec<String> = unmatched.into_iter().map(|name| unmatched_warning(name)).collect();
        log_tree(&level);
        Self {
            parts: Parts::of(&level.mesh),
            scenery,
            visible_switches: setup.visible,
            needs_reload: false,
            warnings: [level.mesh.warnings.as_slice(), &unmatched, &later_warnings].concat(),
            hidden: Arc::new(hidden),
            views: setup.views,
            path_options: setup.verify,
            level,
            spawn,
            fingerprint,
            previous_tree: None,
            has_drawn_walls: false,
            request,
            watch,
            render_mesh: Some(render_mesh),
            mesh_job: None,
            spawn_job: None,
            rebuild: None,
            reframe: None,
        }
    }

    pub fn replace(&mut self, loaded: LoadedLevel) -> LevelChange {
        let old = std::mem::replace(self, Self::new(loaded));
        LevelChange { kind: ChangeKind::Replaced, old: old.level }
    }

    /// Takes a newer version of the level, and keeps the user's choices.
    pub fn reload(&mut self, mut loaded: LoadedLevel) -> LevelChange {
        let origin = loaded.level.frame.origin;
        // The user may have changed the frame while the file was being read.
        loaded.level = loaded.level.with_frame(Frame { origin, ..self.level.frame });
        loaded.level.up_basis = self.level.up_basis;
        loaded.level.scale_basis = self.level.scale_basis;
        loaded.level.likely_scales = self.level.likely_scales.clone();
        loaded.render_mesh.is_revision = origin == self.level.frame.origin;
        loaded.level.start = self.level.start;
        loaded.spawn = self.level.start.map_or(loaded.spawn, |start| start.pose(&loaded.level.frame));
        loaded.setup = self.setup();
        let has_missed_a_rebuild =
            loaded.request.tree != self.request.tree || loaded.request.solid_switches != self.request.solid_switches;

        let old = std::mem::replace(self, Self::new(loaded));
        self.previous_tree = old.previous_tree;
        self.request = old.request;
        self.needs_reload = old.needs_reload;
        if let Some(reframe) = old.reframe {
            self.start_reframe(Frame { origin, ..reframe.frame });
        }
        if let Some(rebuild) = old.rebuild {
            self.start_rebuild(rebuild.options, rebuild.excluded);
        } else if has_missed_a_rebuild {
            let mut excluded = self.level.excluded_by_file.clone();
            KnownNames::of(&self.level.mesh).apply(&mut excluded, &self.request.solid_switches);
            self.start_rebuild(old.level.tree.options(), excluded);
        }
        LevelChange { kind: ChangeKind::Reloaded, old: old.level }
    }

    /// Gives a sandbox other walls, at once.
    pub fn set_floor_plan(&mut self, plan: &FloorPlan) -> Result<LevelChange> {
        let level = self.level.with_floor_plan(plan)?;
        let mut render_mesh = run_to_end(prepare_mesh(&level.mesh, FILES, &mut Vec::new()));
        render_mesh.is_revision = true;
        self.render_mesh = Some(render_mesh);
        self.mesh_job = None;
        self.rebuild = None;
        self.has_drawn_walls = true;
        Ok(LevelChange { kind: ChangeKind::Reloaded, old: std::mem::replace(&mut self.level, level) })
    }

    /// `Some` once for each change of the level's files, or of how they are read.
    pub fn poll_changed_files(&mut self) -> Option<Reload> {
        // A reload would throw drawn walls away.
        if self.has_drawn_walls || !(std::mem::take(&mut self.needs_reload) | self.watch.poll()) {
            return None;
        }
        // The frame is kept even if it was a guess, so that the level does not turn or shrink underfoot.
        let Frame { up, scale, .. } = self.level.frame;
        let request =
            LevelRequest { up: Some(up), scale: Some(scale), start: self.level.start, ..self.request.clone() };
        Some(Reload { request, watch: self.watch.clone() })
    }

    /// The part of the setup that the document holds. What is solid and visible is given as the user's own
    /// switches, since what the file itself says may change.
    pub fn setup(&self) -> Setup {
        let (level, frame) = (&self.level, self.level.frame);
        Setup {
            up: (level.up_basis == Basis::Chosen).then_some(frame.up),
            scale: (level.scale_basis == Basis::Chosen).then_some(frame.scale),
            collision: Some(self.wanted_read_options().collision).filter(|rules| *rules != CollisionRules::Auto),
            game_mode: self.request.game_mode,
            solid: self.solid_switches_of(level),
            visible: switches_between(&level.mesh, &self.visible_switches, &level.mesh.hidden, &self.hidden),
            roles: self.request.roles.clone(),
            start: level.start,
            views: self.views.clone(),
            verify: self.path_options,
            ..Setup::default()
        }
    }

    fn solid_switches_of(&self, level: &Level) -> Switches {
        switches_between(&level.mesh, &self.request.solid_switches, &level.excluded_by_file, &level.excluded)
    }

    /// The options in use, or those that the level is about to be read with.
    pub fn wanted_read_options(&self) -> ReadOptions {
        self.request.read_options()
    }

    pub fn take_render_mesh(&mut self) -> Option<RenderMesh> {
        self.render_mesh.take()
    }

    /// What the user has said about the tree, for a recording to repeat.
    pub fn tree_choice(&self) -> TreeChoice {
        self.request.tree
    }

    /// The frame in use, or the one that is about to be.
    pub fn wanted_frame(&self) -> Frame {
        self.reframe.as_ref().map_or(self.level.frame, |reframe| reframe.frame)
    }

    /// The names that are not solid, or will not be once the rebuild has ended.
    pub fn wanted_excluded(&self) -> &BTreeSet<String> {
        self.rebuild.as_ref().map_or(&self.level.excluded, |rebuild| &rebuild.excluded)
    }

    /// How much of the rebuild is done, while there is one.
    pub fn rebuild_progress(&self) -> Option<f32> {
        self.rebuild.as_ref().map(|rebuild| rebuild.job.progress().fraction())
    }

    pub fn is_busy(&self) -> bool {
        self.rebuild.is_some() || self.reframe.is_some() || self.mesh_job.is_some() || self.spawn_job.is_some()
    }

    pub fn apply(&mut self, command: DocumentCommand, notices: &mut Notices, saves: &mut Saves) {
        match command {
            DocumentCommand::Rebuild(options) => self.start_rebuild(options, self.wanted_excluded().clone()),
            DocumentCommand::CancelRebuild => self.rebuild = None,
            DocumentCommand::SaveTree(_) if self.rebuild.is_some() => {
                notices.show_notice("Save once the rebuild has ended")
            }
            DocumentCommand::SaveTree(path) => self.save_tree(path, saves),
            DocumentCommand::SetUp(up) => {
                self.level.up_basis = Basis::Chosen;
                self.start_reframe(Frame { up, ..self.wanted_frame() });
            }
            DocumentCommand::SetScale(scale) => match Frame::check_scale(scale) {
                Ok(scale) => {
                    self.level.scale_basis = Basis::Chosen;
                    if scale != self.wanted_frame().scale {
                        self.start_reframe(Frame { scale, ..self.wanted_frame() });
                    }
                }
                Err(error) => notices.show_error(&error),
            },
            DocumentCommand::SetSolid(names, is_solid) => {
                let mut excluded = self.wanted_excluded().clone();
                let names = if is_solid { self.parts.needed_to_be_solid(names, &excluded) } else { names };
                switch(&mut excluded, names, is_solid);
                let options = self.rebuild.as_ref().map_or(self.level.tree.options(), |rebuild| rebuild.options);
                self.start_rebuild(options, excluded);
            }
            DocumentCommand::SetVisible(names, is_visible) => {
                switch(Arc::make_mut(&mut self.hidden), names, is_visible)
            }
            DocumentCommand::SetCollision(rules) => {
                self.request.collision = Some(rules);
                self.needs_reload = true;
            }
            DocumentCommand::SetGameMode(mode) => {
                self.request.game_mode = Some(mode);
                self.needs_reload = true;
            }
            DocumentCommand::SetRole(name, role) => {
                if let Err(error) = self.set_role(name, role) {
                    notices.show_error(&error);
                }
            }
            DocumentCommand::SetStart(start) => self.set_start(start),
            DocumentCommand::SetPathOptions(options) => self.path_options = options,
            DocumentCommand::AddView(view) => self.views.push(view),
            DocumentCommand::SetView(index, view) if index < self.views.len() => {
                self.views.splice(index..=index, view);
            }
            DocumentCommand::SetView(..) => {}
            DocumentCommand::ResendMesh => {
                let mesh = Arc::clone(&self.level.mesh);
                self.mesh_job = Some(Job::start(async move |_| Ok(prepare_mesh(&mesh, FILES, &mut Vec::new()).await)));
            }
        }
    }

    /// Fails if that would make a role wrong, as when a door still needs the key.
    fn set_role(&mut self, name: String, role: Role) -> Result<()> {
        let mut roles = self.request.roles.clone();
        roles.remove(&name);
        let has_another_role = assign_roles(&self.level.mesh, &roles).0.iter().any(|other| other.name == name);
        if role.role != RoleKind::None || has_another_role {
            roles.insert(name, role);
        }
        let faults_of = |roles| assign_roles(&self.level.mesh, roles).1;
        let old_faults: Vec<String> = faults_of(&self.request.roles).iter().map(|fault| format!("{fault:#}")).collect();
        if let Some(fault) = faults_of(&roles).into_iter().find(|fault| !old_faults.contains(&format!("{fault:#}"))) {
            return Err(fault);
        }
        self.request.roles = roles;
        self.needs_reload = true;
        Ok(())
    }

    fn set_start(&mut self, start: Option<Viewpoint>) {
        self.level.start = start;
        self.spawn_job = None;
        match start {
            Some(start) => self.spawn = start.pose(&self.level.frame),
            None => {
                let level = self.level.clone();
                self.spawn_job = Some(Job::start(async move |_| Ok(find_spawn(&level))));
            }
        }
    }

    fn start_rebuild(&mut self, options: BuildOptions, excluded: BTreeSet<String>) {
        let level = Level { excluded: excluded.clone(), ..self.level.clone() };
        let (has_other_solids, eye) = (excluded != self.level.excluded, self.spawn.eye);
        let job = Job::start(async move |progress| {
            let level = level.rebuilt(options, &progress.begin("building the tree")).await?;
            let spawn = (has_other_solids && !is_usable_spawn(&level, eye)).then(|| find_spawn(&level));
            Ok((level, spawn))
        });
        self.rebuild = Some(Rebuild { options, excluded, job });
    }

    fn start_reframe(&mut self, frame: Frame) {
        let level = Level { frame, ..self.level.clone() };
        self.reframe = Some(Reframe { frame, job: Job::start(async move |_| Ok(find_spawn(&level))) });
    }

    fn save_tree(&self, path: PathBuf, saves: &mut Saves) {
        let level = self.level.clone();
        saves.start(path, async move |path| {
            check_tree_path(&level, platform::saved_files(), path)?;
            platform::save(path, |out| write_tree(&level, TreeFormat::for_name(path), out))
        });
    }

    /// Takes in one rebuild or reframe that ends within `timeout`, and says how the level changed.
    pub fn poll_jobs(&mut self, timeout: Duration) -> Result<Option<LevelChange>> {
        if let Some(mesh) = Job::take_finished(&mut self.mesh_job, timeout) {
            self.render_mesh = Some(mesh?);
        }
        if let Some(spawn) = Job::take_finished(&mut self.spawn_job, timeout) {
            self.spawn = spawn?;
        }
        if let Some(result) = self.rebuild.as_ref().and_then(|rebuild| rebuild.job.poll(timeout)) {
            self.rebuild = None;
            let (rebuilt, spawn) = result?;
            return Ok(Some(self.take_rebuilt(rebuilt, spawn)));
        }
        if let Some(spawn) = self.reframe.as_ref().and_then(|reframe| reframe.job.poll(timeout))
            && let Some(Reframe { frame, .. }) = self.reframe.take()
        {
            self.spawn = spawn?;
            let old = self.level.clone();
            self.level = old.clone().with_frame(frame);
            return Ok(Some(LevelChange { kind: ChangeKind::Reframed, old }));
        }
        Ok(None)
    }

    fn take_rebuilt(&mut self, rebuilt: Level, spawn: Option<Pose>) -> LevelChange {
        // If the frame has changed during the rebuild, that change has brought a spawn of its own.
        if let Some(spawn) = spawn
            && rebuilt.frame == self.level.frame
            && self.level.start.is_none()
        {
            self.spawn = spawn;
        }
        let BuildOptions { builder, cut_weight, unbalance_weight, .. } = rebuilt.tree.options();
        self.request.tree = TreeChoice {
            builder: Some(builder),
            cut_weight: Some(cut_weight),
            unbalance_weight: Some(unbalance_weight),
        };
        self.request.solid_switches = self.solid_switches_of(&rebuilt);
        self.request.exclude.clear();
        self.request.solid.clear();

        let Level { frame, up_basis, scale_basis, start, .. } = self.level;
        let old =
            std::mem::replace(&mut self.level, Level { up_basis, scale_basis, start, ..rebuilt.with_frame(frame) });
        self.previous_tree = Some((old.tree.options(), old.stats));
        log_tree(&self.level);
        LevelChange { kind: ChangeKind::Rebuilt, old }
    }
}

fn log_tree(level: &Level) {
    let BuildOptions { cut_weight, unbalance_weight, .. } = level.tree.options();
    log::debug!("tree of {} nodes at weights {cut_weight}:{unbalance_weight}", level.stats.nodes);
}
