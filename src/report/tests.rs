use glam::{DVec3, Vec3};

use super::storeys::storeys;
use super::*;
use crate::check::{
    Baseline, Changes, CheckSettings, KnownFinding, KnownGround, Monitor, Report, Spot, Travel, check_level,
};
use crate::files::MemoryFiles;
use crate::inspect::cutaway::SpotCut;
use crate::level::tests::{Block, level_with_roles};
use crate::level::{Level, Source, Start};
use crate::sim::Bodies;
use crate::task::{TaskProgress, run_to_end};

/// A yard of 12 by 8 m in high walls. The eastern 4 m of it are a terrace, 1.7 m up.
const YARD: [Block; 6] = [
    ("floor", [0.0, -1.0, 0.0], [12.0, 0.0, 8.0]),
    ("wall", [-1.0, -4.0, -1.0], [13.0, 9.0, 0.0]),
    ("wall", [-1.0, -4.0, 8.0], [13.0, 9.0, 9.0]),
    ("wall", [-1.0, -4.0, 0.0], [0.0, 9.0, 8.0]),
    ("wall", [12.0, -4.0, 0.0], [13.0, 9.0, 8.0]),
    ("terrace", [8.0, 0.0, 0.0], [12.0, 1.7, 8.0]),
];
const CRATE: Block = ("crate", [7.0, 0.0, 3.0], [8.0, 0.9, 4.0]);

fn checked(blocks: &[Block]) -> (Level, Report) {
    checked_with_roles(blocks, "{}")
}

fn checked_with_roles(blocks: &[Block], roles: &str) -> (Level, Report) {
    let level = level_with_roles(blocks, roles).unwrap();
    let Bodies { walker, speed, .. } = Bodies::first_in(&level);
    let start = Start::given(level.frame.local(DVec3::new(1.0, 0.1, 1.0)));
    let settings = CheckSettings::new(&level, &[start], walker, speed).unwrap();
    let report = run_to_end(check_level(&level, settings, &TaskProgress::default(), &Monitor::default()));
    (level, report)
}

fn changes_between(before: &[Block], after: &[Block]) -> (Level, Changes) {
    let [(old_level, old), (level, new)] = [before, after].map(checked);
    let changes = Changes::since(&Baseline::of(&old, &old_level.frame), &new, &level.frame);
    (level, changes)
}

/// The yard's floor has a shaft in it, into a cellar that lies under all of it.
fn yard_with_cellar(name: &str) -> Vec<Block<'_>> {
    let floors = [
        ("floor", [0.0, -0.3, 0.0], [4.0, 0.0, 8.0]),
        ("floor", [4.0, -0.3, 2.0], [12.0, 0.0, 8.0]),
        ("floor", [6.0, -0.3, 0.0], [12.0, 0.0, 2.0]),
        (name, [0.0, -4.0, 0.0], [12.0, -3.5, 8.0]),
    ];
    let walls = YARD[1..5].iter().map(|&(_, min, max)| (name, min, max));
    walls.chain(floors).collect()
}

#[test]
fn crate_that_leads_onto_the_terrace_gains_its_ground_and_taking_it_away_loses_that() {
    let with_crate = [&YARD[..], &[CRATE]].concat();
    let (level, changes) = changes_between(&YARD, &with_crate);
    let terrace = &changes.gained[0];
    assert_eq!(terrace.object(&level), Some("terrace"));
    assert!((24.0..36.0).contains(&terrace.area), "{}", terrace.area);
    assert_eq!(changes.lost.len(), 0);

    let (level, changes) = changes_between(&with_crate, &YARD);
    let terrace = &changes.lost[0];
    assert_eq!(terrace.object(&level), Some("terrace"));
    assert!((20.0..36.0).contains(&terrace.area), "{}", terrace.area);
    assert_eq!(changes.gained.len(), 0);
}

#[test]
fn point_of_the_ground_is_stood_on_though_a_goal_there_is_touched_from_below() {
    let (level, report) = checked(&[&YARD[..], &[CRATE]].concat());
    let on_the_crate = DVec3::new(7.1, 0.9, 3.5);
    let needs = |spot| report.reach(&level, &spot).unwrap().needs;
    assert_eq!([Spot::at, Spot::of_ground].map(|spot| needs(spot(on_the_crate))), [Travel::Walk, Travel::Jump]);
}

