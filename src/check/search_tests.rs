//! Moves that the search must not miss, and what it makes of the graph.

use approx::assert_abs_diff_eq;
use glam::{Vec2, Vec3, dvec3, vec2, vec3};

use super::testing::{Checked, Room, check_and_replay, run_check};
use super::*;
use crate::WalkerSize;
use crate::entity::Target;
use crate::files::MemoryFiles;
use crate::geom::Triangle;
use crate::level::tests::{Block, obj_of, open_now};
use crate::level::{Level, LevelRequest, Source, Start, level_of, starts_of_a_check};
use crate::names::ByName;
use crate::scenes::{grid, strip};
use crate::sim::WalkerConfig;
use crate::sim::presets::Preset;
use crate::testing::cuboid;

/// A room with a floor and some boxes, each by two of its corners. The walker starts at (−3, −1), on top of what is there.
fn room_with(seed: u64, boxes: &[[[f32; 3]; 2]]) -> Room {
    let mut room = Room::new(seed);
    room.add_floor();
    room.triangles.extend(boxes.iter().flat_map(|[min, max]| cuboid((*min).into(), (*max).into())));
    room
}

fn settings(level: &Level, starts: &[Vec3]) -> CheckSettings {
    let starts: Vec<Start> = starts.iter().map(|feet| Start::given(level.frame.local((*feet).into()))).collect();
    CheckSettings::new(level, &starts, WalkerConfig::default_for(&level.frame), 4.0).unwrap()
}

fn kinds(report: &Report) -> Vec<FindingKind> {
    report.findings.iter().map(|finding| finding.kind).collect()
}

const TOWER: [[f32; 3]; 2] = [[-3.4, 0.0, -1.4], [-2.6, 2.0, -0.6]];

#[test]
fn long_jump_onto_a_narrow_post_is_found_at_any_turn_and_with_momentum() {
    let post = [[0.9, 0.0, 0.2], [1.3, 2.0, 0.6]];
    for (seed, size) in (0..4).zip([WalkerSize::default(), Preset::Unreal.size()].into_iter().cycle()) {
        let size = WalkerSize { jump_height: 1.0, ..size };
        assert_eq!(
            room_with(seed, &[TOWER, post]).check(size).reach(vec3(1.1, 2.0, 0.4)),
            Some((Travel::Jump, true)),
            "{seed}"
        );
    }
}

#[test]
fn jump_round_a_pier_and_drop_back_under_a_ledge_are_found() {
    for seed in 0..3 {
        let pier = [[-2.6, 0.0, -9.0], [-2.2, 6.0, -0.2]];
        let beyond = [[-2.2, 0.0, -1.6], [-1.0, 2.0, -0.6]];
        let checked = room_with(seed, &[TOWER, pier, beyond]).check(WalkerSize::default());
        assert_eq!(checked.reach(vec3(-1.4, 2.0, -1.2)), Some((Travel::Jump, true)), "{seed}");

        let (roof, shelf) = ([[-9.0, 4.3, -9.0], [-1.0, 4.4, 9.0]], [[-9.0, 0.0, -9.0], [-1.4, 1.6, 9.0]]);
        let checked = room_with(seed, &[roof, shelf]).check(WalkerSize { jump_height: 0.0, ..WalkerSize::default() });
        assert_eq!(checked.reach(vec3(-3.0, 1.6, 0.0)), Some((Travel::Walk, false)), "{seed}");
    }
}

#[test]
fn jump_from_open_ground_to_a_platform_overhead_is_found() {
    let mut room = room_with(5, &[[[2.9, 2.6, -1.0], [3.9, 2.7, 1.0]]]);
    room.triangles.extend(strip(&[vec2(-2.6, 0.0), vec2(0.0, 2.0), vec2(2.6, 0.0)]));
    assert_eq!(room.check(WalkerSize::default()).reach(vec3(3.4, 2.7, 0.0)), Some((Travel::Jump, true)));
}

#[test]
fn moulding_that_lies_between_the_columns_leads_up_a_wall() {
    for shift in [0.0, 0.07, 0.14, 0.21] {
        let (wall, moulding) = ([[shift, 0.0, -9.0], [9.0, 1.9, 9.0]], [[shift - 0.13, 0.9, -9.0], [shift, 1.0, 9.0]]);
        let checked = room_with(0, &[wall, moulding]).check(WalkerSize::default());
        assert_eq!(checked.reach(vec3(2.0, 1.9, 0.0)), Some((Travel::Jump, true)), "{shift}");
    }
}

