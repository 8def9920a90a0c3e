//! A part of a checked level from above, as SVG. A unit of the picture is a cell of its grid.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;
use std::ops::Range;

use glam::{IVec2, Vec2, Vec3, Vec3Swizzles, ivec2};
use maud::{Markup, html};

use crate::check::{Access, GroundMap};
use crate::geom::{Aabb, Plane};
use crate::inspect::draw::Color;
use crate::inspect::findings::route_points;
use crate::inspect::label_layout::LabelLayout;
use crate::inspect::palette;
use crate::inspect::slice::line_through;
use crate::level::Level;
use crate::sim::history::History;

/// The most cells along a side: of a whole level, and of the picture of one place.
const MAX_CELLS: i32 = 440;
const MAX_CLOSE_UP_CELLS: i32 = 160;

/// The least width of the picture of one place, in metres.
const CLOSE_UP_WIDTH: f32 = 18.0;

/// How many shades the ground has, from the lowest to the highest.
const SHADES: f32 = 5.0;
/// The least height between two shades, in metres.
const MIN_SHADE_HEIGHT: f32 = 0.5;

/// A line parts two cells if one is this many metres over the other, besides what a slope of 45° would rise.
const LEDGE_HEIGHT: f32 = 0.4;

/// Walls are cut at heights this many metres apart.
const CUT_SPACING: f32 = 1.0;
/// The cut that is drawn is the first one this many metres over the ground beside it.
const KNEE_HEIGHT: f32 = 0.45;

/// A wall is drawn this many metres past the ground beside it, or a hole in the floor would look like a doorway.
const WALL_OVERRUN: f32 = 2.5;

/// A face is a wall if the upward part of its normal is less than this.
const WALL_COSINE: f32 = 0.6;

/// Of more walls than this, the longest are drawn.
const MAX_WALLS: usize = 4000;

/// A route is broken where two of its points are this many metres apart, as at a teleporter.
const MAX_STRIDE: f32 = 3.0;

/// The radius of a marker, as a share of the picture's longer side.
const MARKER_RADIUS: f32 = 0.022;

pub struct Marker {
    /// In the level's coordinates.
    pub position: Vec3,
    /// With none, it is a small dot.
    pub text: String,
    pub color: Color,
    /// Its tooltip.
    pub title: String,
    /// The id of the part of the page that is about it.
    pub anchor: Option<String>,
    /// Whether it stands aside, so that what it marks can be seen.
    pub is_aside: bool,
}

pub struct Plan<'a> {
    level: &'a Level,
    /// The corner of the first cell, in world space.
    origin: Vec2,
    /// In metres.
    cell: f32,
    size: IVec2,
    /// In world space. Lower ground is dim, and higher ground is left out.
    heights: Range<f32>,
    /// The highest ground in each cell, row after row.
    cells: Vec<Option<(f32, Access)>>,
}

impl<'a> Plan<'a> {
    /// It has the storey's ground in view, and the points `beyond` it, which are in the level's coordinates.
    pub fn of_storey(level: &'a Level, ground: &GroundMap, heights: Range<f32>, beyond: &[Vec3]) -> Self {
        let beyond = beyond.iter().map(|point| ((level.frame.world() * *point).xz() / ground.cell).floor().as_ivec2());
        let is_its_own = |column: &IVec2| ground.in_column(*column).any(|(height, _)| heights.contains(&height));
        let grow = |[min, max]: [IVec2; 2], column| [min.min(column), max.max(column)];
        let [min, max] =
            ground.columns().filter(is_its_own).chain(beyond).fold([ground.origin + ground.size, ground.origin], grow);
        let size = (max - min).max(IVec2::ZERO) + 1;
        let least = IVec2::splat((CLOSE_UP_WIDTH / ground.cell) as i32).min(ground.size);
        let columns = size.max(least) + 8 + size.max_element() / 12;
        Self::new(level, ground, [min - (columns - size) / 2, columns], MAX_CELLS, heights)
    }

    /// A square around `extent`, with nothing that is over `cut`. Both are in the level's coordinates.
    pub fn around(level: &'a Level, ground: &GroundMap, extent: Aabb, cut: f32) -> Self {
        let [a, b] = [extent.min, extent.max].map(|corner| (level.frame.world() * corner).xz());
        let side = ((1.2 * (a - b).abs().max_element()).max(CLOSE_UP_WIDTH) / ground.cell).ceil() as i32;
        let first = (a.midpoint(b) / ground.cell).as_ivec2() - side / 2;
        Self::new(level, ground, [first, IVec2::splat(side)], MAX_CLOSE_UP_CELLS, f32::MIN..level.frame.metres(cut))
    }

