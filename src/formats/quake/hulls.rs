//! What Quake and Half-Life collide with, as polygons.
//!
//! A game tests the player's origin against a hull: a tree of planes whose solid is already grown by the player's box.
//! Clip brushes exist only there. Growing the hull's empty cells by the same box gives back all the space that the
//! box can fill, and the surface of that space is the level as the player feels it.

use anyhow::{Context, Result, ensure};
use glam::{DVec3, DVec4, Vec3, dvec3};

use super::cell_union::{Cell, Side, corners_of, surface_of_union};
use super::convex::{
    EXTENT, ON_A_PLANE, Polygon, area_over_perimeter, behind, distinct_corners, face, face_of, height, heights,
};
use super::lumps::{Lumps, UseBudget, item, record};
use crate::mesh::{ColliderKind, Game};
use crate::task::yield_now;

const PLANES: usize = 1;
const NODES: usize = 5;
const CLIP_NODES: usize = 9;
const LEAVES: usize = 10;
const MODELS: usize = 14;

/// A child that is negative is a leaf, and says what it holds.
pub const EMPTY: i32 = -1;
const SOLID: i32 = -2;
const SKY: i32 = -6;

/// How far beyond a model's bounds its hull is cut out.
const MARGIN: f64 = 256.0;

/// A plane that cuts less than this off a cell is passed over.
const MIN_CUT: f64 = 1e-4;

/// Covers the rounding of `f64` in a cut.
const ROUNDING: f64 = 1e-7;

const MAX_CELL_SIDES: usize = 128;

/// The most work for each clip node of the map: visits to nodes, and tests of a polygon against a cell or a node.
const VISITS_PER_NODE: usize = 16;
const TESTS_PER_NODE: usize = 5000;

/// A surface is a wall, and not a clip brush, if the drawn level is solid at one of these depths behind it.
/// The first finds a thin wall, and the second a crease that the box cannot fill.
const WALL_DEPTHS: [f64; 2] = [0.5, 4.0];

/// A strip whose area over its perimeter is under this takes the kind of what lies beside it.
const NARROW: f64 = 1.0;

/// Deeper nodes of the drawn level's tree are not looked at.
const MAX_DEPTH: usize = 200;

struct Node {
    plane: u32,
    /// In front of the plane, and behind it.
    children: [i32; 2],
}

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Model {
    bounds: [Vec3; 2],
    origin: Vec3,
    /// The drawn level's tree, and then a hull for each size of box.
    roots: [i32; 4],
    leaves_and_faces: [i32; 3],
}

/// Where behind a polygon the drawn level is looked at.
#[derive(Clone, Copy)]
struct Probe {
    root: i32,
    inwards: DVec3,
    depths: &'static [f64],
}

pub struct Hulls {
    planes: Vec<DVec4>,
    clip_nodes: Vec<Node>,
    /// The tree of the drawn level.
    nodes: Vec<Node>,
    models: Vec<Model>,
    /// Which of a model's roots is the player's hull, and the box that it was grown by.
    hull: usize,
    player_box: [DVec3; 2],
    visits: UseBudget,
    cell_visits: UseBudget,
    tests: UseBudget,
}

