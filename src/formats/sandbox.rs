//! A sandbox's walls, as JSON. `docs/formats.md` describes the file.

use std::io::Write;

use anyhow::Result;
use serde::Deserialize;
use serde::de::IgnoredAny;

use super::own_json::JsonFormat;
use super::reader::{Contents, Reader, Role};
use crate::mesh::{FloorPlan, Up};

pub const FORMAT: JsonFormat =
    JsonFormat { name: "bspwalk-sandbox", version: 1, extension: "sandbox.json", max_bytes: 1 << 20 };

pub const READER: Reader = Reader {
    names: &["sandbox"],
    // With "json" here, every JSON file in an archive would be taken for a level.
    extensions: &[],
    role: Role::Sandbox,
    is_line_based: false,
    signatures: &[],
    looks_like: |head| FORMAT.recognises(head),
    read: |input| Box::pin(async move { contents(&parse(&input.bytes)?) }),
    references: |_| Vec::new(),
};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "the header has been checked already")]
struct SandboxFile {
    format: IgnoredAny,
    version: IgnoredAny,
    walls: Vec<[f32; 4]>,
}

pub fn contents(plan: &FloorPlan) -> Result<Contents> {
    Ok(Contents::new(plan.to_mesh()?).with_frame(Up::Y, 1.0))
}

fn parse(bytes: &[u8]) -> Result<FloorPlan> {
    let SandboxFile { walls, .. } = FORMAT.parse(bytes)?;
    FloorPlan::checked(&walls)
}

/// One wall a line.
pub fn write(plan: &FloorPlan, out: &mut dyn Write) -> Result<()> {
    let line = |[from, to]: &[glam::Vec2; 2]| format!("\n  [{}, {}, {}, {}]", from.x, from.y, to.x, to.y);
    let walls: Vec<String> = plan.walls.iter().map(line).collect();
    let JsonFormat { name, version, .. } = FORMAT;
    Ok(writeln!(out, "{{\"format\": \"{name}\", \"version\": {version}, \"walls\": [{}\n]}}", walls.join(","))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSION_1: &str = include_str!("../../tests/fixtures/room-v1.sandbox.json");

    #[test]
    fn version_1_is_read_and_written_as_it_is() {
        let plan = parse(VERSION_1.as_bytes()).unwrap();
        assert_eq!(plan.walls[1], [glam::vec2(3.5, -2.0), glam::vec2(0.0, 4.25)]);
        let mut written = Vec::new();
        write(&plan, &mut written).unwrap();
        assert_eq!(
            String::from_utf8(written).unwrap().lines().collect::<Vec<_>>(),
            VERSION_1.lines().collect::<Vec<_>>()
        );
    }

    #[test]
    fn a_mistake_is_refused_by_its_place() {
        let too_many = "[0, 0, 1, 1], ".repeat(FloorPlan::MAX_WALLS) + "[-3,";
        for (right, wrong, expected) in [
            ("[3.5, -2, 0, 4.25]", "[3.5, -2, 0]", "walls[1]: invalid length 3"),
            ("[3.5, -2, 0, 4.25]", "[3.5, -2, 0, 1e39]", "walls[1]"),
            ("[3.5, -2, 0, 4.25]", "[3.5, -2, 0, 9]", "walls[1]: each of its four numbers must be from -8 to 8"),
            ("\"walls\"", "\"wals\"", "unknown field `wals`"),
            ("\"version\": 1", "\"version\": 2, \"doors\": []", "of version 2"),
            ("[-3,", too_many.as_str(), "103 walls, and a sandbox holds at most 100"),
        ] {
            let message = parse(VERSION_1.replace(right, wrong).as_bytes()).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        }
    }
}
