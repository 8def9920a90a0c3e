//! Which keys and switches to go to, and in which order. It works on regions, of which a level has few, and not on places.
//!
//! What a player has only grows. So all that can be done and come back from is done first, and only one-way steps are choices.

use std::cmp::Reverse;

use glam::Vec3;
use rustc_hash::FxHashSet;

use crate::check::places::graph::PlaceId;
use crate::check::places::regions::{RegionId, Regions};
use crate::check::places::sites::Site;
use crate::check::places::survey::{Hop, Passages, Survey};
use crate::check::space::needs::{Need, Needs};
use crate::check::space::rules::Unlocked;
use crate::entity::EntityId;

/// The most one-way choices that are tried for one question.
pub const MAX_CHOICES: usize = 2000;

/// A switch, and the regions that the player is in before and after setting it off.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Errand {
    pub switch: EntityId,
    pub from: RegionId,
    pub to: RegionId,
}

struct Link {
    ends: [RegionId; 2],
    /// One of the hops between the two. The others need the same.
    hop: Hop,
}

/// The level's regions, as the moves that are always possible make them, and all that joins them.
pub struct RegionMap {
    pub regions: Regions,
    links: Vec<Link>,
    /// For each region, the indices of the links that lead from it, and of those that lead to it.
    adjacent: Vec<[Vec<usize>; 2]>,
    /// For each region, its errands, each with the index of one site among those of its switch.
    errands: Vec<Vec<(Errand, usize)>>,
}

/// What a run must do without.
#[derive(Clone, Default)]
pub struct Bans {
    pub switches: FxHashSet<EntityId>,
    pub errands: FxHashSet<Errand>,
    pub links: FxHashSet<[RegionId; 2]>,
}

#[derive(Clone, Copy)]
pub struct Planner<'a> {
    pub survey: Survey<'a>,
    pub passages: &'a Passages,
    pub map: &'a RegionMap,
    pub bans: &'a Bans,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Direction {
    Forward,
    Backward,
}

/// A search for a plan that is under way.
struct Trial<G> {
    is_goal: G,
    errands: Vec<Errand>,
    /// The regions where a choice has been made, and with what.
    choices: Vec<(RegionId, Unlocked)>,
}

impl RegionMap {
    pub fn new(survey: Survey, passages: &Passages, regions: Regions) -> Self {
        let region_of = |place: PlaceId| regions.of_place(place).expect("the regions are of this graph");
        let (mut links, mut adjacent) = (Vec::new(), vec![[Vec::new(), Vec::new()]; regions.list.len()]);
        let mut seen = FxHashSet::default();
        for hop in survey.listed_hops(passages) {
            let ends = [hop.from, hop.edge.to].map(region_of);
            let underfoot = if hop.edge.needs.is_empty() { &[] } else { survey.sites.switches_at(hop.from) };
            if ends[0] != ends[1] && seen.insert((ends, hop.edge.needs.clone(), underfoot, hop.passage)) {
                adjacent[ends[0]][Direction::Forward as usize].push(links.len());
                adjacent[ends[1]][Direction::Backward as usize].push(links.len());
                links.push(Link { ends, hop });
            }
        }
        let (mut errands, mut seen) = (vec![Vec::new(); regions.list.len()], FxHashSet::default());
        for switch in survey.wiring.switches() {
            for (index, site) in survey.sites.of(switch).iter().enumerate() {
                let errand = Errand { switch, from: region_of(site.place), to: region_of(site.end()) };
                if seen.insert((errand, &site.needs)) {
                    errands[errand.from].push((errand, index));
                }
            }
        }
        Self { regions, links, adjacent, errands }
    }

    pub fn region_of(&self, place: PlaceId) -> RegionId {
        self.regions.of_place(place).expect("the regions are of this graph")
    }

    pub fn is_site_of(&self, site: &Site, errand: Errand) -> bool {
        [site.place, site.end()].map(|place| self.region_of(place)) == [errand.from, errand.to]
    }

    /// All that the ways between regions and the errands ask of the gates.
    pub fn needs(&self, survey: Survey) -> FxHashSet<Need> {
        let sites = self.errands.iter().flatten().map(|(errand, index)| &survey.sites.of(errand.switch)[*index]);
        self.links
            .iter()
            .map(|link| &link.hop.edge.needs)
            .chain(sites.map(|site| &site.needs))
            .flat_map(Needs::iter)
            .collect()
    }

    pub fn regions_of(&self, places: impl Iterator<Item = PlaceId>) -> Vec<RegionId> {
        let mut regions: Vec<RegionId> = places.map(|place| self.region_of(place)).collect();
        regions.sort_unstable();
        regions.dedup();
        regions
    }
}

