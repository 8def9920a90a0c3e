//! What the document can be asked to do, and how it tells the other parts that the level has changed.

use std::path::PathBuf;

use crate::BuildOptions;
use crate::entity::Role;
use crate::formats::CollisionRules;
use crate::level::{Level, Viewpoint};
use crate::mesh::{GameMode, Up};
use crate::setup::NamedView;
use crate::verify::PathOptions;

#[derive(Clone, Debug, PartialEq)]
pub enum DocumentCommand {
    Rebuild(BuildOptions),
    CancelRebuild,
    SaveTree(PathBuf),
    SetUp(Up),
    /// In metres for each of the file's units.
    SetScale(f64),
    /// For the objects and materials of these names.
    SetSolid(Vec<String>, bool),
    SetVisible(Vec<String>, bool),
    /// These two read the level again.
    SetCollision(CollisionRules),
    SetGameMode(GameMode),
    /// For the objects of this name. It reads the level again too.
    SetRole(String, Role),
    /// `None` goes back to the spawn that is found.
    SetStart(Option<Viewpoint>),
    SetPathOptions(PathOptions),
    AddView(NamedView),
    /// Replaces the view at this index, or removes it.
    SetView(usize, Option<NamedView>),
    /// Prepares the mesh for drawing again, for a renderer that has lost it.
    ResendMesh,
}

/// Says how the open level has changed. Each part of the viewer answers it in its `on_level_change`.
pub struct LevelChange {
    pub kind: ChangeKind,
    /// The level as it was before.
    pub old: Level,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ChangeKind {
    /// The same mesh has a new tree, in which other triangles may be solid.
    Rebuilt,
    /// The file was read again, or a sandbox's walls were edited. The triangles and the origin may differ, but the up axis and the unit do not.
    Reloaded,
    /// The up axis or the unit has changed.
    Reframed,
    /// Another level was opened.
    Replaced,
}

impl LevelChange {
    /// Whether only the tree's planes differ in `new`, so that every query has the same answer as before.
    pub fn is_only_the_tree(&self, new: &Level) -> bool {
        self.kind == ChangeKind::Rebuilt && self.old.excluded == new.excluded
    }

    /// Whether the user has changed what is solid, and not the level's file.
    pub fn is_a_switch_of_solids(&self, new: &Level) -> bool {
        self.old.read_options != new.read_options
            || self.old.setup_roles != new.setup_roles
            || (self.kind == ChangeKind::Rebuilt && self.old.excluded != new.excluded)
    }
}