#[test]
fn pit_below_a_drop_is_a_trap_of_its_own_and_a_small_ledge_on_the_way_is_not() {
    let mut room = Room::new(2);
    let bottom = room.add_floor_with_pit(2.5, 3.0);
    room.triangles.extend(cuboid(vec3(-9.0, 0.0, -9.0), vec3(-2.5, 3.2, 9.0)));
    room.triangles.extend(cuboid(vec3(-2.5, 0.0, -0.5), vec3(-1.8, 1.6, 0.5)));
    let checked = room.check(WalkerSize::default());
    assert_eq!(checked.kinds(), [FindingKind::Trap; 2]);
    assert_abs_diff_eq!(checked.placement.undo(checked.report.findings[1].position).y, bottom.y, epsilon = 0.01);
}

#[test]
fn ground_that_only_a_fall_leads_on_from_is_a_dead_end() {
    let mut room = Room::new(3);
    room.add_floor_with_hole(1.5);
    room.triangles.extend(cuboid(vec3(-9.0, 0.0, -9.0), vec3(-2.5, 2.0, 9.0)));
    assert_eq!(room.check(WalkerSize::default()).kinds(), [FindingKind::Fall, FindingKind::DeadEnd]);
}

#[test]
fn goal_in_the_very_corner_is_reached_and_the_room_behind_a_wall_is_listed() {
    for seed in 0..4 {
        let checked = room_with(seed, &[[[0.0, 0.0, -9.0], [0.1, 6.0, 9.0]], [[-9.0, 0.0, 2.0], [0.0, 6.0, 2.1]]])
            .check(WalkerSize::default());
        assert_eq!(checked.reach(vec3(-0.02, 0.0, 1.98)), Some((Travel::Walk, true)));
        let Checked { level, report, placement } = checked;
        assert_abs_diff_eq!(
            placement.undo(report.closest(&level, placement.place(Vec3::X * 2.0))).x,
            -0.45,
            epsilon = 0.11
        );
        let pieces = &report.coverage.as_ref().unwrap().unreached;
        let floors: Vec<_> = pieces
            .iter()
            .map(|piece| (placement.undo(piece.position), piece.area))
            .filter(|(at, _)| at.y < 1.0 && at.z < 2.0)
            .collect();
        assert!(matches!(floors[..], [(at, 16.0..36.0)] if at.x > 1.0), "{floors:?}");
    }
}

/// A terrace of 12 by 12 m with walls on some of its sides. The side at x = 0 is always open.
fn terrace(walls: usize, more: &[Triangle]) -> (Level, Report) {
    let corners = [vec3(0.0, 0.0, 6.0), vec3(-12.0, 0.0, 6.0), vec3(-12.0, 0.0, -6.0), vec3(0.0, 0.0, -6.0)];
    let walls = corners.windows(2).take(walls).flat_map(|ends| grid(ends[0], ends[1] - ends[0], Vec3::Y * 4.0, 1));
    let floor = grid(corners[2], Vec3::Z * 12.0, Vec3::X * 12.0, 1);
    let level = level_of(&walls.chain(floor).chain(more.iter().copied()).collect::<Vec<_>>());
    let report = run_check(&level, settings(&level, &[vec3(-9.0, 0.0, 0.0)]));
    (level, report)
}

#[test]
fn accepted_edge_covers_itself_after_an_edit_but_no_wall_that_is_deleted_beside_it() {
    let (level, report) = terrace(3, &[]);
    let accepted = report.known_findings(&level.frame);
    for (walls, more, expected) in
        [(3, cuboid(vec3(-6.0, 0.0, 0.0), vec3(-5.0, 0.5, 1.0)), true), (2, Vec::new(), false)]
    {
        let (level, report) = terrace(walls, &more);
        assert_eq!(report.matches(&accepted, &level.frame), Matches { is_covered: vec![expected], met: vec![vec![0]] });
    }
}

#[test]
fn acceptance_of_version_1_covers_the_traps_in_its_box() {
    let mut room = Room::new(0);
    room.add_floor_with_pit(2.5, 3.0);
    room.triangles.extend(cuboid(vec3(-9.0, 0.0, -9.0), vec3(-2.5, 3.2, 9.0)));
    let Checked { level, report, placement } = room.check(WalkerSize::default());
    for (lowest, expected) in [(-3.75, [true, true]), (-0.75, [true, false])] {
        let extent =
            [vec3(-3.0, lowest, -4.0), vec3(5.5, 0.75, 4.0)].map(|corner| level.frame.in_file(placement.place(corner)));
        let kind = ByName(FindingKind::Trap);
        let old = KnownFinding {
            kind,
            position: extent[0],
            summary: String::new(),
            note: String::new(),
            ground: Vec::new(),
            extent: Some(extent),
        };
        assert_eq!(report.matches(&[old], &level.frame).is_covered, expected);
    }
}

