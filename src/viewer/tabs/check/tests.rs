use egui::accesskit::Role;
use egui_kittest::kittest::Queryable;
use glam::{DVec3, Vec3, dvec3};

use super::*;
use crate::check::FindingKind;
use crate::entity::Target;
use crate::formats::map_testing::{entity_text, quake_1_of};
use crate::level::{LevelRequest, Source, Viewpoint};
use crate::names::Named;
use crate::sim::{Mode, WalkerConfig};
use crate::viewer::app::Viewer;
use crate::viewer::command::WorkspaceCommand;
use crate::viewer::document::DocumentCommand;
use crate::viewer::level_check::{CheckResult, CheckStart, LevelCheckCommand};
use crate::viewer::play::PlayCommand;
use crate::viewer::tab_command::InspectCommand;
use crate::viewer::tabs::inspect::InspectTab;
use crate::viewer::testing::*;

/// A walled yard of 8 by 6 m, whose floor lacks its south-eastern corner.
const YARD: &str = "v 0 0 0\nv 0 0 6\nv 8 0 6\nv 8 0 0\nv 0 5 0\nv 0 5 6\nv 8 5 6\nv 8 5 0\nv 6 0 6\nv 6 0 4\nv 8 0 4\n\
                    f 1 5 6 2\nf 2 6 7 3\nf 3 7 8 4\nf 4 8 5 1\nf 1 2 9 10\nf 1 10 11 4\n";
const CORNER: &str = "f 10 9 3 11\n";

fn result(viewer: &Viewer) -> &CheckResult {
    viewer.parts().check.result().expect("the check has not ended")
}

fn kinds(viewer: &Viewer) -> Vec<FindingKind> {
    result(viewer).report.findings.iter().map(|finding| finding.kind).collect()
}

/// Runs a frame and its background work, and lets the camera arrive.
fn catch_up(viewer: &mut Viewer) {
    viewer.finish_jobs();
    viewer.steer(Vec3::ZERO, 2.0);
    viewer.finish_jobs();
}

#[test]
fn new_user_checks_the_keep_and_watches_and_tries_its_findings() {
    let mut overlay = overlay("stairs");
    click(&mut overlay, "Check");
    click(&mut overlay, "Try it on the keep");
    settle(&mut overlay);
    catch_up(overlay.state_mut());
    click(&mut overlay, "Near miss, 40 m², treasury door");
    catch_up(overlay.state_mut());
    overlay.run();
    assert_shows(&overlay, "This opening is 0.64 m wide");
    assert!(overlay.state().tab::<CheckTab>().state.overview.is_cut, "the roof still covers the door");
    assert_tooltips(&mut overlay);

    let (before, report) = (overlay.state().body_state(), Arc::clone(&result(overlay.state()).report));
    click(&mut overlay, "Watch");
    assert_eq!(overlay.state().active_tab().name, "Inspect");
    assert_tooltips(&mut overlay);
    assert!(overlay.query_by_label("Inside the tick").is_none());
    let from_behind = overlay.state().camera().eye;
    click(&mut overlay, "Eyes");
    let walker = overlay.state().tab::<InspectTab>().shown_state();
    assert!(overlay.state().camera().eye.distance(walker.eye(Vec3::Y)) < 0.2);
    assert!(from_behind.distance(walker.eye(Vec3::Y)) > 2.0);
    click(&mut overlay, "Inspect the tick");
    assert_shows(&overlay, "Inside the tick");
    // The first tick has so few rows that none is scrolled half out of view.
    apply(&mut overlay, Command::inspect(InspectCommand::Seek(0)));
    assert_tooltips(&mut overlay);
    click(&mut overlay, "Back to the check");
    let viewer = overlay.state_mut();
    viewer.apply(Command::check(CheckCommand::Show(Subject::Finding(1))));
    catch_up(viewer);
    viewer.apply(Command::check(CheckCommand::TryIt));
    viewer.steer(Vec3::ZERO, 0.1);
    assert_eq!(viewer.active_tab().name, "Explore");
    assert_eq!(before.body.mode(), Mode::Fly);
    assert_eq!(viewer.body_state().body, report.settings.start_state().body);
    let distance = viewer.body_state().position.distance(report.findings[1].approach);
    assert!(distance < 2.0, "the player stands {distance} m from the way into the trap");
}

