//! The check of the open level. It outlasts its tab, and runs again by itself when the level or the walker changes.

use std::sync::Arc;
use std::time::Duration;

use glam::{DVec3, Vec3};

use super::document::{ChangeKind, Document, LevelChange};
use super::notices::Notices;
use super::platform::Job;
use crate::check::{
    CheckSettings, Ending, GroundMap, KnownFinding, Monitor, Report, check_level, match_findings, unmatched,
};
use crate::level::Level;
use crate::setup::Setup;
use crate::sim::{Bodies, WalkerConfig};
use crate::task::TaskProgress;
use crate::text::printable;

/// Points are in the file's coordinates, which a reload does not change.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum CheckStart {
    Spawn,
    /// The walker's feet.
    At(DVec3),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum LevelCheckCommand {
    Start(CheckStart),
    /// Ends the search, and keeps what it has found.
    Stop,
    /// Drops the check, so that it is neither shown nor run again.
    Clear,
    AddGoal(DVec3),
    RemoveGoal(DVec3),
    /// Makes a goal of each of the map's items.
    AddItems,
    /// Accepts the finding at this index of the report, or takes that back.
    ToggleAccepted(usize),
    /// Takes back the acceptance at this index of the setup's list.
    RemoveAccepted(usize),
    ToggleShownInPlay,
}

#[derive(Clone, Copy, PartialEq)]
struct Request {
    start: CheckStart,
    walker: WalkerConfig,
    speed: f32,
}

/// The last complete check.
struct Baseline {
    findings: Vec<KnownFinding>,
    /// `None` once the user has switched what is solid, which mends nothing.
    request: Option<Request>,
}

enum Status {
    Idle,
    Running { job: Job<CheckResult>, monitor: Arc<Monitor>, ground: Option<Arc<GroundMap>> },
    Done(CheckResult),
    Failed(String),
}

pub struct CheckResult {
    pub report: Arc<Report>,
    pub ground: Arc<GroundMap>,
    known: Vec<KnownFinding>,
    /// For each finding, its index among the accepted ones.
    pub acceptances: Vec<Option<usize>>,
    /// `None` unless this check has run by itself, after a complete one.
    pub changes: Option<Changes>,
}

pub struct LevelCheck {
    /// In the file's coordinates.
    pub goals: Vec<DVec3>,
    /// Findings that are meant to be there.
    pub accepted: Vec<KnownFinding>,
    /// Whether the ground and the markers stay on in the tabs that move or replay the body.
    pub is_shown_in_play: bool,
    request: Option<Request>,
    status: Status,
    baseline: Option<Baseline>,
}

impl LevelCheck {
    pub fn new(setup: &Setup) -> Self {
        Self {
            goals: setup.goals.clone(),
            accepted: setup.accepted.clone(),
            is_shown_in_play: true,
            request: None,
            status: Status::Idle,
            baseline: None,
        }
    }

    pub fn result(&self) -> Option<&CheckResult> {
        if let Status::Done(result) = &self.status { Some(result) } else { None }
    }

    /// `Some` while the check runs.
    pub fn progress(&self) -> Option<&TaskProgress> {
        if let Status::Running { job, .. } = &self.status { Some(job.progress()) } else { None }
    }

    pub fn error(&self) -> Option<&str> {
        if let Status::Failed(error) = &self.status { Some(error) } else { None }
    }

    /// What has been reached so far.
    pub fn ground(&self) -> Option<&Arc<GroundMap>> {
        match &self.status {
            Status::Running { ground, .. } => ground.as_ref(),
            Status::Done(result) => Some(&result.ground),
            Status::Idle | Status::Failed(_) => None,
        }
    }

    pub fn apply(&mut self, command: LevelCheckCommand, document: &Document, bodies: Bodies) {
        match command {
            LevelCheckCommand::Start(start) => {
                self.baseline = None;
                self.start(Request { start, walker: bodies.walker, speed: bodies.speed }, document);
            }
            LevelCheckCommand::Stop => {
                if let Status::Running { monitor, .. } = &self.status {
                    monitor.stop();
                }
            }
            LevelCheckCommand::Clear => {
                self.request = None;
                self.status = Status::Idle;
                self.baseline = None;
            }
            LevelCheckCommand::ToggleAccepted(index) => self.toggle_accepted(index),
            LevelCheckCommand::RemoveAccepted(index) => self.remove_accepted(&[index]),
            LevelCheckCommand::AddGoal(goal) => self.goals.push(goal),
            LevelCheckCommand::AddItems => {
                let items: Vec<DVec3> = document.level.items().map(|(_, position)| position).collect();
                self.goals.retain(|goal| !items.contains(goal));
                self.goals.extend(items);
            }
            LevelCheckCommand::RemoveGoal(goal) => self.goals.retain(|kept| *kept != goal),
            LevelCheckCommand::ToggleShownInPlay => self.is_shown_in_play ^= true,
        }
    }

    fn toggle_accepted(&mut self, index: usize) {
        let Status::Done(CheckResult { known, acceptances, .. }) = &mut self.status else { return };
        match acceptances.get(index) {
            Some(&Some(accepted)) => self.remove_accepted(&[accepted]),
            Some(None) => {
                self.accepted.push(known[index].clone());
                *acceptances = match_findings(&self.accepted, known);
            }
            None => {}
        }
    }

