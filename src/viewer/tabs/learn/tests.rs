//! Each lesson is done as it asks, and what its answer claims is checked.

use egui_kittest::kittest::{NodeT, Queryable};
use glam::{DVec3, Vec3, dvec3};

use super::LearnTab;
use super::state::LearnState;
use crate::inspect::explain::{Explanation, StepEvent, Subject, explain_segment, explain_sphere};
use crate::inspect::navigator::TreeNavigator;
use crate::level::Level;
use crate::sim::SphereConfig;
use crate::viewer::command::Command;
use crate::viewer::lessons::{LESSONS, Tool};
use crate::viewer::saves::SavePath;
use crate::viewer::tab_command::{LearnCommand, LearnOptions};
use crate::viewer::testing::*;

fn unanswered_lesson(number: usize) -> Overlay {
    let mut overlay = overlay("spike");
    click(&mut overlay, "Learn");
    click(&mut overlay, &format!("{number}. {}", LESSONS[number - 1].title));
    settle(&mut overlay);
    overlay
}

/// With `prediction` entered, which the lesson must call right.
fn lesson(number: usize, prediction: &str) -> Overlay {
    let mut overlay = unanswered_lesson(number);
    click(&mut overlay, prediction);
    click(&mut overlay, "Answer");
    assert_shows(&overlay, "That is right.");
    overlay
}

pub(super) fn state(overlay: &Overlay) -> &LearnState {
    &overlay.state().tab::<LearnTab>().state
}

pub(super) fn change(overlay: &mut Overlay, change: impl FnOnce(&mut LearnOptions)) {
    let mut options = state(overlay).options.clone();
    change(&mut options);
    apply(overlay, Command::learn(LearnCommand::Set(options.into())));
}

fn move_from(overlay: &mut Overlay, to: DVec3) {
    let to = overlay.state().level().frame.local(to);
    change(overlay, |options| options.from = to);
}

/// The labels of the nodes that the diagram shows, as far as they are built.
fn shown_nodes(overlay: &Overlay) -> Vec<String> {
    let navigator = &state(overlay).shown.navigator;
    let nodes = navigator.top..navigator.tree.node_count();
    nodes.filter(|node| navigator.is_placed(*node)).map(|node| navigator.label(node)).collect()
}

fn last_sentence(explanation: &Explanation) -> &str {
    &explanation.steps.last().unwrap().sentence
}

#[track_caller]
fn assert_ends_with_mention(explanation: &Explanation, text: &str) {
    assert!(last_sentence(explanation).contains(text), "{text:?} is not in {:?}", last_sentence(explanation));
}

#[test]
fn the_answer_waits_for_a_prediction_and_says_if_that_was_wrong() {
    let mut overlay = unanswered_lesson(1);
    assert!(overlay.get_by_label("Answer").accesskit_node().is_disabled());
    assert_tooltips(&mut overlay);
    click(&mut overlay, "No");
    assert!(overlay.query_by_label_contains(&LESSONS[0].answer).is_none());
    click(&mut overlay, "Answer");
    assert_shows(&overlay, "You predicted \"No\". That is not it.");
    assert_shows(&overlay, &LESSONS[0].answer);
}

#[test]
fn double_click_on_next_lesson_goes_on_by_one_and_predicts_nothing() {
    for number in 1..LESSONS.len() {
        let mut overlay = unanswered_lesson(number);
        let next = overlay.get_by_label("Next lesson").rect().center();
        double_click(&mut overlay, next, |viewer| viewer.finish_jobs());
        assert_eq!(state(&overlay).lesson.as_ref().unwrap().index, number);
        assert_eq!(state(&overlay).options.prediction, None, "after lesson {number}");
    }
}

#[test]
fn prediction_can_be_taken_back_and_what_was_dragged_put_back() {
    let mut overlay = unanswered_lesson(4);
    let from = state(&overlay).options.from;
    click(&mut overlay, "3");
    move_from(&mut overlay, dvec3(1.0, 0.6, 3.0));
    click(&mut overlay, "Predict again");
    click(&mut overlay, "Put back");
    assert_eq!((state(&overlay).options.from, &state(&overlay).options.prediction), (from, &None));
}

