//! What a log can say, and the names that games give it. A table's columns and JSON's keys have the same.

use anyhow::{Result, anyhow};

use crate::text::quoted;

/// A word that may follow the name of a time, and how many seconds that unit has. A longer word comes before its own end.
const TIME_UNITS: [(&[&str], f64); 4] = [
    (&["milliseconds", "millisecond", "millis", "msecs", "msec", "ms"], 1e-3),
    (&["microseconds", "microsecond", "micros", "usecs", "usec", "us", "µs", "μs"], 1e-6),
    (&["nanoseconds", "nanosecond", "nanos", "nsecs", "nsec", "ns"], 1e-9),
    (&["seconds", "second", "secs", "sec", "s"], 1.0),
];

const TIMES: [&str; 9] = ["time", "", "t", "timestamp", "elapsed", "elapsedtime", "gametime", "simtime", "ticks"];

/// What may stand before the axis of a position or of a velocity, or alone for the whole vector. The first is preferred.
const POSITIONS: [&str; 9] =
    ["", "position", "pos", "p", "location", "loc", "globalposition", "worldposition", "translation"];
const VELOCITIES: [&str; 9] =
    ["askedvelocity", "asked", "desiredvelocity", "wishvelocity", "v", "velocity", "vel", "linearvelocity", "speed"];

const WORDS: [(Field, &[&str]); 7] = [
    (Field::Grounded, &["grounded", "onground", "onfloor", "movingonground", "ground", "supported"]),
    (Field::Crouched, &["crouched", "crouching", "crouch", "ducked", "ducking"]),
    (Field::Teleport, &["teleport", "teleported", "respawn", "respawned"]),
    (Field::Platform, &["platform", "riding", "rideson", "onplatform", "movingplatform"]),
    (Field::Pushed, &["pushed", "forced", "blocked", "carried"]),
    (Field::Mode, &["mode", "movementmode"]),
    (Field::SphereRadius, &["sphereradius"]),
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Field {
    Time,
    /// One axis or, in JSON, all three.
    Position(Option<usize>),
    Velocity(Option<usize>),
    Grounded,
    Crouched,
    Teleport,
    Platform,
    Pushed,
    Mode,
    SphereRadius,
}

/// What a name stands for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Meaning {
    pub field: Field,
    /// Of two names for one field, the one with the lower rank is used.
    pub rank: usize,
    /// Of a time. `None` if the name gives a unit that is not known.
    pub seconds_per_unit: Option<f64>,
}

impl Field {
    /// The name that the docs give it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Time => "time",
            Self::Position(axis) => axis.map_or("position", |axis| ["x", "y", "z"][axis]),
            Self::Velocity(axis) => axis.map_or("velocity", |axis| ["vx", "vy", "vz"][axis]),
            Self::SphereRadius => "sphere_radius",
            other => WORDS.iter().find(|(field, _)| *field == other).map_or("", |(_, words)| words[0]),
        }
    }
}

/// Letter case, punctuation, a leading "is" and a unit in brackets make no difference.
pub fn meaning_of(name: &str) -> Option<Meaning> {
    let letters = |text: &str| text.chars().filter(|c| c.is_alphanumeric()).collect::<String>().to_lowercase();
    let (key, unit) = name.split_once(['(', '[']).unwrap_or((name, ""));
    let (key, unit) = (letters(key), letters(unit));
    let meaning = |field, rank| Meaning { field, rank, seconds_per_unit: Some(1.0) };
    let (stem, axis) = match ["x", "y", "z"].iter().position(|axis| key.ends_with(axis)) {
        Some(axis) if !VELOCITIES.contains(&&*key) => (&key[..key.len() - 1], Some(axis)),
        _ => (&*key, None),
    };
    let rank_in = |names: &[&str], name: &str| names.iter().position(|known| *known == name);
    let flag = key.strip_prefix("bis").or(key.strip_prefix("is")).unwrap_or(&key);
    (rank_in(&POSITIONS, stem).filter(|_| !key.is_empty()).map(|rank| meaning(Field::Position(axis), rank)))
        .or(rank_in(&VELOCITIES, stem).filter(|_| key != "speed").map(|rank| meaning(Field::Velocity(axis), rank)))
        .or(WORDS.iter().find_map(|(field, words)| Some(meaning(*field, rank_in(words, flag)?))))
        .or_else(|| meaning_as_a_time(&key, &unit))
}

fn meaning_as_a_time(key: &str, unit: &str) -> Option<Meaning> {
    let time = |rank, seconds_per_unit| Meaning { field: Field::Time, rank, seconds_per_unit };
    let mut units = TIME_UNITS.iter().flat_map(|(words, seconds)| words.iter().map(|word| (*word, *seconds)));
    // Alone, `ticks` counts steps, and `s` could be anything.
    if let Some(rank) = TIMES.iter().position(|name| *name == key).filter(|_| !matches!(key, "" | "ticks")) {
        let seconds =
            if unit.is_empty() { Some(1.0) } else { units.find(|(word, _)| *word == unit).map(|(_, seconds)| seconds) };
        return Some(time(2 * rank, seconds));
    }
    units.filter(|_| !matches!(key, "s" | "ticks")).find_map(|(word, seconds)| {
        let stem = key.strip_suffix(word)?;
        let rank = TIMES.iter().position(|name| *name == stem.strip_suffix("in").unwrap_or(stem))?;
        Some(time(2 * rank + 1, Some(seconds)))
    })
}

impl Meaning {
    /// Whether both say the same thing, and this one is used.
    pub fn outranks(self, other: Self) -> bool {
        let is_a_rival = match (self.field, other.field) {
            (Field::Position(own), Field::Position(its)) | (Field::Velocity(own), Field::Velocity(its)) => {
                own == its || own.is_none() || its.is_none()
            }
            (own, its) => own == its,
        };
        is_a_rival && self.rank < other.rank
    }

    pub fn checked_seconds_per_unit(self, name: &str) -> Result<f64> {
        self.seconds_per_unit.ok_or_else(|| anyhow!("the unit of {} is not known; write s, ms, us or ns", quoted(name)))
    }
}

/// The names that a log has, in its own order, each with the field that it is used for.
#[derive(Clone, Debug, Default)]
pub struct Names(pub Vec<(String, Option<Field>)>);

impl Names {
    pub fn has(&self, is_it: impl Fn(Field) -> bool) -> bool {
        self.0.iter().any(|(_, field)| field.is_some_and(&is_it))
    }

    /// As in `Used: "Time (ms)" as time, x, y, z. Not used: "hp".`
    pub fn describe(&self) -> String {
        const MAX_UNUSED: usize = 8;
        let used = self.0.iter().filter_map(|(name, field)| {
            let usual = (*field)?.name();
            Some(if name == usual { usual.into() } else { format!("{} as {usual}", quoted(name)) })
        });
        let unused = self.0.iter().filter(|(name, field)| field.is_none() && !name.is_empty());
        let mut unused: Vec<String> = unused.take(MAX_UNUSED + 1).map(|(name, _)| quoted(name)).collect();
        if let Some(last) = unused.get_mut(MAX_UNUSED) {
            *last = "and more".into();
        }
        let unused = if unused.is_empty() { String::new() } else { format!(" Not used: {}.", unused.join(", ")) };
        format!("Used: {}.{unused}", used.collect::<Vec<String>>().join(", "))
    }
}