/// The keep, checked after a second's walk, with its near miss selected.
fn keep_with_near_miss_selected() -> Viewer {
    let mut viewer = viewer_on("keep");
    viewer.apply(Command::play(PlayCommand::SetMode(Mode::Walk)));
    viewer.steer(Vec3::Z, 1.0);
    viewer.apply(Command::switch_tab(TabId::Check));
    viewer.apply(Command::level_check(LevelCheckCommand::Start(CheckStart::Spawn)));
    catch_up(&mut viewer);
    let near_miss = kinds(&viewer).iter().position(|kind| *kind == FindingKind::NearMiss).unwrap();
    viewer.apply(Command::check(CheckCommand::Show(Subject::Finding(near_miss))));
    catch_up(&mut viewer);
    viewer
}

fn watch_to_the_end(viewer: &mut Viewer) {
    viewer.apply(Command::switch_tab(TabId::Check));
    viewer.apply(Command::check(CheckCommand::Watch));
    viewer.steer(Vec3::ZERO, 30.0);
    let radius = viewer.tab::<InspectTab>().shown_state().body.radius();
    assert!(radius < 0.33, "the replay ends with a radius of {radius}, which is not the eased walker's");
}

#[test]
fn every_way_out_of_watching_leaves_the_body_the_history_and_the_setup_as_they_were() {
    let mut viewer = keep_with_near_miss_selected();
    let own = |viewer: &Viewer| (viewer.body_state(), viewer.parts().play.history.clone(), viewer.parts().setup());
    let (before, report) = (own(&viewer), Arc::clone(&result(&viewer).report));
    let key_p = Command::Workspace(WorkspaceCommand::ToggleTab(TabId::Inspect));
    for way_out in TabId::all().map(Command::switch_tab).chain([key_p]) {
        watch_to_the_end(&mut viewer);
        viewer.apply(way_out.clone());
        viewer.apply(Command::switch_tab(TabId::Play));
        viewer.finish_jobs();
        assert_eq!(own(&viewer), before, "{way_out:?}");
        assert!(Arc::ptr_eq(&result(&viewer).report, &report), "the check has run again after {way_out:?}");
    }
    watch_to_the_end(&mut viewer);
    viewer.apply(Command::LoadNamed("stairs".into()));
    viewer.finish_jobs();
    assert_eq!(viewer.parts().setup().body, before.2.body);
}

#[test]
fn visit_to_the_check_keeps_the_paused_history_the_open_log_and_the_walker_chosen_there() {
    let mut viewer = keep_with_near_miss_selected();
    viewer.apply(Command::switch_tab(TabId::Inspect));
    let end = viewer.tab::<InspectTab>().shown_state();
    viewer.apply(Command::inspect(InspectCommand::Seek(10)));
    watch_to_the_end(&mut viewer);
    viewer.apply(Command::switch_tab(TabId::Inspect));
    viewer.apply(Command::inspect(InspectCommand::Seek(usize::MAX)));
    assert_eq!(viewer.tab::<InspectTab>().shown_state(), end);

    let folder = tempfile::tempdir().unwrap();
    let log = folder.path().join("path.csv");
    std::fs::write(&log, "x,y,z\n1,0,9\n1,0,9\n").unwrap();
    viewer.apply(Command::LoadNamed(log));
    viewer.finish_jobs();
    let logged = viewer.tab::<InspectTab>().shown_state();
    watch_to_the_end(&mut viewer);
    viewer.apply(Command::switch_tab(TabId::Inspect));
    assert_eq!(viewer.tab::<InspectTab>().shown_state(), logged);

    let thin = WalkerConfig::new(crate::WalkerSize { radius: 0.2, ..Default::default() }).unwrap();
    viewer.apply(Command::switch_tab(TabId::Check));
    viewer.apply(Command::play(PlayCommand::SetWalker(thin)));
    viewer.apply(Command::switch_tab(TabId::Play));
    viewer.steer(Vec3::ZERO, 0.1);
    assert_eq!(viewer.body_state().body.radius(), 0.2);
}

