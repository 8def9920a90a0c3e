//! Lessons and their file. The built-in ones are `assets/lessons.json`, and `docs/class.md` describes the fields.

mod tool;

use std::path::{Path, PathBuf};
use std::sync::{Arc, LazyLock};

use anyhow::{Context, Result, bail, ensure};
use glam::DVec3;
use serde::Deserialize;
use serde::de::IgnoredAny;

pub use tool::{TOOLS, Tool};

use crate::Builder;
use crate::files::{Files, MemoryFiles, folder_of};
use crate::formats::{FileKind, LESSONS_FORMAT, Role, identify};
use crate::inspect::explain::Flight;
use crate::level::{Geometry, LevelRequest, Source, TreeChoice};
use crate::names::ByName;
use crate::solver::Faults;
use crate::text::printable;

const MAX_LESSONS: usize = 100;
const MAX_CHOICES: usize = 8;
const MAX_FLIGHTS: usize = 8;
const MAX_TEXT_CHARS: usize = 2000;
const MAX_NAME_CHARS: usize = 120;

/// A flight is run within one frame.
const MAX_FLIGHT_TICKS: usize = 600;
const MAX_COORDINATE: f64 = 1e7;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[expect(dead_code, reason = "the header has been checked already")]
struct LessonsFile {
    format: IgnoredAny,
    version: IgnoredAny,
    lessons: Vec<Lesson>,
}

#[derive(Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Lesson {
    pub title: String,
    scene: PathBuf,
    /// What `scene` names, once the file has been read.
    #[serde(skip)]
    source: Source,
    /// The file that has this lesson. `None` for a built-in one.
    #[serde(skip)]
    pub file: Option<PathBuf>,
    builder: Option<ByName<Builder>>,
    pub tool: Tool,
    pub text: String,
    pub predict: String,
    /// With none, the student types the prediction.
    #[serde(default)]
    pub choices: Vec<String>,
    /// The choice that is right.
    pub correct: Option<String>,
    pub answer: String,
    pub from: Option<DVec3>,
    pub to: Option<DVec3>,
    pub sphere: Option<DVec3>,
    #[serde(default)]
    pub flights: Vec<Flight>,
}

/// The lessons of one file, in order. There is at least one.
pub type Course = Arc<[Lesson]>;

pub static LESSONS: LazyLock<Course> = LazyLock::new(|| {
    let bytes = include_bytes!("../../../assets/lessons.json");
    parse(bytes, &MemoryFiles::default(), None).expect("the tests read this file")
});

#[derive(Clone, Debug, PartialEq)]
pub struct OpenLesson {
    pub course: Course,
    pub index: usize,
}

impl OpenLesson {
    /// `number` counts from 1. With none, it is the first lesson.
    pub fn numbered(course: Course, number: Option<usize>) -> Result<Self> {
        let number = number.unwrap_or(1);
        ensure!((1..=course.len()).contains(&number), "the lesson must be from 1 to {}", course.len());
        Ok(Self { course, index: number - 1 })
    }
}

impl std::ops::Deref for OpenLesson {
    type Target = Lesson;

    fn deref(&self) -> &Lesson {
        &self.course[self.index]
    }
}

/// An error names the file, and the place of the mistake in it.
pub fn read_course(files: &dyn Files, path: &Path) -> Result<Course> {
    let course = files.read(path, LESSONS_FORMAT.max_bytes).and_then(|bytes| parse(&bytes, files, Some(path)));
    course.with_context(|| Source::File(path.into()).to_string())
}

fn parse(bytes: &[u8], files: &dyn Files, file: Option<&Path>) -> Result<Course> {
    let LessonsFile { mut lessons, .. } = LESSONS_FORMAT.parse(bytes)?;
    ensure!((1..=MAX_LESSONS).contains(&lessons.len()), "lessons: it must have from 1 to {MAX_LESSONS} of them");
    for (index, lesson) in lessons.iter_mut().enumerate() {
        lesson.source = Source::named(files, &lesson.scene, file.map_or(Path::new(""), folder_of));
        lesson.file = file.map(PathBuf::from);
        let checked =
            lesson.check_scene(files).and_then(|()| lesson.check_numbers()).and_then(|()| lesson.clean_texts());
        if let Err(error) = checked {
            bail!("lessons[{index}].{error:#}");
        }
    }
    Ok(lessons.into())
}

impl Lesson {
    /// The classic builder gives each wall a node of its own, which is the easier tree to learn on.
    pub fn request(&self) -> LevelRequest {
        let builder = Some(self.builder.map_or(Builder::Classic, |ByName(builder)| builder));
        LevelRequest { tree: TreeChoice { builder, ..TreeChoice::default() }, ..LevelRequest::new(self.source.clone()) }
    }

    /// The faults that a flight starts with.
    pub fn faults(&self, flight: usize) -> Faults {
        let mut faults = Faults { no_carry: self.tool == Tool::Ride, ..Faults::default() };
        if let Some(flight) = self.flights.get(flight) {
            *flight.fault.switch(&mut faults) = true;
        }
        faults
    }