    fn new(
        level: &'a Level,
        ground: &GroundMap,
        [first, columns]: [IVec2; 2],
        max_cells: i32,
        heights: Range<f32>,
    ) -> Self {
        let stride = (columns.max_element() - 1) / max_cells + 1;
        let mut plan = Self {
            level,
            origin: first.as_vec2() * ground.cell,
            cell: ground.cell * stride as f32,
            size: (columns - 1) / stride + 1,
            heights,
            cells: Vec::new(),
        };
        let highest = |cell: IVec2| {
            let middle = ((first + cell * stride + stride / 2).as_vec2() + 0.5) * ground.cell;
            ground.under(Vec3::new(middle.x, plan.heights.end, middle.y))
        };
        plan.cells = plan.all_cells().map(highest).collect();
        plan
    }

    fn all_cells(&self) -> impl Iterator<Item = IVec2> + use<> {
        let size = self.size;
        (0..size.y).flat_map(move |y| (0..size.x).map(move |x| ivec2(x, y)))
    }

    fn ground_in(&self, cell: IVec2) -> Option<(f32, Access)> {
        let is_inside = cell.min_element() >= 0 && cell.cmplt(self.size).all();
        if is_inside { self.cells[(cell.y * self.size.x + cell.x) as usize] } else { None }
    }

    /// The height of the storey's own ground.
    fn height_in(&self, cell: IVec2) -> Option<f32> {
        self.ground_in(cell).map(|(height, _)| height).filter(|height| *height >= self.heights.start)
    }

    /// The heights of the lowest and the highest of its own ground.
    pub fn ground_heights(&self) -> [f32; 2] {
        let heights = self.all_cells().filter_map(|cell| self.height_in(cell));
        heights.fold([f32::MAX, f32::MIN], |[low, high], height| [low.min(height), high.max(height)])
    }

    fn project(&self, point: Vec3) -> Vec2 {
        ((self.level.frame.world() * point).xz() - self.origin) / self.cell
    }

    /// The whole picture. `layers` lie under the markers, of which the first get the best places.
    pub fn svg(&self, description: &str, layers: Markup, markers: &[Marker]) -> Markup {
        html! {
            svg.plan viewBox=(format!("0 0 {} {}", self.size.x, self.size.y)) role="img" aria-label=(description) {
                (layers) (self.scale_bar()) (self.markers(markers))
            }
        }
    }

    /// The ground in its colours, its ledges and its walls.
    pub fn background(&self) -> Markup {
        let [low, high] = self.ground_heights();
        let shade_height = ((high - low) / SHADES).max(MIN_SHADE_HEIGHT);
        let mut colored: BTreeMap<Option<[u8; 4]>, Vec<IVec2>> = BTreeMap::new();
        for cell in self.all_cells() {
            let Some((height, access)) = self.ground_in(cell) else { continue };
            let shade = ((height - low) / shade_height).round() / SHADES;
            let color = (height >= self.heights.start).then(|| lightened(palette::of_access(access), shade).0);
            colored.entry(color).or_default().push(cell);
        }
        html! {
            @for (color, cells) in &colored {
                path.cells.below[color.is_none()] stroke=[color.map(|color| css(Color(color)))] d=(runs(cells)) {}
            }
            path.ledges d=(self.ledges()) {}
            path.walls d=(self.walls()) {}
        }
    }

    fn ledges(&self) -> String {
        let is_a_ledge = |a: IVec2, b: IVec2| match (self.height_in(a), self.height_in(b)) {
            (Some(a), Some(b)) => (a - b).abs() > LEDGE_HEIGHT + self.cell,
            _ => false,
        };
        let mut path = String::new();
        for cell in self.all_cells() {
            for (before, line) in [(IVec2::X, 'v'), (IVec2::Y, 'h')] {
                if is_a_ledge(cell, cell - before) {
                    _ = write!(path, "M{} {}{line}1", cell.x, cell.y);
                }
            }
        }
        path
    }