#[test]
fn search_that_stops_on_a_plain_names_each_way_out() {
    let walls = [
        [[-4.0, 0.0, -4.0], [4.0, 4.0, -3.8]],
        [[-4.0, 0.0, 3.8], [4.0, 4.0, 4.0]],
        [[-4.0, 0.0, -4.0], [-3.8, 4.0, 2.0]],
        [[3.8, 0.0, -2.0], [4.0, 4.0, 4.0]],
        [[3.8, 0.0, -4.0], [4.0, 0.8, -2.0]],
    ];
    let mut triangles = grid(vec3(-900.0, 0.0, -900.0), Vec3::Z * 1800.0, Vec3::X * 1800.0, 1);
    triangles.extend(walls.iter().flat_map(|[min, max]| cuboid((*min).into(), (*max).into())));
    let level = level_of(&triangles);
    let report = check_and_replay(&level, CheckSettings { max_places: 25_000, ..settings(&level, &[Vec3::ZERO]) });
    assert_eq!(
        (report.ending, kinds(&report)),
        (Ending::TooLarge, vec![FindingKind::Escape; 2]),
        "{:#?}",
        report.findings
    );
    for gap in [dvec3(-3.9, 0.0, 2.9), dvec3(3.9, 0.0, -2.9)] {
        let is_there = |finding: &Finding| level.frame.in_file(finding.position).distance(gap) < 2.5;
        assert!(report.findings.iter().any(is_there), "{gap}: {:#?}", report.findings);
    }
}

/// An object whose name starts with `Zone` is not solid.
fn obj(objects: &[Block]) -> Level {
    let text = format!("# units: m\n{}", obj_of(objects));
    let zones = objects.iter().filter(|(name, ..)| name.starts_with("Zone"));
    let exclude = zones.map(|(name, ..)| name.to_string()).collect();
    let request = LevelRequest { exclude, ..LevelRequest::new(Source::File("a.obj".into())) };
    open_now(&request, &MemoryFiles::default().with("a.obj", text.into_bytes())).unwrap()
}

#[test]
fn object_is_reached_from_beside_it_but_a_floor_and_a_forbidden_one_only_on_top() {
    let level = obj(&[
        ("Ground", [-9.0, -1.0, -9.0], [9.0, 0.0, 9.0]),
        ("Chest_1", [2.0, 0.0, 2.0], [3.5, 1.6, 3.5]),
        ("Chest_2", [-3.5, 0.0, 2.0], [-2.0, 0.6, 3.5]),
        ("Roof", [-3.0, 0.0, -6.0], [3.0, 1.6, -3.0]),
    ]);
    let spots = |name: &str| Target::Name(name.into()).spots(&level).unwrap();
    let report =
        check_and_replay(&level, CheckSettings { forbidden: spots("chest*"), ..settings(&level, &[Vec3::ZERO]) });
    let needs = |name| report.reach(&level, &spots(name)[0]).map(|reach| reach.needs);
    assert_eq!([needs("Chest_1"), needs("Roof")], [Some(Travel::Walk), None]);
    let forbidden: Vec<_> = report.findings.iter().filter(|finding| finding.kind == FindingKind::Forbidden).collect();
    assert!(matches!(forbidden[..], [only] if only.summary.contains("\"Chest_2\"")), "{forbidden:#?}");
    assert!(Target::Name("Attic".into()).spots(&level).unwrap_err().to_string().contains("\"Attic\""));
}

#[test]
fn forbidden_volume_in_the_air_is_found_if_a_jump_gets_into_it() {
    for (bottom, is_found) in [(2.5, true), (3.2, false)] {
        let level = obj(&[
            ("Ground", [-4.0, -1.0, -4.0], [4.0, 0.0, 4.0]),
            ("Zone", [1.0, bottom, -1.0], [1.2, bottom + 0.1, 1.0]),
        ]);
        let forbidden = Target::Name("Zone".into()).spots(&level).unwrap();
        let report = run_check(&level, CheckSettings { forbidden, ..settings(&level, &[Vec3::ZERO]) });
        let finding = report.findings.iter().find(|finding| finding.kind == FindingKind::Forbidden);
        assert_eq!(finding.is_some(), is_found, "{bottom}");
        if let Some(finding) = finding {
            let route = report.route(&level, &finding.witness).unwrap();
            let head = level.frame.in_file(route.end().position).y + 1.8;
            assert!(head > f64::from(bottom) - 0.01, "the recording ends with the head at {head}");
        }
    }
}