    /// Each error of these checks starts with its field.
    fn check_scene(&self, files: &dyn Files) -> Result<()> {
        let has_walls = match &self.source {
            Source::BuiltIn(scene) => matches!(scene.geometry, Geometry::Walls(_)),
            Source::File(path) | Source::Packed { archive: path, .. } => {
                ensure!(files.is_file(path), "scene: {} is no file, and no built-in scene has that name", self.source);
                match identify(files, path).context("scene")? {
                    FileKind::Level(reader) => reader.role == Role::Sandbox,
                    FileKind::Archive | FileKind::Setup => false,
                    _ => bail!("scene: {} is no level", self.source),
                }
            }
        };
        let has_wall_tree = has_walls && self.builder != Some(ByName(Builder::Fast));
        ensure!(
            has_wall_tree || !self.tool.needs_walls(),
            "tool: it needs a sandbox as its scene, and the classic builder"
        );
        Ok(())
    }

    fn check_numbers(&self) -> Result<()> {
        let check_point = |field: &str, point: DVec3| {
            ensure!(point.abs().max_element() <= MAX_COORDINATE, "{field}: a number is beyond ±{MAX_COORDINATE}");
            Ok(())
        };
        for (field, point) in [("from", self.from), ("to", self.to), ("sphere", self.sphere)] {
            check_point(field, point.unwrap_or_default())?;
        }
        ensure!(self.tool != Tool::Flight || !self.flights.is_empty(), "flights: the flight tool needs at least one");
        ensure!(self.tool == Tool::Flight || self.flights.is_empty(), "flights: only the flight tool has them");
        ensure!(self.flights.len() <= MAX_FLIGHTS, "flights: there are over {MAX_FLIGHTS}");
        for (index, flight) in self.flights.iter().enumerate() {
            let camera = glam::Vec3::from(flight.camera).into();
            for (field, point) in [
                ("start", flight.start),
                ("look_at", flight.look_at),
                ("velocity", flight.velocity.into()),
                ("camera", camera),
            ] {
                check_point(&format!("flights[{index}].{field}"), point)?;
            }
            ensure!(camera.z > 0.0, "flights[{index}].camera: its distance, the third number, must be above 0");
            let has_ticks = (1..=MAX_FLIGHT_TICKS).contains(&flight.ticks);
            ensure!(has_ticks, "flights[{index}].ticks: it must be from 1 to {MAX_FLIGHT_TICKS}");
        }
        Ok(())
    }

    fn clean_texts(&mut self) -> Result<()> {
        ensure!(self.choices.len() <= MAX_CHOICES, "choices: there are over {MAX_CHOICES}");
        let is_a_choice = self.correct.as_ref().is_none_or(|correct| self.choices.contains(correct));
        ensure!(is_a_choice, "correct: it must be one of the choices, letter for letter");
        let long = [("text", &mut self.text), ("predict", &mut self.predict), ("answer", &mut self.answer)];
        let short = [("title", &mut self.title)]
            .into_iter()
            .chain(self.choices.iter_mut().chain(&mut self.correct).map(|choice| ("choices", choice)))
            .chain(self.flights.iter_mut().map(|flight| ("flights: name", &mut flight.name)));
        let limited =
            long.into_iter().map(|text| (text, MAX_TEXT_CHARS)).chain(short.map(|text| (text, MAX_NAME_CHARS)));
        for ((field, text), most) in limited {
            ensure!(
                (1..=most).contains(&text.trim().chars().count()),
                "{field}: it must have from 1 to {most} characters"
            );
            *text = text.trim().lines().map(printable).collect::<Vec<_>>().join("\n");
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const VERSION_1: &str = include_str!("../../../tests/fixtures/course-v1.lessons.json");

    fn read(text: &str) -> Result<Course> {
        let files = MemoryFiles::default()
            .with("class/week.json", text.as_bytes().to_vec())
            .with("class/room-v1.sandbox.json", include_bytes!("../../../tests/fixtures/room-v1.sandbox.json"));
        read_course(&files, Path::new("class/week.json"))
    }

    #[test]
    fn version_1_is_read_with_its_scene_beside_it_and_its_text_made_safe() {
        let course = read(&VERSION_1.replace("A room", "A \\u001b room")).unwrap();
        assert_eq!(course[0].source, Source::File("class/room-v1.sandbox.json".into()));
        assert_eq!(course[0].title, "A \\u{1b} room");
        assert!(course[1].faults(0).no_substeps);
    }

    #[test]
    fn a_mistake_is_refused_by_its_place() {
        for (right, wrong, expected) in [
            ("\"cells\"", "\"cell\"", "week.json: lessons[0].tool: unknown variant `cell`"),
            ("\"answer\": \"It", "\"anser\": \"It", "lessons[1].anser: unknown field"),
            ("room-v1.sandbox.json", "rom.json", "lessons[0].scene: class/rom.json is no file"),
            ("room-v1.sandbox.json", "week.json", "lessons[0].scene: class/week.json is no level"),
            ("room-v1.sandbox.json", "spike", "lessons[0].tool: it needs a sandbox"),
            ("\"correct\": \"1\"", "\"correct\": \"one\"", "lessons[0].correct: it must be one of the choices"),
            ("\"A room\"", "\" \"", "lessons[0].title: it must have from 1"),
            ("[0, 1, 0]", "[0, 1e300, 0]", "lessons[0].from: a number is beyond"),
            ("[0, 1, 0]", "[0, 1]", "lessons[0].from: invalid length 2"),
            ("no-substeps", "none", "lessons[1].flights[0].fault: unknown variant `none`"),
            ("\"ticks\": 5", "\"ticks\": 5000", "lessons[1].flights[0].ticks: it must be from 1 to 600"),
            ("\"A room\",", "\"A room\"", "at line 4"),
        ] {
            let message = format!("{:#}", read(&VERSION_1.replace(right, wrong)).unwrap_err());
            assert!(message.contains(expected), "{message}");
        }
    }
}
