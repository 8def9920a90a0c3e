//! The one message that is shown under the tab bar.

use crate::text::printable;

#[derive(Clone, Debug, PartialEq)]
pub enum Notice {
    Passing {
        text: String,
        seconds_left: f32,
    },
    /// Stays until it is dismissed, or until a load or a save succeeds.
    Error(String),
}

#[derive(Default)]
pub struct Notices(Option<Notice>);

impl Notices {
    pub fn current(&self) -> Option<&Notice> {
        self.0.as_ref()
    }

    /// Shows a message for a few seconds, unless an error is waiting to be read.
    pub fn show_notice(&mut self, text: &str) {
        if !matches!(self.0, Some(Notice::Error(_))) {
            let text = printable(text);
            self.0 = Some(Notice::Passing { seconds_left: 2.0 + text.len() as f32 / 20.0, text });
        }
    }

    pub fn show_error(&mut self, error: &anyhow::Error) {
        let text = printable(&format!("{error:#}"));
        log::warn!("{text}");
        self.0 = Some(Notice::Error(text));
    }

    pub fn clear(&mut self) {
        self.0 = None;
    }

    pub fn advance(&mut self, seconds: f32) {
        if let Some(Notice::Passing { seconds_left, .. }) = &mut self.0 {
            *seconds_left -= seconds;
            if *seconds_left < 0.0 {
                self.clear();
            }
        }
    }

    pub fn is_counting_down(&self) -> bool {
        matches!(self.0, Some(Notice::Passing { .. }))
    }
}
