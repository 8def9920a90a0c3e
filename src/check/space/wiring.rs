//! Which keys and switches bring which gates to which stations.
//!
//! A switch is anything that the player sets off: a button, a trigger, a monster, or a door's own sensor. The rules are found by
//! setting the switches off in the real entities, with no body, so relays, counters and locks need no model of their own.

use disjoint::DisjointSet;
use glam::Vec3;

use super::gates::{Gate, find_gates};
use super::needs::{GateId, Need, StationSet};
use crate::entity::{Action, Cause, Effect, Entity, EntityId, LevelState, Record, Sensor, Status};
use crate::geom::Aabb;
use crate::level::Level;
use crate::sim::effects::Effects;
use crate::sim::sensors::start_the_level;
use crate::sim::{BodyConfig, SphereConfig, State};

/// The most keys that open something, and the most switches that are wired to each other.
pub const MAX_KEYS: usize = 64;
pub const MAX_WIRED_SWITCHES: usize = 128;

/// Signals that still come after this many rounds of deliveries are taken to go on for ever.
const MAX_ROUNDS: usize = 64;

/// In this many seconds, whatever ever comes to rest has done so.
const SETTLING_SECONDS: f64 = 1e5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Change {
    pub gate: GateId,
    /// Where the gate stays, or keeps coming back to.
    pub lasting: StationSet,
    /// The lasting stations, and those that the gate holds only for a while.
    pub passing: StationSet,
}

/// What a switch does once some others have been set off.
#[derive(Clone, Debug, Default)]
pub struct Rule {
    /// Its place among the wiring's rules.
    index: usize,
    pub switch: EntityId,
    pub after: Vec<EntityId>,
    /// Whether the switch itself acts. A locked one does not.
    pub acts: bool,
    /// Whether the switch is then used up.
    pub works_once: bool,
    /// An entity that it takes out of the level, and that is no gate.
    pub removes: Option<EntityId>,
    pub changes: Vec<Change>,
    /// How long the passing changes last at most.
    pub seconds: f64,
}

/// What a player has achieved. In a plan it only grows.
#[derive(Clone, Debug, PartialEq)]
pub struct Unlocked {
    /// For each gate, the stations that can be counted on.
    pub open: Vec<StationSet>,
    /// For each entity, whether it is a switch that has acted.
    pub done: Vec<bool>,
    /// The indices of the rules that will never act again, in order. A plan adds none.
    used_up: Vec<usize>,
}

pub struct Wiring {
    pub gates: Vec<Gate>,
    /// In the order of their switches. Each changes a gate, removes something, or is one that such a rule comes after.
    pub rules: Vec<Rule>,
    /// The switches that are keys.
    pub keys: Vec<EntityId>,
    pub at_the_start: Unlocked,
    pub is_over_the_limit: bool,
    /// For each entity, whether a rule comes after it.
    is_awaited: Vec<bool>,
    settled_start: LevelState,
}

impl Rule {
    pub fn is_ready(&self, unlocked: &Unlocked) -> bool {
        self.after.iter().all(|switch| unlocked.done[*switch as usize])
            && unlocked.used_up.binary_search(&self.index).is_err()
    }

    pub fn gives_at_all(&self, need: Need) -> bool {
        self.changes.iter().any(|change| change.gate == need.gate() && change.passing & need.stations != 0)
    }

    pub fn gives_for_good(&self, need: Need) -> bool {
        self.changes.iter().any(|change| change.gate == need.gate() && change.lasting & need.stations != 0)
    }

    /// Whether some rules together do all that this one does.
    fn is_covered_by<'a>(&self, rules: impl Iterator<Item = &'a Rule> + Clone) -> bool {
        let is_covered = |own: &Change| {
            let others = rules.clone().flat_map(|rule| &rule.changes).filter(|other| other.gate == own.gate);
            let [lasting, passing] = others.fold([0, 0], |[a, b], other| [a | other.lasting, b | other.passing]);
            own.lasting & !lasting == 0 && own.passing & !passing == 0
        };
        (!self.acts || rules.clone().any(|rule| rule.acts)) && self.changes.iter().all(is_covered)
    }
}

impl Unlocked {
    pub fn includes(&self, other: &Self) -> bool {
        self.open.iter().zip(&other.open).all(|(own, other)| other & !own == 0)
            && self.done.iter().zip(&other.done).all(|(own, other)| own >= other)
            && self.used_up.iter().all(|rule| other.used_up.binary_search(rule).is_ok())
    }
}

