//! Rewrites a user's OBJ text as clean text for tobj, which misreads or refuses many common variations.
//!
//! The clean text has only vertices and faces, with plain numbers and positive `v/vt/vn` indices. The names
//! of objects and materials are returned beside it. Every error in the file is reported from here, because
//! only this step knows the original line numbers.

use std::collections::HashMap;
use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};

use super::statements::{Statement, number, statements};
use crate::Progress;
use crate::mesh::{MAX_CORNERS, MeshBuilder, intern, short_name};
use crate::task::yield_now;
use crate::text::{grouped, quoted};

/// The fraction of the progress bar for reading that normalising takes. tobj's parse takes the rest.
pub const PROGRESS_FRACTION: f64 = 0.5;

/// Consecutive faces with the same object, material and smoothing group. tobj returns one model for each run.
#[derive(Clone, Copy, PartialEq)]
pub struct Run {
    pub object: u32,
    pub material: u32,
    /// 0 for flat faces.
    pub smoothing_group: u32,
}

#[derive(Default)]
pub struct CleanObj {
    pub text: String,
    pub runs: Vec<Run>,
    pub objects: Vec<String>,
    pub materials: Vec<String>,
    /// What follows each `mtllib`.
    pub libraries: Vec<String>,
    has_colors: bool,
    pub warnings: Vec<String>,
}

/// The kinds of vertex data, in the order of a face's `v/vt/vn`.
const KINDS: [&str; 3] = ["vertex", "texture coordinate", "normal"];

/// The rest of the format's keywords: points, lines, curves and hints for a renderer. None makes a face.
const UNUSED_KEYWORDS: &str = "p l vp cstype deg bmat step curv curv2 parm trim hole scrv sp end con mg bevel \
                               c_interp d_interp lod maplib usemap shadow_obj trace_obj ctech stech";

fn kind_of(keyword: &str) -> Option<usize> {
    ["v", "vt", "vn"].into_iter().position(|known| known == keyword)
}

pub async fn normalise(text: &str, progress: &Progress) -> Result<CleanObj> {
    let mut normaliser = Normaliser::default();
    // Placeholders, for the corners that name no texture coordinate or no normal.
    normaliser.clean.text += "vt 0 0\nvn 0 0 0\n";
    let passes: [fn(&mut Normaliser, &Statement) -> Result<()>; 3] =
        [Normaliser::count_statement, Normaliser::copy_vertex, Normaliser::copy_face];
    let mut line_count = usize::MAX;
    for (done, run_pass) in passes.into_iter().enumerate() {
        let mut line = 0;
        for (index, statement) in statements(text).enumerate() {
            line = statement.line;
            run_pass(&mut normaliser, &statement)?;
            if index % 4096 == 0 {
                let passes_done = done as f64 + line as f64 / line_count as f64;
                progress.reach(passes_done / passes.len() as f64 * PROGRESS_FRACTION);
                yield_now().await;
            }
        }
        line_count = line;
        normaliser.counts_so_far = [0; 3];
    }
    Ok(normaliser.finish())
}

#[derive(Default)]
struct Normaliser {
    clean: CleanObj,
    /// For each of [`KINDS`], how many the whole file has.
    totals: [usize; 3],
    /// For each of [`KINDS`], how many came before the current line. Negative indices count back from here.
    counts_so_far: [usize; 3],
    triangles: usize,
    colors_are_bytes: bool,
    /// The vertices that cannot be read, by their number. Each has its line and the word that is not a
    /// number, or `None` if the vertex has too few coordinates. Such a vertex is an error only if a face uses
    /// it.
    broken_vertices: HashMap<usize, (usize, Option<String>)>,
    /// For each kind of skipped statement, the first line that has one.
    skipped: HashMap<&'static str, usize>,
    object: String,
    group: String,
    material: String,
    smoothing_group: u32,
    settings_changed: bool,
    object_numbers: HashMap<String, usize>,
    material_numbers: HashMap<String, usize>,
}

impl Normaliser {
    /// Counts vertices and triangles. This is a pass of its own, because a face may name a vertex that comes
    /// after it.
    fn count_statement(&mut self, statement: &Statement) -> Result<()> {
        let keyword = statement.keyword();
        if let Some(kind) = kind_of(&keyword) {
            self.totals[kind] += 1;
        }
        if keyword == "v" && statement.words().count() >= 6 {
            self.clean.has_colors = true;
            self.colors_are_bytes |= statement.words().skip(3).filter_map(number).any(|value| value >= 2.0);
        } else if keyword == "f" {
            self.triangles += statement.words().count().saturating_sub(2);
            MeshBuilder::check_triangle_count(self.triangles)?;
        }
        Ok(())
    }

