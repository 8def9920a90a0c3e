//! The tree that the map and the diagram show. It is the level's, unless one is being built or tried.

use crate::inspect::navigator::TreeNavigator;
use crate::inspect::walls::Cells;
use crate::level::Level;

pub struct ShownTree {
    pub navigator: TreeNavigator,
    /// Empty unless it is a tree of walls.
    pub cells: Cells,
    /// Whether its nodes are those of the level's tree, so that they can be hovered and selected.
    pub is_level_tree: bool,
}

impl ShownTree {
    pub fn new(level: &Level, navigator: TreeNavigator) -> Self {
        let plan = level.floor_plan().filter(|_| navigator.has_walls());
        Self {
            cells: plan.map(|plan| Cells::of(&navigator, plan)).unwrap_or_default(),
            is_level_tree: std::sync::Arc::ptr_eq(&navigator.tree, &level.tree),
            navigator,
        }
    }
}
