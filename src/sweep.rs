//! Builds a tree for each of a range of weights, and measures the work that queries take in each tree.

use glam::Vec3;

use crate::bsp::{BuildRules, NodeId, SearchObserver};
use crate::level::{Level, point_in};
use crate::solver::{PushSolver, Shape, SolverObserver};
use crate::task::{TaskProgress, yield_now};
use crate::{Bsp, BuildError, BuildOptions, Builder, Stats};

/// Cut weight and unbalance weight. Only their ratio matters.
pub const WEIGHTS: [(f32, f32); 9] =
    [(1.0, 4.0), (1.0, 2.0), (1.0, 1.0), (2.0, 1.0), (3.0, 1.0), (5.0, 1.0), (8.0, 1.0), (16.0, 1.0), (32.0, 1.0)];

const QUERIES: usize = 2000;

// In metres.
const RAY_LENGTH: f32 = 10.0;
const RADIUS: f32 = 0.5;

/// The work of one search.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub nodes: usize,
    pub triangles: usize,
}

impl SearchObserver for Cost {
    fn node_visited(&mut self, _: NodeId) {
        self.nodes += 1;
    }

    fn triangle_tested(&mut self, _: u32, _: bool) {
        self.triangles += 1;
    }
}

impl SolverObserver for Cost {}

#[derive(Clone, Copy, Debug)]
pub struct Sample {
    pub options: BuildOptions,
    pub stats: Stats,
    /// The mean number of nodes entered plus triangles tested, for one ray.
    pub ray_work: f64,
    /// The same mean, for one push.
    pub push_work: f64,
}

type Measure = (&'static str, &'static str, fn(&Sample) -> f64);

/// What is reported for each sample: its heading in a table, its heading in CSV, and its value.
pub const MEASURES: [Measure; 6] = [
    ("nodes", "nodes", |sample| sample.stats.nodes as f64),
    ("depth", "depth", |sample| sample.stats.depth as f64),
    ("cuts", "cuts", |sample| sample.stats.cuts as f64),
    ("build, ms", "build_ms", |sample| (sample.stats.build_time.as_secs_f64() * 1e5).round() / 100.0),
    ("work per ray", "ray_work", |sample| sample.ray_work),
    ("work per push", "push_work", |sample| sample.push_work),
];

/// One sample for each of [`WEIGHTS`].
pub async fn sweep(level: &Level, builder: Builder, progress: &TaskProgress) -> Result<Vec<Sample>, BuildError> {
    let queries = queries(level);
    let mut samples = Vec::new();
    for (index, (cut, unbalance)) in WEIGHTS.into_iter().enumerate() {
        let options = level.tree.options().with_builder(builder).with_weights(cut, unbalance);
        let tree = level
            .build_tree(options, BuildRules::default(), &progress.begin_part("sweeping", index, WEIGHTS.len()), &mut ())
            .await?;
        samples.push(measure(&tree, &queries, level.frame.units(RADIUS)).await);
    }
    Ok(samples)
}

async fn measure(tree: &Bsp, queries: &[(Vec3, Vec3)], radius: f32) -> Sample {
    let mut rays = Cost::default();
    let mut pushes = Cost::default();
    let mut solver = PushSolver::default();
    for &(from, to) in queries {
        yield_now().await;
        tree.intersect_observed(from, to, &mut rays);
        solver.begin(&tree.into(), from.into(), Shape::sphere(radius.into()), 0.0, &mut pushes);
        solver.push(&tree.into(), from.into(), None, &mut pushes);
    }
    let mean = |cost: Cost| (10.0 * (cost.nodes + cost.triangles) as f64 / queries.len().max(1) as f64).round() / 10.0;
    Sample { options: tree.options(), stats: tree.stats(), ray_work: mean(rays), push_work: mean(pushes) }
}

/// The segments to measure with. Each starts just off one of the triangles, and their directions cover the
/// sphere evenly.
fn queries(level: &Level) -> Vec<(Vec3, Vec3)> {
    let solid_triangles: Vec<_> = level.tree.solid_triangles().collect();
    let frame = level.frame;
    let query = |n: usize| {
        let (_, triangle) = solid_triangles.get(n * solid_triangles.len() / QUERIES)?;
        let from = point_in(triangle, n) + triangle.normal() * frame.units(0.8 * RADIUS);
        let height = (n as f32 * 0.414_213_57).fract() * 2.0 - 1.0;
        Some((from, from + frame.direction(n as f32 * 2.399_963, height.asin()) * frame.units(RAY_LENGTH)))
    };
    (0..QUERIES).filter_map(query).collect()
}

fn work(sample: &Sample) -> f64 {
    sample.ray_work + sample.push_work
}

/// The index of the first sample in whose tree a ray and a push take the least work.
pub fn least_work(samples: &[Sample]) -> Option<usize> {
    (0..samples.len()).min_by(|a, b| work(&samples[*a]).total_cmp(&work(&samples[*b])))
}

/// A sentence that compares the default weights, 3:1, with the weights that took the least work.
pub fn verdict(samples: &[Sample]) -> String {
    let usual =
        samples.iter().find(|sample| (sample.options.cut_weight, sample.options.unbalance_weight) == (3.0, 1.0));
    let Some((usual, best)) = usual.zip(least_work(samples).map(|index| &samples[index])) else {
        return String::new();
    };
    if work(usual) <= work(best) {
        return "No weights make a ray and a push less work than 3:1 does.".into();
    }
    let BuildOptions { cut_weight, unbalance_weight, .. } = best.options;
    let extra = 100.0 * (work(usual) / work(best) - 1.0);
    format!("A ray and a push are least work at {cut_weight}:{unbalance_weight}. At 3:1 they take {extra:.1}% more.")
}
