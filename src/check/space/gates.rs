//! A gate is a solid that moves or vanishes, or a volume that is switched on and off. A search does not let time pass.
//! It holds each gate at one of a few stations, and notes which of them each move needs.

use glam::Vec3;

use super::needs::{GateId, MOVING, Need, Needs, StationSet};
use crate::entity::{
    Action, Course, Effect, Entity, EntityId, LevelState, Motion, Mover, OnSignal, Record, Shuttle, Status, corners_of,
};
use crate::geom::Aabb;
use crate::level::{Level, raycast};
use crate::world::Transform;
use crate::{Capsule, Isometry, WorldView};

/// With one more for a gate that is gone, they fill a [`StationSet`].
const MAX_POSES: usize = 30;

/// Stations along a mover's way are about this many radii apart. Poses that differ by less than the next are one station.
const STATION_SPACING: f32 = 6.0;
const SAME_STATION: f32 = 0.75;

/// A ride begins this many seconds before a pause ends, so that a rider who holds the mover there is seen to.
const RIDE_LEAD: f64 = 0.05;

#[derive(Clone, Copy, Debug)]
pub struct Station {
    /// `None` where the gate is gone or switched off.
    pub run_time: Option<f64>,
    pub pose: Isometry,
    pub bounds: Aabb,
    /// Whether it lies between the two ends of a door or a lift.
    pub is_midway: bool,
}

impl Station {
    const GONE: Self = Self { run_time: None, pose: Isometry::IDENTITY, bounds: Aabb::EMPTY, is_midway: false };
}

/// A mover's way from one station to the next.
#[derive(Clone, Copy, Debug)]
pub struct Leg {
    pub from: u8,
    pub to: u8,
    pub start: Record,
    pub seconds: f64,
    pub needs_a_signal: bool,
    follows_a_pause: bool,
}

#[derive(Debug)]
pub struct Gate {
    pub entity: EntityId,
    pub stations: Vec<Station>,
    pub legs: Vec<Leg>,
    /// Its station when the level starts.
    pub first: u8,
    /// Around all its stations.
    pub bounds: Aabb,
    /// How long it takes to go all its way once.
    pub cycle_seconds: f64,
    /// Whether it goes on round, once it runs.
    pub loops: bool,
    /// Around it as it is modelled.
    shape: Aabb,
}

/// Where a body was in one tick, and the mover that it stood on.
pub type Presence = (Capsule, Option<EntityId>);

pub fn find_gates(level: &Level, radius: f32) -> Vec<Gate> {
    let outputs = level.entities.iter().flat_map(|entity| &entity.behavior.outputs);
    let mut is_removed = vec![false; level.entities.len()];
    for output in outputs {
        if let Action::Remove(tag) = &output.action {
            level.entities.tagged(tag).iter().for_each(|id| is_removed[*id as usize] = true);
        }
    }
    level
        .entities
        .with_ids()
        .filter_map(|(id, entity)| Gate::of(level, id, entity, is_removed[id as usize], radius))
        .collect()
}

/// How far the furthest corner of a box is moved from one pose to the other.
fn distance_between(shape: Aabb, a: Isometry, b: Isometry) -> f32 {
    let distances = corners_of(shape).map(|corner| a.transform_point(corner).distance(b.transform_point(corner)));
    distances.into_iter().fold(0.0, f32::max)
}

/// A point that is fixed to a mover, when that has gone from one pose to the other.
pub fn carried(point: Vec3, from: Isometry, to: Isometry) -> Vec3 {
    Transform::from(to).point(Transform::from(from).local_point(point.into())).as_vec3()
}

