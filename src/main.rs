//! The `bspwalk` program.

fn main() -> std::process::ExitCode {
    bspwalk::run()
}
