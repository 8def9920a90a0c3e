//! The check of the open level. It outlasts its tab, and runs again by itself when the level or the walker changes.

use std::sync::Arc;
use std::time::Duration;

use glam::{DVec3, Vec3};

use super::document::{ChangeKind, Document, LevelChange};
use super::goal_answers::GoalAnswers;
use super::notices::Notices;
use super::platform::Job;
use crate::check::{
    Baseline, Changes, CheckSettings, Ending, GroundMap, KnownFinding, Matches, Monitor, Report, Spot, check_level,
    spots_of,
};
use crate::entity::{RoleKind, Target};
use crate::inspect::findings::Standing;
use crate::level::{Frame, Level, Start, Viewpoint, assign_roles, starts_of_a_check};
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

#[derive(Clone, Debug, PartialEq)]
pub enum LevelCheckCommand {
    Start(CheckStart),
    /// Ends the search, and keeps what it has found.
    Stop,
    /// Drops the check, so that it is neither shown nor run again.
    Clear,
    AddGoal(Target),
    /// By its index in the setup's `goals`.
    RemoveGoal(usize),
    /// By its index in the setup's `forbidden`.
    RemoveForbidden(usize),
    AddForbidden(Target),
    /// Makes a goal of each of the map's items.
    AddItems,
    /// Accepts the finding at this index of the report, or takes that back.
    ToggleAccepted(usize),
    /// Says why the finding at this index of the report is accepted.
    SetNote(usize, String),
    /// Takes back the acceptance at this index of the setup's list.
    RemoveAccepted(usize),
    ToggleShownInPlay,
}

#[derive(Clone, Copy, PartialEq)]
struct Request {
    start: CheckStart,
    /// The spawn that the user has chosen.
    own_spawn: Option<Viewpoint>,
    walker: WalkerConfig,
    speed: f32,
}

#[derive(Clone)]
struct CompleteCheck {
    report: Arc<Report>,
    frame: Frame,
    /// `None` once the user has switched what is solid, which mends nothing.
    request: Option<Request>,
}

enum Status {
    Idle,
    Running { job: Job<CheckResult>, monitor: Arc<Monitor>, ground: Option<Arc<GroundMap>> },
    Done(Box<CheckResult>),
    Failed(String),
}

pub struct CheckResult {
    pub report: Arc<Report>,
    pub ground: Arc<GroundMap>,
    frame: Frame,
    /// How the accepted findings bear on these.
    pub acceptances: Matches,
    /// `None` unless this check has run by itself, after a complete one.
    pub changes: Option<Changes>,
}

impl CheckResult {
    /// Their indices, in the order of the list.
    pub fn listed_findings(&self) -> Vec<usize> {
        let mut order: Vec<usize> = (0..self.report.findings.len()).collect();
        order.sort_by_key(|index| self.standing(*index));
        order
    }

    pub fn standing(&self, finding: usize) -> Standing {
        match &self.changes {
            _ if self.acceptances.is_covered[finding] => Standing::Accepted,
            Some(changes) if changes.is_new[finding] => Standing::New,
            _ => Standing::Open,
        }
    }
}

pub struct LevelCheck {
    pub goals: Vec<Target>,
    pub forbidden: Vec<Target>,
    pub answers: GoalAnswers,
    /// Findings that are meant to be there.
    pub accepted: Vec<KnownFinding>,
    /// Whether the ground and the markers stay on in the tabs that move or replay the body.
    pub is_shown_in_play: bool,
    request: Option<Request>,
    status: Status,
    last_complete: Option<CompleteCheck>,
}

impl LevelCheck {
    pub fn new(setup: &Setup, level: &Level) -> Self {
        Self {
            goals: setup.goals.clone(),
            forbidden: setup.forbidden.clone(),
            answers: GoalAnswers::new(&setup.goals, level, None, &GoalAnswers::default()),
            accepted: setup.accepted.clone(),
            is_shown_in_play: true,
            request: None,
            status: Status::Idle,
            last_complete: None,
        }
    }

    /// Call when the goals, the level or the result have changed.
    fn answer_goals(&mut self, level: &Level) {
        self.answers = GoalAnswers::new(&self.goals, level, self.result().map(|result| &result.report), &self.answers);
    }

    pub fn result(&self) -> Option<&CheckResult> {
        if let Status::Done(result) = &self.status { Some(result) } else { None }
    }

    /// Whether no check has been started, or the last one was cleared.
    pub fn is_idle(&self) -> bool {
        self.request.is_none()
    }