impl Hulls {
    /// BSP2 `is_wide`: its indices have 32 bits in place of 16.
    pub fn read(lumps: &Lumps, game: Game, is_wide: bool) -> Result<Self> {
        let plane = |[x, y, z, distance, _]: [f32; 5]| {
            let plane = DVec4::from([x, y, z, distance].map(f64::from));
            plane / plane.truncate().length()
        };
        let (clip_node_size, node_size, leaf_size) = if is_wide { (12, 44, 44) } else { (8, 24, 28) };
        let clip_nodes = read_nodes(lumps.bytes(CLIP_NODES)?, clip_node_size, is_wide)?;
        let mut nodes = read_nodes(lumps.bytes(NODES)?, node_size, is_wide)?;
        let leaves = lumps.bytes(LEAVES)?;
        for child in nodes.iter_mut().flat_map(|node| &mut node.children).filter(|child| **child < 0) {
            *child = record(leaves, (!*child as usize).saturating_mul(leaf_size)).unwrap_or(SOLID).min(-1);
        }
        // Half-Life's smallest player is the crouching one, whose hull leaves the most room.
        let (hull, bottom, top) = if game == Game::HalfLife { (3, -18.0, 18.0) } else { (1, -24.0, 32.0) };
        Ok(Self {
            planes: lumps.records(PLANES)?.into_iter().map(plane).collect(),
            models: lumps.records(MODELS)?,
            hull,
            player_box: [dvec3(-16.0, -16.0, bottom), dvec3(16.0, 16.0, top)],
            visits: UseBudget::of_work(clip_nodes.len(), VISITS_PER_NODE),
            tests: UseBudget::of_work(clip_nodes.len(), TESTS_PER_NODE),
            cell_visits: UseBudget::of(nodes.len()),
            clip_nodes,
            nodes,
        })
    }

    pub fn is_empty(&self) -> bool {
        self.clip_nodes.is_empty()
    }

    /// A model's polygons, clockwise from the open air.
    pub async fn surface(&mut self, model: usize) -> Result<Vec<(Polygon, ColliderKind)>> {
        let Model { bounds, roots, .. } = *item(&self.models, model as u32)?;
        // A model of nothing but clip brushes may have empty bounds.
        let [min, max] = if bounds[0].cmple(bounds[1]).all() { bounds } else { self.models[0].bounds }.map(DVec3::from);
        ensure!([min, max].iter().all(|end| end.length() < EXTENT / 2.0), "its bounds are out of range");
        let mut cells = Vec::new();
        let mut pending = vec![(roots[self.hull], box_cell(min - MARGIN, max + MARGIN))];
        while let Some((node, cell)) = pending.pop() {
            if node >= 0 {
                pending.extend(self.split(node, cell)?);
            } else if node != SOLID && thickness(&cell) >= ON_A_PLANE {
                cells.push(grown(&cell, self.player_box));
                yield_now().await;
            }
        }
        ensure!(!cells.is_empty(), "it has no empty space");
        let sides = surface_of_union(&cells, &mut self.tests).await.ok().context("it takes too much work")?;
        let is_inside = |corner: &DVec3| (min - *corner).max(*corner - max).max_element() < MARGIN;
        let mut surface = Vec::new();
        for Side { plane, mut corners } in sides {
            let middle = corners.iter().sum::<DVec3>() / corners.len() as f64;
            if is_inside(&middle) {
                corners.reverse();
                let pieces = self.sort_by_kind(
                    Probe { root: roots[0], inwards: plane.truncate(), depths: &WALL_DEPTHS },
                    roots[0],
                    corners,
                    0,
                )?;
                surface.extend(pieces.into_iter().map(|(piece, kind)| (piece, kind.unwrap_or(ColliderKind::Brush))));
            }
        }
        ensure!(model > 0 || !surface.is_empty(), "it has no solid");
        Ok(surface)
    }

    /// The children of a clip node that the cell reaches into and that are not solid, each with its part of the cell.
    fn split(&mut self, node: i32, cell: Cell) -> Result<Vec<(i32, Cell)>> {
        self.visits.spend(1).ok().context("its nodes form a cycle, or are used too often")?;
        self.cut(self.clip_nodes.get(node as usize), cell, |child| child != SOLID)
    }