impl Wiring {
    pub fn of(level: &Level, radius: f32) -> Self {
        let gates = find_gates(level, radius);
        let all_gates: Vec<GateId> = (0..gates.len()).collect();
        let mut settled_start = level.first_state();
        let changes =
            Bench { level, gates: &gates, watched: &all_gates }.run(&mut settled_start, start_the_level).changes;
        let mut open: Vec<StationSet> =
            gates.iter().map(|gate| 1 << gate.first | dependable_stations(level, gate, &settled_start)).collect();
        changes.iter().for_each(|change| open[change.gate] |= change.lasting);

        let (mut rules, mut is_over_the_limit) = (Vec::new(), false);
        for circuit in circuits(level) {
            let is_in_it =
                |id: &GateId| gates[*id].stations.len() > 1 && circuit.binary_search(&gates[*id].entity).is_ok();
            let watched: Vec<GateId> = all_gates.iter().copied().filter(is_in_it).collect();
            let mut switches: Vec<EntityId> =
                circuit.iter().copied().filter(|id| is_a_switch(&level.entities[*id as usize])).collect();
            if !watched.is_empty() {
                is_over_the_limit |= switches.len() > MAX_WIRED_SWITCHES;
                switches.truncate(MAX_WIRED_SWITCHES);
                rules.extend(Bench { level, gates: &gates, watched: &watched }.rules(&settled_start, &switches));
            }
        }
        let mut is_awaited = vec![false; level.entities.len()];
        let awaited = rules.iter().filter(|rule| !rule.changes.is_empty()).flat_map(|rule| &rule.after);
        awaited.for_each(|switch| is_awaited[*switch as usize] = true);
        let bench = Bench { level, gates: &gates, watched: &[] };
        rules.iter_mut().for_each(|rule| bench.note_what_is_lost(&settled_start, rule));
        rules.retain(|rule| !rule.changes.is_empty() || rule.removes.is_some() || is_awaited[rule.switch as usize]);
        rules.sort_by_key(|rule| rule.switch);
        rules.iter_mut().enumerate().for_each(|(index, rule)| rule.index = index);

        let mut keys: Vec<EntityId> =
            rules.iter().map(|rule| rule.switch).filter(|id| is_a_key(&level.entities[*id as usize])).collect();
        keys.dedup();
        is_over_the_limit |= keys.len() > MAX_KEYS;
        let at_the_start = Unlocked { open, done: vec![false; level.entities.len()], used_up: Vec::new() };
        Self { gates, rules, keys, at_the_start, is_over_the_limit, is_awaited, settled_start }
    }

    pub fn rules_of(&self, switch: EntityId) -> impl Iterator<Item = &Rule> {
        let first = self.rules.partition_point(|rule| rule.switch < switch);
        self.rules[first..].iter().take_while(move |rule| rule.switch == switch)
    }

    /// Each once, in order.
    pub fn switches(&self) -> impl Iterator<Item = EntityId> {
        self.rules.chunk_by(|a, b| a.switch == b.switch).map(|rules| rules[0].switch)
    }

    pub fn is_a_switch(&self, id: EntityId) -> bool {
        self.rules_of(id).next().is_some()
    }

    /// Whether setting a switch off would gain anything that lasts.
    pub fn is_worth_it(&self, switch: EntityId, unlocked: &Unlocked) -> bool {
        let is_awaited = self.is_awaited[switch as usize] && !unlocked.done[switch as usize];
        self.rules_of(switch).filter(|rule| rule.is_ready(unlocked)).any(|rule| {
            (rule.acts && is_awaited)
                || rule.changes.iter().any(|change| change.lasting & !unlocked.open[change.gate] != 0)
        })
    }

    pub fn set_off(&self, switch: EntityId, unlocked: &mut Unlocked) {
        for rule in self.rules_of(switch) {
            if rule.is_ready(unlocked) {
                unlocked.done[switch as usize] |= rule.acts;
                rule.changes.iter().for_each(|change| unlocked.open[change.gate] |= change.lasting);
            }
        }
    }

