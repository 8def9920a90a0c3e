//! Which key does what. The help panel is made from the same tables.

use std::collections::HashSet;

use glam::Vec3;
use winit::keyboard::{Key, KeyCode};

use super::command::{Activity, Command, Switch};
use super::session::{RewindCommand, StudyCommand};

/// The controls that are held or moved, for the help panel.
const STEERING: &[(&str, &str)] = &[
    ("Click", "Capture the mouse, to look around"),
    ("Esc", "Free the mouse, to use the panels"),
    ("W A S D, arrows", "Move"),
    ("Space, E", "Up, or jump"),
    ("C, Q", "Down, or crouch"),
    ("Shift", "Faster, while held"),
    ("Wheel", "Change the speed"),
    ("Right click", "Pin what is picked; the last two stay"),
];

const ORBITING: &[(&str, &str)] =
    &[("Drag", "Circle around"), ("Wheel", "Zoom"), ("W A S D", "Move yourself"), ("Click", "Select the node")];

pub struct Shortcut {
    /// As printed on the keys.
    pub names: &'static [&'static str],
    pub about: &'static str,
    pub command: Command,
}

const fn shortcut(names: &'static [&'static str], about: &'static str, command: Command) -> Shortcut {
    Shortcut { names, about, command }
}

/// Those that work whatever the user is doing.
pub static SHORTCUTS: &[Shortcut] = &[
    shortcut(&["P"], "Pause and inspect, or resume from the cursor", Command::TogglePause),
    shortcut(&["L"], "Learn: the tree and the lessons", Command::SetActivity(Activity::Learn)),
    shortcut(&["O"], "Open a file", Command::Browse),
    shortcut(&["G"], "Wireframe", Command::Toggle(Switch::Wireframe)),
    shortcut(&["H"], "Hide or show the panels", Command::Toggle(Switch::Panels)),
    shortcut(&["F11"], "Full screen", Command::Toggle(Switch::FullScreen)),
    shortcut(&["F12"], "Save a screenshot", Command::Screenshot),
    shortcut(&["F1"], "This help", Command::Toggle(Switch::Help)),
];

static WALKING: &[Shortcut] = &[
    shortcut(&["R", "Home"], "Back to the spawn", Command::Respawn),
    shortcut(&["T"], "Go to what is picked", Command::GoToPick),
    shortcut(&["M"], "Fly, walk or noclip", Command::NextMode),
    shortcut(&["V"], "Third-person view", Command::Toggle(Switch::ThirdPerson)),
];

static INSPECTING: &[Shortcut] = &[
    shortcut(&["Left"], "One tick back", Command::Rewind(RewindCommand::StepTicks(-1))),
    shortcut(&["Right"], "One tick on", Command::Rewind(RewindCommand::StepTicks(1))),
    shortcut(&["Up"], "The row before, in the tick", Command::Rewind(RewindCommand::StepRows(-1))),
    shortcut(&["Down"], "The next row", Command::Rewind(RewindCommand::StepRows(1))),
    shortcut(&["Space"], "Play or stop", Command::Rewind(RewindCommand::TogglePlay)),
    shortcut(&["N"], "The next tick that looks wrong", Command::Rewind(RewindCommand::NextMark)),
];

static LEARNING: &[Shortcut] = &[
    shortcut(&["Left", "PageUp"], "One step back", Command::Study(StudyCommand::StepBy(-1))),
    shortcut(&["Right", "PageDown"], "One step on", Command::Study(StudyCommand::StepBy(1))),
    shortcut(&["Up"], "The parent node", Command::Study(StudyCommand::GoToParent)),
    shortcut(&["F"], "The front child", Command::Study(StudyCommand::GoToFront)),
    shortcut(&["B"], "The back child", Command::Study(StudyCommand::GoToBack)),
];

/// An activity's own controls: those that are held or moved, and its shortcuts.
pub fn controls_of(activity: Activity) -> (&'static [(&'static str, &'static str)], &'static [Shortcut]) {
    match activity {
        Activity::Walk => (STEERING, WALKING),
        Activity::Inspect => (&ORBITING[..2], INSPECTING),
        Activity::Learn => (ORBITING, LEARNING),
    }
}