fn forbidden_summaries(objects: &[Block], name: &str) -> Vec<String> {
    let level = obj(objects);
    let forbidden = Target::Name(name.into()).spots(&level).unwrap();
    let report = run_check(&level, CheckSettings { forbidden, ..settings(&level, &[Vec3::ZERO]) });
    let findings = report.findings.iter().filter(|finding| finding.kind == FindingKind::Forbidden);
    findings
        .inspect(|finding| assert!(report.route(&level, &finding.witness).is_some()))
        .map(|finding| finding.summary.clone())
        .collect()
}

#[test]
fn forbidden_place_is_found_under_an_edge_and_in_another_floors_plane_but_not_between_two_namesakes() {
    let ground = ("Ground", [-3.0, -0.3, -3.0], [3.0, 0.0, 3.0]);
    let fallen_through = forbidden_summaries(&[ground, ("Zone", [-9.0, -6.0, -9.0], [9.0, -5.0, 9.0])], "Zone");
    assert!(matches!(&fallen_through[..], [only] if only.contains("only walking")), "{fallen_through:?}");
    assert_eq!(forbidden_summaries(&[ground, ("Roof", [1.0, -0.1, 1.0], [2.9, 0.0, 2.9])], "Roof").len(), 1);
    let far_apart =
        [ground, ("Zone", [-31.0, 0.0, -1.0], [-30.0, 1.0, 1.0]), ("Zone", [30.0, 0.0, -1.0], [31.0, 1.0, 1.0])];
    assert_eq!(forbidden_summaries(&far_apart, "Zone"), [""; 0]);
}

#[test]
fn room_on_a_thick_slab_has_no_near_miss_and_each_object_named_as_a_start_is_one() {
    let level = obj(&[
        ("Floor", [-1.0, -2.0, -1.0], [6.0, 0.0, 13.0]),
        ("Wall", [-0.3, 0.0, -0.3], [0.0, 4.0, 12.3]),
        ("Wall", [5.0, 0.0, -0.3], [5.3, 4.0, 12.3]),
        ("Wall", [0.0, 0.0, -0.3], [5.0, 4.0, 0.0]),
        ("Wall", [0.0, 0.0, 12.0], [5.0, 4.0, 12.3]),
        ("PlayerStart", [2.0, 0.0, 2.0], [2.1, 0.05, 2.1]),
        ("PlayerStart.001", [2.0, 0.0, 9.0], [2.1, 0.05, 9.1]),
    ]);
    assert_eq!(starts_of_a_check(&level, || unreachable!()).unwrap().len(), 2);
    assert_eq!(kinds(&run_check(&level, settings(&level, &[vec3(1.0, 0.0, 1.0)]))), []);
}

#[test]
fn every_marked_start_is_a_start_and_one_over_the_void_is_refused_by_name() {
    let with_starts = |places: &[f64]| {
        let mut level =
            level_of(&[strip(&[vec2(-30.0, 0.0), vec2(-20.0, 0.0)]), strip(&[Vec2::ZERO, vec2(10.0, 0.0)])].concat());
        for (number, x) in places.iter().enumerate() {
            let (name, transform) =
                (format!("PlayerStart.00{number}"), glam::DMat4::from_translation(dvec3(*x, 0.0, 0.0)));
            let marker = crate::mesh::Marker::of_node(&name, false, transform, level.frame.up, false);
            std::sync::Arc::get_mut(&mut level.mesh).unwrap().markers.extend(marker);
        }
        level
    };
    let two = with_starts(&[-25.0, 5.0]);
    let starts = starts_of_a_check(&two, || unreachable!()).unwrap();
    let report =
        check_and_replay(&two, CheckSettings::new(&two, &starts, WalkerConfig::default_for(&two.frame), 4.0).unwrap());
    assert_eq!(kinds(&report), [FindingKind::Fall; 2]);
    let error = starts_of_a_check(&with_starts(&[-25.0, 5.0, -10.0]), || unreachable!()).unwrap_err().to_string();
    assert!(error.contains("\"PlayerStart.002\""), "{error}");
}

#[test]
#[cfg(feature = "cli")]
fn random_moves_find_nothing_that_the_check_has_missed() {
    let mut planted_misses = 0;
    for seed in 0..3 {
        let level = level_of(&audit::random_room(seed));
        let mut report = run_check(&level, settings(&level, &[Vec3::Y * 0.1]));
        assert_eq!(audit::audit(&level, &report, 1000), [], "room {seed}");

        // The audit does notice the ground that a weaker jump misses.
        report.settings.walker = WalkerConfig::new(WalkerSize { jump_height: 4.0, ..WalkerSize::default() }).unwrap();
        planted_misses +=
            audit::audit(&level, &report, 300).iter().filter(|miss| miss.kind == audit::MissKind::Ground).count();
    }
    assert!(planted_misses > 0);
}
