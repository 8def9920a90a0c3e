//! A second body that gets the same inputs under other settings.

use super::{BodyConfig, Input, Sim, SphereConfig, State, WalkerConfig};
use crate::entity::Phase;
use crate::level::Level;
use crate::solver::DEFAULT_MAX_PASSES;
use crate::{BuildError, BuildOptions, Progress, Solver};

/// What a ghost does differently. `None` means the same as the original body.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct GhostSettings {
    /// Applies only while the ghost flies.
    pub solver: Option<Solver>,
    pub max_passes: u32,
    pub tree: Option<BuildOptions>,
    pub sphere_radius: Option<f32>,
    pub walker: Option<WalkerConfig>,
}

impl Default for GhostSettings {
    fn default() -> Self {
        Self { solver: None, max_passes: DEFAULT_MAX_PASSES, tree: None, sphere_radius: None, walker: None }
    }
}

impl GhostSettings {
    /// The ghost's body where the original has `body`.
    pub fn body_for(&self, body: BodyConfig) -> BodyConfig {
        if let BodyConfig::Walk(walker) = body {
            return BodyConfig::Walk(self.walker.unwrap_or(walker));
        }
        body.map_sphere(|sphere| {
            let radius = self.sphere_radius.unwrap_or(sphere.radius());
            SphereConfig::new(radius, self.solver.unwrap_or(sphere.solver)).unwrap_or(sphere)
        })
    }

    /// The ghost's state where it takes the place of the original in `state`.
    pub fn state_for(&self, state: State) -> State {
        let mut state = State { body: self.body_for(state.body), ..state };
        // A ghost beside a logged path has movers of its own.
        if state.level.phase == Phase::Unknown {
            state.level.phase = Phase::Running;
        }
        state
    }

    /// The ghost's input where the original has `input`.
    pub fn input_for(&self, input: &Input) -> Input {
        Input { body: input.body.map(|body| self.body_for(body)), ..*input }
    }
}

#[derive(Clone, Debug)]
pub struct Ghost {
    pub sim: Sim,
    pub level: Level,
    pub settings: GhostSettings,
}

impl Ghost {
    /// A ghost that sets out from where `sim` is. It builds its own tree if its settings ask for one.
    pub async fn new(
        sim: &Sim,
        level: &Level,
        settings: GhostSettings,
        progress: &Progress,
    ) -> Result<Self, BuildError> {
        let level = match settings.tree {
            Some(options) if options != level.tree.options() => level.rebuilt(options, progress).await?,
            _ => level.clone(),
        };
        let mut sim = Sim::new(settings.state_for(sim.state.clone()), sim.tick_rate);
        sim.max_passes = settings.max_passes;
        Ok(Self { sim, level, settings })
    }
}
