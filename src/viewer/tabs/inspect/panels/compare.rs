use egui::{Slider, Ui};

use crate::level::Level;
use crate::sim::ghost::GhostSettings;
use crate::sim::{BodyConfig, Mode};
use crate::solver::DEFAULT_MAX_PASSES;
use crate::text::{counted, length};
use crate::viewer::tab_command::{InspectCommand, InspectOptions};
use crate::viewer::tabs::inspect::comparison::Comparison;
use crate::viewer::tabs::inspect::review::Review;
use crate::viewer::widgets::{
    all_start_open, button, choice, figure, progress_with_cancel, radius_slider, slider, switch, table, walker_rows,
};
use crate::{BuildOptions, Builder, Solver};

pub const ABOUT: &str = "A ghost gets the same inputs under other settings. It sets out at the start of the range \
                         under Keep or, with none chosen, five seconds before the cursor. On a logged path it is our \
                         body, and sets out from the sample under the cursor.";

pub fn compare_panel(
    ui: &mut Ui,
    level: &Level,
    review: &Review,
    can_resume: bool,
    settings: &mut GhostSettings,
    options: &mut InspectOptions,
    commands: &mut Vec<InspectCommand>,
) {
    let body = review.cursor.trace.after.body;
    let is_logged = review.history.logged.is_some();
    if is_logged {
        if button(ui, "Run our body from here", "Give our solver the same asked velocities, from this sample on.") {
            commands.push(InspectCommand::Compare(*settings));
        }
    } else if let Some(preset) = other_solver_button(ui, body) {
        *settings = preset;
        commands.push(InspectCommand::Compare(preset));
    }
    let header = egui::CollapsingHeader::new("With other settings").default_open(all_start_open(ui));
    let shown = header.show_unindented(ui, |ui| {
        table(ui, "ghost", 2, |ui| settings_rows(ui, level, body, settings));
        if button(ui, "Run the ghost", "Run the same inputs again with these settings.") {
            commands.push(InspectCommand::Compare(*settings));
        }
    });
    shown.header_response.on_hover_text("Choose the ghost's solver, pass limit, tree and body.");

    if let Some(job) = &review.comparison_job {
        if progress_with_cancel(ui, job.progress().fraction(), "Stop making the ghost.") {
            commands.push(InspectCommand::StopComparing);
        }
    } else if let Some(comparison) = &review.comparison {
        outcome(ui, level, comparison, review, commands);
        ui.horizontal(|ui| {
            let about = "Keep the ghost when you resume, and give it your inputs as you go.";
            options.ghost_follows_live ^= can_resume && switch(ui, "Follow live", about, options.ghost_follows_live);
            if button(ui, "Remove", "Remove the ghost.") {
                commands.push(InspectCommand::StopComparing);
            }
        });
    }
}

/// Returns the settings of a ghost with the other solver, if the button was clicked.
fn other_solver_button(ui: &mut Ui, body: BodyConfig) -> Option<GhostSettings> {
    let (name, about, solver, tree) = match body.solver() {
        Solver::Robust => (
            "With the 2006 original",
            "The solver and the tree of ATI's SDK. It only flies, and a large level's tree takes a while.",
            Solver::Classic,
            Some(BuildOptions::default().with_builder(Builder::Classic)),
        ),
        Solver::Classic => ("With the robust solver", "The same tree and body.", Solver::Robust, None),
    };
    let is_clicked = ui.add_enabled_ui(body.mode() != Mode::Walk, |ui| button(ui, name, about)).inner;
    is_clicked.then(|| GhostSettings { solver: Some(solver), tree, ..GhostSettings::default() })
}

fn outcome(ui: &mut Ui, level: &Level, comparison: &Comparison, review: &Review, commands: &mut Vec<InspectCommand>) {
    let history = &review.history;
    table(ui, "comparison", 2, |ui| {
        let apart = match comparison.distance(review.cursor.tick) {
            Some(units) => length(level.frame.metres(units)),
            None => format!("sets out at {}", history.name(comparison.first_tick)),
        };
        figure(ui, "Apart now", "From the body to its ghost.", apart);
        let about = "How many of the ghost's own ticks look wrong.";
        figure(ui, "Ghost's marks", about, counted(comparison.marked, "tick"));
    });
    let Some(tick) = comparison.parts_at else {
        ui.strong("They never part.");
        return;
    };
    if button(ui, &format!("They part at {}", history.name(tick)), "Go to the first tick that differs.") {
        commands.push(InspectCommand::Seek(tick));
    }
}

/// `body` is the original's.
fn settings_rows(ui: &mut Ui, level: &Level, body: BodyConfig, settings: &mut GhostSettings) {
    let same = "As the original.";
    if body.mode() != Mode::Walk {
        let solvers = [
            (None, "Same", same),
            (Some(Solver::Robust), "Robust", "Ours."),
            (Some(Solver::Classic), "Classic", "That of 2006."),
        ];
        choice(ui, "Solver", "How the ghost is pushed out of the level.", &mut settings.solver, &solvers);
    }
    let about = "The most passes in one push of the robust solver. With too few it falls back on cautious steps.";
    slider(ui, "Pass limit", about, Slider::new(&mut settings.max_passes, 1..=2 * DEFAULT_MAX_PASSES));

    let built_by = |builder| Some(level.tree.options().with_builder(builder));
    let trees = [
        (None, "Same", same),
        (built_by(Builder::Fast), "Fast", "A fast tree."),
        (built_by(Builder::Classic), "Classic", "A classic tree."),
    ];
    let about = "The robust solver takes the same path in any tree. The classic one does not.";
    choice(ui, "Tree", about, &mut settings.tree, &trees);

    match settings.body_for(body) {
        BodyConfig::Walk(mut walker) => {
            walker_rows(ui, &level.frame, &mut walker);
            settings.walker = (BodyConfig::Walk(walker) != body).then_some(walker);
        }
        BodyConfig::Fly(mut sphere) | BodyConfig::Noclip(mut sphere) => {
            if radius_slider(ui, "The ghost's radius.", &level.frame, 3, &mut sphere) {
                settings.sphere_radius = Some(sphere.radius());
            }
        }
    }
}