#[test]
fn level_that_is_opened_again_mended_says_what_is_gone_and_no_longer_accepts_that() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("yard.obj");
    std::fs::write(&path, format!("# units: m\n{YARD}")).unwrap();
    let mut overlay = overlay("stairs");
    apply(&mut overlay, Command::LoadNamed(path.clone()));
    click(&mut overlay, "Check");
    let check_from = |overlay: &mut Overlay| {
        apply(overlay, Command::level_check(LevelCheckCommand::Start(CheckStart::At(dvec3(1.0, 0.0, 1.0)))));
    };
    check_from(&mut overlay);
    apply(&mut overlay, Command::level_check(LevelCheckCommand::ToggleAccepted(0)));
    let accepted = overlay.state().parts().setup();

    std::fs::write(&path, format!("# units: m\n{YARD}{CORNER}")).unwrap();
    apply(&mut overlay, Command::OpenFiles(vec![path]));
    assert_shows(&overlay, "Gone: Fall at");
    assert_eq!(overlay.state().parts().setup().accepted, []);

    // It was mended while the window was closed.
    let mut text = Vec::new();
    crate::setup::write_setup(&accepted, "yard.obj".as_ref(), &mut text).unwrap();
    std::fs::write(folder.path().join("yard.setup.json"), text).unwrap();
    apply(&mut overlay, Command::LoadNamed(folder.path().join("yard.setup.json")));
    click(&mut overlay, "Check");
    check_from(&mut overlay);
    assert_shows(&overlay, "Accepted, but not found: Fall at");
    click(&mut overlay, "Remove");
    assert_eq!(overlay.state().parts().setup().accepted, []);
}

#[test]
fn finding_that_an_export_shuts_off_stays_accepted() {
    let folder = tempfile::tempdir().unwrap();
    let mut overlay = checked_yard(folder.path());
    apply(&mut overlay, Command::level_check(LevelCheckCommand::Start(CheckStart::At(dvec3(1.0, 0.0, 1.0)))));
    apply(&mut overlay, Command::level_check(LevelCheckCommand::ToggleAccepted(0)));
    let path = folder.path().join("yard.obj");
    std::fs::write(&path, format!("# units: m\no yard\n{YARD}v 4 0 0\nv 4 0 6\nv 4 5 6\nv 4 5 0\nf -4 -3 -2 -1\n"))
        .unwrap();
    apply(&mut overlay, Command::OpenFiles(vec![path]));
    assert_eq!(kinds(overlay.state()), []);
    assert_eq!(overlay.state().parts().check.unused_acceptances().count(), 1);
}

#[test]
fn check_follows_the_start_that_the_user_sets_and_saves_no_report_without_a_goal() {
    let folder = tempfile::tempdir().unwrap();
    let mut overlay = checked_yard(folder.path());
    let start = Viewpoint { eye: dvec3(1.0, 1.5, 5.0), look_at: dvec3(2.0, 1.5, 5.0) };
    apply(&mut overlay, Command::document(DocumentCommand::SetStart(Some(start))));
    settle(&mut overlay);
    let CheckResult { report, .. } = result(overlay.state());
    let feet = overlay.state().parts().document.level.frame.in_file(report.settings.first_start());
    assert!(feet.abs_diff_eq(dvec3(1.0, 0.0, 5.0), 0.01), "it starts at {feet}");

    apply(&mut overlay, Command::level_check(LevelCheckCommand::AddGoal(Target::Name("Chest".into()))));
    click(&mut overlay, "Save report as");
    let error = overlay.state_mut().try_finish_jobs().unwrap_err();
    assert!(error.starts_with("a goal is missing"), "{error}");
    assert!(!folder.path().join("yard.report.html").exists(), "it would say nothing of the goal");
}

#[test]
fn goal_behind_two_doors_for_one_key_is_missed_and_unknown_classes_are_named() {
    let ring = |at: i32| {
        let places = (-at..=at).step_by(40).flat_map(|along| [(along, at), (along, -at), (at, along), (-at, along)]);
        let door = |(x, y)| format!("func_door model=*1 origin={x},{y},0 angle=-2 speed=900 wait=-1 spawnflags=16;");
        places.map(door).collect::<String>()
    };
    let text = format!("worldspawn; item_key1 origin=-250,0,24; misc_unheard_of; {}{}", ring(40), ring(160));
    let map = quake_1_of(29, &entity_text(&text), None);
    let mut viewer = viewer_of(crate::level::tests::open_files(&[("a.bsp", &map)]).unwrap());
    viewer.apply(Command::level_check(LevelCheckCommand::AddGoal(Target::Point(DVec3::ZERO))));
    viewer.apply(Command::level_check(LevelCheckCommand::Start(CheckStart::At(dvec3(-250.0, 100.0, 2.0)))));
    viewer.finish_jobs();
    let (check, level) = (&viewer.parts().check, &viewer.parts().document.level);
    assert!(result(&viewer).report.reach(level, &check.answers.spots[0].spot).is_some(), "the graph spends no key");
    assert!(check.reasons_to_fail().unwrap().contains(&"1 goal not reached".into()), "{:?}", check.reasons_to_fail());
    assert!(result(&viewer).report.caveats(level).concat().contains("misc_unheard_of (1)"));
}

