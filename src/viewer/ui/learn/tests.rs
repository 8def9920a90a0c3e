//! Each lesson is done as it asks, and what its answer claims is checked.

use egui_kittest::kittest::Queryable;
use glam::{Vec3, dvec3};

use crate::inspect::story::{Event, Story, Subject};
use crate::level::Level;
use crate::viewer::command::Command;
use crate::viewer::lessons::LESSONS;
use crate::viewer::session::{Study, StudyCommand, StudyOptions};
use crate::viewer::ui::tests::{Overlay, assert_tooltips, click, overlay, set_slider, settle, shows};

fn lesson(number: usize) -> Overlay {
    let mut overlay = overlay("spike");
    click(&mut overlay, "Learn");
    click(&mut overlay, &format!("{number}. {}", LESSONS[number - 1].title));
    (0..2).for_each(|_| settle(&mut overlay));
    click(&mut overlay, "Answer");
    overlay
}

fn study(overlay: &Overlay) -> &Study {
    overlay.state().view.study().unwrap()
}

fn apply(overlay: &mut Overlay, command: StudyCommand) {
    overlay.state_mut().apply(Command::Study(command));
    settle(overlay);
}

fn last_sentence(overlay: &Overlay) -> &str {
    &study(overlay).story.steps.last().unwrap().sentence
}

#[test]
fn lesson_1_the_path_changes_past_the_end_of_the_wall() {
    let mut overlay = lesson(1);
    for (x, cell) in [(1.5, "node 1, at depth 2"), (-1.5, "node 2, at depth 2")] {
        let point = overlay.state().level.frame.local(dvec3(x, 0.6, 2.8));
        apply(&mut overlay, StudyCommand::MovePlayer(point));
        overlay.state_mut().steer(Vec3::ZERO, 0.1);
        overlay.run();
        assert!(shows(&overlay, cell) && shows(&overlay, "from node 1 to node 2"));
    }
    assert_tooltips(&mut overlay);
}

#[test]
fn lesson_2_the_long_wall_is_split_in_three() {
    let mut overlay = lesson(2);
    let division = &study(&overlay).division;
    let split = division.cut_pieces[0].split(&division.plane.as_ref().unwrap().0, 0.0);
    assert_eq!(split.front().len() + split.back().len(), 3);
    click(&mut overlay, "Try this plane");
    assert!(shows(&overlay, "With this plane the tree has 4 nodes") && shows(&overlay, "The builder's own has 2,"));
    assert_tooltips(&mut overlay);
}

#[test]
fn lesson_3_the_long_wall_wins_from_a_cut_weight_of_five() {
    let mut overlay = lesson(3);
    assert!(shows(&overlay, "has 6 in front and 0 behind, cuts 0, and scores 3 × 0 + 1 × 6 = 6"));
    for (weight, winner) in [(4.9, "triangle 3 wins"), (5.0, "triangle 0 wins")] {
        set_slider(&mut overlay, "Cut weight", weight);
        click(&mut overlay, "Rebuild");
        (0..2).for_each(|_| settle(&mut overlay));
        assert!(last_sentence(&overlay).contains(winner), "{}", last_sentence(&overlay));
    }
}

#[test]
fn lesson_4_the_far_walls_are_never_tested() {
    let overlay = lesson(4);
    let StudyOptions { from, to, .. } = study(&overlay).options;
    assert_eq!(
        overlay.state().level.tree.triangles().iter().filter(|wall| wall.intersect(from, to).is_some()).count(),
        5
    );
    let tested = study(&overlay)
        .story
        .steps
        .iter()
        .filter_map(|step| if let Event::Tested { triangle, .. } = step.event { Some(triangle) } else { None });
    assert_eq!(tested.collect::<Vec<_>>(), [3, 0, 5]);
}

#[test]
fn lesson_5_the_push_is_straight_up_only_over_the_face() {
    let mut overlay = lesson(5);
    for (x, z, feature) in [(0.0, 0.0, "the face"), (0.0, 1.2, "an edge"), (0.0, -1.7, "a corner")] {
        let options = StudyOptions {
            sphere: overlay.state().level.frame.local(dvec3(x, 0.25, z)),
            ..study(&overlay).options.clone()
        };
        apply(&mut overlay, StudyCommand::Set(options));
        let Story { steps, subject: Subject::Sphere(trace) } = &*study(&overlay).story else { panic!() };
        assert!(steps.iter().any(|step| step.sentence.contains(feature)));
        assert_eq!(trace.after.position.z == trace.before.position.z, feature == "the face");
    }
}

