//! Spreads over the level in batches. The moves of a batch run on every core and are then merged in
//! order, so the result does not depend on the number of threads.

use fastrand::Rng;
use glam::{IVec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::graph::{Graph, Place, PlaceId};
use super::lookahead::{Lookahead, Target};
use super::mover::{Expansion, Landing, Mover, Outcome};
use super::moves::{Heading, Headings, KeySequence};
use super::settings::CheckSettings;
use crate::level::Level;
use crate::task::yield_now;

/// The places in a batch of walks.
const WALK_BATCH: usize = 4096;

/// The places in a batch of jumps. It is small, since the ground that one jump finds makes the next ones needless.
pub const JUMP_BATCH: usize = 64;

/// The most places that are looked through to fill one batch, which keeps a slice short.
const MAX_SCANNED: usize = 16 * WALK_BATCH;

/// The places in a slice where there is only one thread, which a browser's page must share.
const SINGLE_THREAD_SLICE: usize = 8;

/// One place at an obstacle in this many also makes a random move.
const WANDER_SPACING: PlaceId = 4;

/// The kinds of move. A later kind is tried only when the earlier ones find nothing new, which gives
/// each place the least that it needs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Walk,
    Crouch,
    Jump,
    Wander,
}

pub const STAGES: [Stage; 4] = [Stage::Walk, Stage::Crouch, Stage::Jump, Stage::Wander];

/// A move that has left the level.
pub struct Fall {
    pub from: PlaceId,
    pub made: KeySequence,
    pub last_ground: Vec3,
    /// Where the body first had nothing under it.
    pub exit: Vec3,
}

pub struct Search<'a> {
    pub level: &'a Level,
    pub settings: CheckSettings,
    pub graph: Graph,
    pub falls: Vec<Fall>,
    /// Moves whose last tick may have broken one of the solver's rules.
    pub suspects: Vec<(PlaceId, KeySequence)>,
    pub ticks: u64,
    /// In a search with an eased limit, what the true body reaches.
    reached: Option<&'a Graph>,
    /// For each stage, the first place that it has not been tried from.
    cursors: [PlaceId; STAGES.len()],
    /// The height of the lowest place at an obstacle, in each square that is as wide as a jump carries.
    obstacle_heights: FxHashMap<IVec2, f32>,
}

impl<'a> Search<'a> {
    pub fn from_the_start(level: &'a Level, settings: CheckSettings) -> Self {
        let mut search = Self::empty(level, settings, settings.cell(), None);
        search.graph.add(Place {
            feet: settings.start,
            crouched: settings.starts_crouched,
            returns: true,
            ..Place::default()
        });
        search
    }

    /// A search for what `reached` lacks. Its first places are `seeds`, which lie in `reached`. They are
    /// in no cell here, and only [`expand`](Self::expand) moves on from them.
    pub fn beyond(level: &'a Level, settings: CheckSettings, reached: &'a Graph, seeds: Vec<Place>) -> Self {
        let mut search = Self::empty(level, settings, reached.cell, Some(reached));
        search.graph.places = seeds;
        search.cursors.fill(search.graph.ids().end);
        search
    }

    fn empty(level: &'a Level, settings: CheckSettings, cell: f32, reached: Option<&'a Graph>) -> Self {
        Self {
            level,
            settings,
            graph: Graph::new(&level.frame, cell),
            falls: Vec::new(),
            suspects: Vec::new(),
            ticks: 0,
            reached,
            cursors: Default::default(),
            obstacle_heights: FxHashMap::default(),
        }
    }

    pub fn is_full(&self) -> bool {
        self.graph.places.len() >= self.settings.max_places
    }

