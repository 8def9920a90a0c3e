//! The keys that give commands. The help panel is made from the same tables.

use winit::keyboard::{Key, KeyCode};

use super::command::{Command, WorkspaceCommand};
use super::tab_command::TabId;
use super::view::ViewCommand;

pub struct Shortcut {
    /// As printed on the keys.
    pub keys: &'static [&'static str],
    pub about: &'static str,
    pub command: Command,
    /// Whether holding the key down gives the command again and again.
    pub repeats: bool,
}

impl Shortcut {
    pub const fn once(keys: &'static [&'static str], about: &'static str, command: Command) -> Self {
        Self { keys, about, command, repeats: false }
    }

    pub const fn repeating(keys: &'static [&'static str], about: &'static str, command: Command) -> Self {
        Self { keys, about, command, repeats: true }
    }
}

/// These work in every tab.
pub static GLOBAL_SHORTCUTS: &[Shortcut] = &[
    Shortcut::once(
        &["P"],
        "Pause and inspect, or resume from the cursor",
        Command::Workspace(WorkspaceCommand::ToggleTab(TabId::Inspect)),
    ),
    Shortcut::once(&["K"], "Check: falls, traps and near misses", Command::switch_tab(TabId::Check)),
    Shortcut::once(&["L"], "Learn: the tree and the lessons", Command::switch_tab(TabId::Learn)),
    Shortcut::once(&["O"], "Open a file", Command::Browse),
    Shortcut::once(&["G"], "Wireframe", Command::View(ViewCommand::ToggleWireframe)),
    Shortcut::once(&["Y"], "Clay view", Command::View(ViewCommand::ToggleClay)),
    Shortcut::once(&["U"], "Collision view: only what is solid", Command::View(ViewCommand::ToggleCollision)),
    Shortcut::once(&["H"], "Hide or show the panels", Command::View(ViewCommand::TogglePanels)),
    Shortcut::once(&["F11"], "Full screen", Command::View(ViewCommand::ToggleFullScreen)),
    Shortcut::once(&["F12"], "Save a screenshot", Command::Screenshot),
    Shortcut::once(&["F1"], "This help", Command::View(ViewCommand::ToggleHelp)),
];

/// Looks through a tab's `own` shortcuts, and then the global ones.
///
/// A shortcut goes by the key's label. On a layout with no Latin letters it goes by the key's position.
pub fn find_shortcut(label: &Key, position: KeyCode, own: &'static [Shortcut]) -> Option<&'static Shortcut> {
    let name = match label {
        Key::Character(text) if text.is_ascii() => text.to_uppercase(),
        Key::Named(named) => format!("{named:?}").replace("Arrow", ""),
        _ => format!("{position:?}").replace("Key", ""),
    };
    own.iter().chain(GLOBAL_SHORTCUTS).find(|shortcut| shortcut.keys.contains(&name.as_str()))
}

#[cfg(test)]
mod tests {
    use winit::keyboard::NamedKey;

    use super::*;

    #[test]
    fn shortcuts_follow_the_label_or_else_the_position() {
        let command = |label, position| find_shortcut(&label, position, &[]).map(|shortcut| &shortcut.command);
        assert_eq!(command(Key::Character("o".into()), KeyCode::KeyS), Some(&Command::Browse));
        assert_eq!(command(Key::Character("щ".into()), KeyCode::KeyO), Some(&Command::Browse));
        assert_eq!(command(Key::Named(NamedKey::F12), KeyCode::F12), Some(&Command::Screenshot));
    }
}
