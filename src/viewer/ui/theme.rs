use egui::{Color32, Context, FontId, Frame, TextStyle, Theme, Ui};

pub fn new_context() -> Context {
    let context = Context::default();
    apply(&context);
    context
}

pub fn apply(context: &Context) {
    context.set_theme(Theme::Dark);
    context.all_styles_mut(|style| {
        for text in [TextStyle::Body, TextStyle::Button] {
            style.text_styles.insert(text, FontId::proportional(13.0));
        }
        style.spacing.slider_width = 84.0;
        style.spacing.tooltip_width = 340.0;
        style.spacing.scroll = egui::style::ScrollStyle::thin();
        style.interaction.selectable_labels = false;
        style.interaction.tooltip_delay = 0.35;
        style.visuals.slider_trailing_fill = true;
    });
    // egui's own greys are too dim for a projector.
    context.style_mut_of(Theme::Dark, |style| {
        style.visuals.window_fill = Color32::from_rgb(22, 26, 33);
        style.visuals.widgets.noninteractive.fg_stroke.color = Color32::from_gray(195);
        style.visuals.widgets.inactive.fg_stroke.color = Color32::from_gray(225);
        style.visuals.error_fg_color = Color32::from_rgb(255, 140, 110);
    });
}

/// The backing of everything that lies over the view.
pub fn card(ui: &Ui) -> Frame {
    Frame::new().fill(ui.visuals().window_fill.gamma_multiply(0.92)).corner_radius(8).inner_margin(10)
}