    /// Runs one batch. Returns false if every stage has been tried from every place.
    pub async fn advance(&mut self) -> bool {
        let end = self.graph.ids().end;
        let Some(index) = self.cursors.iter().position(|cursor| *cursor < end) else { return false };
        let stage = STAGES[index];
        let size = if stage == Stage::Walk { WALK_BATCH } else { JUMP_BATCH };
        let mut waiting = (self.cursors[index]..end).take(MAX_SCANNED);
        let mut batch = Vec::new();
        while batch.len() < size
            && let Some(id) = waiting.next()
        {
            self.cursors[index] = id + 1;
            if !self.headings(stage, id).is_empty() {
                batch.push(id);
            }
        }
        self.expand(stage, Target::NewGround, &batch).await;
        true
    }

    /// Tries the moves of one stage from some places.
    pub async fn expand(&mut self, stage: Stage, target: Target, ids: &[PlaceId]) {
        match stage {
            // One heading at a time, so that no two places walk to the same new cell.
            Stage::Walk => {
                for heading in Heading::MAIN {
                    self.walk(heading, target, ids).await;
                }
            }
            Stage::Crouch => {
                self.run(target, ids, |search, mover, _, id| {
                    search.headings(stage, id).iter().for_each(|heading| mover.walk(&search.graph[id], heading, true));
                })
                .await
            }
            Stage::Jump => {
                self.run(target, ids, |search, mover, ahead, id| {
                    let place = &search.graph[id];
                    for heading in
                        search.headings(stage, id).filter(|heading| ahead.is_worth_a_jump(place, heading)).iter()
                    {
                        mover.jump(place, heading);
                    }
                })
                .await
            }
            Stage::Wander => self.wander(target, ids, 0).await,
        }
    }

    /// One random move from each of `ids`, which may name a place several times.
    pub async fn wander(&mut self, target: Target, ids: &[PlaceId], seed: u32) {
        let turns: Vec<(u64, PlaceId)> = (u64::from(seed) << 48..).zip(ids.iter().copied()).collect();
        let ahead = self.lookahead(target);
        let wander = |mover: &mut Mover, &(turn, id): &(u64, PlaceId)| {
            mover.wander(&self.graph[id], &mut Rng::with_seed(turn ^ u64::from(id) << 16));
            Some((id, mover.take_expansion()))
        };
        let expansions = expand_each(&turns, ahead, wander).await;
        self.merge(expansions);
    }

    /// On open ground, a walk to a place that is known already would find nothing.
    async fn walk(&mut self, heading: Heading, target: Target, ids: &[PlaceId]) {
        self.run(target, ids, |search, mover, ahead, id| {
            let place = &search.graph[id];
            let is_a_seed = place.parent.is_none() && search.reached.is_some();
            let is_needed = if is_a_seed {
                place.obstacles.blocked.contains(heading) && ahead.sees_new_ground(place, heading)
            } else {
                (!place.is_open && target == Target::NewGround) || ahead.wants(ahead.next_column(place.feet, heading))
            };
            if is_needed {
                mover.walk(place, heading, false);
            }
        })
        .await;
    }

    /// The headings in which a stage may have a move from a place.
    fn headings(&self, stage: Stage, id: PlaceId) -> Headings {
        let place = &self.graph[id];
        match stage {
            Stage::Walk => Headings::ALL,
            Stage::Crouch => place.obstacles.overhead,
            Stage::Jump if self.settings.walker.size().jump_height > 0.0 => {
                place.obstacles.any().union(self.towards_lower_obstacles(place))
            }
            Stage::Wander if id.is_multiple_of(WANDER_SPACING) && self.reached.is_none() => place.obstacles.any(),
            Stage::Jump | Stage::Wander => Headings::default(),
        }
    }

    /// A jump from higher ground can clear what a jump from the obstacle's foot cannot. One column in four tries that.
    fn towards_lower_obstacles(&self, place: &Place) -> Headings {
        if self.graph.column_of(place.feet) & 1 != IVec2::ZERO {
            return Headings::default();
        }
        // An obstacle must be clearly lower, and is looked for near the top of the jump and at its end.
        let height = place.feet.dot(self.graph.up) - 0.25 * self.graph.cell;
        Headings::ALL.filter(|heading| {
            let carry = heading.direction(&self.level.frame) * self.carry();
            let lowest = |part: f32| self.obstacle_heights.get(&self.square_of(place.feet + carry * part));
            [0.4, 1.0].into_iter().filter_map(lowest).any(|lowest| *lowest < height)
        })
    }

