//! Where log lines and panics go.

use log::{Level, LevelFilter, Log, Metadata, Record};
use web_sys::console;

use crate::panics::CATCH_ABORT;
use crate::viewer::platform::web::{page, storage};

/// `localStorage["bspwalk/log"] = "debug"` does what `RUST_LOG=bspwalk=debug` does on the desktop.
const LEVEL_KEY: &str = "bspwalk/log";

struct Console;

impl Log for Console {
    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.level() == Level::Error || metadata.target().starts_with("bspwalk")
    }

    fn log(&self, record: &Record) {
        let write = match record.level() {
            Level::Error => console::error_1,
            Level::Warn => console::warn_1,
            _ => console::log_1,
        };
        if self.enabled(record.metadata()) {
            write(&record.args().to_string().into());
        }
    }

    fn flush(&self) {}
}

pub fn install() {
    let level = storage().and_then(|storage| storage.get_item(LEVEL_KEY).ok()??.parse().ok());
    log::set_max_level(level.unwrap_or(LevelFilter::Warn));
    log::set_logger(&Console).ok();
    std::panic::set_hook(Box::new(|panic| page::show_crash(&panic.to_string())));
    CATCH_ABORT.get_or_init(|| |mut work| page::catch_trap(&mut work));
}