    /// No one height suits a storey with slopes and steps, so each wall is cut just over the ground beside it.
    fn walls(&self) -> String {
        let (frame, up) = (&self.level.frame, self.level.frame.up.vector());
        let [low, high] = self.ground_heights();
        let mut lines = BTreeSet::new();
        for (_, wall) in self.level.tree.solid_triangles() {
            let bounds = wall.bounds();
            let [a, b] = [bounds.min, bounds.max].map(|corner| self.project(corner));
            let is_in_view = a.max(b).min_element() > 0.0 && a.min(b).cmplt(self.size.as_vec2()).all();
            if !is_in_view || wall.normal().dot(up).abs() >= WALL_COSINE {
                continue;
            }
            let [bottom, top] = [bounds.min, bounds.max].map(|corner| frame.metres(corner.dot(up)));
            let number = |height: f32| (height / CUT_SPACING).floor() as i32;
            for cut in number(bottom.max(low))..=number(top.min(high + CUT_SPACING + KNEE_HEIGHT)) {
                // Off the round heights, at which many faces have their edges.
                let height = (cut as f32 + 0.53) * CUT_SPACING;
                if let Some(ends) = line_through(&wall.corners, Plane { normal: up, offset: frame.units(height) }) {
                    lines.extend(self.parts_beside_ground(ends.map(|end| self.project(end)), height));
                }
            }
        }
        let mut lines: Vec<[[i32; 2]; 2]> = lines.into_iter().filter(|[from, to]| from != to).collect();
        lines.sort_by_key(|[from, to]| -IVec2::from(*from).distance_squared(IVec2::from(*to)));
        let tenths = |number: i32| number as f32 / 10.0;
        let line = |[[x, y], [to_x, to_y]]: &[[i32; 2]; 2]| {
            format!("M{} {}l{} {}", tenths(*x), tenths(*y), tenths(to_x - x), tenths(to_y - y))
        };
        lines.iter().take(MAX_WALLS).map(line).collect()
    }

    /// The parts of a cut at `height` that are the first over some ground near them. Their ends are in tenths of a cell.
    fn parts_beside_ground(&self, [from, to]: [Vec2; 2], height: f32) -> Vec<[[i32; 2]; 2]> {
        let count = from.distance(to).ceil().clamp(1.0, 8.0 * MAX_CELLS as f32);
        let across = (to - from).perp().normalize_or_zero();
        let is_beside_ground = |index: u32| {
            let middle = from.lerp(to, (index as f32 + 0.5) / count);
            let floors =
                [-2.5, -1.5, 1.5, 2.5].map(|cells| self.height_in((middle + across * cells).floor().as_ivec2()));
            floors.into_iter().flatten().any(|floor| (0.0..CUT_SPACING).contains(&(height - floor - KNEE_HEIGHT)))
        };
        let beside: Vec<u32> = (0..count as u32).filter(|index| is_beside_ground(*index)).collect();
        let overrun = (WALL_OVERRUN / self.cell) as u32;
        let is_kept = |index: &u32| {
            let first = beside.partition_point(|other| other + overrun < *index);
            beside.get(first).is_some_and(|other| *other <= index + overrun)
        };
        let kept: Vec<u32> = (0..count as u32).filter(is_kept).collect();
        let end = |index: u32| (from.lerp(to, index as f32 / count) * 10.0).round().as_ivec2().into();
        kept.chunk_by(|a, b| a + 1 == *b).map(|run| [end(run[0]), end(run[run.len() - 1] + 1)]).collect()
    }

    /// Paints the cells that hold these points, each of which stands for a square of `spacing` metres.
    pub fn highlight(&self, points: &[Vec3], spacing: f32, color: Color) -> Markup {
        let reach = (spacing / self.cell / 2.0).round() as i32;
        let mut cells = BTreeSet::new();
        for middle in points.iter().map(|point| self.project(*point).floor().as_ivec2()) {
            let square =
                (-reach..=reach).flat_map(|y| (-reach..=reach).map(move |x| middle.saturating_add(ivec2(x, y))));
            cells.extend(square.map(|cell| [cell.y, cell.x]));
        }
        let cells: Vec<IVec2> = cells.into_iter().map(|[y, x]| ivec2(x, y)).collect();
        html! { path.cells stroke=(css(color)) d=(runs(&cells)) {} }
    }