#[test]
fn last_of_a_hundred_lessons_is_in_the_menu_and_its_signs_have_glyphs() {
    let folder = tempfile::tempdir().unwrap();
    let lesson = |number| {
        let text = "p ∈ A ∩ B → n ⊥ p′";
        serde_json::json!({"title": format!("L{number}"), "scene": "tee", "tool": "point", "text": text, "predict": "?", "answer": "!"})
    };
    let course = serde_json::json!({"format": "bspwalk-lessons", "version": 1, "lessons": Vec::from_iter((1..=100).map(lesson))});
    let path = folder.path().join("long.lessons.json");
    std::fs::write(&path, course.to_string()).unwrap();
    let mut overlay = overlay("spike");
    apply(&mut overlay, Command::LoadNamed(path));
    click(&mut overlay, "1. L1");
    overlay.get_by_label("100. L100").scroll_to_me();
    overlay.run();
    click(&mut overlay, "100. L100");
    settle(&mut overlay);
    assert_eq!(state(&overlay).lesson.as_ref().unwrap().index, 99);
}

#[test]
fn every_step_of_every_lesson_can_be_shown_with_its_line_of_code() {
    for number in 1..=LESSONS.len() {
        let mut overlay = unanswered_lesson(number);
        let explanation = std::sync::Arc::clone(&state(&overlay).explanation);
        assert!(explanation.steps.iter().any(|step| !step.formula.is_empty()), "lesson {number} has no formula");
        for (index, step) in explanation.steps.iter().enumerate() {
            apply(&mut overlay, Command::learn(LearnCommand::Seek(index)));
            assert_shows(&overlay, &step.sentence);
            let is_summary = index + 1 == explanation.steps.len();
            assert!(step.line.map_or(is_summary, |line| line < explanation.code.len()), "lesson {number}: {step:?}");
        }
    }
}

#[test]
fn lesson_1_the_path_changes_past_the_end_of_the_wall() {
    let mut overlay = lesson(1, "Yes");
    assert_shows(&overlay, "n·p − d = (1, 0, 0)·(1.5, 0.6, 2.8) − 0 = 1.5");
    for (x, path) in [(-1.5, ["B", "A", "leaf"]), (1.5, ["B", "C", "leaf"])] {
        move_from(&mut overlay, dvec3(x, 0.6, 2.8));
        assert_shows(&overlay, &format!("− 0 = {x}"));
        assert_eq!(state(&overlay).explanation.steps.last().unwrap().stack, path);
    }
}

#[test]
fn lesson_2_the_long_triangle_is_split_in_three_once_that_is_predicted() {
    let fill_count = |overlay: &Overlay| crate::viewer::frame::look(overlay.state(), VIEWPORT).1.shapes.fills.len() / 3;
    let mut overlay = lesson(2, "3");
    assert_eq!(fill_count(&overlay) - fill_count(&unanswered_lesson(2)), 3);
    click(&mut overlay, "Try this plane");
    assert_eq!(shown_nodes(&overlay).len(), 4);
    assert_shows(&overlay, "With this plane the tree has 4 nodes");
    assert_shows(&overlay, "The builder's own has 2,");
    assert_tooltips(&mut overlay);
}

#[test]
fn lesson_3_the_long_wall_wins_from_a_cut_weight_of_five() {
    let mut overlay = lesson(3, "5");
    assert_eq!(shown_nodes(&overlay), [""; 0]);
    assert_shows(&overlay, "score = 3 × 0 + 1 × |6 − 0| = 6");
    for (weight, winner) in [(4.5, "wall D wins with the first lowest score, 5.5"), (5.0, "wall A wins")] {
        set_slider(&mut overlay, "Cut weight", weight);
        settle(&mut overlay);
        assert_shows(&overlay, winner);
    }
}

