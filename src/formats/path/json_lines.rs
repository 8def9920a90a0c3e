//! A log with one JSON object on each line.

use anyhow::{Result, anyhow};
use glam::DVec3;
use serde::Deserialize;

use super::sample::{Row, Sample};

#[derive(Deserialize)]
struct Line {
    position: Vector,
    #[serde(alias = "seconds")]
    time: Option<f64>,
    velocity: Option<Vector>,
    grounded: Option<Flag>,
    crouched: Option<Flag>,
    teleport: Option<Flag>,
}

/// serde reads this from `[1, 2, 3]` as well as from an object.
#[derive(Deserialize)]
#[serde(expecting = "three numbers")]
struct Vector {
    #[serde(alias = "X")]
    x: f64,
    #[serde(alias = "Y")]
    y: f64,
    #[serde(alias = "Z")]
    z: f64,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "expected true, false, 1 or 0")]
enum Flag {
    Bool(bool),
    Number(f64),
}

impl Line {
    fn row(self, line: u64) -> Row {
        let vector = |Vector { x, y, z }| DVec3::new(x, y, z);
        let is_set = |flag| match flag {
            Flag::Bool(is_set) => is_set,
            Flag::Number(number) => number != 0.0,
        };
        let sample = Sample {
            time: 0.0,
            position: vector(self.position),
            velocity: self.velocity.map(|velocity| vector(velocity).as_vec3()),
            grounded: self.grounded.map(is_set),
            crouched: self.crouched.is_some_and(is_set),
            teleport: self.teleport.is_some_and(is_set),
        };
        Row { line, time: self.time, sample }
    }
}

pub fn is_sample(line: &str) -> bool {
    line.starts_with('{') && serde_json::from_str::<Line>(line).is_ok()
}

pub fn rows(text: &str) -> impl Iterator<Item = Result<Row>> {
    (1..).zip(text.lines()).filter(|(_, text)| !text.trim().is_empty()).map(|(line, text)| {
        let parsed: Line = serde_json::from_str(text)
            .map_err(|error| anyhow!("line {line}: {}", error.to_string().replace("line 1 column", "column")))?;
        Ok(parsed.row(line))
    })
}