impl Gate {
    fn of(level: &Level, id: EntityId, entity: &Entity, is_removed: bool, radius: f32) -> Option<Self> {
        let behavior = &entity.behavior;
        let can_vanish = is_removed
            || behavior.effect.removes_its_entity()
            || matches!(behavior.on_signal, OnSignal::Toggle { .. } | OnSignal::Pulse { .. });
        let shape = entity.mover.as_ref().map_or(entity.bounds, |mover| mover.collider.tree().bounds());
        let mut gate = Self {
            entity: id,
            stations: Vec::new(),
            legs: Vec::new(),
            first: 0,
            bounds: shape,
            cycle_seconds: 0.0,
            loops: false,
            shape,
        };
        if let Some(mover) = &entity.mover {
            mover.collider.tree().triangles_near(shape).first()?;
            gate.follow(&mover.motion, radius);
            gate.stations.extend(can_vanish.then_some(Station::GONE));
        } else {
            let acts_on_the_body =
                behavior.effect.moves_bodies() || matches!(behavior.effect, Effect::Kill | Effect::Exit { .. });
            // Only what has a name can be switched by another.
            let is_switched = (can_vanish && !behavior.tags.is_empty())
                || behavior.effect.removes_its_entity()
                || behavior.need.is_some();
            if entity.hulls.is_empty() || !acts_on_the_body || !is_switched {
                return None;
            }
            gate.stations = vec![Station { run_time: Some(0.0), bounds: shape, ..Station::GONE }, Station::GONE];
        }
        gate.bounds = gate.stations.iter().map(|station| station.bounds).fold(Aabb::EMPTY, Aabb::union);
        let start = level.first_state();
        gate.first = gate.station_in(level, &start);
        if entity.mover.as_ref().is_some_and(|mover| !mover.motion.is_under_way(id, &start)) {
            gate.legs.iter_mut().for_each(|leg| leg.needs_a_signal |= leg.from == gate.first || leg.start.value == 0.0);
        }
        Some(gate)
    }

    /// Puts stations along a mover's way, with the legs between them.
    fn follow(&mut self, motion: &Motion, radius: f32) {
        let (times, shape) = (motion.key_times(), self.shape);
        let length = |[from, to]: &[f64; 2]| distance_between(shape, motion.pose_after(*from), motion.pose_after(*to));
        let whole_length: f32 = times.array_windows().map(length).sum();
        let spacing = (STATION_SPACING * radius).max(1.5 * whole_length / MAX_POSES as f32);
        let tolerance = (SAME_STATION * radius).max(0.5 * whole_length / MAX_POSES as f32);
        let shuttle = if let Course::Shuttle(shuttle) = motion.course { Some(shuttle) } else { None };
        self.cycle_seconds = times[times.len() - 1];
        self.loops = motion.loops();

        // The two ends come first, so that no pose on the way stands in for one of them.
        let mut from = self.station_after(motion, 0.0, tolerance, false);
        self.station_after(motion, motion.duration(), tolerance, false);
        let (mut left_at, mut follows_a_pause) = (0.0, false);
        for ends @ [start, end] in times.array_windows() {
            if length(ends) == 0.0 {
                left_at = (end - RIDE_LEAD).max(*start);
                follows_a_pause = true;
            }
            let steps = (length(ends) / spacing).ceil() as u32;
            for time in (1..=steps).map(|step| start + (end - start) * f64::from(step) / f64::from(steps)) {
                let to = self.station_after(motion, time, tolerance, shuttle.is_some());
                if to != from {
                    let start = Record::new(0.0, left_at, Status::Started);
                    self.legs.push(Leg {
                        from,
                        to,
                        start,
                        seconds: time - left_at,
                        needs_a_signal: false,
                        follows_a_pause,
                    });
                }
                from = to;
                left_at = time;
                follows_a_pause = false;
            }
        }
        if matches!(shuttle, Some(Shuttle { toggles: true, .. })) {
            let backwards = |leg: &Leg| Leg {
                from: leg.to,
                to: leg.from,
                start: Record::new(0.0, leg.start.value + leg.seconds, Status::Reversed),
                needs_a_signal: !self.stations[leg.to as usize].is_midway,
                ..*leg
            };
            let legs: Vec<Leg> = self.legs.iter().map(backwards).collect();
            self.legs.extend(legs);
        }
    }

