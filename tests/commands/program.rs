//! Runs the program in a folder of its own.

use std::io::Write;
use std::process::{Command, Output, Stdio};

use serde_json::Value;

/// A floor of 10 by 10 with one corner a million units from the origin.
pub const FAR_FLOOR: &str = "v 1000000 5 0\nv 1000000 5 10\nv 1000010 5 10\nv 1000010 5 0\nf 1 2 3 4\n";

pub struct Folder(tempfile::TempDir);

impl Folder {
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.0.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(path, contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        std::fs::read(self.0.path().join(name)).unwrap()
    }

    pub fn list(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.0.path().join(folder)).unwrap();
        let mut names: Vec<String> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    pub fn make_read_only(&self, name: &str) {
        let path = self.0.path().join(name);
        let mut permissions = std::fs::metadata(&path).unwrap().permissions();
        permissions.set_readonly(true);
        std::fs::set_permissions(path, permissions).unwrap();
    }

    /// A command that runs the program in this folder with no display. `line` is split at its spaces into
    /// arguments.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_bspwalk"));
        command.args(line.split_whitespace()).current_dir(&self.0).env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY");
        command.env("BSPWALK_SETTINGS", "settings.json");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        command
    }

    pub fn run(&self, line: &str, input: &str) -> Output {
        let mut child = self.command(line).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
        child.wait_with_output().unwrap()
    }

    /// Expects success, and returns the lines of JSON.
    pub fn json(&self, line: &str, input: &str) -> Vec<Value> {
        let output = self.run(line, input);
        assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }

    /// Expects an exit code, and a message that holds each of `words`.
    pub fn expect_failure(&self, code: i32, line: &str, input: &str, words: &[&str]) {
        let output = self.run(line, input);
        let message = String::from_utf8_lossy(&output.stderr);
        assert_eq!(output.status.code(), Some(code), "{line}: {message}");
        for word in words {
            assert!(message.contains(word), "{line}: {word:?} is not in {message}");
        }
        assert!(!message.contains('\x1b'), "{line}: an escape code is in {message:?}");
    }

    pub fn expect_refusal(&self, line: &str, words: &[&str]) {
        self.expect_failure(2, line, "", words);
    }
}

pub fn assert_near(value: &Value, expected: [f64; 3]) {
    let actual: [f64; 3] = serde_json::from_value(value.clone()).unwrap();
    assert!(actual.iter().zip(expected).all(|(a, e)| (a - e).abs() < 1e-4), "{actual:?} is not {expected:?}");
}
