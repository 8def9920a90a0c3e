//! The two builders, and what they share.

mod choice;
mod classic;
mod fast;
mod observer;
mod options;
mod side_counts;
mod state;
#[cfg(test)]
mod tests;
#[cfg(feature = "program")]
mod walls;

pub(crate) use observer::BuildObserver;
pub use options::{BuildError, BuildOptions, Builder};
pub(crate) use side_counts::SideCounts;
pub(crate) use state::ForcedPlane;
#[cfg(feature = "program")]
pub(crate) use walls::{WallPick, wall_triangles};

use self::state::{BuildState, Link};
use super::Bsp;
use crate::geom::{Pack, Triangle};
use crate::task::{Progress, run_to_end, timed};

/// What the program can ask of a build, and the public options cannot.
#[derive(Clone, Default)]
pub(crate) struct BuildRules {
    pub forced: Option<ForcedPlane>,
    /// Set if the triangles are walls, in pairs as `wall_triangles` makes them, and then the two of a floor.
    /// The classic builder then takes the first of these picks that is in a cell, before any that scores best.
    #[cfg(feature = "program")]
    pub wall_picks: Option<Vec<WallPick>>,
}

impl Bsp {
    /// Compiles a tree from `triangles`, which are numbered from 0 in the order given.
    ///
    /// [Degenerate](Triangle::is_degenerate) triangles are left out, and the others keep their
    /// numbers. If no triangle is left, the tree is empty, and nothing collides.
    ///
    /// # Errors
    ///
    /// If the weights are invalid, or the tree would outgrow [`BuildOptions::max_bytes`].
    pub fn build(triangles: impl IntoIterator<Item = Triangle>, options: BuildOptions) -> Result<Self, BuildError> {
        Self::build_with_progress(triangles, options, &Progress::new())
    }

    /// As [`build`](Self::build), while other threads follow or cancel the build through `progress`.
    ///
    /// # Errors
    ///
    /// Any error of [`build`](Self::build), and [`BuildError::Cancelled`].
    pub fn build_with_progress(
        triangles: impl IntoIterator<Item = Triangle>,
        options: BuildOptions,
        progress: &Progress,
    ) -> Result<Self, BuildError> {
        options.validate()?;
        // One triangle past the limit already fails the build, so a huge or endless input is not read further.
        let max_triangles = options.byte_limit() / size_of::<Triangle>() + 1;
        let triangles = triangles.into_iter().take(max_triangles).collect();
        run_to_end(Self::build_in_slices(triangles, |_| true, options, BuildRules::default(), progress, &mut ()))
    }

    /// The build as a task that can be paused. A triangle goes into the tree only if `is_solid` is
    /// true for its index.
    ///
    /// The task yields before each node and, within a large classic node, after every 64 candidate
    /// planes. A build on several threads never yields.
    pub(crate) async fn build_in_slices(
        triangles: Vec<Triangle>,
        is_solid: impl Fn(usize) -> bool,
        options: BuildOptions,
        rules: BuildRules,
        progress: &Progress,
        observer: &mut impl BuildObserver,
    ) -> Result<Self, BuildError> {
        let build = async {
            let tree = Self::unbuilt(Vec::new(), options);
            let mut state = BuildState { tree, triangles: &triangles, forced: rules.forced, progress };
            add_nodes(&mut state, is_solid, &rules, observer).await?;
            state.check_can_continue(state.tree.pack_count().saturating_mul(size_of::<Pack>()))?;
            let mut tree = state.tree;
            tree.triangles = triangles.into();
            tree.nodes.shrink_to_fit();
            tree.references.shrink_to_fit();
            tree.pieces.shrink_to_fit();
            tree.finish();
            progress.reach(1.0);
            Ok::<_, BuildError>(tree)
        };
        let (tree, build_time) = timed(build).await;
        Ok(Self { build_time: Some(build_time), ..tree? })
    }
}

/// Runs the builder that the options name, on the solid triangles that are not degenerate.
async fn add_nodes(
    state: &mut BuildState<'_>,
    is_solid: impl Fn(usize) -> bool,
    #[cfg_attr(not(feature = "program"), expect(unused_variables))] rules: &BuildRules,
    observer: &mut impl BuildObserver,
) -> Result<(), BuildError> {
    state.check_can_continue(0)?;
    let is_usable = |(index, triangle): &(u32, &Triangle)| is_solid(*index as usize) && !triangle.is_degenerate();
    let usable: Vec<u32> = (0..).zip(state.triangles).filter(is_usable).map(|(index, _)| index).collect();
    match state.tree.options.builder {
        #[cfg(feature = "program")]
        Builder::Classic if let Some(picks) = rules.wall_picks.as_ref().filter(|_| !usable.is_empty()) => {
            walls::build(state, usable, picks, observer).await
        }
        Builder::Classic if !usable.is_empty() => classic::build(state, usable, observer).await,
        // A classic node needs a triangle, so an empty tree is always the fast builder's single leaf.
        _ => fast::build(state, usable, observer).await,
    }
}
