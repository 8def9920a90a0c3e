//! Ticking the player's body, keeping its history, and changing its mode, size and place.

use std::sync::Arc;

use glam::{Vec2, Vec3};

use super::LiveGhost;
use super::player::{Player, ShownBody};
use crate::Solver;
use crate::entity::{Behavior, Effect, Entity, Moment, Phase};
use crate::level::{Level, Pose, Source};
use crate::sim::effects::Event;
use crate::sim::history::History;
use crate::sim::placement::find_room;
use crate::sim::presets::Preset;
use crate::sim::sensors::SIGHTS_A_TICK;
use crate::sim::{Bodies, BodyConfig, Mode, SPEED, State, TICK_RATE, WalkerConfig};
use crate::text::{printable, quoted};
use crate::viewer::document::{ChangeKind, Document, LevelChange};
use crate::viewer::keys::Steering;
use crate::viewer::notices::Notices;
use crate::viewer::platform::FILES;

/// After a longer stall than this, in seconds, the lost time is not made up.
const LONGEST_FRAME: f32 = 0.5;

/// A walker that has fallen out of the level goes on falling for this many ticks, so that the user sees what has happened.
const RESPAWN_DELAY_TICKS: u32 = 30;

/// The same after dying or finishing.
const RESTART_DELAY_TICKS: u32 = 75;

/// What one notch of the wheel multiplies the speed by.
const SPEED_PER_NOTCH: f32 = 1.2;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PlayCommand {
    /// Starts again at the spawn, with a new history.
    Restart(Bodies),
    /// The same with a link's bodies, which are not taken along to the next level.
    RestartBorrowed(Bodies),
    /// Changes the body where it is.
    SetBody(BodyConfig),
    /// Sizes the walker, in any mode.
    SetWalker(WalkerConfig),
    /// Changes to a mode's body, at the nearest place where that has room.
    SetMode(Mode),
    NextMode,
    /// In metres a second.
    SetSpeed(f32),
    /// Changes the speed by notches of the wheel, and shows the new one.
    ScrollSpeed(f32),
    /// Turns the view by radians to the right and down.
    Turn(Vec2),
    /// Moves to the nearest place where the body has room.
    GoTo(Pose),
    /// Moves exactly there, whatever is in the way.
    Teleport(Vec3),
    Respawn,
    /// Does nothing unless one is on offer.
    OpenNextMap,
    /// Presses or shoots what the player looks at.
    Use,
    RemoveGhost,
}

/// Where play goes on from after a pause.
pub struct ResumePoint {
    pub history: Arc<History>,
    /// The last tick that is kept.
    pub tick: usize,
    pub ghost: Option<LiveGhost>,
}

pub struct Play {
    pub player: Player,
    pub history: History,
    pub ghost: Option<LiveGhost>,
    /// Their mode is the player's, except in a pause.
    bodies: Bodies,
    /// The user's own, while `bodies` are a recording's or a link's.
    own_bodies: Option<Bodies>,
    /// While this is set, the body may still tick, but resuming throws those ticks away.
    paused: Option<ResumePoint>,
    /// Resuming takes the body of the resume point, and then this walker.
    walker_chosen_in_pause: Option<WalkerConfig>,
    /// Whether a tab has switched noclip on, and not the user.
    is_spectating: bool,
    /// How far the clock is into the next tick, from 0 to 1.
    tick_fraction: f32,
    ticks_fallen_out: u32,
    /// Since the player has died or finished.
    ticks_since_the_end: u32,
    /// Since the body last moved.
    ticks_at_rest: usize,
    /// The map that the exit leads to, once the player has finished. Opening it drops the history, so that waits for a key.
    pub offered_map: Option<Source>,
    /// The map that the player has chosen to go on to, for the viewer to open.
    pub next_map: Option<Source>,
}

impl Play {
    /// A flying sphere whose centre is exactly at the spawn.
    pub fn new(document: &Document) -> Self {
        let bodies = Bodies { mode: Mode::Fly, ..Bodies::first_in(&document.level) };
        let state = State::at(document.spawn.eye, bodies.current()).in_level(document.level.first_state());
        let mut player = Player::new(state.clone());
        player.face(&document.level, document.spawn.forward);
        let history = History::new(state, TICK_RATE);
        Self {
            player,
            history,
            ghost: None,
            bodies,
            own_bodies: None,
            paused: None,
            walker_chosen_in_pause: None,
            is_spectating: false,
            tick_fraction: 0.0,
            ticks_fallen_out: 0,
            ticks_since_the_end: 0,
            ticks_at_rest: 0,
            offered_map: None,
            next_map: None,
        }
    }