/// A shortcut goes by the key's label. On a layout with no Latin letters it goes by its position.
pub fn command_for(label: &Key, position: KeyCode, activity: Activity) -> Option<Command> {
    let name = match label {
        Key::Character(text) if text.is_ascii() => text.to_uppercase(),
        Key::Named(named) => format!("{named:?}").replace("Arrow", ""),
        _ => format!("{position:?}").replace("Key", ""),
    };
    let mut shortcuts = controls_of(activity).1.iter().chain(SHORTCUTS);
    shortcuts.find(|shortcut| shortcut.names.contains(&name.as_str())).map(|shortcut| shortcut.command.clone())
}

/// Where the held keys lead.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Steering {
    /// Right, up and forward, each from -1 to 1.
    pub way: Vec3,
    pub is_fast: bool,
}

/// The steering keys that are down. They go by position, so WASD is ZQSD on a French keyboard.
#[derive(Default)]
pub struct HeldKeys {
    down: HashSet<KeyCode>,
    /// Pressed since the last tick. A tap between two slow frames must not be lost.
    unused: HashSet<KeyCode>,
}

const FORWARD: &[KeyCode] = &[KeyCode::KeyW, KeyCode::ArrowUp];
const BACK: &[KeyCode] = &[KeyCode::KeyS, KeyCode::ArrowDown];
const LEFT: &[KeyCode] = &[KeyCode::KeyA, KeyCode::ArrowLeft];
const RIGHT: &[KeyCode] = &[KeyCode::KeyD, KeyCode::ArrowRight];
const UP: &[KeyCode] = &[KeyCode::Space, KeyCode::KeyE];
const DOWN: &[KeyCode] = &[KeyCode::KeyC, KeyCode::KeyQ];
const FASTER: &[KeyCode] = &[KeyCode::ShiftLeft, KeyCode::ShiftRight];

impl HeldKeys {
    /// Returns whether the key steers.
    pub fn press(&mut self, key: KeyCode) -> bool {
        let steers = [FORWARD, BACK, LEFT, RIGHT, UP, DOWN, FASTER].iter().any(|keys| keys.contains(&key));
        self.down.extend(steers.then_some(key));
        self.unused.extend(steers.then_some(key));
        steers
    }

    pub fn release(&mut self, key: KeyCode) {
        self.down.remove(&key);
    }

    pub fn release_all(&mut self) {
        *self = Self::default();
    }

    /// Call once a tick has used the steering.
    pub fn mark_used(&mut self) {
        self.unused.clear();
    }

    pub fn steering(&self) -> Steering {
        let held = |keys: &[KeyCode]| keys.iter().any(|key| self.down.contains(key) || self.unused.contains(key));
        let axis = |more, less| f32::from(held(more)) - f32::from(held(less));
        Steering { way: Vec3::new(axis(RIGHT, LEFT), axis(UP, DOWN), axis(FORWARD, BACK)), is_fast: held(FASTER) }
    }
}

#[cfg(test)]
mod tests {
    use winit::keyboard::NamedKey;

    use super::*;

    #[test]
    fn two_keys_for_one_way_do_not_add_up_or_release_each_other() {
        let mut keys = HeldKeys::default();
        assert!(keys.press(KeyCode::KeyW) && keys.press(KeyCode::ArrowUp) && !keys.press(KeyCode::KeyH));
        assert_eq!(keys.steering().way, Vec3::Z);
        keys.release(KeyCode::KeyW);
        keys.mark_used();
        assert_eq!(keys.steering().way, Vec3::Z);
    }

    #[test]
    fn tap_lasts_until_a_tick_has_used_it() {
        let mut keys = HeldKeys::default();
        keys.press(KeyCode::KeyD);
        keys.release(KeyCode::KeyD);
        assert_eq!(keys.steering().way, Vec3::X);
        keys.mark_used();
        assert_eq!(keys.steering().way, Vec3::ZERO);
    }

    #[test]
    fn shortcuts_follow_the_label_or_else_the_position() {
        let next_mode = Some(Command::NextMode);
        assert_eq!(command_for(&Key::Character("m".into()), KeyCode::Semicolon, Activity::Walk), next_mode);
        assert_eq!(command_for(&Key::Character("ь".into()), KeyCode::KeyM, Activity::Walk), next_mode);
        assert_eq!(command_for(&Key::Named(NamedKey::Home), KeyCode::Home, Activity::Walk), Some(Command::Respawn));
    }
}
