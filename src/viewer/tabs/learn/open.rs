//! The commands that open a lesson or the sandbox.

use super::command::LearnCommand;
use super::lessons::{Course, OpenLesson};
use crate::level::{BuiltIn, LevelRequest, Source};
use crate::viewer::command::{Command, TabId};
use crate::viewer::sandbox::SandboxCommand;

/// Opens the lesson's scene, and then begins the lesson in the Learn tab.
pub fn open_lesson(course: &Course, index: usize) -> Command {
    let (request, then) = lesson_load(OpenLesson { course: course.clone(), index });
    Command::Load { request, then }
}

/// The lesson's scene, and the commands that begin the lesson once that is open.
pub fn lesson_load(lesson: OpenLesson) -> (LevelRequest, Vec<Command>) {
    (lesson.request(), vec![Command::switch_tab(TabId::Learn), Command::learn(LearnCommand::BeginLesson(lesson))])
}

/// The sandbox comes back as it was last drawn.
pub fn open_sandbox() -> Command {
    let scene = BuiltIn::named("sandbox").expect("the tests open it");
    Command::Load {
        request: LevelRequest::new(Source::BuiltIn(scene)),
        then: vec![Command::sandbox(SandboxCommand::Resume)],
    }
}
