//! Parts the reached ground into storeys, so that each can be drawn from above with none of it hidden.

use std::ops::Range;

use crate::check::GroundMap;

const MAX_STOREYS: usize = 8;

/// Less hidden ground than this many square metres, or than the next share of it all, gets no storey of its own.
const MIN_HIDDEN_AREA: f32 = 8.0;
const MIN_HIDDEN_SHARE: f32 = 0.01;

/// Ground that is less than this many metres over other ground is furniture.
const MIN_HEAD_ROOM: f32 = 1.5;

/// A storey ends this many metres under the floor that covers it.
const UNDER_THE_FLOOR: f32 = 0.05;

/// Heights in world space, from the lowest up. Together they hold all the ground.
pub fn storeys(ground: &GroundMap) -> Vec<Range<f32>> {
    // A cut between two such heights shows the lower ground.
    let mut covered: Vec<Range<f32>> = Vec::new();
    for column in ground.columns() {
        let mut heights: Vec<f32> = ground.in_column(column).map(|(height, _)| height).collect();
        heights.sort_by(f32::total_cmp);
        let pairs = heights.windows(2).filter(|pair| pair[1] - pair[0] >= MIN_HEAD_ROOM);
        covered.extend(pairs.map(|pair| pair[0]..pair[1]));
    }
    let least = MIN_HIDDEN_AREA.max(MIN_HIDDEN_SHARE * ground.area) / ground.cell.powi(2);
    let mut cuts = vec![ground.heights[0] - UNDER_THE_FLOOR, ground.heights[1] + UNDER_THE_FLOOR];
    while cuts.len() <= MAX_STOREYS
        && let Some((_, cut)) = best_cut(&covered).filter(|(shown, _)| *shown as f32 >= least)
    {
        covered.retain(|heights| !heights.contains(&cut));
        cuts.push(cut);
    }
    cuts.sort_by(f32::total_cmp);
    cuts.windows(2).map(|pair| pair[0]..pair[1]).collect()
}

/// The height that is in the most ranges, and in how many. It is as high as it can be, so that stairs stay with their foot.
fn best_cut(ranges: &[Range<f32>]) -> Option<(usize, f32)> {
    let mut starts: Vec<f32> = ranges.iter().map(|range| range.start).collect();
    let mut cuts: Vec<f32> = ranges.iter().map(|range| range.end - UNDER_THE_FLOOR).collect();
    starts.sort_by(f32::total_cmp);
    cuts.sort_by(f32::total_cmp);
    let count = |(ended, cut): (usize, f32)| (starts.partition_point(|start| *start <= cut) - ended, cut);
    cuts.into_iter().enumerate().map(count).max_by_key(|(count, _)| *count)
}
