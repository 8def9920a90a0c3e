use egui::Ui;

use crate::bsp::NodeId;
use crate::viewer::command::Command;
use crate::viewer::tab_command::{LearnCommand, LearnOptions};
use crate::viewer::widgets::button;

/// What the Learn tab's panels ask for in one frame.
pub struct Edits<'a> {
    /// A copy of the tab's options, which the panels change in place.
    pub options: LearnOptions,
    pub hovered: Option<NodeId>,
    pub commands: &'a mut Vec<Command>,
}

impl Edits<'_> {
    pub fn push(&mut self, command: LearnCommand) {
        self.commands.push(Command::learn(command));
    }

    pub fn button(&mut self, ui: &mut Ui, name: &str, about: &str, command: LearnCommand) {
        if button(ui, name, about) {
            self.push(command);
        }
    }

    pub fn select(&mut self, node: NodeId) {
        self.options = self.options.with_selected(node);
    }
}