#[test]
fn lessons_6_and_7_each_fault_shows_and_is_mended() {
    const MENDED: &str = "sinks in by 0 mm, strays from a sound solver's path by 0 mm, and has no marks";
    for (number, flight, symptom) in
        [(6, 0, "inside a wall"), (6, 1, "inside a wall"), (7, 0, "sinks in by 0 mm, strays"), (7, 1, "through a wall")]
    {
        let (mut overlay, flight) = (lesson(number), &LESSONS[number - 1].flights[flight]);
        click(&mut overlay, &flight.name);
        assert!(
            last_sentence(&overlay).contains(symptom) && !last_sentence(&overlay).contains(MENDED),
            "{}",
            last_sentence(&overlay)
        );
        click(&mut overlay, &flight.fault);
        assert!(shows(&overlay, MENDED), "{}", last_sentence(&overlay));
    }
}

#[test]
fn stepping_a_build_visits_every_node_and_ends_in_the_plain_tree() {
    let mut overlay = lesson(3);
    let mut built = Vec::new();
    while built.last() != Some(&(overlay.state().level.tree.node_count() - 1)) {
        apply(&mut overlay, StudyCommand::StepBy(1));
        let study = study(&overlay);
        let step = &study.story.steps[study.step_index()];
        if step.event == Event::Built {
            assert_eq!(
                study.division.plane.as_ref().map(|(plane, _)| *plane),
                overlay.state().level.tree.node(built.len() as u32).plane
            );
            built.push(step.node.unwrap());
        }
    }
    assert!(built.into_iter().eq(0..overlay.state().level.tree.node_count()));
}

#[test]
fn stepped_queries_give_the_plain_answers() {
    let level = Level::built_in("courtyard");
    for turn in 0..40 {
        let (from, way) = (level.frame.local(dvec3(0.0, 0.4, 2.0)), level.frame.direction(turn as f32, -0.01));
        let hit = level.tree.intersect(from + way * 3.0, from + way * 60.0);
        let expected = hit.map_or("Nothing is hit".into(), |hit| format!("is triangle {},", hit.triangle));
        assert!(
            Story::of_segment(&level, from + way * 3.0, from + way * 60.0)
                .steps
                .pop()
                .unwrap()
                .sentence
                .contains(&expected)
        );
        let Subject::Sphere(trace) = Story::of_sphere(&level, from + way * 2.6, 0.5).subject else { panic!() };
        assert_eq!(trace.after.position, level.tree.push_sphere(from + way * 2.6, 0.5).center);
    }
}

#[test]
fn exploring_a_level_moves_by_keys_colours_it_and_sweeps_its_weights() {
    let mut overlay = overlay("tiled-wall");
    for label in ["Learn", "Back", "Front", "Parent"] {
        click(&mut overlay, label);
    }
    assert_eq!(Some(study(&overlay).options.node), overlay.state().level.tree.node(0).back);
    for (name, in_legend) in
        [("depth", "deep"), ("leaf", "a leaf"), ("times cut", "cuts"), ("cost of picking", "tests")]
    {
        overlay.get_by_role_and_label(egui::accesskit::Role::ComboBox, "Colour by").click();
        overlay.run();
        click(&mut overlay, name);
        settle(&mut overlay);
        assert!(overlay.state().painting.legend.iter().any(|(_, meaning)| meaning.contains(in_legend)), "{name}");
    }
    for label in ["Weights", "Sweep"] {
        click(&mut overlay, label);
    }
    settle(&mut overlay);
    overlay.hover_at(egui::pos2(190.0, 620.0));
    overlay.run();
    overlay.drag_at(egui::pos2(190.0, 620.0));
    overlay.drop_at(egui::pos2(190.0, 620.0));
    overlay.run();
    settle(&mut overlay);
    assert!(overlay.state().level.tree.options().cut_weight > 3.0 && study(&overlay).samples.len() == 9);
}

#[test]
fn small_tree_exports_as_dot() {
    let (mut overlay, folder) = (lesson(1), tempfile::tempdir().unwrap());
    apply(&mut overlay, StudyCommand::SaveDot(folder.path().join("tree.dot")));
    let dot = std::fs::read_to_string(folder.path().join("tree.dot")).unwrap();
    assert!(
        dot.contains("label=\"node 0\\nt1\"")
            && dot.contains("n0 -> n1 [label=\"front\"]")
            && dot.contains("n0 -> n2 [label=\"back\"")
    );
}