    pub fn bodies(&self) -> Bodies {
        self.bodies
    }

    /// The body as this frame shows it, between its last two ticks.
    pub fn shown(&self, level: &Level) -> ShownBody {
        self.player.shown(level, self.tick_fraction)
    }

    /// The level as this frame shows it.
    pub fn moment(&self) -> Moment {
        self.player.moment(self.tick_fraction)
    }

    /// Whether the next tick would change nothing, with no key held.
    pub fn is_at_rest(&self, level: &Level) -> bool {
        let state = &self.player.sim.state.level;
        if self.offered_map.is_some() && state.has_ended() {
            return !self.player.has_pending_input();
        }
        let has_looked_for_all_monsters = self.ticks_at_rest * SIGHTS_A_TICK >= level.entities.watched.len();
        self.player.is_at_rest() && has_looked_for_all_monsters && !state.has_ended() && !level.is_in_motion(state)
    }

    pub fn apply(&mut self, command: PlayCommand, document: &Document, notices: &mut Notices) {
        match command {
            PlayCommand::Restart(bodies) => self.restart(bodies, document, notices),
            PlayCommand::RestartBorrowed(bodies) => {
                self.own_bodies.get_or_insert(self.bodies);
                self.restart(bodies, document, notices);
            }
            PlayCommand::SetBody(body) => self.set_body(body),
            PlayCommand::SetWalker(walker) => self.set_walker(walker),
            PlayCommand::SetMode(mode) => self.set_mode(mode, document, notices),
            PlayCommand::NextMode => {
                let next = match self.bodies.mode {
                    Mode::Fly => Mode::Walk,
                    Mode::Walk => Mode::Noclip,
                    Mode::Noclip => Mode::Fly,
                };
                self.set_mode(next, document, notices);
            }
            PlayCommand::SetSpeed(speed) => self.set_speed(speed),
            PlayCommand::ScrollSpeed(notches) => {
                self.set_speed(self.bodies.speed * SPEED_PER_NOTCH.powf(notches));
                notices.show_notice(&format!("{:.1} m/s", self.bodies.speed));
            }
            PlayCommand::Turn(by) => self.player.turn(by),
            PlayCommand::GoTo(pose) => self.go_to(pose, document, notices),
            PlayCommand::Teleport(position) => self.player.teleport(position, false),
            PlayCommand::Respawn => self.respawn(document, notices),
            PlayCommand::OpenNextMap => self.next_map = self.offered_map.clone(),
            PlayCommand::Use => self.player.use_what_is_aimed_at(),
            PlayCommand::RemoveGhost => self.ghost = None,
        }
    }

    /// Runs the ticks that fall into a frame of this length, and returns whether there were any.
    pub fn advance(&mut self, steering: Steering, seconds: f32, document: &Document, notices: &mut Notices) -> bool {
        self.tick_fraction += seconds.min(LONGEST_FRAME) * self.player.sim.tick_rate;
        let has_ticks = self.tick_fraction >= 1.0;
        while self.tick_fraction >= 1.0 {
            self.tick_fraction -= 1.0;
            self.tick(steering, document, notices);
        }
        has_ticks
    }

    fn tick(&mut self, steering: Steering, document: &Document, notices: &mut Notices) {
        let input = self.player.steer(&document.level, steering, self.bodies.speed);
        let was_stuck = self.player.sim.report.is_stuck;
        self.player.tick(&document.level, &input);
        if self.player.sim.report.is_stuck && !was_stuck {
            notices.show_notice("The body does not fit here");
        }
        self.history.push(input, self.player.sim.state.clone());
        if let Some(ghost) = &mut self.ghost {
            ghost.tick(&input);
        }
        self.ticks_at_rest = if self.player.is_at_rest() { self.ticks_at_rest + 1 } else { 0 };
        for event in &self.player.sim.report.events {
            log::debug!("event: {}", printable(&event.describe(&document.level)));
            if let Some(notice) = self.notice_of(*event, &document.level) {
                notices.show_notice(&notice);
            }
        }
        self.ticks_since_the_end =
            if self.player.sim.state.level.has_ended() { self.ticks_since_the_end + 1 } else { 0 };
        if self.ticks_since_the_end <= 1 {
            self.offered_map = self.map_after_the_exit(&document.level);
        }
        if self.ticks_since_the_end >= RESTART_DELAY_TICKS && self.offered_map.is_none() {
            self.respawn(document, notices);
        }
        self.catch_fall(document, notices);
    }

    fn map_after_the_exit(&self, level: &Level) -> Option<Source> {
        level.map_beside(FILES, level.next_map(&self.player.sim.state.level)?)
    }