    /// What holds all through any run: the first stations of the gates that nothing moves for good, and the switches that work again.
    pub fn always(&self) -> Unlocked {
        let used_up = self.rules.iter().filter(|rule| rule.works_once).map(|rule| rule.index).collect();
        let mut unlocked = Unlocked { used_up, ..self.at_the_start.clone() };
        for change in self.rules.iter().flat_map(|rule| &rule.changes).filter(|change| change.lasting != 0) {
            unlocked.open[change.gate] &= change.lasting;
        }
        unlocked
    }

    /// What a real run has achieved. Unlike in a plan, a gate that has left a station for good is no longer open there.
    pub fn unlocked_in(&self, level: &Level, state: &LevelState) -> Unlocked {
        let (watched, mut settled): (Vec<GateId>, _) = ((0..self.gates.len()).collect(), state.clone());
        let changes = Bench { level, gates: &self.gates, watched: &watched }.run(&mut settled, |_| {}).changes;
        let mut open: Vec<StationSet> =
            self.gates.iter().map(|gate| dependable_stations(level, gate, &settled)).collect();
        changes.iter().for_each(|change| open[change.gate] |= change.lasting);
        let is_done = |(id, entity): (EntityId, &Entity)| {
            settled.record(id).is_some_and(|record| !(is_a_key(entity) && record.status == Status::Removed))
        };
        Unlocked { open, done: level.entities.with_ids().map(is_done).collect(), used_up: Vec::new() }
    }

    /// What a player can still count on in a level at rest: [`Self::unlocked_in`], without the rules that no longer act.
    pub fn prospects_in(&self, level: &Level, state: &LevelState) -> Unlocked {
        let unlocked = self.unlocked_in(level, state);
        let does_nothing = |rule: &&Rule| {
            let watched: Vec<GateId> = rule.changes.iter().map(|change| change.gate).collect();
            let bench = Bench { level, gates: &self.gates, watched: &watched };
            match watched.is_empty() {
                true => bench.is_used_up(state, rule.switch),
                false => bench.set_off(&mut state.clone(), rule.switch).changes.is_empty(),
            }
        };
        let bench = Bench { level, gates: &self.gates, watched: &[] };
        let is_lost = |rule: &&Rule| match rule.is_ready(&unlocked) {
            true => does_nothing(rule),
            false => self.can_be_wasted(rule) && bench.is_used_up(state, rule.switch),
        };
        let used_up = self.rules.iter().filter(is_lost);
        Unlocked { used_up: used_up.map(|rule| rule.index).collect(), ..unlocked }
    }

    /// Whether a rule's switch may be used up before its turn. A counter's feeders may not, since they count in any order.
    pub fn can_be_wasted(&self, rule: &Rule) -> bool {
        rule.works_once && !rule.after.is_empty() && !self.is_awaited[rule.switch as usize]
    }

    /// The running level, once some switches have been set off and all has come to rest.
    pub fn state_after(&self, level: &Level, switches: &[EntityId]) -> LevelState {
        Bench { level, gates: &self.gates, watched: &[] }.state_after(&self.settled_start, switches)
    }

    /// Lets a running level come to rest, and then sets some switches off in it.
    pub fn rest_after(&self, level: &Level, state: &LevelState, switches: &[EntityId]) -> LevelState {
        let (bench, mut state) = (Bench { level, gates: &self.gates, watched: &[] }, state.clone());
        bench.run(&mut state, |_| {});
        bench.state_after(&state, switches)
    }
}

fn is_a_key(entity: &Entity) -> bool {
    matches!(entity.behavior.effect, Effect::Take { key: Some(_) })
}

fn is_a_switch(entity: &Entity) -> bool {
    let behavior = &entity.behavior;
    let is_sensed = behavior.aim_reach.is_some() || !matches!(behavior.sensor, Sensor::None | Sensor::LevelStart);
    let acts = is_a_key(entity) || matches!(behavior.effect, Effect::Move | Effect::Break);
    is_sensed && (acts || behavior.outputs.iter().any(|output| !matches!(output.action, Action::Say(_))))
}

/// Where a gate can be counted on, in a level that has come to rest.
fn dependable_stations(level: &Level, gate: &Gate, settled: &LevelState) -> StationSet {
    if gate.is_under_way(level, settled) { gate.whole_way() } else { 1 << gate.station_in(level, settled) }
}

