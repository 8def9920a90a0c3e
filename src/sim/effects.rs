//! What an entity does when it is set off, and the delivery of the signals that it then sends.

use glam::Vec3;
use smallvec::SmallVec;

use super::{BodyConfig, State};
use crate::entity::{Action, Cause, Effect, EntityId, Liquid, OnSignal, Output, Phase, Record, Signal, Status};
use crate::level::Level;
use crate::mesh::LiquidKind;

/// The most deliveries of a signal to an entity in one tick. The rest wait for the next, so a loop of targets only runs on.
pub const MAX_DELIVERIES: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Event {
    Took(EntityId),
    /// By touching it, by the use key or by a shot.
    Pressed(EntityId),
    /// An entity's output of this index has shown its text.
    Said(EntityId, usize),
    /// A counter needs this many more.
    Counted(u32),
    Teleported(EntityId),
    Launched,
    Died,
    Exited,
}

impl Event {
    pub fn verb(self) -> &'static str {
        match self {
            Self::Took(_) => "took",
            Self::Pressed(_) => "pressed",
            Self::Said(..) | Self::Counted(_) => "said",
            Self::Teleported(_) => "teleported",
            Self::Launched => "launched",
            Self::Died => "died",
            Self::Exited => "exited",
        }
    }

    /// As `replay --json` writes it.
    pub fn describe(self, level: &Level) -> String {
        let object = match self {
            Self::Took(id) | Self::Pressed(id) => Some(level.entities[id as usize].name.clone()),
            _ => self.message(level),
        };
        object.map_or(self.verb().into(), |object| format!("{} {object}", self.verb()))
    }

    /// What the level tells the player.
    pub fn message(self, level: &Level) -> Option<String> {
        match self {
            Self::Said(id, output) => match &level.entities[id as usize].behavior.outputs[output].action {
                Action::Say(text) => Some(text.clone()),
                Action::Signal(_) | Action::Remove(_) => None,
            },
            Self::Counted(left) => Some(format!("{left} more to go")),
            _ => None,
        }
    }

    /// The way that a teleporter turns the player, if it does.
    pub fn new_facing(self, level: &Level) -> Option<Vec3> {
        let Self::Teleported(id) = self else { return None };
        if let Effect::Teleport { facing, .. } = level.entities[id as usize].behavior.effect { facing } else { None }
    }

    pub fn is_a_teleport(self) -> bool {
        matches!(self, Self::Teleported(_))
    }

    pub fn moves_the_body(self) -> bool {
        matches!(self, Self::Teleported(_) | Self::Launched | Self::Died | Self::Exited)
    }
}

/// The state at the end of a tick's move, for the entities to act on.
pub struct Effects<'a> {
    pub level: &'a Level,
    pub state: &'a mut State,
    pub events: &'a mut Vec<Event>,
    pub sensed: Sensed,
}

/// The entities that have noticed the player in a tick, whether or not they could then act.
pub type Sensed = SmallVec<[EntityId; 8]>;

impl<'a> Effects<'a> {
    pub fn new(level: &'a Level, state: &'a mut State, events: &'a mut Vec<Event>) -> Self {
        Self { level, state, events, sensed: Sensed::new() }
    }

    pub fn set_off(&mut self, id: EntityId, cause: Cause) {
        let entities = &self.level.entities;
        let behavior = &entities[id as usize].behavior;
        if cause == Cause::Player && !self.sensed.contains(&id) {
            self.sensed.push(id);
        }
        if !self.unlock(id, cause) {
            return;
        }
        for &id in entities.team_of(&id) {
            if entities[id as usize].is_on(id, &self.state.level) && self.act(id, cause) {
                self.send_outputs(id);
                if behavior.aim_reach.is_some() && cause == Cause::Player && !self.events.contains(&Event::Pressed(id))
                {
                    self.events.push(Event::Pressed(id));
                }
            }
        }
    }

    /// Returns whether its need is met. A key that is used up is removed.
    fn unlock(&mut self, id: EntityId, cause: Cause) -> bool {
        let (entities, state) = (&self.level.entities, &mut self.state.level);
        let Some(need) = &entities[id as usize].behavior.need else { return true };
        if state.phase == Phase::Held || (need.is_spent && (cause == Cause::Signal || state.record(id).is_some())) {
            return true;
        }
        let Some(key) = entities.meeting(need, state) else { return false };
        if need.is_spent {
            state.mark(key, Status::Removed);
        }
        true
    }

    /// Returns whether the effect has happened.
    fn act(&mut self, id: EntityId, cause: Cause) -> bool {
        let (entity, state) = (&self.level.entities[id as usize], &mut self.state.level);
        match &entity.behavior.effect {
            Effect::Nothing | Effect::Climb { .. } | Effect::Blow { .. } | Effect::Hurt => false,
            Effect::Move => entity.mover.as_ref().is_some_and(|mover| mover.motion.set_off(id, state, cause)),
            &Effect::Relay { count, wait, counts_aloud } => self.count(id, count, wait, counts_aloud),
            Effect::Take { key } => self.take(id, key.as_deref()),
            Effect::Die { .. } => {
                state.mark(id, Status::Started);
                true
            }
            Effect::Break => {
                state.mark(id, Status::Removed);
                true
            }
            Effect::Shoot { direction } => {
                let target = self.level.aimed_at(state, entity.rest_bounds.center(), *direction);
                let is_shot = |target: &EntityId| self.level.entities[*target as usize].behavior.is_shot();
                if let Some(target) = target.filter(is_shot) {
                    self.set_off(target, Cause::Signal);
                }
                false
            }
            effect => self.act_on_the_body(id, effect),
        }
    }