    fn copy_vertex(&mut self, statement: &Statement) -> Result<()> {
        let keyword = statement.keyword();
        let Some(kind) = kind_of(&keyword) else { return Ok(()) };
        let mut values = [0.0, 0.0, 0.0, 1.0, 1.0, 1.0];
        let mut count = 0;
        let mut bad_word = None;
        for word in statement.words() {
            match (number(word), values.get_mut(count)) {
                (Some(value), Some(slot)) => *slot = value,
                (None, _) => bad_word = bad_word.or(Some(word)),
                _ => {}
            }
            count += 1;
        }
        if kind == 0 {
            self.counts_so_far[0] += 1;
            let line = statement.line;
            ensure!(
                count >= 3 || !statement.is_unfinished,
                "line {line}: the file ends in the middle of a vertex; export it again"
            );
            if bad_word.is_some() || count < 3 {
                self.broken_vertices.insert(self.counts_so_far[0], (line, bad_word.map(quoted)));
            }
            // A colour takes six numbers in all. A lone fourth number is a weight for curves.
            let colors = &mut values[3..];
            match count {
                ..6 => colors.fill(1.0),
                _ if self.colors_are_bytes => colors.iter_mut().for_each(|value| *value /= 255.0),
                _ => {}
            }
        } else if bad_word.is_some() {
            self.note_skipped("texture coordinates or normals that are not numbers", statement);
        }
        let kept = [if self.clean.has_colors { 6 } else { 3 }, 2, 3][kind];
        self.clean.text += &keyword;
        values[..kept].iter().try_for_each(|value| write!(self.clean.text, " {value:?}"))?;
        self.clean.text.push('\n');
        Ok(())
    }

    fn copy_face(&mut self, statement: &Statement) -> Result<()> {
        let keyword = statement.keyword();
        match &*keyword {
            "f" => return self.write_face(statement),
            "o" => {
                self.object = short_name(statement.name()).into();
                self.group = String::new();
            }
            "g" => self.group = short_name(statement.name()).into(),
            "usemtl" => self.material = short_name(statement.name()).into(),
            "s" => self.smoothing_group = smoothing_group(statement),
            "mtllib" => self.clean.libraries.push(statement.name().into()),
            "surf" => self.note_skipped("curved surfaces, which must be exported as meshes", statement),
            _ => {
                match kind_of(&keyword) {
                    Some(kind) => self.counts_so_far[kind] += 1,
                    None if UNUSED_KEYWORDS.split(' ').any(|unused| unused == keyword) => {}
                    None => self.note_skipped("lines that start with no OBJ keyword", statement),
                }
                return Ok(());
            }
        }
        self.settings_changed = true;
        Ok(())
    }

    fn write_face(&mut self, statement: &Statement) -> Result<()> {
        let line = statement.line;
        let count = statement.words().count();
        ensure!(
            count <= MAX_CORNERS,
            "line {line}: a face has over {} corners; export triangles",
            grouped(MAX_CORNERS)
        );
        if count < 3 {
            ensure!(!statement.is_unfinished, "line {line}: the file ends in the middle of a face; export it again");
            self.note_skipped("faces with fewer than three corners", statement);
            return Ok(());
        }
        self.start_run()?;
        self.clean.text.push('f');
        for word in statement.words() {
            let [v, vt, vn] = self.corner(word).with_context(|| format!("line {line}"))?;
            match self.broken_vertices.get(&v) {
                None => write!(self.clean.text, " {v}/{}/{}", vt + 1, vn + 1)?,
                Some((line, Some(word))) => bail!("line {line}: {word} is not a number; correct it, or export again"),
                Some((line, None)) => {
                    bail!("line {line}: a vertex needs three coordinates; correct it, or export again")
                }
            }
        }
        self.clean.text.push('\n');
        Ok(())
    }

    /// The indices of a corner's vertex, texture coordinate and normal. They count from 1, and 0 means none.
    fn corner(&self, word: &str) -> Result<[usize; 3]> {
        let malformed =
            || format!("{} is not a corner like 7, 7/2 or 7/2/5; correct it, or export again", quoted(word));
        let mut numbers = [0; 3];
        for (kind, part) in word.split('/').enumerate().filter(|(kind, part)| *kind == 0 || !part.is_empty()) {
            let index: i64 = part.parse().ok().filter(|_| kind < 3).with_context(malformed)?;
            let name = KINDS[kind];
            let total = self.totals[kind];
            let number = if index < 0 { self.counts_so_far[kind] as i64 + 1 + index } else { index };
            ensure!(
                (1..=total as i64).contains(&number),
                "a face names {name} {index}, but they count from 1 and the file has {total}; export it again"
            );
            numbers[kind] = number as usize;
        }
        Ok(numbers)
    }

    fn start_run(&mut self) -> Result<()> {
        if !std::mem::take(&mut self.settings_changed) && !self.clean.runs.is_empty() {
            return Ok(());
        }
        let object = match (self.object.as_str(), self.group.as_str()) {
            (name, "") | ("", name) => name.to_owned(),
            (object, group) if object == group => object.to_owned(),
            (object, group) => format!("{object}/{group}"),
        };
        let run = Run {
            object: intern(&mut self.clean.objects, &mut self.object_numbers, object) as u32,
            material: intern(&mut self.clean.materials, &mut self.material_numbers, self.material.clone()) as u32,
            smoothing_group: self.smoothing_group,
        };
        if self.clean.runs.last() != Some(&run) {
            writeln!(self.clean.text, "o {}", self.clean.runs.len())?;
            self.clean.runs.push(run);
        }
        Ok(())
    }

    fn note_skipped(&mut self, what: &'static str, statement: &Statement) {
        self.skipped.entry(what).or_insert(statement.line);
    }

    fn finish(mut self) -> CleanObj {
        let mut skipped: Vec<_> = self.skipped.into_iter().map(|(what, line)| (line, what)).collect();
        skipped.sort_unstable();
        self.clean.warnings =
            skipped.iter().map(|(line, what)| format!("passed over {what}, first on line {line}")).collect();
        self.clean
    }
}

fn smoothing_group(statement: &Statement) -> u32 {
    let word = statement.words().next().unwrap_or_default();
    word.parse().unwrap_or(word.eq_ignore_ascii_case("on").into())
}
