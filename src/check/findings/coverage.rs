//! All the ground that the body could stand on, and the pieces of it that it does not reach.

use std::collections::BTreeSet;

use disjoint::DisjointSet;
use glam::{IVec2, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::check::exploring::search::slice_length;
use crate::check::places::graph::Graph;
use crate::check::space::heightfield::{Heightfield, NEIGHBOURS, Span, TILE};
use crate::check::space::layout::Layout;
use crate::check::space::settings::CheckSettings;
use crate::check::space::targets::NOTABLE_AREA;
use crate::geom::{Aabb, Triangle};
use crate::level::Level;
use crate::sim::placement::is_inside_a_solid;
use crate::task::yield_now;

/// About the most columns that are looked at. A larger level is sampled more coarsely.
const MAX_COLUMNS: f32 = 400_000.0;

/// The most unreached pieces that are listed.
const MAX_PIECES: usize = 10;

/// If at most this share of the reached floor is the backs of faces, then other backs are the level's outside.
const MAX_FLIPPED: f32 = 0.05;

/// Areas are in the file's units.
#[derive(Default)]
pub struct Coverage {
    pub floor_area: f32,
    /// The largest first.
    pub unreached: Vec<Unreached>,
}

pub struct Unreached {
    /// On the piece, near its middle.
    pub position: Vec3,
    pub area: f32,
    triangle: usize,
}

impl Unreached {
    pub fn object<'a>(&self, level: &'a Level) -> Option<&'a str> {
        Some(level.names(self.triangle).0).filter(|name| !name.is_empty())
    }
}

#[derive(Clone, Copy)]
struct Sample {
    column: IVec2,
    span: Span,
    is_reached: bool,
}

pub async fn measure_coverage(
    fine: &Heightfield<'_>,
    layout: &Layout,
    settings: &CheckSettings,
    graph: &Graph,
) -> Coverage {
    let (level, size) = (fine.level, settings.walker.size());
    let cosine = size.walkable_cosine() as f32;
    let is_a_floor = |triangle: &Triangle| triangle.normal().dot(fine.grid.up).abs() >= cosine;
    let floors: Vec<Aabb> =
        level.tree.solid_triangles().filter(|(_, floor)| is_a_floor(floor)).map(|(_, floor)| floor.bounds()).collect();
    let boxed_area: f32 =
        floors.iter().map(|floor| fine.grid.horizontal(floor.max - floor.min).abs().element_product()).sum();
    // An odd stride keeps each coarse column on a fine one.
    let stride = ((boxed_area / MAX_COLUMNS).sqrt() / fine.grid.cell).ceil() as i32 | 1;
    let coarse = Heightfield::new(level, size, stride);
    let field = if stride == 1 { fine } else { &coarse };

    let mut samples = Vec::new();
    for keys in tiles_under(field, &floors).chunks(slice_length(4)) {
        samples.par_extend(keys.par_iter().flat_map_iter(|key| {
            let tile = field.tile(*key, layout);
            let mut samples = Vec::new();
            for column in (0..TILE * TILE).map(|index| key * TILE + IVec2::new(index % TILE, index / TILE)) {
                let has_room =
                    |span: &&Span| span.upward >= cosine && span.ceiling - span.floor >= size.crouch_height();
                for &span in tile.spans(column).iter().filter(has_room) {
                    let is_reached = graph.place_in(column * stride + stride / 2, span.floor).is_some();
                    samples.push(Sample { column, span, is_reached });
                }
            }
            samples
        }));
        yield_now().await;
    }

    let is_a_back =
        |sample: &&Sample| level.tree.triangles()[sample.span.triangle as usize].normal().dot(field.grid.up) < -cosine;
    let reached = || samples.iter().filter(|sample| sample.is_reached);
    let faces_point_out = reached().filter(is_a_back).count() as f32 <= MAX_FLIPPED * reached().count() as f32
        && !is_inside_a_solid(level, settings.start_state().lower_center(field.grid.up));
    let unreached: Vec<Sample> =
        samples.iter().filter(|sample| !(sample.is_reached || faces_point_out && is_a_back(sample))).copied().collect();
    let max_rise = size.step_height + field.grid.cell * size.max_slope.to_radians().tan();
    let mut pieces = pieces(field, &unreached, max_rise, size.radius);
    pieces.retain(|piece| !(faces_point_out && is_inside_a_solid(level, piece.position + field.grid.up * size.radius)));
    summarise(level, graph, pieces)
}

fn tiles_under(field: &Heightfield, floors: &[Aabb]) -> Vec<IVec2> {
    let mut keys = BTreeSet::new();
    for floor in floors {
        let [a, b] = [floor.min, floor.max].map(|corner| field.grid.column_of(corner).div_euclid(IVec2::splat(TILE)));
        let (min, max) = (a.min(b), a.max(b));
        keys.extend((min.x..=max.x).flat_map(|x| (min.y..=max.y).map(move |y| [x, y])));
    }
    keys.into_iter().map(IVec2::from).collect()
}

/// Joins the samples that lie side by side, with no wall between.
fn pieces(field: &Heightfield, samples: &[Sample], max_rise: f32, radius: f32) -> Vec<Unreached> {
    let point = |sample: &Sample| field.grid.point(sample.column, sample.span.floor);
    let lift = field.grid.up * 2.0 * radius;
    let mut first_in_column: FxHashMap<IVec2, usize> = FxHashMap::default();
    let mut sets = DisjointSet::with_len(samples.len());
    for (index, sample) in samples.iter().enumerate() {
        first_in_column.entry(sample.column).or_insert(index);
        for column in NEIGHBOURS[..4].iter().map(|offset| sample.column + offset) {
            let first = first_in_column.get(&column).copied().unwrap_or(index);
            for other in (first..index).take_while(|other| samples[*other].column == column) {
                if (samples[other].span.floor - sample.span.floor).abs() <= max_rise
                    && !sets.is_joined(index, other)
                    && field.level.still_tree.intersect(point(sample) + lift, point(&samples[other]) + lift).is_none()
                {
                    sets.join(index, other);
                }
            }
        }
    }
    let piece = |set: Vec<usize>| {
        let middle = Aabb::around(set.iter().map(|index| point(&samples[*index]))).center();
        let sample =
            set.iter().map(|index| &samples[*index]).min_by_key(|sample| point(sample).distance(middle).to_bits())?;
        let area = set.len() as f32 * field.grid.cell.powi(2);
        Some(Unreached { position: point(sample), area, triangle: sample.span.triangle as usize })
    };
    sets.sets().into_iter().filter_map(piece).collect()
}

fn summarise(level: &Level, graph: &Graph, mut pieces: Vec<Unreached>) -> Coverage {
    let floor_area = graph.area() + pieces.iter().map(|piece| piece.area).sum::<f32>();
    pieces.retain(|piece| level.frame.square_metres(piece.area) >= NOTABLE_AREA);
    pieces.sort_by(|a, b| b.area.total_cmp(&a.area));
    // Otherwise the many pieces of one vast object, such as the land around a level, would fill the list.
    let mut listed: FxHashMap<u32, usize> = FxHashMap::default();
    pieces.sort_by_cached_key(|piece| {
        *listed.entry(level.mesh.faces[piece.triangle].object).and_modify(|count| *count += 1).or_default()
    });
    pieces.truncate(MAX_PIECES);
    pieces.sort_by(|a, b| b.area.total_cmp(&a.area));
    Coverage { floor_area, unreached: pieces }
}