#[test]
fn lesson_4_only_the_nearest_wall_is_tested_from_either_end() {
    let mut overlay = lesson(4, "1");
    let LearnOptions { from, to, .. } = state(&overlay).options;
    let walls = overlay.state().level().tree.triangles();
    assert_eq!(walls.iter().filter(|wall| wall.intersect(from, to).is_some()).count(), 5);
    for (ends, nearest, x) in [((from, to), "wall F", 4.0), ((to, from), "wall B", -4.0)] {
        change(&mut overlay, |options| (options.from, options.to) = ends);
        let LearnState { explanation, navigator, .. } = state(&overlay);
        let tested = explanation.steps.iter().filter_map(|step| match step.event {
            StepEvent::Tested { triangle, .. } => Some(navigator.triangle_name(triangle)),
            _ => None,
        });
        assert_eq!(tested.collect::<Vec<_>>(), [nearest]);
        assert_eq!(explanation.hit_by(explanation.outcome()).map(|hit| hit.x.round()), Some(x));
    }
}

#[test]
fn lesson_5_the_push_is_straight_up_only_over_the_face() {
    let mut overlay = lesson(5, "At a slant");
    for (x, z, feature) in [(0.0, 1.2, "an edge"), (0.0, -1.7, "a corner"), (0.0, 0.0, "the face")] {
        let center = overlay.state().level().frame.local(dvec3(x, 0.25, z));
        change(&mut overlay, |options| options.sphere_center = center);
        assert_shows(&overlay, &format!("deep in {feature}"));
        let Explanation { steps, subject: Subject::Sphere(trace), .. } = &*state(&overlay).explanation else {
            panic!("the lesson does not start with the Sphere tool")
        };
        let found = steps.iter().rposition(|step| step.sentence.contains("The tree finds 1 triangle"));
        assert_eq!(found, Some(state(&overlay).step_index() - 1), "{steps:?}");
        assert_eq!(trace.after.position.z == trace.before.position.z, feature == "the face", "{feature}");
        assert!(trace.after.position.y > trace.before.position.y, "{feature}");
    }
}

#[test]
fn lessons_6_and_7_each_fault_shows_and_is_mended() {
    const MENDED: &str = "sinks in by 0 mm, strays from a sound solver's path by 0 mm, and has no marks";
    for (number, prediction, flight, symptom) in [
        (6, "Inside a wall", 0, "inside a wall"),
        (6, "Inside a wall", 1, "inside a wall"),
        (7, "Deepest first", 0, "sinks in by 0 mm, strays"),
        (7, "Deepest first", 1, "through a wall"),
    ] {
        let flight = &LESSONS[number - 1].flights[flight];
        let mut overlay = lesson(number, prediction);
        click(&mut overlay, &flight.name);
        assert_ends_with_mention(&state(&overlay).explanation, symptom);
        assert!(!last_sentence(&state(&overlay).explanation).contains(MENDED), "{} shows no fault", flight.name);
        click(&mut overlay, &format!("Fault: {}", flight.fault.describe().0));
        assert_shows(&overlay, MENDED);
    }
}

#[test]
fn lesson_7_seams_push_only_with_the_fault_and_a_flight_plays_by_itself() {
    let mut overlay = lesson(7, "Deepest first");
    let seams = |overlay: &Overlay| match &state(overlay).explanation.subject {
        Subject::Flight(paths) => paths.edges_by(overlay.state().level(), state(overlay).step_index() + 1).len(),
        _ => panic!("the lesson has no flight"),
    };
    overlay.state_mut().apply(Command::learn(LearnCommand::TogglePlay));
    overlay.state_mut().steer(Vec3::ZERO, 4.0);
    assert!(!state(&overlay).is_playing());
    assert_eq!(state(&overlay).step_index(), 50);
    assert!(seams(&overlay) > 5, "{} seams", seams(&overlay));
    click(&mut overlay, "Fault: Tree order");
    assert_eq!(seams(&overlay), 0);
}

#[test]
fn lesson_8_sorting_by_distance_paints_the_long_wall_too_early() {
    let overlay = lesson(8, "Not from every eye");
    let Subject::Painting(painting) = &state(&overlay).explanation.subject else { panic!("no painting") };
    let turn = |name: &str| painting.by_distance.pieces.iter().position(|piece| piece.name == name);
    assert!(turn("A") < turn("B"), "{:?}", painting.by_distance.pieces);
    assert_eq!(painting.by_tree.wrong_percent(), 0.0);
    assert!(painting.by_distance.wrong_percent() > 8.0, "{}%", painting.by_distance.wrong_percent());
}

