//! The command line that opens the same view again.

use std::path::Path;

use crate::level::{Basis, Level, Viewpoint, format_point};
use crate::names::Named;
use crate::sim::Mode;
use crate::text::printable;

/// `opened` is the path of the level or of its setup. The words are quoted for a POSIX shell.
pub fn command_line(opened: &Path, level: &Level, view: Viewpoint, mode: Mode) -> String {
    // A control character would act as a key when it is pasted, even between quotes.
    let name = printable(&opened.to_string_lossy());
    let mut line = format!("bspwalk {}", shlex::try_quote(&name).unwrap_or_default());
    if level.up_basis != Basis::Stated {
        line += &format!(" --up {:?}", level.frame.up).to_lowercase();
    }
    if level.scale_basis != Basis::Stated {
        line += &format!(" --scale {}", level.frame.scale);
    }
    line + &format!(" --mode {} --eye {} --look-at {}", mode.name(), format_point(view.eye), format_point(view.look_at))
}

#[cfg(test)]
mod tests {
    use glam::dvec3;

    use glam::DVec3;

    use super::*;

    #[test]
    fn odd_name_stays_one_word() {
        let level = Level { up_basis: Basis::Guessed, scale_basis: Basis::Stated, ..Level::built_in("spike") };
        let view = Viewpoint { eye: dvec3(-1.5, 2.0, 0.0), look_at: DVec3::ONE };
        let name = "/maps/it's $(late); ok.obj";
        let words = shlex::split(&command_line(Path::new(name), &level, view, Mode::Walk)).unwrap();
        assert_eq!(words, ["bspwalk", name, "--up", "y", "--mode", "walk", "--eye", "-1.5,2,0", "--look-at", "1,1,1"]);
    }
}
