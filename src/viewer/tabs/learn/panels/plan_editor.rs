//! The floor plan on which walls are drawn, dragged and deleted.

use egui::{Color32, CursorIcon, Key, Pos2, Ui};
use glam::{Vec2, Vec3, Vec3Swizzles};

use super::edits::Edits;
use super::wall_map::{distance_to_wall, draw_walls};
use crate::inspect::palette;
use crate::level::Level;
use crate::mesh::FloorPlan;
use crate::viewer::command::Command;
use crate::viewer::play::PlayCommand;
use crate::viewer::sandbox::SandboxCommand;
use crate::viewer::tabs::learn::state::LearnState;
use crate::viewer::widgets::{MapCamera, MapCanvas, color32};

/// Ends snap to a grid of this many metres, so that walls can be made to meet exactly.
const GRID: f32 = 0.5;

/// How near the pointer must be to grip something, in points.
const GRIP: f32 = 8.0;

/// What a drag would move.
#[derive(Clone, Copy, PartialEq)]
enum Grip {
    /// Every end that is at this point.
    Corner(Vec2),
    Wall(usize),
    Floor,
}

#[derive(Clone)]
struct Drag {
    grip: Grip,
    start: Vec2,
    /// The walls when the drag began.
    plan: FloorPlan,
    has_edited: bool,
}

#[derive(Clone, Default)]
pub struct PlanEditor {
    drag: Option<Drag>,
    /// While the user clicks from corner to corner, the first corner and the last.
    chain: Option<[Vec2; 2]>,
}

/// `player` is the player's position.
pub fn plan_editor(
    ui: &mut Ui,
    level: &Level,
    state: &LearnState,
    mut player: Vec3,
    editor: &mut PlanEditor,
    edits: &mut Edits,
) {
    let Some(plan) = level.floor_plan() else { return };
    let size = ui.available_size();
    // The camera is made anew in each frame, since a drag draws and must not pan.
    let mut camera = MapCamera { center: Vec3::ZERO, zoom: size.min_elem() / (2.0 * (FloorPlan::REACH + GRID)) };
    let canvas = MapCanvas::new(ui, size, level.frame, &mut camera);
    canvas.response.widget_info(|| egui::WidgetInfo::labeled(egui::Role::Canvas, true, "floor plan"));
    draw_grid(&canvas);
    draw_walls(&canvas, state);
    for end in plan.walls.as_flattened() {
        canvas.dot(FloorPlan::on_floor(*end), 3.5, Color32::WHITE);
    }

    let edit =
        editor.follow_drag(ui, &canvas, plan).or_else(|| Some((editor.follow_clicks(ui, &canvas, plan)?, false)));
    if let Some((plan, continues)) = edit {
        edits.commands.push(Command::sandbox(SandboxCommand::Edit { plan, continues }));
    }
    if canvas.handle(ui, "you", &mut player, color32(palette::YOU)) {
        edits.commands.push(Command::play(PlayCommand::Teleport(player)));
    }
}

impl PlanEditor {
    /// The walls as the drag has made them, and whether it has made an edit before.
    fn follow_drag(&mut self, ui: &Ui, canvas: &MapCanvas, plan: &FloorPlan) -> Option<(FloorPlan, bool)> {
        let response = &canvas.response;
        if response.drag_started_by(egui::PointerButton::Primary) {
            let start = on_plan(canvas, ui.input(|input| input.pointer.press_origin())?);
            self.drag = Some(Drag { grip: grip_at(canvas, plan, start), start, plan: plan.clone(), has_edited: false });
            self.chain = None;
        }
        let mut drag = self.drag.take()?;
        let dragged = drag.to(on_plan(canvas, response.interact_pointer_pos()?));
        let edit = (dragged != *plan).then(|| (dragged, std::mem::replace(&mut drag.has_edited, true)));
        self.drag = response.dragged().then_some(drag);
        edit
    }

