//! The tree as a diagram, to pan, zoom, fold and click.

use std::collections::{HashMap, HashSet};

use egui::{Align2, Color32, FontId, Painter, Pos2, Rect, Sense, Shape, StrokeKind, Ui, Vec2, vec2};
use glam::Vec3;

use super::edits::Edits;
use super::tree_layout::{MAX_LEVELS, PlacedNode, TreeLayout};
use crate::bsp::NodeId;
use crate::inspect::explain::StepEvent;
use crate::inspect::navigator::TreeNavigator;
use crate::inspect::palette;
use crate::inspect::walls::Cell;
use crate::text::grouped;
use crate::viewer::lessons::Tool;
use crate::viewer::tabs::learn::scene::shaded_cells;
use crate::viewer::tabs::learn::state::LearnState;
use crate::viewer::widgets::{CanvasColors, color32};

const ABOUT: &str = "The front is solid and to the left, and the back is dashed. \
                     A click selects, a right click folds, a drag pans and the wheel zooms.";

/// The size of the labels in points. A diagram that would need smaller ones is not shown whole.
const TEXT_SIZES: std::ops::RangeInclusive<f32> = 12.0..=22.0;

// In heights of the text.
const CHARACTER_WIDTH: f32 = 0.6;
const NODE_HEIGHT: f32 = 1.35;
const MIN_LEVEL_HEIGHT: f32 = 1.75;

/// From a node to the square of its back cell, in columns and levels.
const LEAF_OFFSET: Vec2 = vec2(0.32, 0.66);

/// Columns and levels are spread to fill the pane, up to this many times their least size.
const MAX_SPREAD: f32 = 2.0;

/// A tree of up to this many nodes starts wholly unfolded. In a larger one only the paths of interest do.
const SMALL_TREE: usize = 64;

/// In a long chain, the diagram starts this many levels above the current node.
const MAX_ANCESTORS: usize = 60;

/// The player's path is marked down to this depth.
const MAX_PLAYER_PATH: usize = 1000;

#[derive(Clone, Copy)]
struct PanZoom {
    /// The column and level in the middle of the view.
    center: Vec2,
    text_size: f32,
    /// The size of a column and a level, in heights of the text.
    cell: Vec2,
}

#[derive(Clone, Default)]
pub struct DiagramView {
    /// The nodes that the user has unfolded or folded.
    is_unfolded: HashMap<NodeId, bool>,
    /// Set once the user pans or zooms.
    pan_zoom: Option<PanZoom>,
    /// As they were in the last frame.
    node_count: usize,
    current: NodeId,
}

impl DiagramView {
    /// When the current node changes, the view goes to it and unfolds its ancestors. A new tree starts afresh.
    fn follow(&mut self, navigator: &TreeNavigator, current: NodeId) {
        let node_count = navigator.size(navigator.top);
        if node_count != self.node_count {
            *self = Self { node_count, current, ..Self::default() };
        } else if current != self.current {
            self.current = current;
            self.pan_zoom = None;
            self.is_unfolded.retain(|node, _| !navigator.path_to_root(current).any(|above| above == *node));
        }
    }

    fn lay_out(&self, navigator: &TreeNavigator, hovered: Option<NodeId>, player_path: &[NodeId]) -> TreeLayout {
        let mut ancestors: Vec<NodeId> = navigator.path_to_root(self.current).take(MAX_ANCESTORS).collect();
        let top = ancestors[ancestors.len() - 1];
        if let Some(hovered) = hovered {
            ancestors.extend(navigator.path_to_root(hovered).skip(1).take(MAX_ANCESTORS));
        }
        TreeLayout::new(navigator, top, |node| {
            let by_default = self.node_count <= SMALL_TREE || ancestors.contains(&node) || player_path.contains(&node);
            self.is_unfolded.get(&node).copied().unwrap_or(by_default)
        })
    }
}

