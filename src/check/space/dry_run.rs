//! Learns what each switch does by setting it off in the real entities, with no body. So relays, counters and locks need no model
//! of their own.

use glam::Vec3;

use super::gates::Gate;
use super::needs::GateId;
use super::rules::{Change, MAX_WIRED_SWITCHES, Rule};
use crate::entity::{Cause, Effect, EntityId, LevelState, Record, Sensor, Status};
use crate::level::Level;
use crate::sim::effects::Effects;
use crate::sim::{BodyConfig, SphereConfig, State};

/// Signals that still come after this many rounds of deliveries are taken to go on for ever.
const MAX_ROUNDS: usize = 64;

/// In this many seconds, whatever ever comes to rest has done so.
const SETTLING_SECONDS: f64 = 1e5;

/// Runs a level's entities with no body, and watches some of its gates.
pub struct DryRun<'a> {
    pub level: &'a Level,
    pub gates: &'a [Gate],
    pub watched: &'a [GateId],
}

impl DryRun<'_> {
    /// A counter may need a switch `repeats` more times.
    pub fn rules(&self, start: &LevelState, switches: &[EntityId], repeats: usize) -> Vec<Rule> {
        let mut lists: Vec<Vec<Rule>> = vec![Vec::new(); switches.len()];
        for (index, rules) in lists.iter_mut().enumerate() {
            let (switch, others) = (switches[index], [&switches[index + 1..], &switches[..index]].concat());
            self.add_rule(start, &[], start, switch, rules);
            others.iter().for_each(|other| self.try_after_each(start, &[*other], switch, rules));
            // Twice over, since one of them may be locked until a later one has acted.
            self.try_after_each(start, &others.repeat(2), switch, rules);
            self.try_after_each(start, &vec![switch; repeats], switch, rules);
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

    pub fn state_after(&self, start: &LevelState, switches: &[EntityId]) -> LevelState {
        let mut state = start.clone();
        switches.iter().for_each(|switch| _ = DryRun { watched: &[], ..*self }.set_off(&mut state, *switch));
        state
    }

    pub fn note_what_is_lost(&self, start: &LevelState, rule: &mut Rule) {
        let before = self.state_after(start, &rule.after);
        let after = self.state_after(&before, &[rule.switch]);
        rule.works_once = self.is_used_up(&after, rule.switch);
        let is_a_gate = |id: EntityId| self.gates.iter().any(|gate| gate.entity == id);
        let is_removed = |(id, record): &(EntityId, Record)| {
            record.status == Status::Removed && before.record(*id).is_none() && (*id != rule.switch || is_a_gate(*id))
        };
        rule.removes = after.records().into_iter().filter(is_removed).map(|(id, _)| id).collect();
        let unmoved = self.unmoved_gates(&after, rule, &[rule.switch]);
        rule.changes
            .iter_mut()
            .for_each(|change| change.works_once = change.lasting == 0 && unmoved.contains(&change.gate));
    }

    /// The gates of a rule that some switches, set off in turn, do nothing to.
    pub fn unmoved_gates(&self, state: &LevelState, rule: &Rule, switches: &[EntityId]) -> Vec<GateId> {
        let (mut gates, mut state): (Vec<GateId>, _) =
            (rule.changes.iter().map(|change| change.gate).collect(), state.clone());
        for switch in switches {
            let changes = DryRun { watched: &gates, ..*self }.set_off(&mut state, *switch).changes;
            gates.retain(|gate| changes.iter().all(|change| change.gate != *gate));
        }
        gates
    }

    /// Whether a switch has acted, and does nothing when it is set off again.
    pub fn is_used_up(&self, state: &LevelState, switch: EntityId) -> bool {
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
        let rule = self.run(state, |effects| {
            effects.set_off(switch, Cause::Player);
            // A push only acts on a body.
            if matches!(entity.behavior.effect, Effect::Push { is_used_up: true, .. }) {
                effects.state.level.mark(switch, Status::Removed);
            }
        });
        Rule { switch, acts: state.record(switch) != before, ..rule }
    }

    /// Does something, and lets the level come to rest. The rule has only the changes and their time.
    pub fn run(&self, level_state: &mut LevelState, act: impl FnOnce(&mut Effects)) -> Rule {
        let (level, before) = (self.level, level_state.clone());
        let no_body = BodyConfig::Noclip(SphereConfig::default_for(&level.frame));
        let (mut state, mut events) = (State::at(Vec3::ZERO, no_body).in_level(before.clone()), Vec::new());
        let mut effects = Effects::new(level, &mut state, &mut events);
        let gates = || self.watched.iter().map(|id| &self.gates[*id]);
        let mut changes: Vec<Change> = self.watched.iter().map(|&gate| Change { gate, ..Change::default() }).collect();
        act(&mut effects);
        for _ in 0..MAX_ROUNDS {
            effects.deliver_signals();
            let now = &mut effects.state.level;
            for (gate, change) in
                gates().zip(&mut changes).filter(|(gate, _)| now.record(gate.entity) != before.record(gate.entity))
            {
                if change.passing == 0 {
                    change.delay = now.clock - before.clock;
                }
                change.passing |= gate.dependable_stations(level, now);
            }
            let Some(next) = now.signals().first() else { break };
            now.clock = now.clock.max(next.time);
        }
        *level_state = state.level;
        let (never_ends, last_signal) = (!level_state.signals().is_empty(), level_state.clock - before.clock);
        level_state.clock += SETTLING_SECONDS;
        while level_state.take_due_signal().is_some() {}

        let mut rule = Rule::default();
        for (gate, change @ Change { passing, .. }) in gates().zip(changes) {
            let [was, is] = [&before, &*level_state].map(|state| gate.dependable_stations(level, state));
            let lasting = if is == was { 0 } else { is } | if never_ends { passing } else { 0 };
            if lasting != 0 || passing & !was != 0 {
                rule.changes.push(Change { lasting, passing: passing | lasting, ..change });
                rule.seconds = rule.seconds.max(last_signal + gate.cycle_seconds);
            }
        }
        rule
    }
}