#[test]
fn lesson_9_two_cells_are_inside_the_room() {
    let mut overlay = lesson(9, "2");
    let cells = &state(&overlay).shown.cells;
    let inside = cells.all.iter().filter(|cell| cells.is_inside(cell.parent.unwrap().1).unwrap());
    let areas: Vec<f32> = inside.map(|cell| cell.area().round()).collect();
    assert_eq!((areas.len(), areas.iter().sum()), (2, 60.0));
    for (x, z, side) in [(3.0, 2.0, "outside"), (3.0, -2.0, "inside"), (-7.0, 0.0, "outside"), (-2.0, 3.0, "inside")] {
        move_from(&mut overlay, dvec3(x, 1.0, z));
        assert_shows(&overlay, &format!("That leaf is {side} the room."));
    }
}

#[test]
fn lesson_10_the_stair_is_climbed_by_a_lift_and_only_within_the_step_height() {
    let mut overlay = lesson(10, "No");
    let steps = &state(&overlay).explanation.steps;
    let first_lift = steps.iter().find(|step| step.sentence.contains("This attempt wins")).unwrap();
    assert_eq!(first_lift.stack[1..], ["slide", "drop", "lift", "slide", "drop", "compare"]);
    let height_at_end = |overlay: &Overlay| match state(overlay).explanation.steps.last().unwrap().event {
        StepEvent::Moved(ref states) => overlay.state().level().frame.in_file(states[1].position).y,
        ref event => panic!("{event:?}"),
    };
    assert!(height_at_end(&overlay) > 0.35, "{}", height_at_end(&overlay));
    set_slider(&mut overlay, "Step height", 0.15);
    assert!(height_at_end(&overlay) < 0.001, "{}", height_at_end(&overlay));
}

#[test]
fn lesson_11_the_body_stays_on_the_platform_only_with_the_carry() {
    let mut overlay = lesson(11, "On the floor");
    let end = |overlay: &Overlay| {
        let last = state(overlay).explanation.steps.last().unwrap();
        let StepEvent::Moved(states) = &last.event else { panic!("{:?}", last.event) };
        (overlay.state().level().frame.in_file(states[1].position), last.sentence.clone())
    };
    let (left_behind, _) = end(&overlay);
    assert!(left_behind.length() < 0.4, "it ends at {left_behind}");
    click(&mut overlay, "No carry");
    settle(&mut overlay);
    let (carried, sentence) = end(&overlay);
    assert!(carried.x > 2.0, "it ends at {carried}");
    assert!(sentence.contains("in the air in 0 of"), "{sentence}");
}

#[test]
fn a_lecturers_file_opens_with_a_typed_prediction_and_a_bad_one_leaves_the_level() {
    let folder = tempfile::tempdir().unwrap();
    let (good, bad) = (folder.path().join("week 1.json"), folder.path().join("bad.lessons.json"));
    std::fs::write(&good, include_str!("../../../../tests/fixtures/course-v1.lessons.json")).unwrap();
    std::fs::write(
        folder.path().join("room-v1.sandbox.json"),
        include_str!("../../../../tests/fixtures/room-v1.sandbox.json"),
    )
    .unwrap();
    std::fs::write(&bad, "{\"format\": \"bspwalk-lessons\",\n oops").unwrap();
    let mut overlay = overlay("spike");
    apply(&mut overlay, Command::LoadNamed(good));
    assert_eq!(state(&overlay).options.tool, Tool::Cells);
    click(&mut overlay, "Next lesson");
    settle(&mut overlay);
    type_into(&mut overlay, "Predict", "stops it");
    click(&mut overlay, "Answer");
    assert_shows(&overlay, "It lets it through.");

    overlay.state_mut().apply(Command::LoadNamed(bad));
    let error = overlay.state_mut().try_finish_jobs().unwrap_err();
    assert!(error.contains("bad.lessons.json") && error.contains("line 2"), "{error}");
    assert_eq!(overlay.state().level().source.title(), "thin-wall");
}

