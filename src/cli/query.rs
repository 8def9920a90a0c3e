use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use glam::{DVec3, Vec3};
use serde::{Deserialize, Serialize};

use super::level_args::{LevelOptions, level_help, open};
use super::output::{Failure, Outcome, write_json};
use crate::files::decode_text;
use crate::level::{Level, LevelRequest};

const MAX_LINE_BYTES: u64 = 1 << 16;

/// The largest coordinate or radius in a query. It is far past any level, and its square is still finite in `f32`.
const MAX_NUMBER: f64 = 1e18;

const QUERY_EXAMPLES: &str =
    r#"{"ray": {"from": [0, 1, 0], "to": [0, -1, 0]}} or {"push": {"center": [0, 0.2, 0], "radius": 0.5}}"#;

/// Answer segment and sphere queries, as JSON Lines
///
/// Each line of standard input gets one line of standard output, at once. A line that is no query
/// ends the run, with exit code 2.
///
/// {"ray": {"from": [0, 1, 0], "to": [0, -1, 0]}}
/// {"hit": true, "t": 0.5, "point": [0, 0, 0], "normal": [0, 1, 0], "triangle": 17}
///
/// {"push": {"center": [0, 0.2, 0], "radius": 0.5}}
/// {"center": [0, 0.5, 0], "pushed": true, "iterations": 1, "resolved": true}
#[derive(clap::Args)]
#[command(verbatim_doc_comment)]
pub struct Arguments {
    #[arg(help = level_help())]
    level: PathBuf,
    #[command(flatten)]
    options: LevelOptions,
}

#[derive(Deserialize)]
#[serde(rename_all = "lowercase", deny_unknown_fields)]
enum Query {
    Ray { from: DVec3, to: DVec3 },
    Push { center: DVec3, radius: f64 },
}

#[derive(Serialize)]
#[serde(untagged)]
enum Answer {
    Miss { hit: bool },
    Hit { hit: bool, t: f64, point: DVec3, normal: Vec3, triangle: usize },
    Push { center: DVec3, pushed: bool, iterations: u32, resolved: bool },
}

pub fn run(arguments: Arguments) -> Outcome {
    let level = open(&LevelRequest { never_guess: true, ..arguments.options.request(Some(&arguments.level)) })?;
    let mut input = BufReader::new(io::stdin().lock());
    let mut out = BufWriter::new(io::stdout().lock());
    let mut line = Vec::new();
    for number in 1u64.. {
        // Flush only when the next read may block. A batch of queries is then answered in bulk, while a
        // caller that waits for each answer still gets it at once.
        if !input.buffer().contains(&b'\n') {
            out.flush()?;
        }
        line.clear();
        if input.by_ref().take(MAX_LINE_BYTES).read_until(b'\n', &mut line)? == 0 {
            break;
        }
        let text = decode_text(&line);
        if !text.trim().is_empty() {
            let answer = check_line(&line).and_then(|()| parse(&text)).and_then(|query| answer(&level, query));
            let answer = answer.with_context(|| format!("standard input, line {number}")).map_err(Failure::Refused)?;
            write_json(&mut out, &answer)?;
        }
    }
    Ok(out.flush()?)
}

fn check_line(line: &[u8]) -> Result<()> {
    ensure!(!line.contains(&0), "this looks like UTF-16; send UTF-8");
    ensure!(
        line.len() < MAX_LINE_BYTES as usize,
        "the line is over {MAX_LINE_BYTES} bytes long; send one query a line"
    );
    Ok(())
}

fn parse(line: &str) -> Result<Query> {
    serde_json::from_str(line.trim_end())
        .map_err(|error| anyhow!("{}; write {QUERY_EXAMPLES}", error.to_string().replace("line 1 column", "column")))
}

fn answer(level: &Level, query: Query) -> Result<Answer> {
    let check = |point: DVec3| {
        ensure!(point.abs().max_element() <= MAX_NUMBER, "a number is beyond {MAX_NUMBER:e}");
        Ok(point)
    };
    match query {
        Query::Ray { from, to } => Ok(ray(level, check(from)?, check(to)?).unwrap_or(Answer::Miss { hit: false })),
        Query::Push { center, radius } => {
            ensure!(
                radius > 0.0 && radius <= MAX_NUMBER,
                "the radius must be above 0 and at most {MAX_NUMBER:e}, but it is {radius:?}"
            );
            let push = level.tree.push_sphere(level.frame.local(check(center)?), radius as f32);
            let center = if push.pushed { level.frame.in_file(push.center) } else { center };
            Ok(Answer::Push { center, pushed: push.pushed, iterations: push.iterations, resolved: push.resolved })
        }
    }
}

fn ray(level: &Level, from: DVec3, to: DVec3) -> Option<Answer> {
    let (start, end) = clip_to_level(level, from, to)?;
    let [near_from, near_to] = [start, end].map(|t| level.frame.local(from.lerp(to, t)));
    let hit = level.tree.intersect(near_from, near_to)?;
    let t = start + (end - start) * f64::from(hit.t);
    Some(Answer::Hit {
        hit: true,
        t,
        point: level.frame.in_file(hit.point),
        normal: hit.normal,
        triangle: hit.triangle,
    })
}

/// The fractions of the segment between which it is near the level, or `None` if no part of it is. Only that
/// part is cast, since rounding distant ends to `f32` would shift the segment where it meets the level.
fn clip_to_level(level: &Level, from: DVec3, to: DVec3) -> Option<(f64, f64)> {
    let min = level.mesh.summary.min;
    let max = level.mesh.summary.max;
    let center = min.midpoint(max);
    let radius = 2.0 * min.distance(max);
    let length = from.distance(to);
    let nearest = (center - from).dot(to - from) / (length * length);
    let start = (nearest - radius / length).max(0.0);
    let end = (nearest + radius / length).min(1.0);
    (start < end).then_some((start, end))
}
