//! The Learn tab's panels, with a file for each.

mod bar;
mod code;
mod diagram;
mod edits;
mod lesson;
mod map;
mod panes;
mod pictures;
mod plan_editor;
mod sandbox;
mod tools;
mod tree_layout;
mod wall_map;
mod weights;

use egui::{Align2, Ui};

use self::edits::Edits;
use self::panes::Pane;
use super::files::LearnFiles;
use super::state::LearnState;
use crate::viewer::command::Command;
use crate::viewer::lessons::Tool;
use crate::viewer::sandbox::SandboxCommand;
use crate::viewer::tab_command::LearnCommand;
use crate::viewer::tabs::TabView;
use crate::viewer::widgets::{
    GAP, bottom_bar_from, build_section, column, column_inset, section, view_section, with_draft,
};

/// The panes start this far down, under the tab bar.
const TOP: f32 = 56.0;

/// Whether the pointer was over a panel in the last frame.
#[derive(Clone, Default)]
struct WasOverPanel(bool);

pub fn show(ui: &mut Ui, state: &LearnState, files: &LearnFiles, view: &TabView, commands: &mut Vec<Command>) {
    let mut edits = Edits { options: state.options.clone(), hovered: None, commands };
    edits.options.hovered_choice = None;
    column(ui, Align2::LEFT_TOP, |ui| side_column(ui, state, files, view, &mut edits));
    let left = column_inset(ui);
    let floor = bottom_bar_from(ui, "learn bar", left, |ui| bar::bar(ui, state, view, &mut edits));
    let window = ui.content_rect();
    let room = egui::Rect::from_x_y_ranges(left..=window.right() - GAP, TOP..=floor - GAP);
    for (pane, rect) in panes::lay_out(ui, panes::arrangement(state), room) {
        if pane == Pane::Scene {
            edits.options.scene_area =
                [rect.min, rect.max].map(|corner| <[f32; 2]>::from(corner.to_vec2() / window.size()).into());
        } else {
            panes::show(ui, pane, rect, |ui| pane_contents(ui, pane, state, view, &mut edits));
        }
    }

    // Picks go through the sandbox's history, which hands them back.
    let picks = std::mem::replace(&mut edits.options.picks, state.options.picks.clone());
    if picks != state.options.picks {
        edits.commands.push(Command::sandbox(SandboxCommand::SetPicks(picks)));
    }
    if edits.options != state.options {
        // It goes first, or it would put back the options that this frame's other commands change.
        edits.commands.insert(0, Command::learn(LearnCommand::Set(edits.options.clone().into())));
    }
    // Over the 3D view, the cursor's ray says what is hovered. The panels clear their own hover as it leaves them.
    let is_over_panel = ui.is_pointer_over_egui();
    let was_over_panel =
        with_draft(ui, &view.document.level.source, |_, WasOverPanel(was)| std::mem::replace(was, is_over_panel));
    if (is_over_panel || was_over_panel) && edits.hovered != state.hovered {
        edits.push(LearnCommand::Hover(edits.hovered));
    }
}

/// In a lesson all else starts folded, so that its text has the room.
fn side_column(ui: &mut Ui, state: &LearnState, files: &LearnFiles, view: &TabView, edits: &mut Edits) {
    let (is_lesson, has_walls) = (state.lesson.is_some(), view.document.level.floor_plan().is_some());
    if let Some(lesson) = &state.lesson {
        let has_moved_query = state.with_lessons_query(&view.document.level) != state.options;
        ui.scope(|ui| lesson::lesson_panel(ui, lesson, has_moved_query, edits));
        ui.separator();
    }
    section(ui, "Tools", tools::ABOUT, !is_lesson, |ui| tools::tools_panel(ui, state, files, view, edits));
    if state.offers(&view.document.level, Tool::Draw) {
        section(ui, "File", sandbox::ABOUT_FILE, false, |ui| {
            sandbox::file_panel(ui, files, &view.document.level, edits)
        });
    }
    if !is_lesson {
        section(ui, "Lessons", lesson::ABOUT, !has_walls, |ui| lesson::lesson_list(ui, None, edits.commands));
    }
    build_section(ui, view.document, false, edits.commands);
    view_section(ui, view.options, edits.commands);
}

fn pane_contents(ui: &mut Ui, pane: Pane, state: &LearnState, view: &TabView, edits: &mut Edits) {
    let (level, player) = (&view.document.level, &view.play.player);
    let source = &level.source;
    match pane {
        Pane::Map if state.options.tool == Tool::Draw => with_draft(ui, source, |ui, editor| {
            plan_editor::plan_editor(ui, level, state, player.next_state(level).position, editor, edits)
        }),
        Pane::Map => with_draft(ui, source, |ui, draft| {
            map::map(ui, level, state, player.next_state(level).position, draft, edits)
        }),
        Pane::Tree => {
            with_draft(ui, source, |ui, draft| diagram::diagram(ui, state, player.shown(level, 1.0).eye, draft, edits))
        }
        Pane::Code => code::code(ui, &state.explanation, state.current_step()),
        Pane::Pictures => pictures::pictures(ui, &state.explanation, state.step_index()),
        Pane::Plots => weights::plots(ui, &state.samples, level.tree.options(), edits.commands),
        Pane::Scene => {}
    }
}
