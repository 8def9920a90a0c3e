use egui::{Color32, Context, FontData, FontDefinitions, FontFamily, FontId, Frame, Stroke, TextStyle, Theme, Ui};

use crate::inspect::draw::Color;
use crate::viewer::settings::Settings;

/// The colours of maps, diagrams and timelines in the current theme.
#[derive(Clone, Copy)]
pub struct CanvasColors {
    is_dark: bool,
}

impl CanvasColors {
    /// The greatest brightness of a thin line that can be seen on the light background, out of 255.
    const BRIGHTEST_ON_LIGHT: f32 = 125.0;

    pub fn of(ui: &Ui) -> Self {
        Self { is_dark: ui.visuals().dark_mode }
    }

    pub fn background(self) -> Color32 {
        if self.is_dark { Color32::from_gray(14) } else { Color32::WHITE }
    }

    /// Adapts an opaque colour that was chosen for the dark background. A grey is inverted, and a hue is darkened.
    pub fn ink(self, color: Color32) -> Color32 {
        let [r, g, b, _] = color.to_array();
        if self.is_dark {
            return color;
        }
        if r == g && g == b {
            return Color32::from_gray(255 - r);
        }
        let factor = (Self::BRIGHTEST_ON_LIGHT / (255.0 * color.intensity())).min(1.0);
        let [r, g, b] = [r, g, b].map(|channel| (f32::from(channel) * factor) as u8);
        Color32::from_rgb(r, g, b)
    }

    pub fn stroke(self, width: f32, color: Color32) -> Stroke {
        Stroke::new(width, self.ink(color))
    }
}

/// The smallest view that has room for the panels, in points.
const SMALLEST_VIEW: egui::Vec2 = egui::vec2(840.0, 470.0);

pub fn new_egui_context() -> Context {
    let context = Context::default();
    apply_style(&context);
    context
}

/// egui's own fonts lack signs such as ∈ and ⊥, which a lecturer's text has. DejaVu has them.
fn fonts() -> FontDefinitions {
    let mut fonts = FontDefinitions::empty();
    for (name, bytes) in [("text", epaint_default_fonts::UBUNTU_LIGHT), ("code", dejavu::sans_mono::regular())] {
        fonts.font_data.insert(name.into(), FontData::from_static(bytes).into());
    }
    fonts.families.insert(FontFamily::Proportional, vec!["text".into(), "code".into()]);
    fonts.families.insert(FontFamily::Monospace, vec!["code".into(), "text".into()]);
    fonts
}

pub fn apply_style(context: &Context) {
    context.set_fonts(fonts());
    // The text size is a setting, which egui's own keys would fight with.
    context.options_mut(|options| options.zoom_with_keyboard = false);
    context.all_styles_mut(|style| {
        for text in [TextStyle::Body, TextStyle::Button] {
            style.text_styles.insert(text, FontId::proportional(13.0));
        }
        style.spacing.slider_width = 84.0;
        style.spacing.tooltip_width = 340.0;
        style.spacing.scroll = egui::style::ScrollStyle { foreground_color: true, ..egui::style::ScrollStyle::solid() };
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.35;
        style.visuals.slider_trailing_fill = true;
    });
    // egui's own greys are too dim for a projector.
    context.style_mut_of(Theme::Light, |style| {
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(50);
        style.visuals.hyperlink_color = Color32::from_rgb(0, 85, 170);
        style.visuals.warn_fg_color = Color32::from_rgb(170, 75, 0);
    });
    context.style_mut_of(Theme::Dark, |style| {
        style.visuals.window_fill = Color32::from_rgb(22, 26, 33);
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(195);
        style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(225);
        style.visuals.error_fg_color = Color32::from_rgb(255, 140, 110);
    });
}

pub fn follow_settings(context: &Context, settings: &Settings) {
    context.set_theme(if settings.light_theme { Theme::Light } else { Theme::Dark });
    // With more zoom the panels would cover each other, and hide the setting that undoes it.
    let unzoomed = context.viewport_rect().size() * context.zoom_factor();
    let max_zoom = ((unzoomed / SMALLEST_VIEW).min_elem() * 4.0).floor() / 4.0;
    context.set_zoom_factor(settings.text_scale.min(max_zoom.max(1.0)));
}

/// The backing of everything that lies over the view.
pub fn card(ui: &Ui) -> Frame {
    Frame::new().fill(ui.visuals().window_fill.gamma_multiply(0.92)).corner_radius(8).inner_margin(10)
}

pub fn color32(Color([r, g, b, _]): Color) -> Color32 {
    Color32::from_rgb(r, g, b)
}
