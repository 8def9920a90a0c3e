//! A region is ground whose places all lead to each other: a strongly connected component of the graph.

use petgraph::algo::kosaraju_scc;
use petgraph::graph::{DiGraph, NodeIndex};
use rustc_hash::FxHashSet;

use super::graph::{Graph, PlaceId};

pub type RegionId = usize;

#[derive(Default)]
pub struct Region {
    /// In order.
    pub places: Vec<PlaceId>,
    /// The regions that one edge leads to. They all come before this one.
    pub successors: Vec<RegionId>,
    /// Whether a way leads from here to a start.
    pub returns: bool,
    /// Whether a way leads from here out of the level, or to anything else that kills.
    pub can_die: bool,
    pub can_exit: bool,
}

pub struct Regions {
    pub list: Vec<Region>,
    of_place: Vec<u32>,
}

impl Regions {
    /// `links` are the moves that count, apart from those between places that lie beside each other.
    /// The player dies by staying at any of `deadly`.
    pub fn of(graph: &Graph, links: impl Iterator<Item = [PlaceId; 2]>, deadly: &[PlaceId]) -> Self {
        // Most edges are walks both ways, so the components are looked for among the few patches that those join.
        let (patch_of, patch_count) = patches(graph);
        let links = links.map(|ends| ends.map(|id| patch_of[id as usize]));
        let links: FxHashSet<(u32, u32)> = links.filter(|[from, to]| from != to).map(Into::into).collect();
        let mut patches = DiGraph::<(), ()>::from_edges(&links);
        while patches.node_count() < patch_count {
            patches.add_node(());
        }

        let components = kosaraju_scc(&patches);
        let mut region_of_patch = vec![0; patch_count];
        for (region, component) in (0..).zip(&components) {
            component.iter().copied().map(NodeIndex::index).for_each(|patch| region_of_patch[patch] = region);
        }
        let of_place: Vec<u32> = patch_of.iter().map(|patch| region_of_patch[*patch as usize]).collect();
        let mut list: Vec<Region> = components.iter().map(|_| Region::default()).collect();
        for (id, region) in graph.ids().zip(&of_place) {
            list[*region as usize].places.push(id);
            list[*region as usize].returns |= id < graph.start_count;
            list[*region as usize].can_exit |= graph.exit_places().contains(&id);
        }
        deadly.iter().chain([&graph.death()]).for_each(|id| list[of_place[*id as usize] as usize].can_die = true);
        let mut regions = Self { list, of_place };
        for (from, to) in links {
            regions.link(region_of_patch[from as usize] as usize, region_of_patch[to as usize] as usize);
        }
        (0..regions.list.len()).for_each(|region| regions.inherit(region));
        regions
    }

    fn link(&mut self, from: RegionId, to: RegionId) {
        if from != to && !self.list[from].successors.contains(&to) {
            debug_assert!(to < from, "the components come in reverse topological order");
            self.list[from].successors.push(to);
        }
    }

    /// Gives a region the ways on that its successors have.
    pub fn inherit(&mut self, region: RegionId) {
        let (earlier, [own, ..]) = self.list.split_at_mut(region) else { return };
        own.returns |= own.successors.iter().any(|next| earlier[*next].returns);
        own.can_die |= own.successors.iter().any(|next| earlier[*next].can_die);
        own.can_exit |= own.successors.iter().any(|next| earlier[*next].can_exit);
    }

    /// `None` for a place that was found after the regions were.
    pub fn of_place(&self, id: PlaceId) -> Option<RegionId> {
        self.of_place.get(id as usize).map(|region| *region as usize)
    }

    pub fn returns(&self, id: PlaceId) -> bool {
        self.of_place(id).is_some_and(|region| self.list[region].returns)
    }

    /// This region, and all that ways lead to from it.
    pub fn downstream(&self, region: RegionId) -> FxHashSet<RegionId> {
        let mut found = FxHashSet::from_iter([region]);
        let mut pending = vec![region];
        while let Some(region) = pending.pop() {
            pending.extend(self.list[region].successors.iter().filter(|next| found.insert(**next)));
        }
        found
    }
}

/// For each place the number of its patch, and the count of patches.
fn patches(graph: &Graph) -> (Vec<u32>, usize) {
    let mut patch_of = vec![u32::MAX; graph.places.len()];
    let mut count = 0;
    let mut pending = Vec::new();
    for first in graph.ids() {
        if patch_of[first as usize] != u32::MAX {
            continue;
        }
        pending.push(first);
        while let Some(id) = pending.pop() {
            if std::mem::replace(&mut patch_of[id as usize], count) != count {
                pending.extend(graph[id].beside());
            }
        }
        count += 1;
    }
    (patch_of, count as usize)
}