#[test]
fn finding_that_a_switch_of_solids_hides_stays_accepted() {
    let obj = format!("# units: m\n{YARD}o patch\n{CORNER}");
    let mut viewer = viewer_of(crate::level::tests::open_files(&[("yard.obj", obj.as_bytes())]).unwrap());
    let set_patch = |is_solid| Command::document(DocumentCommand::SetSolid(vec!["patch".into()], is_solid));
    for command in [
        set_patch(false),
        Command::level_check(LevelCheckCommand::Start(CheckStart::At(dvec3(1.0, 0.0, 1.0)))),
        Command::level_check(LevelCheckCommand::ToggleAccepted(0)),
        set_patch(true),
    ] {
        viewer.apply(command);
        viewer.finish_jobs();
    }
    assert_eq!(viewer.parts().check.unused_acceptances().count(), 1);
}

#[test]
fn check_runs_again_after_a_reload_or_a_change_of_the_walker_and_says_what_changed() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("yard.obj");
    std::fs::write(&path, YARD).unwrap();
    let mut viewer = viewer_on("stairs");
    let request = LevelRequest {
        scale: Some(1.0),
        up: Some(crate::mesh::Up::Y),
        ..LevelRequest::new(Source::File(path.clone()))
    };
    let start = Command::level_check(LevelCheckCommand::Start(CheckStart::At(dvec3(1.0, 0.0, 1.0))));
    viewer.apply(Command::Load { request, then: vec![Command::switch_tab(TabId::Check), start] });
    catch_up(&mut viewer);
    assert_eq!(kinds(&viewer), [FindingKind::Fall]);

    // A visit to the inspector must neither hold the reload up nor move the player.
    let before = viewer.body_state();
    viewer.apply(Command::check(CheckCommand::NextFinding));
    catch_up(&mut viewer);
    viewer.apply(Command::check(CheckCommand::Watch));
    viewer.steer(Vec3::ZERO, 10.0);
    viewer.apply(Command::switch_tab(TabId::Check));
    assert_eq!(viewer.body_state(), before);

    std::fs::write(&path, [YARD, CORNER].concat()).unwrap();
    for _ in 0..3 {
        viewer.poll_files();
    }
    catch_up(&mut viewer);
    assert_eq!(kinds(&viewer), []);
    let summary = |viewer: &Viewer| result(viewer).changes.as_ref().unwrap().summary(&viewer.level().frame);
    assert!(summary(&viewer).starts_with("0 new, 1 gone"), "{}", summary(&viewer));

    let jumper = WalkerConfig::new(crate::WalkerSize { jump_height: 5.5, ..Default::default() }).unwrap();
    viewer.apply(Command::play(PlayCommand::SetWalker(jumper)));
    catch_up(&mut viewer);
    assert!(summary(&viewer).starts_with("1 new, 0 gone"), "{}", summary(&viewer));
}

#[test]
fn clicked_floor_is_answered_and_can_be_kept_as_a_goal() {
    let mut overlay = overlay("stairs");
    click(&mut overlay, "Check");
    catch_up(overlay.state_mut());
    let landing = overlay.state().level().frame.local(dvec3(5.0, 1.8, 2.0));
    let pointer = Pointer::OverScene(overlay.state().camera().project(landing).unwrap());
    apply(&mut overlay, Command::aim(pointer, VIEWPORT));
    apply(&mut overlay, Command::mouse(MouseEvent::Click));
    assert_shows(&overlay, "The player gets here by walking, and can get back.");
    let end = overlay.state().tab::<CheckTab>().state.selected.route().unwrap().end().position;
    assert!(end.distance(landing) < 0.5, "the route ends at {end}, and not at {landing}");
    type_into(&mut overlay, "Keep as a goal", "Landing");
    assert_shows(&overlay, "Landing: walking");
    click(&mut overlay, "And the way back");
    settle(&mut overlay);
    let route = overlay.state().tab::<CheckTab>().state.selected.route().unwrap();
    assert!(route.len() > 60 && route.end().position.distance(route.start().position) < 0.01, "{:?}", route.end());
    click(&mut overlay, "Forbid");
    settle(&mut overlay);
    assert_shows(&overlay, "Forbidden place");

    click(&mut overlay, "Walker");
    set_slider(&mut overlay, "Step height", 0.1);
    settle(&mut overlay);
    assert_shows(&overlay, "Landing: jumping");
}