    /// Where the route is over the picture's ceiling, it is dashed.
    pub fn route(&self, route: &History) -> Markup {
        let frame = &self.level.frame;
        let points = route_points(frame, route);
        let is_over = |point: &Vec3| frame.metres(point.dot(frame.up.vector())) > self.heights.end;
        let (mut seen, mut over) = (String::new(), String::new());
        let mut pen: Option<(Vec2, bool)> = None;
        for (index, pair) in points.windows(2).enumerate() {
            let [from, to] = [pair[0], pair[1]].map(|point| self.project(point));
            let is_in_view = to.min_element() > -8.0 && to.cmplt(self.size.as_vec2() + 8.0).all();
            if !is_in_view || frame.metres(pair[0].distance(pair[1])) > MAX_STRIDE {
                pen = None;
                continue;
            }
            let is_dashed = is_over(&pair[1]);
            let path = if is_dashed { &mut over } else { &mut seen };
            match pen.filter(|(_, was_dashed)| *was_dashed == is_dashed) {
                Some((at, _)) if at.distance(to) < 1.5 && index + 2 < points.len() => continue,
                Some(_) => _ = write!(path, " {:.1} {:.1}", to.x, to.y),
                None => _ = write!(path, "M{:.1} {:.1} {:.1} {:.1}", from.x, from.y, to.x, to.y),
            }
            pen = Some((to, is_dashed));
        }
        html! { path.route.over d=(over) {} path.casing d=(seen) {} path.route d=(seen) {} }
    }

    fn marker_radius(&self) -> f32 {
        MARKER_RADIUS * self.size.max_element() as f32
    }

    /// A marker that would cover another moves aside, on a line. One that finds no room is a dot.
    fn markers(&self, markers: &[Marker]) -> Markup {
        let radius = self.marker_radius();
        let mut layout = LabelLayout::new([Vec2::ZERO, self.size.as_vec2()], Vec::new());
        let mut place = |marker: &Marker| {
            let at = self.project(marker.position);
            if marker.is_aside {
                layout.place(at, Vec2::splat(5.0 * radius));
            }
            (at, if marker.text.is_empty() { None } else { layout.place(at, Vec2::splat(2.0 * radius)) })
        };
        let placed: Vec<_> = markers.iter().map(|marker| (marker, place(marker))).collect();
        let number = |value: f32| format!("{value:.1}");
        html! {
            @for (marker, (at, badge)) in placed.iter().filter(|(_, (at, badge))| *badge != Some(*at)) {
                @if let Some(badge) = badge {
                    path.leader d=(format!("M{:.1} {:.1} {:.1} {:.1}", at.x, at.y, badge.x, badge.y)) {}
                }
                circle cx=(number(at.x)) cy=(number(at.y)) r=(number(0.3 * radius)) fill=(css(marker.color)) {
                    title { (marker.title) }
                }
            }
            @for (marker, (_, badge)) in &placed {
                @if let Some(Vec2 { x, y }) = *badge {
                    a href=[marker.anchor.as_ref().map(|id| format!("#{id}"))] {
                        title { (marker.title) }
                        circle cx=(number(x)) cy=(number(y)) r=(number(radius)) fill=(css(marker.color)) {}
                        text.badge x=(number(x)) y=(number(y)) font-size=(number(radius * 2.6 / (marker.text.len().max(2) as f32))) {
                            (marker.text)
                        }
                    }
                }
            }
        }
    }

    fn scale_bar(&self) -> Markup {
        let most = self.size.x as f32 * self.cell / 4.0;
        let power = 10f32.powf(most.log10().floor());
        let metres =
            [5.0, 2.0].map(|factor| factor * power).into_iter().find(|metres| *metres <= most).unwrap_or(power);
        let margin = 0.5 * self.marker_radius();
        let (length, y) = (metres / self.cell, self.size.y as f32 - margin);
        html! {
            path.leader d=(format!("M{margin:.1} {y:.1}h{length:.1}")) {}
            text x=(format!("{:.1}", length + 1.5 * margin)) y=(format!("{y:.1}")) font-size=(format!("{:.1}", 2.4 * margin)) {
                (metres) " m"
            }
        }
    }
}

/// A path with a stroke through each run of cells. They come row after row.
fn runs(cells: &[IVec2]) -> String {
    let mut path = String::new();
    let mut pen: Option<IVec2> = None;
    for run in cells.chunk_by(|a, b| *b == a.saturating_add(IVec2::X)) {
        _ = match pen {
            Some(pen) => write!(path, "m{} {}h{}", run[0].x - pen.x, run[0].y - pen.y, run.len()),
            None => write!(path, "M{} {}h{}", run[0].x, run[0].y as f32 + 0.5, run.len()),
        };
        pen = Some(run[0] + IVec2::X * run.len() as i32);
    }
    path
}

/// `shade` runs from 0 to 1.
fn lightened(Color(channels): Color, shade: f32) -> Color {
    Color(channels.map(|channel| channel + (f32::from(255 - channel) * 0.45 * shade.clamp(0.0, 1.0)) as u8))
}

pub fn css(Color([red, green, blue, _]): Color) -> String {
    format!("#{red:02x}{green:02x}{blue:02x}")
}
