//! Finding a table's header, its delimiter and its columns.

use anyhow::{Result, anyhow, bail, ensure};

/// At most this many lines of title may stand above the header.
const MAX_TITLE_LINES: usize = 100;

const TIME: &[&str] = &["time", "seconds", "t", "timestamp", "elapsed", "times", "timems"];
const POSITION: [&[&str]; 3] = [&["x", "posx", "positionx"], &["y", "posy", "positiony"], &["z", "posz", "positionz"]];
const VELOCITY: [&[&str]; 3] =
    [&["vx", "velx", "velocityx"], &["vy", "vely", "velocityy"], &["vz", "velz", "velocityz"]];

/// Each column is given by its index.
#[derive(Debug)]
pub struct Header {
    /// Where the row under the header starts, in bytes.
    pub offset: usize,
    /// The header's own line, counted from 1.
    pub line: u64,
    pub delimiter: u8,
    pub terminator: u8,
    pub names: Vec<String>,
    pub time: Option<usize>,
    /// 0.001 where the header says that the times are in milliseconds.
    pub seconds_per_unit: f64,
    pub position: [usize; 3],
    pub velocity: Option<[usize; 3]>,
    pub grounded: Option<usize>,
    pub crouched: Option<usize>,
    pub teleport: Option<usize>,
}

/// The header is the first line that names all of x, y and z, under any of the delimiters.
pub fn find_header(head: &str) -> Result<Header> {
    let terminator = if head.contains('\n') { b'\n' } else { b'\r' };
    let mut offset = 0;
    let mut nearest_miss = None;
    for (line, text) in (1..).zip(head.split_inclusive(char::from(terminator)).take(MAX_TITLE_LINES)) {
        offset += text.len();
        for delimiter in *b",;\t" {
            let names = split(text, delimiter);
            let columns = || Columns(names.iter().map(|name| key(name)).collect());
            let found =
                POSITION.iter().filter(|aliases| columns().0.iter().any(|key| aliases.contains(&&**key))).count();
            if found < 2 {
                continue;
            }
            match columns().header(names.clone(), offset, line, delimiter, terminator) {
                Ok(header) => return Ok(header),
                Err(error) if found == 3 => bail!("line {line}: {error}"),
                Err(error) => _ = nearest_miss.get_or_insert(anyhow!("line {line}: {error}")),
            }
        }
    }
    Err(nearest_miss.unwrap_or_else(|| {
        anyhow!("no line names the columns x, y and z; put a header such as time,x,y,z above the first sample")
    }))
}

fn split(line: &str, delimiter: u8) -> Vec<String> {
    let mut reader = csv::ReaderBuilder::new().has_headers(false).delimiter(delimiter).from_reader(line.as_bytes());
    let record = reader.records().next().and_then(Result::ok).unwrap_or_default();
    record.iter().map(|field| field.trim().to_owned()).collect()
}

/// "Pos_X (cm)" as "posx".
fn key(name: &str) -> String {
    name.chars()
        .take_while(|c| !matches!(c, '(' | '['))
        .filter(|c| c.is_alphanumeric())
        .collect::<String>()
        .to_lowercase()
}

/// The key of each column.
struct Columns(Vec<String>);

impl Columns {
    fn header(&self, names: Vec<String>, offset: usize, line: u64, delimiter: u8, terminator: u8) -> Result<Header> {
        let time = self.find(TIME)?;
        let is_in_milliseconds =
            time.is_some_and(|column| names[column].to_lowercase().trim_end_matches([')', ']']).ends_with("ms"));
        let has_velocity = VELOCITY.iter().any(|aliases| !matches!(self.find(aliases), Ok(None)));
        Ok(Header {
            offset,
            line,
            delimiter,
            terminator,
            names,
            time,
            seconds_per_unit: if is_in_milliseconds { 0.001 } else { 1.0 },
            position: self.vector(POSITION)?,
            velocity: has_velocity.then(|| self.vector(VELOCITY)).transpose()?,
            grounded: self.find(&["grounded", "isgrounded", "onground", "onfloor"])?,
            crouched: self.find(&["crouched", "crouching"])?,
            teleport: self.find(&["teleport", "teleported"])?,
        })
    }

    fn vector(&self, axes: [&[&str]; 3]) -> Result<[usize; 3]> {
        let [x, y, z] =
            axes.map(|aliases| self.find(aliases)?.ok_or_else(|| anyhow!("the header has no column {}", aliases[0])));
        Ok([x?, y?, z?])
    }

    /// The column of the first alias that the header has.
    fn find(&self, aliases: &[&str]) -> Result<Option<usize>> {
        let Some(alias) = aliases.iter().find(|alias| self.0.iter().any(|key| key == *alias)) else { return Ok(None) };
        ensure!(
            self.0.iter().filter(|key| key == alias).count() == 1,
            "the header has two columns {alias}; rename one"
        );
        Ok(self.0.iter().position(|key| key == alias))
    }
}