    fn cut(&self, node: Option<&Node>, cell: Cell, is_wanted: impl Fn(i32) -> bool) -> Result<Vec<(i32, Cell)>> {
        let Node { plane, children: [front, back] } = *node.context("a node is missing")?;
        let plane = *self.planes.get(plane as usize).filter(|plane| plane.is_finite()).context("a plane is broken")?;
        ensure!(cell.len() < MAX_CELL_SIDES, "a cell has over {MAX_CELL_SIDES} sides");
        Ok(match heights(plane, corners_of(&cell)) {
            (_, high) if high < MIN_CUT => vec![(back, cell)],
            (low, _) if low > -MIN_CUT => vec![(front, cell)],
            _ => [(back, plane), (front, -plane)]
                .into_iter()
                .filter(|(child, _)| is_wanted(*child))
                .map(|(child, plane)| (child, clipped(&cell, plane)))
                .collect(),
        })
    }

    /// The corners of each leaf of a model's drawn tree for whose contents `kind_of` gives a kind.
    pub async fn cells<T>(&mut self, model: usize, kind_of: fn(i32) -> Option<T>) -> Result<Vec<(T, Vec<Vec3>)>> {
        let Model { bounds, roots, .. } = *item(&self.models, model as u32)?;
        ensure!(bounds.iter().all(|end| f64::from(end.length()) < EXTENT / 2.0), "its bounds are out of range");
        // Cutting is slow, so most of the world is ruled out first. A compiler writes each node before its children.
        let mut is_dry = vec![false; if model == 0 { self.nodes.len() } else { 0 }];
        let is_wanted = |child: i32, is_dry: &[bool]| match usize::try_from(child) {
            Ok(node) => is_dry.get(node) != Some(&true),
            Err(_) => kind_of(child).is_some(),
        };
        for node in (0..is_dry.len()).rev() {
            is_dry[node] = !self.nodes[node].children.iter().any(|child| is_wanted(*child, &is_dry));
        }
        let mut cells = Vec::new();
        let mut pending = vec![(roots[0], box_cell(bounds[0].as_dvec3() - 1.0, bounds[1].as_dvec3() + 1.0))];
        while let Some((node, cell)) = pending.pop().filter(|_| !self.nodes.is_empty()) {
            if node >= 0 && is_wanted(node, &is_dry) {
                self.cell_visits.spend(1).ok().context("its nodes form a cycle, or are used too often")?;
                pending.extend(self.cut(self.nodes.get(node as usize), cell, |child| is_wanted(child, &is_dry))?);
            } else if let Some(kind) = kind_of(node).filter(|_| node < 0 && thickness(&cell) >= ON_A_PLANE) {
                cells.push((kind, distinct_corners(corners_of(&cell))));
                yield_now().await;
            }
        }
        Ok(cells)
    }

    /// Cuts a polygon where it changes from a wall to a clip brush, by what the drawn level holds behind it.
    /// A piece that is too narrow to tell has no kind.
    fn sort_by_kind(
        &mut self,
        probe: Probe,
        node: i32,
        polygon: Polygon,
        depth: usize,
    ) -> Result<Vec<(Polygon, Option<ColliderKind>)>> {
        self.tests.spend(1).ok().context("it takes too much work")?;
        let inner = self.nodes.get(node as usize).filter(|_| depth < MAX_DEPTH);
        let Some((children, &plane)) =
            inner.and_then(|inner| Some((inner.children, self.planes.get(inner.plane as usize)?)))
        else {
            let kind = if matches!(node, SOLID | SKY | 0..) { ColliderKind::Brush } else { ColliderKind::Clip };
            if kind == ColliderKind::Clip && probe.depths.len() > 1 {
                return self.sort_by_kind(Probe { depths: &probe.depths[1..], ..probe }, probe.root, polygon, 0);
            }
            let is_wide = area_over_perimeter(&polygon) >= NARROW;
            return Ok(vec![(polygon, is_wide.then_some(kind))]);
        };
        let plane = plane - DVec4::W * probe.depths[0] * probe.inwards.dot(plane.truncate());
        let (low, high) = heights(plane, &polygon);
        if !(low < -ON_A_PLANE && high > ON_A_PLANE) {
            return self.sort_by_kind(probe, children[usize::from(high <= ON_A_PLANE)], polygon, depth + 1);
        }
        let mut pieces = self.sort_by_kind(probe, children[0], behind(&polygon, -plane, ON_A_PLANE), depth + 1)?;
        pieces.extend(self.sort_by_kind(probe, children[1], behind(&polygon, plane, ON_A_PLANE), depth + 1)?);
        let mut kinds = pieces.iter().filter_map(|(_, kind)| *kind);
        let first = kinds.next();
        Ok(if kinds.all(|kind| Some(kind) == first) { vec![(polygon, first)] } else { pieces })
    }
}