#[test]
fn start_with_no_floor_is_explained() {
    let mut overlay = overlay("stairs");
    click(&mut overlay, "Check");
    apply(&mut overlay, Command::level_check(LevelCheckCommand::Start(CheckStart::At(dvec3(50.0, 0.0, 0.0)))));
    assert_shows(&overlay, "there is no floor under the start");
}

/// The yard in a file, with the Check tab open and its check ended.
fn checked_yard(folder: &std::path::Path) -> Overlay {
    let path = folder.join("yard.obj");
    std::fs::write(&path, format!("# units: m\no yard\n{YARD}")).unwrap();
    let mut overlay = overlay("stairs");
    apply(
        &mut overlay,
        Command::load(LevelRequest { up: Some(crate::mesh::Up::Y), ..LevelRequest::new(Source::File(path)) }),
    );
    click(&mut overlay, "Check");
    settle(&mut overlay);
    overlay
}

#[test]
fn tab_opens_with_the_verdict_and_saves_a_report_with_the_note_on_an_accepted_finding() {
    let folder = tempfile::tempdir().unwrap();
    let mut overlay = checked_yard(folder.path());
    assert_shows(&overlay, "The level fails the check: 1 fall.");
    click(&mut overlay, "Fall, yard");
    let accept_box = |overlay: &Overlay| overlay.get_by_role_and_label(Role::CheckBox, "Accept this finding").rect();
    let before_the_route = accept_box(&overlay);
    settle(&mut overlay);
    assert_eq!(accept_box(&overlay), before_the_route);

    click(&mut overlay, "Accept this finding");
    type_into(&mut overlay, "Accept this finding", "The well");
    assert_shows(&overlay, "The level passes the check.");
    assert_eq!(overlay.state().parts().setup().accepted[0].note, "The well");
    click(&mut overlay, "Save report as");
    settle(&mut overlay);
    let page = std::fs::read_to_string(folder.path().join("yard.report.html")).unwrap();
    assert!(page.contains("<blockquote><p>The well</p>"));
    assert!(page.contains("bspwalk yard.obj --up y --finding "));
}

#[test]
fn object_that_is_pointed_at_is_forbidden_by_its_name() {
    let folder = tempfile::tempdir().unwrap();
    let mut overlay = checked_yard(folder.path());
    apply(&mut overlay, Command::check(CheckCommand::Show(Subject::Point(dvec3(3.0, 0.0, 3.0)))));
    click(&mut overlay, "Forbid object");
    settle(&mut overlay);
    assert_shows(&overlay, "Forbidden: yard");
    assert_eq!(kinds(overlay.state()), [FindingKind::Fall, FindingKind::Forbidden]);
}

#[test]
fn link_of_a_report_opens_its_finding_with_the_walker_and_the_start_of_its_check() {
    let mut viewer = viewer_on("stairs");
    let thin = WalkerConfig::new(crate::WalkerSize { radius: 0.25, ..Default::default() }).unwrap();
    viewer.apply(Command::play(PlayCommand::SetWalker(thin)));
    viewer.apply(Command::level_check(LevelCheckCommand::Start(CheckStart::At(dvec3(5.0, 1.8, 1.0)))));
    viewer.finish_jobs();
    let (level, report) = (viewer.level(), &result(&viewer).report);
    let opener = crate::report::Opener { source: level.source.clone(), site: Some(PAGE.into()), ..Default::default() };
    let opener = opener.with_check(level, &report.settings, crate::sim::Bodies::first_in(level));
    let link = opener.link_to(level, level.frame.rounded_in_file(report.findings[0].position)).unwrap();

    let mut colleague = viewer_on("spike");
    colleague.apply(Command::LoadNamed(link.into()));
    catch_up(&mut colleague);
    assert_eq!(colleague.tab::<CheckTab>().state.selected.subject, Some(Subject::Finding(0)));
    assert_eq!(result(&colleague).report.settings.walker, thin);
    assert!(result(&colleague).report.settings.first_start().distance(report.settings.first_start()) < 0.01);
}
