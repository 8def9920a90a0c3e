//! Going to see a finding or a point: as a replay, or on foot.

use std::sync::Arc;

use glam::Vec3;

use crate::entity::Phase;
use crate::level::Level;
use crate::sim::State;
use crate::sim::history::History;
use crate::viewer::command::WorkspaceCommand;
use crate::viewer::tab_command::{Replay, TabId};
use crate::viewer::tabs::tab::TabContext;

/// How many seconds before the event a replay starts.
const WATCH_LEAD: f32 = 3.0;

/// How many seconds of walking before the event the player is put.
const TRY_LEAD: f32 = 0.4;

/// How far down the player looks at least, in radians, so that the ground ahead is in view.
const TRY_PITCH: f32 = -0.35;

/// The tick that comes nearest to `approach`, less `lead` seconds.
fn tick_before(route: &History, approach: Vec3, lead: f32) -> usize {
    let nearest = (0..route.len()).min_by_key(|&tick| route.after(tick).position.distance(approach).to_bits());
    nearest.unwrap_or(0).saturating_sub((lead * route.tick_rate) as usize)
}

pub fn watch(route: &History, approach: Vec3, context: &mut TabContext) {
    if route.is_empty() {
        return context.notices.show_notice("This is the start, so there is no way to watch");
    }
    if route.end().body != route.start().body {
        context.notices.show_notice("At the obstacle, the walker changes to one that only just gets past it");
    }
    // The way to an exit is the level itself, so it is seen whole, and as the player sees it.
    let is_first_person = route.end().level.phase == Phase::Exited;
    let first_tick = if is_first_person { 0 } else { tick_before(route, approach, WATCH_LEAD) };
    context.then.push(WorkspaceCommand::Watch(Replay {
        history: Arc::new(route.clone()),
        first_tick,
        is_first_person,
    }));
}

/// Stands the player on the route just before `approach`, facing the way that the route goes on.
pub fn try_on_foot(route: &History, approach: Vec3, context: &mut TabContext) {
    let level = &context.document.level;
    let mut earlier = (0..=tick_before(route, approach, TRY_LEAD)).rev().map(|tick| route.before(tick));
    let state = earlier.find(|state| state.grounded && state.body == route.start().body).unwrap_or(route.start());
    context.play.walk_from(state.clone(), level);
    context.play.player.face(level, look_along(level, route, &state, approach));
    context.then.push(WorkspaceCommand::SwitchTab(TabId::Play));
}

fn look_along(level: &Level, route: &History, from: &State, approach: Vec3) -> Vec3 {
    let just_after = (tick_before(route, approach, 0.0) + (0.25 * route.tick_rate) as usize).min(route.len());
    let (yaw, _) = level.frame.angles(route.before(just_after).position - from.position);
    level.frame.direction(yaw, TRY_PITCH)
}