    fn remove_accepted(&mut self, indices: &[usize]) {
        let kept = self.accepted.drain(..).enumerate().filter(|(index, _)| !indices.contains(index));
        self.accepted = kept.map(|(_, finding)| finding).collect();
        if let Status::Done(CheckResult { known, acceptances, .. }) = &mut self.status {
            *acceptances = match_findings(&self.accepted, known);
        }
    }

    /// The accepted findings that the check has not found, with their indices.
    pub fn unused_acceptances(&self) -> impl Iterator<Item = (usize, &KnownFinding)> {
        self.result().into_iter().flat_map(|result| unmatched(&self.accepted, &result.acceptances))
    }

    /// Runs the check again if the user has changed the walker or its speed.
    pub fn follow_bodies(&mut self, document: &Document, bodies: Bodies) {
        let Some(old) = self.request else { return };
        let new = Request { walker: bodies.walker, speed: bodies.speed, ..old };
        if new != old {
            self.start(new, document);
        }
    }

    pub fn on_level_change(&mut self, change: &LevelChange, document: &Document, bodies: Bodies) {
        if let Some(baseline) = self.baseline.as_mut().filter(|_| change.is_a_switch_of_solids(&document.level)) {
            baseline.request = None;
        }
        match (change.kind, self.request) {
            // With another unit or up axis, the old start and the old findings mean nothing.
            (ChangeKind::Reframed, Some(_)) => {
                self.apply(LevelCheckCommand::Start(CheckStart::Spawn), document, bodies)
            }
            (_, Some(request)) if !change.is_only_the_tree(&document.level) => self.start(request, document),
            _ => {}
        }
    }

    fn start(&mut self, request: Request, document: &Document) {
        let (level, spawn) = (document.level.clone(), document.spawn.eye);
        let monitor = Arc::new(Monitor::default());
        let shared = Arc::clone(&monitor);
        let job = Job::start(async move |progress| run(&level, request, spawn, progress, &shared).await);
        self.request = Some(request);
        self.status = Status::Running { job, monitor, ground: None };
    }

    pub fn poll_jobs(&mut self, timeout: Duration, notices: &mut Notices) {
        let Status::Running { job, monitor, ground } = &mut self.status else { return };
        *ground = monitor.map();
        match job.poll(timeout) {
            Some(Ok(result)) => self.finish(result, notices),
            Some(Err(error)) => self.status = Status::Failed(printable(&format!("{error:#}"))),
            None => {}
        }
    }

    fn finish(&mut self, mut result: CheckResult, notices: &mut Notices) {
        log::debug!("check ended with {} findings", result.report.findings.len());
        result.acceptances = match_findings(&self.accepted, &result.known);
        let mut mended = Vec::new();
        if result.report.ending == Ending::Complete
            && let Some(before) =
                self.baseline.replace(Baseline { findings: result.known.clone(), request: self.request })
        {
            // With the same walker and start, only an edit of the level can have removed a finding.
            if before.request == self.request {
                let accepted_before = match_findings(&self.accepted, &before.findings).into_iter().flatten();
                mended = accepted_before.filter(|index| !result.acceptances.contains(&Some(*index))).collect();
            }
            let changes = Changes::between(&before.findings, &result.known);
            let note = if mended.is_empty() { "" } else { " What is gone is no longer accepted." };
            notices.show_notice(&format!("{}{note}", changes.summary()));
            log::debug!("{}", changes.summary());
            result.changes = Some(changes);
        }
        self.status = Status::Done(result);
        // The acceptance of a mended finding would cover a new one in the same place.
        self.remove_accepted(&mended);
    }
}

async fn run(
    level: &Level,
    Request { start, walker, speed }: Request,
    spawn: Vec3,
    progress: &TaskProgress,
    monitor: &Monitor,
) -> anyhow::Result<CheckResult> {
    let feet = match start {
        CheckStart::Spawn => level.ground_under(spawn),
        CheckStart::At(feet) => level.frame.local(feet),
    };
    let report = check_level(level, CheckSettings::new(level, feet, walker, speed)?, progress, monitor).await;
    Ok(CheckResult {
        ground: Arc::new(report.ground_map(level)),
        known: report.known_findings(&level.frame),
        acceptances: Vec::new(),
        report: Arc::new(report),
        changes: None,
    })
}

/// Which findings are new since the check before, and which are gone.
#[derive(Clone, Debug)]
pub struct Changes {
    /// For each finding of the later check.
    pub is_new: Vec<bool>,
    pub gone: Vec<KnownFinding>,
}

impl Changes {
    pub fn between(before: &[KnownFinding], now: &[KnownFinding]) -> Self {
        let matches = match_findings(before, now);
        Self {
            is_new: matches.iter().map(Option::is_none).collect(),
            gone: unmatched(before, &matches).map(|(_, gone)| gone.clone()).collect(),
        }
    }

    pub fn summary(&self) -> String {
        match (self.is_new.iter().filter(|is_new| **is_new).count(), self.gone.len()) {
            (0, 0) => "The findings are the same as in the check before.".into(),
            (new, gone) => format!("Since the check before: {new} new, {gone} gone."),
        }
    }
}