/// The entities in groups that have no effect on each other. Each group is in order.
fn circuits(level: &Level) -> Vec<Vec<EntityId>> {
    let entities = &level.entities;
    let mut sets = DisjointSet::with_len(entities.len());
    for (id, entity) in entities.with_ids() {
        let behavior = &entity.behavior;
        let targets = behavior.outputs.iter().filter_map(|output| match &output.action {
            Action::Signal(tag) | Action::Remove(tag) => Some(tag),
            Action::Say(_) => None,
        });
        let tags = targets.chain(behavior.need.iter().map(|need| &need.tag));
        let mut others: Vec<EntityId> =
            tags.flat_map(|tag| entities.tagged(tag)).chain(entities.team_of(&id)).copied().collect();
        match behavior.effect {
            Effect::Die { fetched: Some((teleporter, _)) } => others.push(teleporter),
            Effect::Shoot { direction } => {
                others.extend(in_the_line_of_fire(level, entity.rest_bounds.center(), direction))
            }
            _ => {}
        }
        others.into_iter().for_each(|other| _ = sets.join(id as usize, other as usize));
    }
    sets.sets().into_iter().map(|set| set.into_iter().map(|id| id as EntityId).collect()).collect()
}

fn in_the_line_of_fire(level: &Level, from: Vec3, direction: Vec3) -> impl Iterator<Item = EntityId> {
    let far = level.far_along(from, direction);
    let line = Aabb::around([from, level.opaque_tree.intersect(from, far).map_or(far, |hit| hit.point)]);
    let stops_a_shot = |entity: &Entity| entity.mover.is_some() || entity.behavior.is_shot();
    level
        .entities
        .with_ids()
        .filter(move |(_, entity)| stops_a_shot(entity) && entity.bounds.overlaps(line))
        .map(|(id, _)| id)
}

/// Runs a level's entities with no body, and watches some of its gates.
struct Bench<'a> {
    level: &'a Level,
    gates: &'a [Gate],
    watched: &'a [GateId],
}