    /// Adds the station, unless there is one like it.
    fn station_after(&mut self, motion: &Motion, run_time: f64, tolerance: f32, is_midway: bool) -> u8 {
        let pose = motion.pose_after(run_time);
        let is_like_it = |(_, distance): &(u8, f32)| *distance < tolerance || self.stations.len() == MAX_POSES;
        if let Some((station, _)) = self.nearest_to(pose).filter(is_like_it) {
            return station;
        }
        let bounds = Transform::from(pose).bounds(self.shape);
        self.stations.push(Station { run_time: Some(run_time), pose, bounds, is_midway });
        self.stations.len() as u8 - 1
    }

    fn nearest_to(&self, pose: Isometry) -> Option<(u8, f32)> {
        let present = (0..).zip(&self.stations).filter(|(_, station)| station.run_time.is_some());
        // A gate is mostly at rest, and then nothing needs measuring.
        let exact = present.clone().find(|(_, station)| station.pose == pose).map(|(index, _)| (index, 0.0));
        let distances = present.map(|(index, station)| (index, distance_between(self.shape, station.pose, pose)));
        exact.or_else(|| distances.min_by(|a, b| a.1.total_cmp(&b.1)))
    }

    pub fn mover<'a>(&self, level: &'a Level) -> Option<&'a Mover> {
        level.entities[self.entity as usize].mover.as_deref()
    }

    pub fn pose_in(&self, level: &Level, state: &LevelState) -> Isometry {
        self.mover(level).map_or(Isometry::IDENTITY, |mover| mover.motion.pose(self.entity, state))
    }

    pub fn is_under_way(&self, level: &Level, state: &LevelState) -> bool {
        self.mover(level).is_some_and(|mover| mover.motion.is_under_way(self.entity, state))
    }

    /// The station that it is nearest to.
    pub fn station_in(&self, level: &Level, state: &LevelState) -> u8 {
        let entity = &level.entities[self.entity as usize];
        let is_locked = entity.mover.is_none() && level.entities.unmet_need(self.entity, state).is_some();
        let nearest =
            self.nearest_to(self.pose_in(level, state)).filter(|_| entity.is_on(self.entity, state) && !is_locked);
        nearest.map_or(self.stations.len() as u8 - 1, |(station, _)| station)
    }

    /// Whether it is at a station for longer than an instant.
    pub fn is_a_stop(&self, station: u8) -> bool {
        !self.stations[station as usize].is_midway
            && (!self.loops || self.legs.iter().any(|leg| leg.from == station && leg.follows_a_pause))
    }

    /// Where it can be counted on, in a level that has come to rest.
    pub fn dependable_stations(&self, level: &Level, settled: &LevelState) -> StationSet {
        if self.is_under_way(level, settled) { self.whole_way() } else { 1 << self.station_in(level, settled) }
    }

    /// The stations that it comes by once it is set off.
    fn whole_way(&self) -> StationSet {
        self.stations_where(|station| station.run_time.is_some()) | MOVING
    }

    pub fn stations_where(&self, is_in: impl Fn(&Station) -> bool) -> StationSet {
        (0..).zip(&self.stations).filter(|(_, station)| is_in(station)).map(|(index, _)| 1 << index).sum()
    }

    /// Makes it stand still at a station.
    pub fn hold(&self, level: &Level, station: u8, state: &mut LevelState) {
        let is_switched = matches!(level.entities[self.entity as usize].behavior.on_signal, OnSignal::Toggle { .. });
        let record = match self.stations[station as usize].run_time {
            Some(run_time) => {
                Record::new(state.clock, run_time, if is_switched { Status::Started } else { Status::Stopped })
            }
            None => Record::new(state.clock, 0.0, Status::Removed),
        };
        state.set(self.entity, record);
    }

    /// Whether it bears a body at a station. A floor that it lies flush with may bear the body too.
    pub fn bears(&self, level: &Level, station: u8, Capsule { ends: [low, _], radius }: Capsule) -> bool {
        let Station { pose, bounds, .. } = self.stations[station as usize];
        let Some(mover) = self.mover(level).filter(|_| bounds.overlaps(Aabb::around([low]).grown(1.3 * radius))) else {
            return false;
        };
        let [from, to] =
            [low, low - level.frame.up.vector() * 0.6 * radius].map(|point| carried(point, pose, Isometry::IDENTITY));
        mover.collider.tree().cast_sphere(from, to, 0.45 * radius).is_some()
    }

    fn blocks(&self, level: &Level, station: &Station, body: Capsule) -> bool {
        if !station.bounds.overlaps(Aabb::around(body.ends).grown(body.radius)) {
            return false;
        }
        let Some(mover) = self.mover(level) else { return false };
        let (tree, up) = (mover.collider.tree(), level.frame.up.vector());
        let ends = body.ends.map(|end| carried(end, station.pose, Isometry::IDENTITY));
        let sees_a_back = |direction: Vec3| {
            raycast(tree, ends[0], direction, self.shape.min.distance(self.shape.max)).is_some_and(|hit| !hit.is_front)
        };
        // A body that only touches the gate is not in its way.
        WorldView::from(tree).overlap_capsule(Capsule { ends, radius: 0.98 * body.radius }).is_some()
            || (sees_a_back(up) && sees_a_back(-up))
    }

    fn need(&self, id: GateId, stations: StationSet) -> Option<Need> {
        (stations != self.stations_where(|_| true)).then(|| Need::new(id, stations))
    }
}