    /// Why the level fails, once the check has ended.
    pub fn reasons_to_fail(&self) -> Option<Vec<String>> {
        let missed = self.answers.missed_count()?;
        self.result().map(|result| result.report.reasons_to_fail(&result.acceptances, &[], missed))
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
                self.last_complete = None;
                self.start(
                    Request { start, own_spawn: document.level.start, walker: bodies.walker, speed: bodies.speed },
                    document,
                );
            }
            LevelCheckCommand::Stop => {
                if let Status::Running { monitor, .. } = &self.status {
                    monitor.stop();
                }
            }
            LevelCheckCommand::Clear => {
                self.request = None;
                self.status = Status::Idle;
                self.last_complete = None;
            }
            LevelCheckCommand::ToggleAccepted(index) => return self.toggle_accepted(index),
            LevelCheckCommand::RemoveAccepted(index) => return self.remove_accepted(&[index]),
            LevelCheckCommand::AddGoal(goal) => self.goals.push(goal),
            LevelCheckCommand::SetNote(index, note) => return self.set_note(index, &note),
            LevelCheckCommand::AddForbidden(target) => self.edit_forbidden(document, |list| list.push(target)),
            LevelCheckCommand::RemoveForbidden(index) => self.edit_forbidden(document, |list| remove(list, &[index])),
            LevelCheckCommand::AddItems => {
                for item in document.level.items().map(|(name, _)| Target::Name(name.into())) {
                    if !self.goals.contains(&item) {
                        self.goals.push(item);
                    }
                }
            }
            LevelCheckCommand::RemoveGoal(index) => remove(&mut self.goals, &[index]),
            LevelCheckCommand::ToggleShownInPlay => return self.is_shown_in_play ^= true,
        }
        self.answer_goals(&document.level);
    }

    fn edit_forbidden(&mut self, document: &Document, edit: impl FnOnce(&mut Vec<Target>)) {
        edit(&mut self.forbidden);
        if let Some(request) = self.request {
            self.last_complete = None;
            self.start(request, document);
        }
    }

    /// A finding that has outgrown its acceptance gets a new one in its place.
    fn toggle_accepted(&mut self, index: usize) {
        let Some(CheckResult { report, frame, acceptances, .. }) = self.result() else { return };
        if index >= report.findings.len() {
            return;
        }
        let outdated: Vec<usize> = acceptances.meeting(index).collect();
        // One acceptance may cover several findings, and the others stay accepted.
        let mut renewed: Vec<usize> = outdated.iter().flat_map(|known| &acceptances.met[*known]).copied().collect();
        renewed.sort_unstable();
        renewed.dedup();
        renewed.retain(|other| *other != index && acceptances.is_covered[*other]);
        renewed.extend((!acceptances.is_covered[index]).then_some(index));
        let renew = |index: usize| KnownFinding {
            note: acceptances.note(index, &self.accepted),
            ..report.known_finding(&report.findings[index], frame)
        };
        let renewed: Vec<KnownFinding> = renewed.into_iter().map(renew).collect();
        self.accepted.extend(renewed);
        self.remove_accepted(&outdated);
    }

    fn set_note(&mut self, finding: usize, note: &str) {
        if let Status::Done(result) = &self.status {
            for known in result.acceptances.meeting(finding) {
                self.accepted[known].note = note.into();
            }
        }
    }

    fn remove_accepted(&mut self, indices: &[usize]) {
        remove(&mut self.accepted, indices);
        if let Status::Done(result) = &mut self.status {
            result.acceptances = result.report.matches(&self.accepted, &result.frame);
        }
    }

    /// The accepted findings that the check has not found, with their indices.
    pub fn unused_acceptances(&self) -> impl Iterator<Item = (usize, &KnownFinding)> {
        self.result()
            .into_iter()
            .flat_map(|result| result.acceptances.unmet())
            .map(|index| (index, &self.accepted[index]))
    }

    /// Runs the check again if the user has changed the walker, its speed or the spawn.
    pub fn follow_player(&mut self, document: &Document, bodies: Bodies) {
        let Some(old) = self.request else { return };
        let mut new = Request { walker: bodies.walker, speed: bodies.speed, ..old };
        // Once the user's spawn is unset, the level's own has to be found first.
        if document.level.start != old.own_spawn && !document.is_busy() {
            new = Request { start: CheckStart::Spawn, own_spawn: document.level.start, ..new };
        }
        if new != old {
            self.start(new, document);
            self.answer_goals(&document.level);
        }
    }

    pub fn on_level_change(&mut self, change: &LevelChange, document: &Document, bodies: Bodies) {
        if let Some(last) = self.last_complete.as_mut().filter(|_| change.is_a_switch_of_solids(&document.level)) {
            last.request = None;
        }
        match (change.kind, self.request) {
            // With another unit or up axis, the old start and the old findings mean nothing.
            (ChangeKind::Reframed, Some(_)) => {
                self.apply(LevelCheckCommand::Start(CheckStart::Spawn), document, bodies)
            }
            (_, Some(request)) if !change.is_only_the_tree(&document.level) => self.start(request, document),
            _ => {}
        }
        self.answer_goals(&document.level);
    }

    fn start(&mut self, request: Request, document: &Document) {
        let (level, spawn) = (document.level.clone(), document.spawn.eye);
        let forbidden = self.forbidden.clone();
        let monitor = Arc::new(Monitor::default());
        let shared = Arc::clone(&monitor);
        let last = self.last_complete.clone();
        let job = Job::start(async move |progress| {
            let mut result = run(&level, request, &forbidden, spawn, progress, &shared).await?;
            if let Some(last) = last.filter(|_| result.report.ending == Ending::Complete) {
                result.changes =
                    Some(Changes::since(&Baseline::of(&last.report, &last.frame), &result.report, &level.frame));
            }
            Ok(result)
        });
        self.request = Some(request);
        self.status = Status::Running { job, monitor, ground: None };
    }

    pub fn is_busy(&self) -> bool {
        self.progress().is_some() || self.answers.is_proving()
    }

    pub fn poll_jobs(&mut self, level: &Level, timeout: Duration, notices: &mut Notices) {
        if let Err(error) = self.answers.poll(timeout) {
            self.status = Status::Failed(printable(&format!("{error:#}")));
        }
        let Status::Running { job, monitor, ground } = &mut self.status else { return };
        *ground = monitor.map();
        match job.poll(timeout) {
            Some(Ok(result)) => {
                self.finish(result, level, notices);
                self.answer_goals(level);
            }
            Some(Err(error)) => self.status = Status::Failed(printable(&format!("{error:#}"))),
            None => {}
        }
    }

    fn finish(&mut self, mut result: CheckResult, level: &Level, notices: &mut Notices) {
        log::debug!("check ended with {} findings", result.report.findings.len());
        result.acceptances = result.report.matches(&self.accepted, &result.frame);
        let mut mended = Vec::new();
        if result.report.ending == Ending::Complete
            && let Some(before) = self.last_complete.replace(CompleteCheck {
                report: Arc::clone(&result.report),
                frame: result.frame,
                request: self.request,
            })
        {
            // With the same walker and start, only an edit of the level can have removed a finding. But an export
            // that is broken or half written hides findings without mending them, and it loses ground.
            if before.request == self.request && result.changes.as_ref().is_some_and(|changes| changes.lost.is_empty())
            {
                let met_before = before.report.matches(&self.accepted, &before.frame).met;
                let is_reached =
                    |known: &KnownFinding| result.report.reach(level, &Spot::of_ground(known.position)).is_some();
                let is_mended = |index: &usize| !met_before[*index].is_empty() && is_reached(&self.accepted[*index]);
                mended = result.acceptances.unmet().filter(is_mended).collect();
            }
        }
        if let Some(changes) = &result.changes {
            let summary = describe_changes(changes, &result.frame);
            let note = if mended.is_empty() { "" } else { " What is gone is no longer accepted." };
            notices.show_notice(&format!("{summary}{note}"));
            log::debug!("{summary}");
        }
        self.status = Status::Done(Box::new(result));
        // The acceptance of a mended finding would cover a new one in the same place.
        self.remove_accepted(&mended);
    }
}

