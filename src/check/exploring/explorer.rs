//! Runs a search to its end: through the gates, and out of each region that has no way back.

use rustc_hash::FxHashSet;

use super::aiming::Wanted;
use super::search::Search;
use super::unlocking::Unlocker;
use crate::check::places::graph::PlaceId;
use crate::check::places::regions::{RegionId, Regions};
use crate::check::routing::passages::PassageFinder;
use crate::check::routing::routes::Routes;
use crate::check::space::rules::Unlocked;

/// How many random moves must fail before a region is given up, and the most of them from one place.
const ESCAPE_TRIES: usize = 200;
const TRIES_A_PLACE: usize = 20;

/// A search, with all that takes it through the gates and out of its regions.
pub struct Explorer<'a> {
    pub search: Search<'a>,
    pub unlocker: Unlocker,
    finder: PassageFinder,
    /// The places that a way out has been looked for from.
    tried: FxHashSet<PlaceId>,
}

impl<'a> Explorer<'a> {
    pub fn new(search: Search<'a>) -> Self {
        Self { unlocker: Unlocker::new(&search), search, finder: PassageFinder::default(), tried: FxHashSet::default() }
    }

    pub async fn explore(&mut self) {
        self.unlocker.explore(&mut self.search).await;
    }

    pub fn routes(&mut self) -> Routes {
        Routes::of(self.search.survey(), &mut self.finder)
    }

    /// Exploring has only flown at new ground. This flies from each region with no way back at all the ground that it is
    /// not known to lead to, until that changes nothing.
    pub async fn find_ways_out(&mut self) -> Routes {
        loop {
            let mut routes = self.routes();
            let usual = self.unlocker.usual.clone();
            if !self.leave_regions(&mut routes.regions, &routes.unlocked, &usual).await {
                return routes;
            }
            self.explore().await;
        }
    }

    /// Tries to leave the regions that do not return, with the gates at `stations`. Returns whether there was anything to try.
    pub async fn leave_regions(&mut self, regions: &mut Regions, unlocked: &Unlocked, stations: &[u8]) -> bool {
        let tried_before = self.tried.len();
        for id in 0..regions.list.len() {
            regions.inherit(id);
            if !regions.list[id].returns && !self.search.has_ended_early() {
                let places: Vec<PlaceId> =
                    regions.list[id].places.iter().copied().filter(|place| self.tried.insert(*place)).collect();
                for (stations, places) in
                    self.unlocker.layouts_to_leave(&self.search, &places, stations, !regions.list[id].can_exit)
                {
                    if !regions.list[id].returns {
                        self.search.change_layout(&stations).await;
                        regions.list[id].returns = try_to_leave(&mut self.search, regions, id, &places, unlocked).await;
                    }
                }
            }
        }
        self.tried.len() > tried_before
    }
}

/// Returns whether it has found a way back.
async fn try_to_leave(
    search: &mut Search<'_>,
    regions: &Regions,
    id: RegionId,
    places: &[PlaceId],
    unlocked: &Unlocked,
) -> bool {
    let wanted = Wanted::WayOut { regions, known: &regions.downstream(id), falls: !regions.list[id].can_die };
    let returns = |search: &Search| {
        let mut edges =
            places.iter().flat_map(|place| search.graph.edges_but_beside(*place).map(move |edge| (*place, edge)));
        edges.any(|(place, edge)| regions.returns(edge.to) && search.survey().are_met(place, &edge.needs, unlocked))
    };
    search.fly(places, search.settings.walker.size().jump_height > 0.0, wanted).await;
    if returns(search) {
        return true;
    }
    let rim: Vec<PlaceId> = places.iter().copied().filter(|place| search.graph[*place].is_on_a_rim()).collect();
    let tries = (ESCAPE_TRIES * places.len()).div_ceil(regions.list[id].places.len()).min(TRIES_A_PLACE * rim.len());
    let picks: Vec<PlaceId> = (0..tries).map(|index| rim[index * rim.len() / tries]).collect();
    search.wander(&picks).await;
    returns(search)
}
