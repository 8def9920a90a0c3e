//! From what is open to a link.

use std::path::Path;

use anyhow::{Context, Result};

use super::{Link, LinkedView};
use crate::level::{Source, Viewpoint};
use crate::viewer::command::TabId;
use crate::viewer::document::Document;
use crate::viewer::tabs::learn::{LearnTab, OpenLesson};
use crate::viewer::workspace::Workspace;

/// `opened` is what the user has named: the level, or its setup or recording. `address_of` gives the address that a
/// file came from. It fails if the link would need a file that is only on this machine.
pub fn link_to(workspace: &Workspace, opened: &Source, address_of: impl Fn(&Path) -> Option<String>) -> Result<Link> {
    let document = &workspace.document;
    let learn = workspace.tabs.find::<LearnTab>().map(|tab| &tab.state);
    let lesson = learn.and_then(|state| state.lesson.as_ref());
    let address = |path: &Path| {
        address_of(path).with_context(|| {
            let name = Source::File(path.into()).title();
            format!("{name} is only on this machine. Put it on a web server, and type its address into Open, in the File panel")
        })
    };
    let plan = document.level.floor_plan();
    let mut link = match (lesson, opened) {
        (Some(lesson), _) => {
            let file = lesson.file.as_deref().map(address).transpose()?;
            Link { file, lesson: Some(lesson.index + 1), ..Link::default() }
        }
        (None, Source::BuiltIn(scene)) => Link { scene: Some(scene), ..Link::default() },
        // A sandbox needs no file, since the link can hold its walls.
        (None, Source::File(path)) if plan.is_some() && address_of(path).is_none() => {
            Link { walls: plan.cloned(), ..Link::default() }
        }
        (None, Source::File(path)) => Link { file: Some(address(path)?), ..Link::default() },
        (None, Source::Packed { archive, entry }) => {
            Link { file: Some(address(archive)?), entry: Some(entry.clone()), ..Link::default() }
        }
    };
    // The file at an address keeps its first walls, whatever has been drawn and saved under its name since.
    if document.has_drawn_walls || (lesson.is_none() && link.file.is_some()) {
        link.walls = plan.cloned();
    }
    add_choices(&mut link, document, lesson);
    link.progress = learn.map(|state| state.progress()).unwrap_or_default();
    link.view = view_of(workspace, lesson.is_some() || plan.is_some());
    Ok(link)
}

/// What the user has chosen for the frame and the tree.
fn add_choices(link: &mut Link, document: &Document, lesson: Option<&OpenLesson>) {
    let setup = document.setup();
    link.up = setup.up;
    link.scale = setup.scale;
    if lesson.is_none_or(|lesson| lesson.request().tree != document.tree_choice()) {
        link.tree = document.tree_choice();
    }
}

/// A lesson and a sandbox open in the Learn tab, which then has a camera of its own.
fn view_of(Workspace { document, play, tabs, .. }: &Workspace, opens_in_learn: bool) -> LinkedView {
    let tab = match tabs.active().id() {
        TabId::Learn if opens_in_learn => return LinkedView::default(),
        // The link holds no history to inspect.
        TabId::Play | TabId::Inspect => opens_in_learn.then_some(TabId::Play),
        other => Some(other),
    };
    let frame = &document.level.frame;
    let Viewpoint { eye, look_at } = Viewpoint::of(play.player.pose(&document.level), frame);
    LinkedView { tab, mode: Some(play.bodies().mode), name: None, eye: Some(eye), look_at: Some(look_at) }
}