/// `eye` is the player's.
pub fn diagram(ui: &mut Ui, state: &LearnState, eye: Vec3, view: &mut DiagramView, edits: &mut Edits) {
    let (navigator, tool) = (&state.shown.navigator, state.options.tool);
    let current = match &state.hand_built {
        Some(built) => built.newest_node(&state.options.picks),
        None if tool.has_steps() && tool != Tool::Build => state.current_step().and_then(|step| step.node),
        None => Some(state.current_node()).filter(|_| tool != Tool::Draw),
    };
    view.follow(navigator, current.unwrap_or(navigator.top));
    let player_path: Vec<NodeId> = match tool {
        Tool::Nodes => navigator.path_to(eye).take(MAX_PLAYER_PATH).collect(),
        Tool::Point | Tool::Cells => navigator.path_to(state.options.from).take(MAX_PLAYER_PATH).collect(),
        _ => Vec::new(),
    };
    let hovered = state.hovered.filter(|_| state.shown.is_level_tree);
    let layout = view.lay_out(navigator, hovered, &player_path);
    let longest = layout.nodes.iter().map(|placed| label(navigator, placed).len()).max().unwrap_or(0);
    let node_size = vec2(CHARACTER_WIDTH * longest as f32 + 0.8, NODE_HEIGHT);

    let (response, painter) = ui.allocate_painter(ui.available_size(), Sense::click_and_drag());
    let own_leaf = player_path.iter().copied().max().filter(|_| view.current == navigator.top);
    let focus = hovered.filter(|_| !ui.is_pointer_over_egui()).or(own_leaf).unwrap_or(view.current);
    let leaves = leaves(state);
    let bounds = layout.bounds().expand(0.55);
    let bounds = bounds.with_max_y(bounds.max.y + if leaves.is_empty() { 0.0 } else { 0.8 * LEAF_OFFSET.y });
    let focus = layout.place_of(focus).map_or(bounds.center(), Vec2::to_pos2);
    let mut pan_zoom = view.pan_zoom.unwrap_or_else(|| fit(bounds, focus, node_size, response.rect.size()));
    let scroll = if response.hovered() { ui.input(|input| input.smooth_scroll_delta.y) } else { 0.0 };
    if response.dragged() || scroll != 0.0 {
        pan_zoom.center -= response.drag_delta() / pan_zoom.cell / pan_zoom.text_size;
        pan_zoom.text_size = (pan_zoom.text_size * (0.004 * scroll).exp()).clamp(1.5, 36.0);
        view.pan_zoom = Some(pan_zoom);
    }

    let (colors, skipped) = (CanvasColors::of(ui), skipped_nodes(state));
    let canvas = Canvas { painter, colors, pan_zoom, node_size, navigator, current, hovered, player_path, skipped };
    canvas.draw(&layout, &leaves);
    let is_under_pointer = |placed: &&PlacedNode| {
        response.hover_pos().is_some_and(|pointer| canvas.node_rect(placed).expand(3.0).contains(pointer))
    };
    let Some(placed) = layout.nodes.iter().rfind(is_under_pointer) else {
        response.on_hover_text_at_pointer(ABOUT);
        return;
    };
    if response.secondary_clicked() {
        view.pan_zoom = Some(pan_zoom);
        view.is_unfolded.insert(placed.node, placed.is_folded);
    } else if state.shown.is_level_tree {
        edits.hovered = Some(placed.node).filter(|node| navigator.is_placed(*node));
        // Selecting a node changes to the Nodes tool, which would end a lesson's steps or a drawing.
        if response.clicked()
            && (tool == Tool::Build || (state.lesson.is_none() && tool != Tool::Draw) || tool == Tool::Nodes)
        {
            edits.select(placed.node);
        }
    }
}

/// The whole diagram if its text can still be read, and otherwise as much of it as fits around `focus`.
fn fit(bounds: Rect, focus: Pos2, node_size: Vec2, size: Vec2) -> PanZoom {
    let least_cell = vec2(node_size.x + 0.5, MIN_LEVEL_HEIGHT);
    let text_size = (size / least_cell / bounds.size()).min_elem().clamp(*TEXT_SIZES.start(), *TEXT_SIZES.end());
    let cell = (size / text_size / bounds.size()).clamp(least_cell, least_cell * MAX_SPREAD);
    let overflow = (bounds.size() - size / cell / text_size).max(Vec2::ZERO);
    PanZoom { center: Rect::from_center_size(bounds.center(), overflow).clamp(focus).to_vec2(), text_size, cell }
}

/// The subtrees that the query has skipped up to the current step.
fn skipped_nodes(state: &LearnState) -> HashSet<NodeId> {
    let steps = state.explanation.up_to(state.step_index());
    steps.filter(|step| step.event == StepEvent::Skipped).filter_map(|step| step.node).collect()
}

/// A folded node shows how many are under it. In a small tree of triangles, a node shows its triangle too.
fn label(navigator: &TreeNavigator, placed: &PlacedNode) -> String {
    let (node, mut pieces) = (placed.node, navigator.tree.pieces_in(placed.node));
    let is_small = navigator.size(navigator.top) <= SMALL_TREE && !navigator.has_walls();
    match (pieces.len(), pieces.next()) {
        _ if !navigator.is_placed(node) => "?".into(),
        _ if placed.is_folded => format!("+{}", grouped(navigator.size(node))),
        (1, Some((triangle, _))) if is_small => format!("{node}: t{triangle}"),
        _ => navigator.label(node),
    }
}

/// A cell, drawn as a square in its colour where its parent has no child.
struct Leaf {
    parent: NodeId,
    is_front: bool,
    color: Color32,
    holds_point: bool,
}

