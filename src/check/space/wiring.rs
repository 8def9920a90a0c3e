//! Which keys and switches bring which gates to which stations.
//!
//! A switch is anything that the player sets off: a button, a trigger, a monster, or a door's own sensor.

use disjoint::DisjointSet;
use glam::Vec3;

use super::dry_run::DryRun;
use super::gates::{Gate, find_gates};
use super::needs::{GateId, StationSet};
use super::rules::{MAX_WIRED_SWITCHES, Rule, Unlocked};
use crate::entity::{Action, Effect, Entity, EntityId, LevelState, Sensor, Status};
use crate::geom::Aabb;
use crate::level::Level;
use crate::sim::sensors::start_the_level;

/// The most keys that open something.
pub const MAX_KEYS: usize = 64;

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

impl Wiring {
    pub fn of(level: &Level, radius: f32) -> Self {
        let gates = find_gates(level, radius);
        let all_gates: Vec<GateId> = (0..gates.len()).collect();
        let mut settled_start = level.first_state();
        let changes =
            DryRun { level, gates: &gates, watched: &all_gates }.run(&mut settled_start, start_the_level).changes;
        let mut open: Vec<StationSet> =
            gates.iter().map(|gate| 1 << gate.first | gate.dependable_stations(level, &settled_start)).collect();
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
                rules.extend(DryRun { level, gates: &gates, watched: &watched }.rules(
                    &settled_start,
                    &switches,
                    repeats_in(level, &circuit),
                ));
            }
        }
        let mut is_awaited = vec![false; level.entities.len()];
        let awaited = rules.iter().filter(|rule| !rule.changes.is_empty()).flat_map(|rule| &rule.after);
        awaited.for_each(|switch| is_awaited[*switch as usize] = true);
        let dry_run = DryRun { level, gates: &gates, watched: &[] };
        rules.iter_mut().for_each(|rule| dry_run.note_what_is_lost(&settled_start, rule));
        rules.retain(|rule| !rule.changes.is_empty() || !rule.removes.is_empty() || is_awaited[rule.switch as usize]);
        rules.sort_by_key(|rule| rule.switch);
        rules.iter_mut().enumerate().for_each(|(index, rule)| rule.index = index);

        let mut keys: Vec<EntityId> =
            rules.iter().map(|rule| rule.switch).filter(|id| is_a_key(&level.entities[*id as usize])).collect();
        keys.dedup();
        is_over_the_limit |= keys.len() > MAX_KEYS;
        let at_the_start = Unlocked::new(open, vec![false; level.entities.len()]);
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
                || rule.changes_left(unlocked).any(|change| change.lasting & !unlocked.open[change.gate] != 0)
        })
    }

    pub fn set_off(&self, switch: EntityId, unlocked: &mut Unlocked) {
        for rule in self.rules_of(switch) {
            if rule.is_ready(unlocked) {
                unlocked.done[switch as usize] |= rule.acts;
                for change in rule.changes.iter().filter(|change| !unlocked.lost.contains(&(rule.index, change.gate))) {
                    unlocked.open[change.gate] |= change.lasting;
                }
            }
        }
    }

    /// What holds all through any run: the first stations of the gates that nothing moves for good, and the switches that work again.
    pub fn always(&self, level: &Level) -> Unlocked {
        let mut unlocked = self.at_the_start.clone();
        for rule in &self.rules {
            unlocked.used_up.extend(rule.works_once.then_some(rule.index));
            let made_once = rule.changes.iter().filter(|change| change.works_once);
            unlocked.lost.extend(made_once.map(|change| (rule.index, change.gate)));
        }
        let removers: Vec<EntityId> =
            self.rules.iter().filter(|rule| !rule.removes.is_empty()).flat_map(Rule::switches).collect();
        unlocked.lost.extend(self.prospects_in(level, &self.state_after(level, &removers)).lost);
        for change in self.rules.iter().flat_map(|rule| &rule.changes).filter(|change| change.lasting != 0) {
            unlocked.open[change.gate] &= change.lasting;
        }
        unlocked
    }

    /// What a real run has achieved. Unlike in a plan, a gate that has left a station for good is no longer open there.
    pub fn unlocked_in(&self, level: &Level, state: &LevelState) -> Unlocked {
        let (watched, mut settled): (Vec<GateId>, _) = ((0..self.gates.len()).collect(), state.clone());
        let changes = DryRun { level, gates: &self.gates, watched: &watched }.run(&mut settled, |_| {}).changes;
        let mut open: Vec<StationSet> =
            self.gates.iter().map(|gate| gate.dependable_stations(level, &settled)).collect();
        changes.iter().for_each(|change| open[change.gate] |= change.lasting);
        let is_done = |(id, entity): (EntityId, &Entity)| {
            settled.record(id).is_some_and(|record| !(is_a_key(entity) && record.status == Status::Removed))
        };
        Unlocked::new(open, level.entities.with_ids().map(is_done).collect())
    }

    /// What a player can still count on in a level at rest: [`Self::unlocked_in`], without what the switches no longer do.
    pub fn prospects_in(&self, level: &Level, state: &LevelState) -> Unlocked {
        let (mut unlocked, dry_run) = (self.unlocked_in(level, state), self.dry_run(level));
        let is_removed = |id: &EntityId| state.record(*id).is_some_and(|record| record.status == Status::Removed);
        let has_removals =
            self.rules.iter().any(|rule| rule.removes.iter().any(|id| *id != rule.switch && is_removed(id)));
        for rule in &self.rules {
            let is_ready = rule.is_ready(&unlocked);
            // A rule whose turn is still to come may have lost a counter, or a switch that feeds one.
            if has_removals && !is_ready {
                let left: Vec<EntityId> =
                    rule.switches().filter(|id| *id == rule.switch || !unlocked.done[*id as usize]).collect();
                unlocked.lost.extend(dry_run.unmoved_gates(state, rule, &left).iter().map(|gate| (rule.index, *gate)));
            }
            let is_used_up = if is_ready && !rule.changes.is_empty() {
                let unmoved = dry_run.unmoved_gates(state, rule, &[rule.switch]);
                unlocked.lost.extend(unmoved.iter().map(|gate| (rule.index, *gate)));
                unmoved.len() == rule.changes.len()
            } else {
                (is_ready || self.can_be_wasted(rule)) && dry_run.is_used_up(state, rule.switch)
            };
            unlocked.used_up.extend(is_used_up.then_some(rule.index));
        }
        unlocked
    }

    /// Whether a rule's switch must be set off more than once again before the rule acts.
    pub fn is_still_counting(&self, level: &Level, state: &LevelState, rule: &Rule) -> bool {
        let (dry_run, state) = (self.dry_run(level), self.rest_after(level, state, &[]));
        let unmoved = |times| dry_run.unmoved_gates(&state, rule, &vec![rule.switch; times]).len();
        unmoved(1) > unmoved(rule.after.len() + 1)
    }

    /// The longest time from a switch until a gate begins to move.
    pub fn delay_of(&self, gate: EntityId) -> f64 {
        let changes = self.rules.iter().flat_map(|rule| &rule.changes);
        changes.filter(|change| self.gates[change.gate].entity == gate).map(|change| change.delay).fold(0.0, f64::max)
    }

    /// Whether a rule's switch may be used up before its turn. A counter's feeders may not, since they count in any order.
    pub fn can_be_wasted(&self, rule: &Rule) -> bool {
        rule.works_once && !rule.after.is_empty() && !self.is_awaited[rule.switch as usize]
    }

    /// The running level, once some switches have been set off and all has come to rest.
    pub fn state_after(&self, level: &Level, switches: &[EntityId]) -> LevelState {
        self.dry_run(level).state_after(&self.settled_start, switches)
    }

    /// Lets a running level come to rest, and then sets some switches off in it.
    pub fn rest_after(&self, level: &Level, state: &LevelState, switches: &[EntityId]) -> LevelState {
        let (dry_run, mut state) = (self.dry_run(level), state.clone());
        dry_run.run(&mut state, |_| {});
        dry_run.state_after(&state, switches)
    }

    /// It watches no gate.
    fn dry_run<'a>(&'a self, level: &'a Level) -> DryRun<'a> {
        DryRun { level, gates: &self.gates, watched: &[] }
    }
}

fn is_a_key(entity: &Entity) -> bool {
    matches!(entity.behavior.effect, Effect::Take { key: Some(_) })
}

fn is_a_switch(entity: &Entity) -> bool {
    let behavior = &entity.behavior;
    let is_sensed = behavior.aim_reach.is_some() || !matches!(behavior.sensor, Sensor::None | Sensor::LevelStart);
    let acts = is_a_key(entity) || behavior.effect == Effect::Move || behavior.effect.removes_its_entity();
    is_sensed && (acts || behavior.outputs.iter().any(|output| !matches!(output.action, Action::Say(_))))
}

/// One less than the highest count of a counter.
fn repeats_in(level: &Level, circuit: &[EntityId]) -> usize {
    let count = |id: &EntityId| match level.entities[*id as usize].behavior.effect {
        Effect::Relay { count, .. } => count as usize,
        _ => 1,
    };
    circuit.iter().map(count).max().unwrap_or(1).clamp(1, MAX_WIRED_SWITCHES) - 1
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