impl Bench<'_> {
    fn rules(&self, start: &LevelState, switches: &[EntityId]) -> Vec<Rule> {
        let mut lists: Vec<Vec<Rule>> = vec![Vec::new(); switches.len()];
        for (index, rules) in lists.iter_mut().enumerate() {
            let (switch, others) = (switches[index], [&switches[index + 1..], &switches[..index]].concat());
            self.add_rule(start, &[], start, switch, rules);
            others.iter().for_each(|other| self.try_after_each(start, &[*other], switch, rules));
            // Twice over, since one of them may be locked until a later one has acted.
            self.try_after_each(start, &others.repeat(2), switch, rules);
        }
        // A counter may have more feeders than it needs. Those that come to light together with a switch are its likeliest partners.
        let enabling =
            |rules: &Vec<Rule>| rules.iter().find(|rule| rule.acts).map(|rule| rule.after.clone()).unwrap_or_default();
        let enablers: Vec<Vec<EntityId>> = lists.iter().map(enabling).collect();
        let center = |index: usize| self.level.entities[switches[index] as usize].rest_bounds.center();
        for (index, rules) in lists.iter_mut().enumerate() {
            let mut others: Vec<usize> = (0..switches.len()).filter(|other| *other != index).collect();
            others.sort_by_key(|other| {
                (enablers[*other] != enablers[index], center(*other).distance(center(index)).to_bits())
            });
            let mut order = enablers[index].clone();
            for switch in others.iter().flat_map(|other| enablers[*other].iter().chain([&switches[*other]])) {
                order.extend(Some(*switch).filter(|switch| *switch != switches[index] && !order.contains(switch)));
            }
            self.try_after_each(start, &order, switches[index], rules);
        }
        lists.concat()
    }

    /// Tries a switch after the first of some others, after the first two, and so on.
    fn try_after_each(&self, start: &LevelState, others: &[EntityId], switch: EntityId, rules: &mut Vec<Rule>) {
        let mut state = start.clone();
        for (count, other) in (1..).zip(others) {
            state = self.state_after(&state, &[*other]);
            self.add_rule(start, &others[..count], &state, switch, rules);
        }
    }

    /// Adds a rule if the switch does something new in `state`, which the switches `after` have led to.
    fn add_rule(
        &self,
        start: &LevelState,
        after: &[EntityId],
        state: &LevelState,
        switch: EntityId,
        rules: &mut Vec<Rule>,
    ) {
        let mut rule = self.set_off(&mut state.clone(), switch);
        let known = rules.iter().filter(|known| known.after.iter().all(|other| after.contains(other)));
        if rule.is_covered_by(known) || rules.len() == MAX_WIRED_SWITCHES {
            return;
        }
        rule.after = after.to_vec();
        for index in (0..after.len()).rev() {
            let fewer = [&rule.after[..index], &rule.after[index + 1..]].concat();
            if rule.is_covered_by([&self.set_off(&mut self.state_after(start, &fewer), switch)].into_iter()) {
                rule.after = fewer;
            }
        }
        rules.push(rule);
    }

    fn state_after(&self, start: &LevelState, switches: &[EntityId]) -> LevelState {
        let mut state = start.clone();
        switches.iter().for_each(|switch| _ = Bench { watched: &[], ..*self }.set_off(&mut state, *switch));
        state
    }

    fn note_what_is_lost(&self, start: &LevelState, rule: &mut Rule) {
        let before = self.state_after(start, &rule.after);
        let after = self.state_after(&before, &[rule.switch]);
        rule.works_once = self.is_used_up(&after, rule.switch);
        let is_removed = |(id, record): &(EntityId, Record)| {
            record.status == Status::Removed
                && before.record(*id).is_none()
                && *id != rule.switch
                && self.gates.iter().all(|gate| gate.entity != *id)
        };
        rule.removes = after.records().into_iter().find(is_removed).map(|(id, _)| id);
    }

    /// Whether a switch has acted, and does nothing when it is set off again.
    fn is_used_up(&self, state: &LevelState, switch: EntityId) -> bool {
        state.record(switch).is_some() && self.state_after(state, &[switch]).records() == state.records()
    }

    fn set_off(&self, state: &mut LevelState, switch: EntityId) -> Rule {
        let (entity, before) = (&self.level.entities[switch as usize], state.record(switch));
        let is_still_hidden =
            matches!(entity.behavior.effect, Effect::Die { fetched: Some((by, _)) } if state.record(by).is_none());
        let is_dead = entity.behavior.sensor == Sensor::Sight && before.is_some();
        if is_still_hidden || is_dead || !entity.is_on(switch, state) {
            return Rule::default();
        }
        let rule = self.run(state, |effects| effects.set_off(switch, Cause::Player));
        Rule { switch, acts: state.record(switch) != before, ..rule }
    }

    /// Does something, and lets the level come to rest. The rule has only the changes and their time.
    fn run(&self, level_state: &mut LevelState, act: impl FnOnce(&mut Effects)) -> Rule {
        let (level, before) = (self.level, level_state.clone());
        let no_body = BodyConfig::Noclip(SphereConfig::default_for(&level.frame));
        let (mut state, mut events) = (State::at(Vec3::ZERO, no_body).in_level(before.clone()), Vec::new());
        let mut effects = Effects::new(level, &mut state, &mut events);
        let gates = || self.watched.iter().map(|id| &self.gates[*id]);
        let mut passing = vec![0; self.watched.len()];
        act(&mut effects);
        for _ in 0..MAX_ROUNDS {
            effects.deliver_signals();
            let now = &mut effects.state.level;
            for (gate, passing) in
                gates().zip(&mut passing).filter(|(gate, _)| now.record(gate.entity) != before.record(gate.entity))
            {
                *passing |= dependable_stations(level, gate, now);
            }
            let Some(next) = now.signals().first() else { break };
            now.clock = now.clock.max(next.time);
        }
        *level_state = state.level;
        let (never_ends, last_signal) = (!level_state.signals().is_empty(), level_state.clock - before.clock);
        level_state.clock += SETTLING_SECONDS;
        while level_state.take_due_signal().is_some() {}

        let mut rule = Rule::default();
        for ((gate, &id), passing) in gates().zip(self.watched).zip(passing) {
            let [was, is] = [&before, &*level_state].map(|state| dependable_stations(level, gate, state));
            let lasting = if is == was { 0 } else { is } | if never_ends { passing } else { 0 };
            if lasting != 0 || passing & !was != 0 {
                rule.changes.push(Change { gate: id, lasting, passing: passing | lasting });
                rule.seconds = rule.seconds.max(last_signal + gate.cycle_seconds);
            }
        }
        rule
    }
}
