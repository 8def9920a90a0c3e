//! Drives the real window with xdotool, and follows it in the program's debug log.
//!
//! A test waits for a state, and never for a time or a number of frames. A held key may act for any number of ticks
//! before the next one arrives, so a test holds it until a wall stops the body, or asks only what the log has up to then.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::mpsc::{Receiver, channel};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

/// How long to wait for a log line. It is long because software rendering on a busy machine is slow, and only
/// a failing test waits this long.
const TIMEOUT: Duration = Duration::from_secs(120);

/// The screen has one keyboard and one mouse, so tests hold this lock to run one at a time.
static SCREEN: Mutex<()> = Mutex::new(());

pub struct Window {
    /// Every line of the program's log that has been read so far.
    pub log: Vec<String>,
    pub id: String,
    folder: tempfile::TempDir,
    lines: Receiver<String>,
    program: Child,
    _screen: MutexGuard<'static, ()>,
}

impl Window {
    /// Starts the program in a new folder that holds `files`.
    pub fn open(arguments: &str, files: &[(&str, &str)], backend: &str) -> Self {
        let _screen = SCREEN.lock().unwrap_or_else(PoisonError::into_inner);
        let folder = tempfile::tempdir().unwrap();
        files.iter().for_each(|(name, text)| std::fs::write(folder.path().join(name), text).unwrap());
        let (program, lines) = start(folder.path(), arguments, backend);
        let mut window = Self { log: Vec::new(), id: String::new(), folder, lines, program, _screen };
        window.wait_until_shown();
        window
    }

    /// Closes the window as the user would, and starts the program again in the same folder.
    pub fn reopen(&mut self, arguments: &str) {
        self.xdotool(&format!("windowclose {}", self.id));
        self.program.wait().unwrap();
        (self.program, self.lines) = start(self.folder.path(), arguments, "vulkan");
        self.log.clear();
        self.wait_until_shown();
    }

    fn wait_until_shown(&mut self) {
        self.wait_for("tree of");
        self.wait_for("frame of");
        self.id = self.xdotool(&format!("search --sync --all --pid {} --name bspwalk", self.program.id()));
        self.xdotool(&format!("windowfocus --sync {}", self.id));
        self.settle();
    }

    /// Clicks a control, at this fraction of its width. The log gives its place after `marker`.
    pub fn click_across(&mut self, marker: &str, across: f64) {
        self.settle();
        let place = self.last(marker);
        self.click(place[0] + across * (place[2] - place[0]), place[1].midpoint(place[3]));
    }

    pub fn click_on(&mut self, marker: &str) {
        self.click_across(marker, 0.5);
    }

    pub fn capture_mouse(&mut self) {
        self.click(640.0, 400.0);
        self.wait_for("mouse captured: true");
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn xdotool(&self, line: &str) -> String {
        let output = Command::new("xdotool").args(line.split_whitespace()).output().expect("xdotool is not installed");
        assert!(output.status.success(), "xdotool {line}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8_lossy(&output.stdout).trim().to_owned()
    }

    /// Moves, presses and releases with no pause, so that one frame usually gets all three.
    fn click(&self, x: f64, y: f64) {
        self.xdotool(&format!("mousemove --window {} {x:.0} {y:.0} click 1", self.id));
    }

    /// Waits for a log line that holds `marker`, and whose numbers after the marker satisfy `wanted`. Returns
    /// those numbers.
    pub fn wait_until(&mut self, marker: &str, wanted: impl Fn(&[f64]) -> bool) -> Vec<f64> {
        let deadline = Instant::now() + TIMEOUT;
        loop {
            let Ok(line) = self.lines.recv_timeout(deadline.saturating_duration_since(Instant::now())) else {
                panic!(
                    "waited in vain for {marker:?}, after:\n{}",
                    self.log[self.log.len().saturating_sub(20)..].join("\n")
                );
            };
            let found = numbers_after(marker, &line).filter(|numbers| wanted(numbers));
            self.log.push(line);
            if let Some(numbers) = found {
                return numbers;
            }
        }
    }

    pub fn wait_for(&mut self, marker: &str) -> Vec<f64> {
        self.wait_until(marker, |_| true)
    }

    /// Waits until the program has taken all earlier input, and its panels have stopped moving. Events arrive in
    /// order, so this moves the mouse to a new place, and waits for a frame that has seen it there.
    fn settle(&mut self) {
        static CALLS: AtomicU32 = AtomicU32::new(0);
        let x = 600 + CALLS.fetch_add(1, Ordering::Relaxed) % 64;
        self.xdotool(&format!("mousemove --window {} {x} 380", self.id));
        self.wait_until("panels at rest, with the cursor at", |cursor| cursor == [f64::from(x), 380.0]);
    }

    /// The numbers after `marker`, for each line so far that holds the marker.
    pub fn all(&self, marker: &str) -> Vec<Vec<f64>> {
        self.log.iter().filter_map(|line| numbers_after(marker, line)).collect()
    }

    pub fn last(&self, marker: &str) -> Vec<f64> {
        self.all(marker).pop().unwrap_or_else(|| panic!("the log has no {marker:?}"))
    }
}

/// The program, and the lines of its log.
fn start(folder: &Path, arguments: &str, backend: &str) -> (Child, Receiver<String>) {
    let mut program = Command::new(env!("CARGO_BIN_EXE_bspwalk"))
        .args(arguments.split_whitespace())
        .current_dir(folder)
        .envs([("RUST_LOG", "bspwalk=trace"), ("BSPWALK_SETTINGS", "settings.json"), ("WGPU_BACKEND", backend)])
        .env("WINIT_X11_SCALE_FACTOR", "1")
        .stderr(Stdio::piped())
        .spawn()
        .unwrap();
    let stderr = program.stderr.take().unwrap();
    let (sender, lines) = channel();
    std::thread::spawn(move || {
        BufReader::new(stderr).lines().map_while(Result::ok).try_for_each(|line| sender.send(line))
    });
    (program, lines)
}

impl Drop for Window {
    fn drop(&mut self) {
        let _ = Command::new("xdotool").args("keyup w keyup d keyup a keyup s keyup c keyup space".split(' ')).status();
        let _ = self.program.kill();
        let _ = self.program.wait();
    }
}

fn numbers_after(marker: &str, line: &str) -> Option<Vec<f64>> {
    let words = line.split_once(marker)?.1.split([' ', ',', ':', '[', ']']);
    Some(words.filter_map(|word| word.parse().ok()).collect())
}
