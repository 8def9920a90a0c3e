//! What the window's check says of each goal.

use std::sync::{Arc, Weak};
use std::time::Duration;

use anyhow::Result;
use glam::DVec3;

use super::platform::Job;
use crate::check::{Reach, Report, Spot};
use crate::entity::{RoleKind, Target};
use crate::level::Level;
use crate::task::yield_now;
use crate::text::printable;

#[derive(Clone)]
pub struct GoalSpot {
    /// Its index among the goals. Those of roles come after the setup's own.
    pub goal: usize,
    pub spot: Spot,
    /// `None` if the goal is not reached, or no check has ended.
    pub reach: Option<Reach>,
    /// If it is not reached, where a rocket jump would get to it from.
    pub rocket_jump: Option<DVec3>,
    is_proved: bool,
}

/// The graph answers at once. In a level with gates it can be too hopeful, as about a key that is spent, so the pilot
/// then plays the way to each goal, as it does for `bspwalk check`.
#[derive(Default)]
pub struct GoalAnswers {
    /// What the goals stand for in the level.
    pub spots: Vec<GoalSpot>,
    /// Each goal that stands for nothing, by its index, with the reason.
    pub missing: Vec<(usize, String)>,
    report: Weak<Report>,
    proofs: Option<Job<Vec<GoalSpot>>>,
}

impl GoalAnswers {
    /// What `earlier` has proved by the same report is kept.
    pub fn new(goals: &[Target], level: &Level, report: Option<&Arc<Report>>, earlier: &Self) -> Self {
        let mut answers = Self { report: report.map_or_else(Weak::new, Arc::downgrade), ..Self::default() };
        let known = if answers.report.ptr_eq(&earlier.report) { &earlier.spots[..] } else { &[] };
        let of_roles = level.targets_with_role(RoleKind::Goal);
        for (goal, target) in goals.iter().cloned().chain(of_roles).enumerate() {
            let answer = |spot: Spot| {
                if let Some(proved) = known.iter().find(|known| known.is_proved && known.spot == spot) {
                    return GoalSpot { goal, ..proved.clone() };
                }
                let reach = report.and_then(|report| report.reach(level, &spot));
                let missed = report.filter(|_| reach.is_none());
                let take_off = missed.and_then(|report| report.rocket_jump_to(level, level.frame.local(spot.position)));
                GoalSpot {
                    goal,
                    spot,
                    reach,
                    rocket_jump: take_off.map(|feet| level.frame.in_file(feet)),
                    is_proved: false,
                }
            };
            match target.spots(level) {
                Ok(spots) => answers.spots.extend(spots.into_iter().map(answer)),
                Err(error) => answers.missing.push((goal, printable(&error.to_string()))),
            }
        }
        let report = report.filter(|report| report.has_gates() && answers.spots.iter().any(|goal| !goal.is_proved));
        answers.proofs = report.map(|report| prove(answers.spots.clone(), level.clone(), Arc::clone(report)));
        answers
    }

    pub fn is_proving(&self) -> bool {
        self.proofs.is_some()
    }

    /// `None` until the pilot has ended.
    pub fn missed_count(&self) -> Option<usize> {
        (!self.is_proving()).then(|| self.spots.iter().filter(|goal| goal.reach.is_none()).count() + self.missing.len())
    }

    pub fn poll(&mut self, timeout: Duration) -> Result<()> {
        if let Some(proved) = Job::take_finished(&mut self.proofs, timeout) {
            self.spots = proved?;
        }
        Ok(())
    }
}

fn prove(mut goals: Vec<GoalSpot>, level: Level, report: Arc<Report>) -> Job<Vec<GoalSpot>> {
    Job::start(async move |_| {
        for goal in goals.iter_mut().filter(|goal| !goal.is_proved) {
            goal.is_proved = true;
            goal.reach = report.prove(&level, &goal.spot, false).map(|proof| proof.reach);
            yield_now().await;
        }
        Ok(goals)
    })
}