fn remove<T>(list: &mut Vec<T>, indices: &[usize]) {
    *list = list.drain(..).enumerate().filter(|(index, _)| !indices.contains(index)).map(|(_, item)| item).collect();
}

async fn run(
    level: &Level,
    Request { start, walker, speed, .. }: Request,
    forbidden: &[Target],
    spawn: Vec3,
    progress: &TaskProgress,
    monitor: &Monitor,
) -> anyhow::Result<CheckResult> {
    // The window opens a level whose roles are at fault, but a lost exit or key would falsify the verdict.
    if let Some(fault) = assign_roles(&level.mesh, &level.setup_roles).1.into_iter().next() {
        return Err(fault);
    }
    let starts = match start {
        CheckStart::Spawn => starts_of_a_check(level, || spawn)?,
        CheckStart::At(feet) => vec![Start::given(level.frame.local(feet))],
    };
    let mut settings = CheckSettings::new(level, &starts, walker, speed)?;
    settings.forbidden = spots_of(level, forbidden, RoleKind::Forbidden)?;
    let report = check_level(level, settings, progress, monitor).await;
    Ok(CheckResult {
        ground: Arc::new(report.ground_map(level)),
        frame: level.frame,
        acceptances: Matches::default(),
        report: Arc::new(report),
        changes: None,
    })
}

pub fn describe_changes(changes: &Changes, frame: &Frame) -> String {
    format!("Since the check before: {}.", changes.summary(frame))
}