    /// Also shows what a click or a drag would do.
    fn follow_clicks(&mut self, ui: &Ui, canvas: &MapCanvas, plan: &FloorPlan) -> Option<FloorPlan> {
        let response = &canvas.response;
        let is_cancelled = ui.input(|input| input.key_pressed(Key::Escape)) || response.secondary_clicked();
        if is_cancelled && self.chain.take().is_some() {
            return None;
        }
        let pointer = on_plan(canvas, response.hover_pos().filter(|_| self.drag.is_none())?);
        let grip = grip_at(canvas, plan, pointer);
        let corner = if let Grip::Corner(corner) = grip { corner } else { snapped(pointer) };
        let mut edited = plan.clone();
        match (self.chain, grip) {
            // The first click of the two has started a chain on this wall.
            (Some([first, last]), Grip::Wall(wall)) if response.double_clicked() && first == last && corner == last => {
                edited.walls[wall].reverse();
                self.chain = None;
            }
            (Some([first, last]), _) => {
                canvas.line([last, corner].map(FloorPlan::on_floor), 2.0, color32(palette::CHOSEN));
                if response.clicked() {
                    edited = with_wall(plan, [last, corner]);
                    self.chain = (corner != first && corner != last).then_some([first, corner]);
                }
            }
            (None, Grip::Wall(wall)) => {
                canvas.line(plan.walls[wall].map(FloorPlan::on_floor), 5.0, color32(palette::CHOSEN));
                ui.set_cursor_icon(CursorIcon::Grab);
                self.chain = response.clicked().then_some([corner; 2]);
            }
            (None, _) => {
                canvas.dot(FloorPlan::on_floor(corner), 5.5, color32(palette::CHOSEN));
                self.chain = response.clicked().then_some([corner; 2]);
            }
        }
        let is_deleted = response.secondary_clicked() || ui.input(|input| input.key_pressed(Key::Delete));
        if let Some(wall) = wall_at(canvas, plan, pointer).filter(|_| is_deleted) {
            edited.walls.remove(wall);
        }
        (edited != *plan).then_some(edited)
    }
}

impl Drag {
    /// A wall that the drag leaves with no length is left out.
    fn to(&self, pointer: Vec2) -> FloorPlan {
        let mut plan = self.plan.clone();
        match self.grip {
            Grip::Floor => return with_wall(&plan, [self.start, pointer].map(snapped)),
            Grip::Corner(corner) => {
                for end in plan.walls.as_flattened_mut().iter_mut().filter(|end| **end == corner) {
                    *end = snapped(pointer);
                }
            }
            Grip::Wall(wall) => {
                let [from, to] = plan.walls[wall];
                let shift = ((pointer - self.start) / GRID).round() * GRID;
                let shift = shift.clamp(-FloorPlan::REACH - from.min(to), FloorPlan::REACH - from.max(to));
                plan.walls[wall] = [from, to].map(|end| within_reach(end + shift));
            }
        }
        plan.walls.retain(|[from, to]| from != to);
        plan
    }
}

/// Unchanged if the wall has no length, or the plan is full.
fn with_wall(plan: &FloorPlan, ends: [Vec2; 2]) -> FloorPlan {
    let is_added = ends[0] != ends[1] && plan.walls.len() < FloorPlan::MAX_WALLS;
    FloorPlan { walls: plan.walls.iter().copied().chain(is_added.then_some(ends)).collect() }
}

fn on_plan(canvas: &MapCanvas, position: Pos2) -> Vec2 {
    canvas.point_at(position, 0.0).xz()
}

fn snapped(point: Vec2) -> Vec2 {
    // Adding zero turns -0 into 0, which is how the file should have it.
    within_reach((point / GRID).round() * GRID) + 0.0
}

fn within_reach(point: Vec2) -> Vec2 {
    point.clamp(Vec2::splat(-FloorPlan::REACH), Vec2::splat(FloorPlan::REACH))
}

fn grip_at(canvas: &MapCanvas, plan: &FloorPlan, point: Vec2) -> Grip {
    let ends = plan.walls.as_flattened().iter().filter(|end| end.distance(point) < canvas.units(GRIP));
    match ends.min_by(|a, b| a.distance(point).total_cmp(&b.distance(point))) {
        Some(corner) => Grip::Corner(*corner),
        None => wall_at(canvas, plan, point).map_or(Grip::Floor, Grip::Wall),
    }
}

fn wall_at(canvas: &MapCanvas, plan: &FloorPlan, point: Vec2) -> Option<usize> {
    let distances = plan.walls.iter().map(|ends| distance_to_wall(*ends, point)).enumerate();
    distances
        .filter(|(_, distance)| *distance < canvas.units(GRIP))
        .min_by(|a, b| a.1.total_cmp(&b.1))
        .map(|(wall, _)| wall)
}

fn draw_grid(canvas: &MapCanvas) {
    let reach = FloorPlan::REACH;
    for metres in (-reach as i8..=reach as i8).map(f32::from) {
        for ends in [[(metres, -reach), (metres, reach)], [(-reach, metres), (reach, metres)]] {
            canvas.line(ends.map(|end| FloorPlan::on_floor(end.into())), 1.0, Color32::from_gray(32));
        }
    }
}