    fn notice_of(&self, event: Event, level: &Level) -> Option<String> {
        let state = &self.player.sim.state.level;
        match event {
            Event::Took(id) => match &level.entities[id as usize] {
                Entity { behavior: Behavior { effect: Effect::Take { key: None }, .. }, class, .. } => {
                    Some(format!("You take {}", quoted(class)))
                }
                Entity { name, .. } => Some(format!("You have {}", quoted(name))),
            },
            Event::Died => Some("You died, and start again".into()),
            Event::Exited => {
                let what_follows = match (level.next_map(state), self.map_after_the_exit(level)) {
                    (_, Some(_)) => String::new(),
                    (Some(name), None) => {
                        format!(". Its next map, {}, is not beside it, so you start again", quoted(name))
                    }
                    (None, None) => ", and start again".into(),
                };
                Some(format!("You finished the level in {:.1} s{what_follows}", state.clock))
            }
            _ => event.message(level).map(|text| printable(&text)),
        }
    }

    /// Back to the spawn, in a level that starts again too.
    fn respawn(&mut self, document: &Document, notices: &mut Notices) {
        if !document.level.entities.is_empty() {
            self.player.restart_level();
        }
        self.go_to(document.spawn, document, notices);
    }

    fn catch_fall(&mut self, document: &Document, notices: &mut Notices) {
        let has_fallen_out = self.player.sim.state.has_fallen_out(&document.level);
        self.ticks_fallen_out = if has_fallen_out { self.ticks_fallen_out + 1 } else { 0 };
        if self.ticks_fallen_out < RESPAWN_DELAY_TICKS {
            return;
        }
        if let Some(ground) = self.player.safe_ground.take() {
            self.player.teleport(ground.position, ground.crouched);
            notices.show_notice("You fell out of the level, and are back on the last safe ground");
        } else {
            self.set_body(self.bodies.for_mode(Mode::Fly));
            self.go_to(document.spawn, document, notices);
            notices.show_notice("You fell out of the level with no ground to go back to, and are flying again");
        }
    }

    pub fn on_level_change(&mut self, change: &LevelChange, document: &Document, notices: &mut Notices) {
        let (old, new) = (&change.old, &document.level);
        match change.kind {
            ChangeKind::Rebuilt if change.is_only_the_tree(new) => {
                // Only the classic solver's path depends on the tree.
                if self.history.states().any(|state| state.body.solver() == Solver::Classic) {
                    self.start_new_history();
                }
            }
            ChangeKind::Rebuilt => {
                self.player.safe_ground = None;
                self.start_new_history();
            }
            ChangeKind::Reloaded => {
                let state = self.player.next_state(old);
                self.set_state(State {
                    position: new.frame.local(old.frame.in_file(state.position)),
                    level: new.first_state(),
                    ..state
                });
                self.start_new_history();
            }
            ChangeKind::Reframed => {
                self.own_bodies = self.own_bodies.map(|bodies| bodies.converted(&old.frame, &new.frame));
                self.restart(self.bodies.converted(&old.frame, &new.frame), document, notices);
            }
            ChangeKind::Replaced => {
                let mut bodies = self.own_bodies.unwrap_or(self.bodies).converted(&old.frame, &new.frame);
                if Preset::of_level(old).is_some() {
                    bodies = Bodies::first_in(new);
                } else if old.source.file().is_some() != new.source.file().is_some() {
                    bodies.sphere = Bodies::first_in(new).sphere;
                }
                if self.is_spectating && bodies.mode == Mode::Noclip {
                    bodies.mode = Mode::Fly;
                }
                *self = Self::new(document);
                self.restart(bodies, document, notices);
            }
        }
    }

    /// Call when the old ticks would no longer run as they did.
    fn start_new_history(&mut self) {
        self.end_pause();
        self.ghost = None;
        self.history = History::new(self.player.sim.state.clone(), self.player.sim.tick_rate);
    }

    /// Takes a recording's history in place of the player's own.
    pub fn set_history(&mut self, history: History) {
        self.own_bodies.get_or_insert(self.bodies);
        self.set_state(history.start());
        self.history = history;
    }

    /// Goes on playing on foot, from exactly where `state` stands. The history is kept.
    pub fn walk_from(&mut self, state: State, level: &Level) {
        self.resume(level);
        self.set_body(self.bodies.for_mode(Mode::Walk));
        self.player.teleport(state.position, state.crouched);
    }

    pub fn is_paused(&self) -> bool {
        self.paused.is_some()
    }