/// The leaf that holds the point, if the tool has one, is ringed in green.
fn leaves(state: &LearnState) -> Vec<Leaf> {
    let (navigator, tool, point) = (&state.shown.navigator, state.options.tool, state.options.from);
    let last = navigator.path_to(point).last().filter(|_| matches!(tool, Tool::Point | Tool::Cells));
    let of_point = last.and_then(|node| Some((node, navigator.tree.node(node).plane?.distance(point) >= 0.0)));
    let plain = state.shown.cells.all.iter().filter(|_| tool == Tool::Point).map(|cell| (cell, Color32::GRAY));
    let shaded = shaded_cells(state).map(|(cell, color)| (cell, color32(color)));
    let leaf = |(cell, color): (&Cell, Color32)| {
        let (parent, is_front) = cell.parent.filter(|_| cell.undivided.is_none())?;
        Some(Leaf { parent, is_front, color, holds_point: cell.parent == of_point })
    };
    plain.chain(shaded).filter_map(leaf).collect()
}

struct Canvas<'a> {
    painter: Painter,
    colors: CanvasColors,
    pan_zoom: PanZoom,
    /// In heights of the text.
    node_size: Vec2,
    navigator: &'a TreeNavigator,
    current: Option<NodeId>,
    hovered: Option<NodeId>,
    player_path: Vec<NodeId>,
    skipped: HashSet<NodeId>,
}

impl Canvas<'_> {
    fn on_screen(&self, at: Vec2) -> Pos2 {
        let PanZoom { center, text_size, cell } = self.pan_zoom;
        self.painter.clip_rect().center() + (at - center) * cell * text_size
    }

    fn node_rect(&self, placed: &PlacedNode) -> Rect {
        Rect::from_center_size(self.on_screen(placed.at), self.node_size * self.pan_zoom.text_size)
    }

    fn draw(&self, layout: &TreeLayout, leaves: &[Leaf]) {
        self.painter.rect_filled(self.painter.clip_rect(), 4, self.colors.background());
        for &Leaf { parent, is_front, color, holds_point } in leaves {
            let Some(parent) = layout.place_of(parent) else { continue };
            let at = self.on_screen(parent + LEAF_OFFSET * vec2(if is_front { -1.0 } else { 1.0 }, 1.0));
            self.painter.line_segment([at, self.on_screen(parent)], self.colors.stroke(1.0, Color32::GRAY));
            if holds_point {
                self.painter.circle_filled(at, 0.7 * self.pan_zoom.text_size, color32(palette::YOU));
            }
            self.painter.rect_filled(Rect::from_center_size(at, Vec2::splat(0.65 * self.pan_zoom.text_size)), 1, color);
        }
        for placed in &layout.nodes {
            if let Some(parent) = self.navigator.parent(placed.node).and_then(|node| layout.place_of(node)) {
                self.draw_edge(placed, parent);
            }
            self.draw_node(placed);
        }
    }

    fn draw_edge(&self, child: &PlacedNode, parent: Vec2) {
        let ends = [self.on_screen(child.at), self.on_screen(parent)];
        if self.player_path.contains(&child.node) {
            self.painter.line_segment(ends, self.colors.stroke(0.55 * self.pan_zoom.text_size, color32(palette::YOU)));
        }
        if self.navigator.is_front_child(child.node) {
            self.painter.line_segment(ends, self.colors.stroke(2.0, color32(palette::FRONT)));
        } else {
            self.painter.extend(Shape::dashed_line(&ends, self.colors.stroke(2.0, color32(palette::BACK)), 5.0, 3.0));
        }
    }

    fn draw_node(&self, placed: &PlacedNode) {
        let (node, navigator, text_size) = (placed.node, self.navigator, self.pan_zoom.text_size);
        let rect = self.node_rect(placed);
        if !rect.intersects(self.painter.clip_rect()) {
            return;
        }
        let is_skipped = navigator.path_to_root(node).take(MAX_LEVELS).any(|above| self.skipped.contains(&above));
        let gray = |gray| self.colors.ink(Color32::from_gray(gray));
        let (fill, text_color) = match self.current == Some(node) {
            true => (color32(palette::CHOSEN), Color32::BLACK),
            false if is_skipped || placed.is_folded => (gray(32), gray(170)),
            false => (gray(62), gray(255)),
        };
        let outline = if self.hovered == Some(node) {
            gray(255)
        } else if self.player_path.contains(&node) {
            color32(palette::YOU)
        } else {
            fill
        };
        let rounding = if navigator.size(node) > 1 || navigator.has_walls() || !navigator.is_placed(node) {
            0.7 * text_size
        } else {
            2.0
        };
        self.painter.rect(rect, rounding, fill, (2.0, outline), StrokeKind::Outside);
        if text_size >= 6.0 {
            let font = FontId::proportional(text_size.round());
            self.painter.text(rect.center(), Align2::CENTER_CENTER, label(navigator, placed), font, text_color);
        }
        if is_skipped {
            self.painter.line_segment([rect.left_bottom(), rect.right_top()], (1.5, text_color));
        }
    }
}