#[test]
fn stepping_a_build_visits_every_node_and_ends_in_the_plain_tree() {
    let mut overlay = lesson(3, "5");
    let tree = std::sync::Arc::clone(&overlay.state().level().tree);
    // A node has a step for each candidate, and a few more. The scene has six walls.
    let max_steps = 12 * tree.node_count();
    let mut built = Vec::new();
    for _ in 0..max_steps {
        apply(&mut overlay, Command::learn(LearnCommand::StepBy(1)));
        let step = state(&overlay).current_step().unwrap();
        if step.event == StepEvent::Built {
            let node = step.node.unwrap();
            assert_eq!(state(&overlay).partition().plane.as_ref().map(|(plane, _)| *plane), tree.node(node).plane);
            built.push(node);
            if node + 1 == tree.node_count() {
                break;
            }
        }
    }
    assert_eq!(built, Vec::from_iter(1..tree.node_count()));
    assert_eq!(shown_nodes(&overlay).len(), built.len());
}

#[test]
fn stepped_queries_give_the_plain_answers() {
    let level = Level::built_in("courtyard");
    let navigator = TreeNavigator::new(&level);
    let origin = level.frame.local(dvec3(0.0, 0.4, 2.0));
    let sphere = SphereConfig::default_for(&level.frame);
    for heading in 0..40 {
        let direction = level.frame.direction(heading as f32, -0.01);
        let (from, to) = (origin + direction * 3.0, origin + direction * 60.0);
        let hit = level.tree.intersect(from, to);
        let expected = hit.map_or("Nothing is hit".into(), |hit| format!("is triangle {},", hit.triangle));
        assert_ends_with_mention(&explain_segment(&level, &navigator, from, to), &expected);

        let center = origin + direction * 2.6;
        let Subject::Sphere(trace) = explain_sphere(&level, &navigator, center, sphere).subject else {
            panic!("no trace")
        };
        assert_eq!(trace.after.position, level.tree.push_sphere(center, sphere.radius()).center);
    }
}

#[test]
fn exploring_a_level_moves_between_nodes_colours_it_and_sweeps_its_weights() {
    let mut overlay = overlay("tiled-wall");
    for label in ["Learn", "Back", "Front", "Parent"] {
        click(&mut overlay, label);
    }
    assert_eq!(Some(state(&overlay).options.node), overlay.state().level().tree.node(0).back);

    for (name, in_legend) in
        [("depth", "deep"), ("leaf", "a leaf"), ("times cut", "cuts"), ("cost of picking", "tests")]
    {
        choose(&mut overlay, "Colour by", name);
        settle(&mut overlay);
        let legend = overlay.state().parts().tints.legend();
        assert!(legend.iter().any(|(_, meaning)| meaning.contains(in_legend)), "{name}: {legend:?}");
    }

    click(&mut overlay, "Weights");
    click(&mut overlay, "Sweep");
    settle(&mut overlay);
    let right_end_of_first_plot = egui::pos2(580.0, 200.0);
    overlay.hover_at(right_end_of_first_plot);
    overlay.run();
    overlay.drag_at(right_end_of_first_plot);
    overlay.drop_at(right_end_of_first_plot);
    overlay.run();
    settle(&mut overlay);
    let options = overlay.state().level().tree.options();
    assert!(options.cut_weight > 3.0, "{options:?}");
    assert_eq!(state(&overlay).samples.len(), 9);
}

#[test]
fn small_tree_exports_as_dot() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("tree.dot");
    apply(&mut unanswered_lesson(1), Command::learn(LearnCommand::SaveDot(SavePath::Typed(path.clone()))));
    let dot = std::fs::read_to_string(path).unwrap();
    for text in [r#"label="node 1\nt2 t3""#, r#"n1 -> n2 [label="front"]"#, r#"n1 -> n3 [label="back""#] {
        assert!(dot.contains(text), "{text} is not in {dot}");
    }
}
