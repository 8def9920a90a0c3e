//! Finding a table's header, its delimiter and its columns.

use anyhow::{Result, anyhow, bail, ensure};

use super::fields::{Field, Meaning, Names, meaning_of};

/// At most this many lines of title may stand above the header.
const MAX_TITLE_LINES: usize = 100;

#[derive(Debug)]
pub struct Header {
    /// Where the row under the header starts, in bytes.
    pub offset: usize,
    /// The header's own line, counted from 1.
    pub line: u64,
    pub delimiter: u8,
    pub terminator: u8,
    /// One for each column.
    pub names: Names,
    pub seconds_per_unit: f64,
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
            let meanings: Vec<Option<Meaning>> = names.iter().map(|name| meaning_of(name)).collect();
            let has_axis =
                |axis: &usize| meanings.iter().flatten().any(|meaning| meaning.field == Field::Position(Some(*axis)));
            let found = (0..3).filter(has_axis).count();
            if found < 2 {
                continue;
            }
            match choose_columns(names, &meanings) {
                Ok((names, seconds_per_unit)) => {
                    return Ok(Header { offset, line, delimiter, terminator, names, seconds_per_unit });
                }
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

/// Gives each field its best column. Returns the seconds in a unit of time too.
fn choose_columns(names: Vec<String>, meanings: &[Option<Meaning>]) -> Result<(Names, f64)> {
    let (mut chosen, mut seconds_per_unit) = (Names::default(), 1.0);
    let is_one_cell = |own: &Meaning| !matches!(own.field, Field::Position(None) | Field::Velocity(None));
    let usable = || meanings.iter().flatten().copied().filter(is_one_cell);
    for (name, meaning) in names.into_iter().zip(meanings) {
        let best = meaning.filter(|own| is_one_cell(own) && !usable().any(|other| other.outranks(*own)));
        if let Some(best) = best {
            let equals = usable().filter(|other| (other.field, other.rank) == (best.field, best.rank)).count();
            ensure!(equals == 1, "the header has two columns {}; rename one", best.field.name());
            if best.field == Field::Time {
                seconds_per_unit = best.checked_seconds_per_unit(&name)?;
            }
        }
        chosen.0.push((name, best.map(|best| best.field)));
    }
    let has_velocity = chosen.has(|field| matches!(field, Field::Velocity(_)));
    let velocity = (0..3).map(|axis| Field::Velocity(Some(axis))).filter(|_| has_velocity);
    for needed in (0..3).map(|axis| Field::Position(Some(axis))).chain(velocity) {
        ensure!(chosen.has(|field| field == needed), "the header has no column {}", needed.name());
    }
    Ok((chosen, seconds_per_unit))
}
