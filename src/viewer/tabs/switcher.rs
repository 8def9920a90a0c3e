//! The open tabs, and which one is active.

use super::tab::{Tab, TabContext, TabKind};
use super::{check, inspect, learn, play};
use crate::viewer::document::LevelChange;
use crate::viewer::tab_command::{Replay, TabId};

pub fn kind(id: TabId) -> &'static TabKind {
    match id {
        TabId::Play => &play::KIND,
        TabId::Check => &check::KIND,
        TabId::Inspect => &inspect::KIND,
        TabId::Learn => &learn::KIND,
    }
}

pub struct Tabs {
    active: Box<dyn Tab>,
    background: Vec<Box<dyn Tab>>,
    /// It covers the active tab. It has its own ticks and never touches the player's, so closing it undoes nothing.
    watch: Option<Box<dyn Tab>>,
}

impl Default for Tabs {
    fn default() -> Self {
        Self { active: Box::new(play::PlayTab::default()), background: Vec::new(), watch: None }
    }
}

impl Tabs {
    pub fn active(&self) -> &dyn Tab {
        self.watch.as_ref().unwrap_or(&self.active).as_ref()
    }

    pub fn active_mut(&mut self) -> &mut dyn Tab {
        self.watch.as_mut().unwrap_or(&mut self.active).as_mut()
    }

    /// The active tab, if it has this type.
    #[cfg(any(test, feature = "cli"))]
    pub fn active_as<T: Tab>(&self) -> Option<&T> {
        (self.active() as &dyn std::any::Any).downcast_ref()
    }

    /// The open tab of this type, active or not.
    pub fn find<T: Tab>(&self) -> Option<&T> {
        let mut open = std::iter::once(&self.active).chain(&self.background);
        open.find_map(|tab| (tab.as_ref() as &dyn std::any::Any).downcast_ref())
    }

    pub fn watch(&mut self, replay: Replay, context: &TabContext) {
        self.watch = Some(Box::new(inspect::InspectTab::watching(replay, context)));
    }

    pub fn switch(&mut self, to: TabId, context: &mut TabContext) {
        self.watch = None;
        if to == self.active.id() {
            return;
        }
        let stays_open = self.active.is_valid(context.play) && self.active.leave(context);
        let next = match self.background.iter().position(|tab| tab.id() == to) {
            Some(index) => {
                let mut tab = self.background.remove(index);
                tab.reenter(context);
                tab
            }
            None => (kind(to).open)(context),
        };
        let left = std::mem::replace(&mut self.active, next);
        if stays_open {
            self.background.push(left);
        }
        self.background.retain(|tab| tab.is_valid(context.play));
    }

    pub fn on_level_change(&mut self, change: &LevelChange, context: &mut TabContext) {
        if !change.is_only_the_tree(&context.document.level) {
            self.watch = None;
        }
        self.background.retain(|tab| tab.is_valid(context.play));
        if !self.active.is_valid(context.play) {
            self.switch(TabId::Play, context);
        }
        for tab in std::iter::once(&mut self.active).chain(&mut self.background) {
            tab.on_level_change(change, context);
        }
    }
}