#[test]
fn gap_round_a_locked_door_and_an_exit_that_is_gone_are_changes() {
    const ROLES: &str =
        r#"{"key": {"role": "key"}, "door": {"role": "door", "needs": "key"}, "exit": {"role": "exit"}}"#;
    let with_inner_wall = |end: f32, roles: &str| {
        let parts = [
            ("wall", [6.0, 0.0, 2.0], [6.3, 9.0, end]),
            ("door", [6.0, 0.0, 0.0], [6.3, 4.0, 2.0]),
            ("key", [1.0, 0.0, 5.0], [1.4, 0.4, 5.4]),
            ("exit", [10.0, 0.0, 3.0], [11.0, 2.0, 4.0]),
        ];
        checked_with_roles(&[&YARD[..5], &parts].concat(), roles)
    };
    let (level, report) = with_inner_wall(8.0, ROLES);
    let baseline = Baseline::of(&report, &level.frame);
    let ways = |(level, report): (Level, Report)| Changes::since(&baseline, &report, &level.frame).ways;
    assert_eq!(ways((level, report)), [""; 0]);
    assert_eq!(
        ways(with_inner_wall(7.0, ROLES)),
        [r#"To get to "exit", the player no longer has to: take "key"; unlock "door"."#]
    );
    assert_eq!(ways(with_inner_wall(8.0, "{}")), [r#"The exit "exit" is gone."#]);
}

#[test]
fn edit_that_only_moves_the_grid_changes_nothing() {
    let mut random = fastrand::Rng::with_seed(3);
    let before = [&yard_with_cellar("stone")[..], &[YARD[5], CRATE]].concat();
    for _ in 0..3 {
        let far = 20.0 + 40.0 * random.f32();
        let after = [&before[..], &[("tree", [far, 0.0, 0.7 * far], [far + 1.0, 5.0, 0.7 * far + 1.0])]].concat();
        let (level, changes) = changes_between(&before, &after);
        assert_eq!(changes.summary(&level.frame), "the same findings; the same ground", "with a tree at {far}");
    }
}

#[test]
fn cellar_is_a_storey_of_its_own_and_is_seen_under_a_cut() {
    let (level, report) = checked(&yard_with_cellar("stone"));
    let in_file = |metres: f32| level.frame.in_file(Vec3::Y * metres).y;
    let storeys = storeys(&report.ground_map(&level));
    assert_eq!(storeys.len(), 2, "{storeys:?}");
    assert!((-3.0..0.0).contains(&in_file(storeys[0].end)), "{storeys:?}");

    // Even from the foot of the shaft, where nothing is overhead.
    let (trap, under_the_shaft) = (&report.findings[0], level.frame.local(DVec3::new(5.0, -3.5, 1.0)));
    let cut = SpotCut::of(&level, under_the_shaft, trap.approach, &trap.ground);
    assert!(cut.is_covered);
    assert!((-2.5..-0.3).contains(&in_file(cut.height)), "{}", in_file(cut.height));

    let (level, report) = checked(&[&YARD[..], &[CRATE]].concat());
    assert_eq!(super::storeys::storeys(&report.ground_map(&level)).len(), 1);
}

#[test]
fn names_and_notes_stay_text_in_both_forms() {
    const NAME: &str = "<img/src=x>@ann*[a](b)$(ls)";
    let (level, report) = checked(&yard_with_cellar(NAME));
    let goals = [Spot::of_item(NAME, DVec3::new(3.0, 7.0, 3.0))];
    let opener =
        Opener { source: Source::File(NAME.into()), site: Some("https://a.test/".into()), ..Opener::default() };
    let noted = |known| KnownFinding { note: format!("see {NAME}\n# and\u{1b}"), ..known };
    for accepted in [Vec::new(), report.known_findings(&level.frame).into_iter().map(noted).collect()] {
        let checked = CheckedLevel {
            level: &level,
            report: &report,
            goals: &goals,
            accepted: &accepted,
            allowed: &[],
            changes: None,
        };
        let content = run_to_end(Content::of(checked, None));
        let [page, comment] =
            [ReportFormat::Page, ReportFormat::Markdown].map(|form| run_to_end(form.text(checked, &content, &opener)));
        assert!(page.contains("&lt;img/src=x&gt;"));
        assert!(!page.contains("<img") && !page.contains('\u{1b}'));
        assert_eq!(page.contains("<blockquote><p>see &lt;img"), !accepted.is_empty());
        assert!(comment.contains(NAME), "{comment}");
        let outside_code: String = comment.split('`').step_by(2).collect();
        assert!(!outside_code.contains(['@', '$', '\u{1b}']) && !outside_code.contains("<img"), "{comment}");
        assert_eq!(comment.lines().filter(|line| line.starts_with('#')).count(), 1, "{comment}");
    }
    assert_eq!(shlex::split(&opener.command_to(DVec3::ONE)).unwrap(), ["bspwalk", NAME, "--finding", "1,1,1"]);
}

#[test]
fn baseline_that_no_check_has_written_is_refused() {
    let ground =
        serde_json::to_string(&KnownGround { width: 1e-3, boxes: vec![[DVec3::ZERO, DVec3::splat(1e6)]] }).unwrap();
    for (text, expected) in [
        (String::new(), "it is empty"),
        ("From 1,2,3, the player".into(), "not what `check --json` prints"),
        (r#"{"complete": true, "findings": []}"#.into(), "an earlier version"),
        (format!(r#"{{"level": "a", "complete": false, "findings": [], "ground": {ground}}}"#), "not complete"),
        (format!(r#"{{"level": "a", "complete": true, "findings": [], "ground": {ground}}}"#), "its `ground`"),
    ] {
        let files = MemoryFiles::default().with("a.json", text.into_bytes());
        let error = format!("{:#}", read_baseline(&files, "a.json".as_ref()).err().unwrap());
        assert!(error.contains(expected), "{error}");
    }
}