/// Each record starts with a plane and two children. A narrow child past the last node is a leaf.
fn read_nodes(lump: &[u8], size: usize, is_wide: bool) -> Result<Vec<Node>> {
    let widened = |child: u16| i32::from(child) - if usize::from(child) < lump.len() / size { 0 } else { 1 << 16 };
    let node = |bytes| {
        let children = if is_wide { record(bytes, 4)? } else { record::<[u16; 2]>(bytes, 4)?.map(widened) };
        Ok(Node { plane: record(bytes, 0)?, children })
    };
    lump.chunks_exact(size).map(node).collect()
}

fn axes() -> impl Iterator<Item = DVec3> {
    DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis])
}

/// How far a box reaches in a direction.
fn support([min, max]: [DVec3; 2], direction: DVec3) -> f64 {
    (direction * min).max(direction * max).element_sum()
}

fn cell_of(planes: &[DVec4]) -> Cell {
    let sides = (0..planes.len()).map(|side| Side { plane: planes[side], corners: face_of(planes, side, ROUNDING) });
    sides.filter(|side| area_over_perimeter(&side.corners) > ROUNDING).collect()
}

fn box_cell(min: DVec3, max: DVec3) -> Cell {
    cell_of(&axes().map(|axis| axis.extend(support([min, max], axis))).collect::<Vec<_>>())
}

fn clipped(cell: &[Side], plane: DVec4) -> Cell {
    let old = cell.iter().map(|side| Side { plane: side.plane, corners: behind(&side.corners, plane, ROUNDING) });
    let cap = Side { plane, corners: face(plane, cell.iter().map(|side| side.plane), ROUNDING) };
    old.chain([cap]).filter(|side| side.corners.len() >= 3).collect()
}

fn thickness(cell: &[Side]) -> f64 {
    cell.iter().map(|side| -heights(side.plane, corners_of(cell)).0).reduce(f64::min).unwrap_or(0.0)
}

/// The space that a box fills as its origin goes all over the cell.
///
/// Its planes are those of the cell and of the box, and a bevel for each edge of the cell that slides along one of the box.
fn grown(cell: &[Side], player_box: [DVec3; 2]) -> Cell {
    let mut normals: Vec<DVec3> = axes().chain(cell.iter().map(|side| side.plane.truncate())).collect();
    for (index, first) in cell.iter().enumerate() {
        for second in cell[..index].iter().filter(|second| shares_an_edge(first, second)) {
            let [a, b] = [first, second].map(|side| side.plane.truncate());
            let bevels =
                (0..3).filter(|axis| a[*axis] * b[*axis] < 0.0).map(|axis| a * b[axis].abs() + b * a[axis].abs());
            normals.extend(bevels.filter_map(DVec3::try_normalize));
        }
    }
    let mut planes: Vec<DVec4> = Vec::new();
    for normal in normals {
        if planes.iter().all(|plane| plane.truncate().distance(normal) > 10.0 * ROUNDING) {
            let (_, reach) = heights(normal.extend(0.0), corners_of(cell));
            planes.push(normal.extend(reach + support(player_box, normal)));
        }
    }
    cell_of(&planes)
}

fn shares_an_edge(first: &Side, second: &Side) -> bool {
    first.corners.iter().filter(|corner| height(second.plane, **corner) > -MIN_CUT).count() >= 2
}
