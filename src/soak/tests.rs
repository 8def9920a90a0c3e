use glam::{DVec3, Vec3, dvec3};
use proptest::prelude::*;

use super::reference::{Reference, facets_of};
use super::rules::Judge;
use super::{BrokenRule, soak};
use crate::WalkerSize;
use crate::level::Level;
use crate::sim::{BodyConfig, Input, State, WalkerConfig};
use crate::testing::{clearance, point, seeded};

#[test]
fn walker_breaks_no_rule_in_the_built_in_scenes() {
    for (scene, ticks) in
        [("courtyard", 30_000), ("causeway", 30_000), ("stairs", 5_000), ("funnel", 5_000), ("wedge", 5_000)]
    {
        let outcome = soak(&Level::built_in(scene), ticks, 1);
        assert!(outcome.ticks >= ticks, "{scene}: only {} ticks", outcome.ticks);
        let events: Vec<_> = outcome.events.iter().map(|event| (event.fault, event.history.end())).collect();
        assert_eq!(events, [], "{scene}");
    }
}

const STANDS: bool = true;
const FLIES: bool = false;

/// The first fault in a made-up path of feet, with `velocity` asked for all the way.
fn fault_of(scene: &str, size: WalkerSize, velocity: Vec3, path: &[(DVec3, bool)]) -> Option<BrokenRule> {
    let level = Level::built_in(scene);
    let facets = facets_of(&level.tree);
    let body = BodyConfig::Walk(WalkerConfig::new(size).unwrap());
    let mut states =
        path.iter().map(|&(feet, grounded)| State { grounded, ..State::at(level.frame.local(feet), body) });
    let mut judge = Judge::new(Reference::new(&facets, &level), states.next()?, size, DVec3::Y, 60.0).unwrap();
    states.find_map(|state| judge.tick(&Input { velocity, ..Input::default() }, state, &Default::default(), &[]))
}

#[test]
fn each_rule_fires_on_a_path_that_breaks_it() {
    let at = |x, y| dvec3(x, y, 0.5);
    let start = (at(0.0, 0.0), STANDS);
    let hovering = vec![(at(0.0, 1.0), FLIES); 40];
    type Case<'a> = (Option<BrokenRule>, Vec3, &'a [(DVec3, bool)]);
    let cases: [Case; 10] = [
        (None, Vec3::X * 3.0, &[start, (at(0.05, 0.0), STANDS)]),
        (Some(BrokenRule::Sinking), Vec3::ZERO, &[start, (at(0.0, -0.002), STANDS)]),
        (Some(BrokenRule::Crossing), Vec3::NEG_Z * 60.0, &[start, (dvec3(0.0, 0.0, -0.5), STANDS)]),
        (Some(BrokenRule::Thrown), Vec3::X * 3.0, &[start, (at(0.06, 0.0), STANDS)]),
        (Some(BrokenRule::Shaking), Vec3::X * 3.0, &[start, (at(0.01, 0.0), STANDS), start, (at(0.01, 0.0), STANDS)]),
        (Some(BrokenRule::LeavingGround), Vec3::X * 3.0, &[start, (at(0.05, 0.01), FLIES)]),
        (Some(BrokenRule::Climbing), Vec3::ZERO, &[(at(0.0, 1.0), FLIES), (at(0.0, 1.1), FLIES)]),
        (Some(BrokenRule::Hanging), Vec3::ZERO, &hovering),
        (Some(BrokenRule::Hanging), Vec3::ZERO, &[(at(0.0, 1.0), FLIES), (at(0.0, 0.99), STANDS)]),
        (Some(BrokenRule::Wedged), Vec3::X * 3.0, &[start, start]),
    ];
    for (fault, velocity, path) in cases {
        assert_eq!(fault_of("thin-wall", WalkerSize::default(), velocity, path), fault, "{path:?}");
    }
}

#[test]
fn stair_over_the_step_height_is_too_high_to_climb() {
    // From the floor onto the edge of the first stair, which is 0.18 m high.
    let on_the_edge = 0.18 + (0.35f64.powi(2) - 0.3f64.powi(2)).sqrt() - 0.35;
    let path = [(dvec3(-0.31, 0.0, 0.0), STANDS), (dvec3(-0.3, on_the_edge, 0.0), STANDS)];
    for (step_height, fault) in [(0.18, None), (0.16, Some(BrokenRule::Climbing))] {
        let size = WalkerSize { step_height, ..WalkerSize::default() };
        assert_eq!(fault_of("stairs", size, Vec3::X * 0.6, &path), fault, "{step_height}");
    }
}

proptest! {
    #![proptest_config(seeded(8))]

    #[test]
    fn reference_finds_the_distance_that_points_along_the_axis_do(axes in prop::collection::vec((point(9.0), point(1.0)), 20)) {
        let level = Level::built_in("funnel");
        let facets = facets_of(&level.tree);
        let mut reference = Reference::new(&facets, &level);
        for (from, axis) in axes {
            let touches = reference.touches(from.into(), (from + axis).into(), 4.0);
            let found = touches.iter().map(|touch| touch.distance as f32).fold(4.0, f32::min);
            let sampled = (0..=200).map(|i| clearance(level.tree.triangles(), from + axis * i as f32 / 200.0));
            let sampled = sampled.fold(4.0, f32::min);
            prop_assert!((-1e-5..0.005).contains(&(sampled - found)), "{} against {}", found, sampled);
        }
    }
}