    fn count(&mut self, id: EntityId, count: u32, wait: f64, counts_aloud: bool) -> bool {
        let state = &mut self.state.level;
        let Record { time, value: so_far, .. } = state.record(id).unwrap_or(Record::new(0.0, 0.0, Status::Started));
        if so_far >= f64::from(count) && state.clock < time + wait {
            return false;
        }
        let left = count.saturating_sub(so_far as u32).saturating_sub(1);
        // A plain relay's record would only fill the history.
        if so_far < f64::from(count) || wait > 0.0 {
            state.set(id, Record::new(state.clock, f64::from(count - left), Status::Started));
        }
        if left > 0 && counts_aloud {
            self.events.push(Event::Counted(left));
        }
        left == 0
    }

    fn take(&mut self, id: EntityId, key: Option<&str>) -> bool {
        let (entities, state) = (&self.level.entities, &mut self.state.level);
        let of_its_kind = key.map_or(&[][..], |tag| entities.tagged(tag));
        if of_its_kind.iter().any(|other| entities[*other as usize].has_fired(*other, state)) {
            return false;
        }
        state.mark(id, Status::Started);
        self.events.push(Event::Took(id));
        true
    }

    /// Only a walker is moved, killed or let out, and only once in a tick.
    fn act_on_the_body(&mut self, id: EntityId, effect: &Effect) -> bool {
        let (state, up) = (&mut *self.state, self.level.frame.up.vector());
        let BodyConfig::Walk(walker) = state.body else { return false };
        if self.events.iter().any(|event| event.moves_the_body()) {
            return false;
        }
        self.events.push(match *effect {
            Effect::Teleport { feet, facing, speed } => {
                state.position = feet;
                state.throw(facing.unwrap_or_default() * speed, up);
                Event::Teleported(id)
            }
            Effect::Launch { feet, rise } => {
                state.throw(launch_velocity(feet - state.position, up, rise, walker.size().gravity), up);
                Event::Launched
            }
            Effect::Push { velocity, is_used_up } => {
                state.throw(velocity, up);
                if is_used_up {
                    state.level.mark(id, Status::Removed);
                }
                Event::Launched
            }
            Effect::Exit { .. } => {
                state.level.mark(id, Status::Started);
                state.level.phase = Phase::Exited;
                Event::Exited
            }
            Effect::Kill | Effect::Swim(Liquid { kind: LiquidKind::Lava, .. }) => {
                state.level.phase = Phase::Died;
                Event::Died
            }
            _ => return false,
        });
        true
    }

    fn send_outputs(&mut self, source: EntityId) {
        let state = &mut self.state.level;
        for (output, Output { delay, .. }) in self.level.entities[source as usize].behavior.outputs.iter().enumerate() {
            state.send(Signal { time: state.clock + delay, source, output, delivered: 0 });
        }
    }

    /// Delivers the signals that have arrived, and those that these send at once, up to [`MAX_DELIVERIES`].
    pub fn deliver_signals(&mut self) {
        let (entities, mut budget) = (&self.level.entities, MAX_DELIVERIES);
        while budget > 0
            && let Some(signal) = self.state.level.take_due_signal()
        {
            let Some(Output { action, .. }) = entities[signal.source as usize].behavior.outputs.get(signal.output)
            else {
                continue;
            };
            let targets = match action {
                Action::Signal(tag) | Action::Remove(tag) => {
                    entities.tagged(tag).get(signal.delivered..).unwrap_or_default()
                }
                Action::Say(_) => {
                    self.events.push(Event::Said(signal.source, signal.output));
                    &[]
                }
            };
            let now = &targets[..targets.len().min(budget)];
            budget -= now.len().max(1);
            if now.len() < targets.len() {
                // What the first targets send goes ahead of the rest, so that the queue does not fill up.
                let time = self.state.level.clock.next_up();
                self.state.level.send(Signal { time, delivered: signal.delivered + now.len(), ..signal });
            }
            for &target in now {
                self.deliver(target, action);
            }
        }
    }

    fn deliver(&mut self, id: EntityId, action: &Action) {
        let (entity, state) = (&self.level.entities[id as usize], &mut self.state.level);
        let is_gone = state.record(id).is_some_and(|record| record.status == Status::Removed);
        // A key that is held is no longer in the level.
        let is_taken = matches!(entity.behavior.effect, Effect::Take { .. }) && state.record(id).is_some();
        match (action, entity.behavior.on_signal) {
            _ if is_gone || is_taken => {}
            (Action::Remove(_), _) => state.mark(id, Status::Removed),
            (_, OnSignal::Ignore) => {}
            (_, OnSignal::Act) => self.set_off(id, Cause::Signal),
            (_, OnSignal::Toggle { .. }) if entity.is_on(id, state) => state.mark(id, Status::Stopped),
            (_, OnSignal::Toggle { .. } | OnSignal::Pulse { .. }) => state.mark(id, Status::Started),
        }
    }
}

/// The velocity of a throw that lands at `offset`, and whose top is `rise` over its higher end.
pub fn launch_velocity(offset: Vec3, up: Vec3, rise: f32, gravity: f32) -> Vec3 {
    if gravity == 0.0 {
        return offset;
    }
    let top = offset.dot(up).max(0.0) + rise;
    let [rising, falling] = [top, top - offset.dot(up)].map(|height| (2.0 * height / gravity).sqrt());
    offset.reject_from_normalized(up) / (rising + falling) + up * gravity * rising
}
