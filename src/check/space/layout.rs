//! The level with each gate held at one station. Every move of a search is made in such a layout.

use std::sync::Arc;

use super::gates::Gate;
use super::needs::GateId;
use crate::entity::{LevelState, Phase};
use crate::geom::{Aabb, Triangle};
use crate::level::Level;
use crate::{Bsp, Collider, Filter, WorldView};

/// The solid gates in some region, with their stations. Layouts that agree in this have the same geometry there.
pub type LocalLayout = Vec<(GateId, u8)>;

#[derive(Debug)]
pub struct Layout {
    /// One for each gate.
    pub stations: Vec<u8>,
    pub state: LevelState,
    still_tree: Arc<Bsp>,
    colliders: Vec<Collider>,
    /// The gate and the bounds of each collider.
    solids: Vec<(GateId, Aabb)>,
}

impl Layout {
    pub fn new(level: &Level, gates: &[Gate], stations: Vec<u8>) -> Self {
        let mut state =
            if level.entities.is_empty() { LevelState::default() } else { LevelState::in_phase(Phase::Held) };
        let (mut colliders, mut solids) = (Vec::new(), Vec::new());
        for (id, (gate, &index)) in gates.iter().zip(&stations).enumerate() {
            gate.hold(level, index, &mut state);
            let station = gate.stations[index as usize];
            if let Some(mover) = gate.mover(level).filter(|_| station.run_time.is_some()) {
                colliders.push(mover.collider.clone().with_pose(station.pose));
                solids.push((id, station.bounds));
            }
        }
        Self { stations, state, still_tree: Arc::clone(&level.still_tree), colliders, solids }
    }

    /// As the level starts.
    pub fn first(level: &Level, gates: &[Gate]) -> Self {
        Self::new(level, gates, gates.iter().map(|gate| gate.first).collect())
    }

    pub fn world(&self) -> WorldView<'_> {
        WorldView::new(Some(&self.still_tree), &self.colliders, Filter::default())
    }

    pub fn within(&self, region: Aabb) -> LocalLayout {
        let near = self.solids.iter().filter(|(_, bounds)| bounds.overlaps(region));
        near.map(|(gate, _)| (*gate, self.stations[*gate])).collect()
    }

    /// The solid triangles in or near a region, with their numbers in the level.
    pub fn triangles_near(&self, region: Aabb) -> Vec<(u32, Triangle)> {
        let modelled = |index: u32| self.still_tree.triangles()[index as usize];
        let mut triangles: Vec<_> =
            self.still_tree.triangles_near(region).into_iter().map(|index| (index, modelled(index))).collect();
        for (collider, _) in self.colliders.iter().zip(&self.solids).filter(|(_, (_, bounds))| bounds.overlaps(region))
        {
            let posed = |index| {
                (index, Triangle::from(modelled(index).corners.map(|corner| collider.pose().transform_point(corner))))
            };
            let all = collider.tree().triangles_near(collider.tree().bounds()).into_iter().map(posed);
            triangles.extend(all.filter(|(_, triangle)| triangle.bounds().overlaps(region)));
        }
        triangles
    }
}