impl Planner<'_> {
    /// The regions that ways lead to from `sources`, or that lead to them, the nearest first.
    pub fn flood(&self, sources: &[RegionId], unlocked: &Unlocked, direction: Direction) -> Vec<RegionId> {
        let mut is_found = vec![false; self.map.adjacent.len()];
        let mut found: Vec<RegionId> =
            sources.iter().copied().filter(|region| !std::mem::replace(&mut is_found[*region], true)).collect();
        let mut done = 0;
        while let Some(&region) = found.get(done) {
            for Link { ends, hop } in
                self.map.adjacent[region][direction as usize].iter().map(|index| &self.map.links[*index])
            {
                let other = ends[usize::from(direction == Direction::Forward)];
                if !is_found[other]
                    && self.survey.can_take(hop, self.passages, unlocked)
                    && !self.bans.links.contains(ends)
                {
                    is_found[other] = true;
                    found.push(other);
                }
            }
            done += 1;
        }
        found
    }

    /// The errands in some regions that can be run and gain something, each with the position of a site.
    fn worthwhile<'b>(
        &'b self,
        regions: &'b [RegionId],
        unlocked: &'b Unlocked,
    ) -> impl Iterator<Item = (Errand, Vec3)> + 'b {
        regions.iter().flat_map(|region| &self.map.errands[*region]).filter_map(|&(errand, index)| {
            let site = &self.survey.sites.of(errand.switch)[index];
            let is_allowed = !self.bans.switches.contains(&errand.switch) && !self.bans.errands.contains(&errand);
            (self.survey.wiring.is_worth_it(errand.switch, unlocked)
                && is_allowed
                && self.survey.are_met(site.place, &site.needs, unlocked))
            .then(|| (errand, self.survey.graph[site.place].feet))
        })
    }

    /// The errands in a region that can be run, whether or not they gain anything.
    pub fn errands_at(&self, region: RegionId, unlocked: &Unlocked) -> impl Iterator<Item = Errand> {
        let can_be_run = move |(errand, index): &&(Errand, usize)| {
            let site = &self.survey.sites.of(errand.switch)[*index];
            self.survey.are_met(site.place, &site.needs, unlocked)
        };
        self.map.errands[region].iter().filter(can_be_run).map(|(errand, _)| *errand)
    }

    pub fn has_a_plan(&self, from: RegionId, goals: &[RegionId], unlocked: &Unlocked) -> bool {
        self.any_plan(from, unlocked, |region, _| goals.contains(&region)).is_some()
    }

    /// [`Self::has_a_plan`] for one region of many. `known` keeps the answers for each region, with the same goals and `unlocked`.
    pub fn leads_to(
        &self,
        goals: &[RegionId],
        region: RegionId,
        unlocked: &Unlocked,
        known: &mut [Option<bool>],
    ) -> bool {
        if let Some(answer) = known[region] {
            return answer;
        }
        let answer = self.has_a_plan(region, goals, unlocked);
        // All that leads to a region with a way on has one too, and all that a region with none leads to has none.
        let alike = self.flood(&[region], unlocked, if answer { Direction::Backward } else { Direction::Forward });
        alike.into_iter().for_each(|other| known[other] = Some(answer));
        answer
    }

    /// All that could be achieved and reached if the player could come back from everywhere. No real run gets further.
    pub fn closure(&self, sources: &[RegionId], mut unlocked: Unlocked) -> (Unlocked, Vec<RegionId>) {
        let mut reached = sources.to_vec();
        loop {
            reached = self.flood(&reached, &unlocked, Direction::Forward);
            let errands: Vec<(Errand, Vec3)> = self.worthwhile(&reached, &unlocked).collect();
            if errands.is_empty() {
                return (unlocked, reached);
            }
            errands.iter().for_each(|(errand, _)| self.survey.wiring.set_off(errand.switch, &mut unlocked));
        }
    }

    /// The errands that lead to a goal, with none that could be left out.
    pub fn plan(
        &self,
        first: RegionId,
        unlocked: &Unlocked,
        is_goal: impl Fn(RegionId, &Unlocked) -> bool,
    ) -> Option<Vec<Errand>> {
        let mut errands = self.any_plan(first, unlocked, &is_goal)?;
        let mut before = vec![unlocked.clone()];
        for errand in &errands {
            let mut unlocked = before[before.len() - 1].clone();
            self.survey.wiring.set_off(errand.switch, &mut unlocked);
            before.push(unlocked);
        }
        for index in (0..errands.len()).rev() {
            let region = index.checked_sub(1).map_or(first, |previous| errands[previous].to);
            if self.leads_to_a_goal(region, before[index].clone(), &errands[index + 1..], &is_goal) {
                errands.remove(index);
            }
        }
        Some(errands)
    }

    fn any_plan(
        &self,
        from: RegionId,
        unlocked: &Unlocked,
        is_goal: impl Fn(RegionId, &Unlocked) -> bool,
    ) -> Option<Vec<Errand>> {
        let (at_best, reached) = self.closure(&[from], unlocked.clone());
        reached.into_iter().find(|region| is_goal(*region, &at_best))?;
        let mut trial = Trial { is_goal, errands: Vec::new(), choices: Vec::new() };
        self.search_from(&mut trial, from, unlocked.clone()).then_some(trial.errands)
    }

    /// For each region, whether some run gets there. `None` if there are too many choices.
    pub fn reach(&self, starts: &[RegionId]) -> Option<Vec<bool>> {
        let first = &self.survey.wiring.at_the_start;
        let (mut is_reached, mut left) =
            (vec![false; self.map.adjacent.len()], self.closure(starts, first.clone()).1.len());
        let is_the_last = |region: RegionId, _: &Unlocked| {
            left -= usize::from(!std::mem::replace(&mut is_reached[region], true));
            left == 0
        };
        let mut trial = Trial { is_goal: is_the_last, errands: Vec::new(), choices: Vec::new() };
        let has_all = starts.iter().any(|start| self.search_from(&mut trial, *start, first.clone()));
        (has_all || trial.choices.len() < MAX_CHOICES).then_some(is_reached)
    }

    /// Returns whether a goal can be got to. If so, the trial has the errands.
    fn search_from(
        &self,
        trial: &mut Trial<impl FnMut(RegionId, &Unlocked) -> bool>,
        mut region: RegionId,
        mut unlocked: Unlocked,
    ) -> bool {
        let earlier = trial.errands.len();
        let mut position = self.survey.graph[self.map.regions.list[region].places[0]].feet;
        loop {
            let ahead = self.flood(&[region], &unlocked, Direction::Forward);
            if ahead.iter().any(|region| (trial.is_goal)(*region, &unlocked)) {
                return true;
            }
            let leads_back: FxHashSet<RegionId> =
                self.flood(&[region], &unlocked, Direction::Backward).into_iter().collect();
            let (safe, one_way): (Vec<_>, Vec<_>) =
                self.worthwhile(&ahead, &unlocked).partition(|(errand, _)| leads_back.contains(&errand.to));
            // A large region is open ground, and a small one often a perch that takes a stunt.
            let effort = |(errand, site): &(Errand, Vec3)| {
                (Reverse(self.map.regions.list[errand.from].places.len().ilog10()), site.distance(position).to_bits())
            };
            if let Some((errand, site)) = safe.into_iter().min_by_key(effort) {
                self.survey.wiring.set_off(errand.switch, &mut unlocked);
                trial.errands.push(errand);
                region = errand.to;
                position = site;
                continue;
            }
            // From where a choice was made with at least as much, all this has been tried.
            let is_tried = |(other, had): &(RegionId, Unlocked)| leads_back.contains(other) && had.includes(&unlocked);
            if trial.choices.len() < MAX_CHOICES && !trial.choices.iter().any(is_tried) {
                for (errand, _) in one_way {
                    let mut after = unlocked.clone();
                    self.survey.wiring.set_off(errand.switch, &mut after);
                    trial.errands.push(errand);
                    if self.search_from(trial, errand.to, after) {
                        return true;
                    }
                    trial.errands.pop();
                }
                trial.choices.push((region, unlocked));
            }
            trial.errands.truncate(earlier);
            return false;
        }
    }

    fn leads_to_a_goal(
        &self,
        mut region: RegionId,
        mut unlocked: Unlocked,
        errands: &[Errand],
        is_goal: impl Fn(RegionId, &Unlocked) -> bool,
    ) -> bool {
        for errand in errands {
            let can_be_run = self.worthwhile(&[errand.from], &unlocked).any(|(other, _)| other == *errand);
            if !can_be_run
                || (region != errand.from
                    && !self.flood(&[region], &unlocked, Direction::Forward).contains(&errand.from))
            {
                return false;
            }
            self.survey.wiring.set_off(errand.switch, &mut unlocked);
            region = errand.to;
        }
        self.flood(&[region], &unlocked, Direction::Forward).into_iter().any(|region| is_goal(region, &unlocked))
    }
}
