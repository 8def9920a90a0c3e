use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};

const STEPS: f32 = 1000.0;

/// Runs `work`. If it takes a while and standard error is a terminal, a bar follows it there.
pub fn show<T>(stage: impl Fn() -> (&'static str, f32) + Send, work: impl FnOnce() -> T) -> T {
    std::thread::scope(|scope| {
        let (_working, ended) = channel::<()>();
        scope.spawn(move || {
            let style = ProgressStyle::with_template("{msg:18} [{bar:40}] {percent:>3}%  {elapsed}");
            let bar = ProgressBar::new(STEPS as u64).with_style(style.expect("it is valid").progress_chars("=> "));
            while ended.recv_timeout(Duration::from_millis(250)) == Err(RecvTimeoutError::Timeout) {
                let (stage, fraction) = stage();
                bar.set_message(stage);
                bar.set_position((fraction * STEPS) as u64);
            }
            bar.finish_and_clear();
        });
        work()
    })
}