    /// Returns the history so far, which has at least one tick.
    pub fn pause(&mut self, document: &Document, notices: &mut Notices) -> Arc<History> {
        if self.history.is_empty() {
            self.tick(Steering::default(), document, notices);
        }
        let history = Arc::new(self.history.clone());
        self.paused = Some(ResumePoint { history: Arc::clone(&history), tick: history.len() - 1, ghost: None });
        history
    }

    /// Puts the body where it was at a tick of the paused history, and will resume from there.
    pub fn rewind_to(&mut self, point: ResumePoint) {
        self.player.set_state(point.history.after(point.tick));
        self.paused = Some(point);
    }

    /// Goes on from the resume point, if play is paused. The ticks after that point are forgotten.
    pub fn resume(&mut self, level: &Level) {
        let Some(ResumePoint { history, tick, ghost }) = self.paused.take() else { return };
        self.player.set_state(history.after(tick));
        self.end_pause();
        self.player.sim.tick_rate = history.tick_rate;
        if let Some(look) = history.last_look(tick) {
            self.player.face(level, look);
        }
        self.history = history.part(0..tick + 1);
        self.ghost = ghost;
        // A recording may hold the level still, and play would never set it going again.
        if self.player.sim.state.level.phase == Phase::Paused && !level.entities.is_empty() {
            self.player.restart_level();
        }
    }

    fn end_pause(&mut self) {
        self.paused = None;
        self.bodies.select(self.player.body());
        if let Some(walker) = self.walker_chosen_in_pause.take() {
            self.set_walker(walker);
        }
    }

    /// Starts again at the spawn in noclip, until [`stop_spectating`](Self::stop_spectating).
    pub fn spectate(&mut self, document: &Document, notices: &mut Notices) {
        self.restart(Bodies { mode: Mode::Noclip, ..self.bodies }, document, notices);
        self.is_spectating = true;
    }

    pub fn stop_spectating(&mut self, document: &Document, notices: &mut Notices) {
        if self.is_spectating && self.bodies.mode == Mode::Noclip {
            self.set_mode(Mode::Fly, document, notices);
        }
        self.is_spectating = false;
    }

    fn restart(&mut self, bodies: Bodies, Document { level, spawn, .. }: &Document, notices: &mut Notices) {
        self.bodies = bodies;
        self.walker_chosen_in_pause = None;
        match find_room(level, &level.first_state(), bodies.current(), spawn.eye, spawn.eye) {
            Some(state) => self.set_state(state),
            None => {
                self.set_state(State::at(spawn.eye, bodies.for_mode(Mode::Fly)).in_level(level.first_state()));
                notices.show_notice("This body has no room at the spawn");
            }
        }
        self.player.face(level, spawn.forward);
        self.start_new_history();
    }

    fn set_state(&mut self, state: State) {
        self.bodies.select(state.body);
        self.player.set_state(state);
    }

    fn set_body(&mut self, body: BodyConfig) {
        self.bodies.select(body);
        self.player.set_body(body);
    }

    fn set_walker(&mut self, walker: WalkerConfig) {
        self.bodies.walker = walker;
        if self.is_paused() {
            self.walker_chosen_in_pause = Some(walker);
        } else if self.bodies.mode == Mode::Walk {
            self.player.set_body(BodyConfig::Walk(walker));
        }
    }

    fn set_speed(&mut self, speed: f32) {
        self.bodies.speed = speed.clamp(*SPEED.start(), *SPEED.end());
    }

    fn set_mode(&mut self, mode: Mode, Document { level, spawn, .. }: &Document, notices: &mut Notices) {
        let now = self.player.next_state(level);
        let body = self.bodies.for_mode(mode);
        let eye = now.eye(level.frame.up.vector());
        let mut room = find_room(level, &now.level, body, eye, spawn.eye);
        // Noclip can end anywhere, and it must always be possible to leave it.
        if room.is_none() && now.body.mode() == Mode::Noclip {
            room = find_room(level, &now.level, body, spawn.eye, spawn.eye);
        }
        let Some(room) = room else { return notices.show_notice("That body has no room here") };
        self.set_body(body);
        self.player.teleport(room.position, room.crouched);
        notices.show_notice(match mode {
            Mode::Fly => "Flying",
            Mode::Walk => "Walking: Space jumps, C crouches",
            Mode::Noclip => "Noclip: nothing stops you",
        });
    }

    fn go_to(&mut self, pose: Pose, Document { level, spawn, .. }: &Document, notices: &mut Notices) {
        match find_room(level, &self.player.next_state(level).level, self.bodies.current(), pose.eye, spawn.eye) {
            Some(room) => {
                self.player.teleport(room.position, room.crouched);
                self.player.face(level, pose.forward);
            }
            None => notices.show_notice("The body has no room there"),
        }
    }
}
