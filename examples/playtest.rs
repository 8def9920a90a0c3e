//! What a game's own tests can do with a level: open it, walk in its world, and check that it can be finished.
//!
//! Run it with `cargo run --release --example playtest --no-default-features --features cli -- LEVEL`.

use bspwalk::playtest::Level;
use bspwalk::{WalkState, Walker, Wish};

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let level = Level::open(std::env::args_os().nth(1).unwrap_or("causeway".into()))?;

    let (world, mut walker) = (level.world(), Walker::new(level.walker_size(), level.up())?);
    let mut state = WalkState::at(level.start()?);
    for _ in 0..60 {
        state = walker.step_in(world.view(), state, Wish::default(), 1.0 / 60.0).state;
    }
    println!("After a second the player stands at {}.", state.feet);

    let report = level.check()?;
    for exit in &report.exits {
        println!("{}: {} {}", exit.name, exit.summary, exit.steps.join(", "));
    }
    for finding in &report.findings {
        println!("{:?} at {}: {}", finding.kind, finding.position, finding.summary);
    }
    if report.failures.is_empty() { Ok(()) } else { Err(report.failures.join(", ").into()) }
}