/// The stations at which a move would have gone as it did with the gates at `current`. `sensed` are the entities that it set off.
pub fn needs_of_move(
    level: &Level,
    gates: &[Gate],
    current: &[u8],
    way: impl Iterator<Item = Presence> + Clone,
    sensed: &[EntityId],
) -> Needs {
    let Some((Capsule { radius, .. }, _)) = way.clone().next().filter(|_| !gates.is_empty()) else {
        return Needs::default();
    };
    let region = Aabb::around(way.clone().flat_map(|(body, _)| body.ends)).grown(1.3 * radius);
    let need = |(id, gate): (GateId, &Gate)| {
        let entity = &level.entities[gate.entity as usize];
        let is_used = match entity.mover {
            Some(_) => way.clone().any(|(_, carrier)| carrier == Some(gate.entity)),
            None => sensed.contains(&gate.entity) || way.clone().any(|(body, _)| entity.is_touched(body, Vec3::ZERO)),
        };
        let is_clear = |station: &Station| {
            !station.bounds.overlaps(region) || !way.clone().any(|(body, _)| gate.blocks(level, station, body))
        };
        gate.need(id, 1 << current[id] | if is_used { 0 } else { gate.stations_where(is_clear) })
    };
    let is_near = |gate: &Gate| gate.bounds.overlaps(region) || sensed.contains(&gate.entity);
    gates.iter().enumerate().filter(|(_, gate)| gate.stations.len() > 1 && is_near(gate)).filter_map(need).collect()
}

/// The stations at which no gate but `target` cuts a line of sight. `None` if one always does.
pub fn needs_of_sight(level: &Level, gates: &[Gate], line: [Vec3; 2], target: EntityId) -> Option<Needs> {
    let region = Aabb::around(line);
    let mut needs = Vec::new();
    for (id, gate) in gates.iter().enumerate().filter(|(_, gate)| gate.entity != target && gate.bounds.overlaps(region))
    {
        let Some(mover) = gate.mover(level) else { continue };
        let stations = gate.stations_where(|station| {
            let [from, to] = line.map(|end| carried(end, station.pose, Isometry::IDENTITY));
            station.run_time.is_none() || mover.opaque_tree.intersect(from, to).is_none()
        });
        if stations == 0 {
            return None;
        }
        needs.extend(gate.need(id, stations));
    }
    Some(needs.into_iter().collect())
}
