//! The check of the open level. It outlasts its tab, and runs again by itself when the level or the walker changes.

use std::sync::Arc;
use std::time::Duration;

use glam::{DVec3, Vec3};

use super::document::{ChangeKind, Document, LevelChange};
use super::notices::Notices;
use super::platform::Job;
use crate::check::{
    Baseline, Changes, CheckSettings, Ending, GroundMap, KnownFinding, Matches, Monitor, Reach, Report, Spot,
    check_level, spots_of,
};
use crate::entity::{RoleKind, Target};
use crate::inspect::findings::Standing;
use crate::level::{Frame, Level, Start, starts_of_a_check};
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
    /// By its index in the setup's list, as the next one.
    RemoveGoal(usize),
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

pub struct GoalSpot {
    /// Its index among the goals. Those of roles come after the setup's own.
    pub goal: usize,
    pub spot: Spot,
    /// `None` too until a check has ended.
    pub reach: Option<Reach>,
    /// If it is not reached, where a rocket jump would get to it from.
    pub rocket_jump: Option<DVec3>,
}

pub struct LevelCheck {
    pub goals: Vec<Target>,
    pub forbidden: Vec<Target>,
    /// What the goals stand for in the level.
    pub goal_spots: Vec<GoalSpot>,
    /// Each goal that stands for nothing, by its index, with the reason.
    pub missing_goals: Vec<(usize, String)>,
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
        let mut check = Self {
            goals: setup.goals.clone(),
            forbidden: setup.forbidden.clone(),
            goal_spots: Vec::new(),
            missing_goals: Vec::new(),
            accepted: setup.accepted.clone(),
            is_shown_in_play: true,
            request: None,
            status: Status::Idle,
            last_complete: None,
        };
        check.answer_goals(level);
        check
    }

    /// Call when the goals, the level or the result have changed.
    fn answer_goals(&mut self, level: &Level) {
        let report = self.result().map(|result| Arc::clone(&result.report));
        self.goal_spots.clear();
        self.missing_goals.clear();
        let of_roles = level.targets_with_role(RoleKind::Goal);
        for (goal, target) in self.goals.iter().cloned().chain(of_roles).enumerate() {
            let answer = |spot: Spot| {
                let reach = report.as_ref().and_then(|report| report.reach(level, &spot));
                let missed = report.as_ref().filter(|_| reach.is_none());
                let take_off = missed.and_then(|report| report.rocket_jump_to(level, level.frame.local(spot.position)));
                GoalSpot { goal, spot, reach, rocket_jump: take_off.map(|feet| level.frame.in_file(feet)) }
            };
            match target.spots(level) {
                Ok(spots) => self.goal_spots.extend(spots.into_iter().map(answer)),
                Err(error) => self.missing_goals.push((goal, printable(&error.to_string()))),
            }
        }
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
        let missed = self.goal_spots.iter().filter(|goal| goal.reach.is_none()).count() + self.missing_goals.len();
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
                self.last_complete = None;
            }
            LevelCheckCommand::ToggleAccepted(index) => self.toggle_accepted(index),
            LevelCheckCommand::RemoveAccepted(index) => self.remove_accepted(&[index]),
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
            LevelCheckCommand::ToggleShownInPlay => self.is_shown_in_play ^= true,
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
            note: acceptances.note(index, &self.accepted).into(),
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

    /// Runs the check again if the user has changed the walker or its speed.
    pub fn follow_bodies(&mut self, document: &Document, bodies: Bodies) {
        let Some(old) = self.request else { return };
        let new = Request { walker: bodies.walker, speed: bodies.speed, ..old };
        if new != old {
            self.start(new, document);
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

    pub fn poll_jobs(&mut self, level: &Level, timeout: Duration, notices: &mut Notices) {
        let Status::Running { job, monitor, ground } = &mut self.status else { return };
        *ground = monitor.map();
        match job.poll(timeout) {
            Some(Ok(result)) => {
                self.finish(result, notices);
                self.answer_goals(level);
            }
            Some(Err(error)) => self.status = Status::Failed(printable(&format!("{error:#}"))),
            None => {}
        }
    }

    fn finish(&mut self, mut result: CheckResult, notices: &mut Notices) {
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
            // With the same walker and start, only an edit of the level can have removed a finding.
            if before.request == self.request {
                let met_before = before.report.matches(&self.accepted, &before.frame).met;
                mended = result.acceptances.unmet().filter(|index| !met_before[*index].is_empty()).collect();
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
    Request { start, walker, speed }: Request,
    forbidden: &[Target],
    spawn: Vec3,
    progress: &TaskProgress,
    monitor: &Monitor,
) -> anyhow::Result<CheckResult> {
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