    /// How far a jump carries on level ground.
    fn carry(&self) -> f32 {
        let size = self.settings.walker.size();
        (2.0 * self.settings.speed * (2.0 * size.jump_height / size.gravity).sqrt()).max(self.graph.cell)
    }

    fn square_of(&self, point: Vec3) -> IVec2 {
        (self.graph.horizontal(point) / self.carry()).floor().as_ivec2()
    }

    fn lookahead(&self, target: Target) -> Lookahead<'_> {
        Lookahead { level: self.level, settings: &self.settings, graph: &self.graph, reached: self.reached, target }
    }

    async fn run(
        &mut self,
        target: Target,
        ids: &[PlaceId],
        moves: impl Fn(&Self, &mut Mover, &Lookahead, PlaceId) + Sync,
    ) {
        let ahead = self.lookahead(target);
        let expand = |mover: &mut Mover, &id: &PlaceId| {
            moves(self, mover, &ahead, id);
            let expansion = mover.take_expansion();
            (expansion.ticks > 0).then_some((id, expansion))
        };
        let expansions = expand_each(ids, ahead, expand).await;
        self.merge(expansions);
    }

    fn merge(&mut self, expansions: Vec<(PlaceId, Expansion)>) {
        for (from, Expansion { outcomes, obstacles, slopes, ticks }) in expansions {
            self.ticks += ticks;
            for (patch, leads_out) in slopes {
                *self.graph.slopes.entry(patch).or_insert(true) &= leads_out;
            }
            if !obstacles.any().is_empty() {
                let place = &mut self.graph.places[from as usize];
                place.obstacles = place.obstacles.union(obstacles);
                let feet = place.feet;
                let lowest = self.obstacle_heights.entry(self.square_of(feet)).or_insert(f32::INFINITY);
                *lowest = lowest.min(feet.dot(self.graph.up));
            }
            for outcome in outcomes {
                match outcome {
                    Outcome::Landed(landing) => self.land(from, &landing),
                    Outcome::Fell { made, last_ground, exit } => {
                        self.graph.places[from as usize].has_fallen = true;
                        self.falls.push(Fall { from, made, last_ground, exit });
                    }
                    Outcome::Suspect(made) => self.suspects.push((from, made)),
                }
            }
        }
    }

    fn land(&mut self, from: PlaceId, &Landing { state, made, is_reversible, is_on_a_face }: &Landing) {
        let to = match self.graph.place_at(state.position) {
            Some(known) => known,
            None if self.lookahead(Target::NewGround).is_new(state.position) => self.graph.add(Place {
                feet: state.position,
                crouched: state.crouched,
                parent: Some(from),
                made,
                needs: self.graph[from].needs.max(made.effort()),
                is_open: is_on_a_face,
                ..Place::default()
            }),
            None => return,
        };
        if is_reversible {
            self.graph.link(to, from);
        }
        self.graph.link(from, to);
    }
}

/// Makes the moves of a batch, in order. Nothing is merged meanwhile, so the slices do not change the result.
async fn expand_each<T: Sync>(
    batch: &[T],
    ahead: Lookahead<'_>,
    expand: impl Fn(&mut Mover, &T) -> Option<(PlaceId, Expansion)> + Sync,
) -> Vec<(PlaceId, Expansion)> {
    let slice = if rayon::current_num_threads() == 1 { SINGLE_THREAD_SLICE } else { usize::MAX };
    let mut expansions = Vec::new();
    for part in batch.chunks(slice) {
        expansions.par_extend(part.par_iter().map_init(|| Mover::new(ahead), &expand).flatten_iter());
        yield_now().await;
    }
    expansions
}
