//! Keeps slow frames from hiding a click or a drag from egui.
//!
//! egui still times a double click by the frames that see it, so very slow frames can hide one or make one up.

use egui::{Context, Event, InputOptions};

/// Cuts `events` down to those for one pass of egui, and returns the rest. A press or release has a pass to itself.
///
/// egui acts on a pass's events as a whole. A slider would miss a press whose release comes in the same pass,
/// and a press would go to the widget on which the cursor ends up.
pub fn split_off_later_passes(events: &mut Vec<Event>) -> Vec<Event> {
    let button = events.iter().position(|event| matches!(event, Event::PointerButton { .. }));
    button.map_or_else(Vec::new, |index| events.split_off(index.max(1)))
}

/// egui times a press by the frames that see it, so one slow frame would make it too long for a click.
/// A finger keeps the limit, since a long touch is its right click.
pub fn allow_slow_clicks(context: &Context) {
    let is_touched = context.input(|input| input.any_touches());
    let limit = if is_touched { InputOptions::default().max_click_duration } else { f64::INFINITY };
    context.options_mut(|options| options.input_options.max_click_duration = limit);
}

#[cfg(test)]
mod tests {
    use egui::{Modifiers, PointerButton, Pos2, RawInput, Response, Sense, Slider, TouchPhase, Ui, pos2, vec2};

    use super::*;

    const FRAME_SECONDS: f64 = 2.0;

    /// The middle of a slider's rail, or a point on a canvas.
    const AT: Pos2 = pos2(50.0, 9.0);

    fn button(pos: Pos2, pressed: bool) -> Event {
        Event::PointerButton { pos, button: PointerButton::Primary, pressed, modifiers: Modifiers::NONE }
    }

    fn click() -> Vec<Event> {
        vec![Event::PointerMoved(AT), button(AT, true), button(AT, false)]
    }

    /// Runs a frame that lays the widgets out, and then one for each list of events.
    fn run_slow_frames(frames: Vec<Vec<Event>>, mut show: impl FnMut(&mut Ui)) {
        let context = Context::default();
        for (frame, mut events) in [Vec::new()].into_iter().chain(frames).enumerate() {
            loop {
                allow_slow_clicks(&context);
                let later = split_off_later_passes(&mut events);
                let input = RawInput { events, time: Some(frame as f64 * FRAME_SECONDS), ..RawInput::default() };
                context.run_ui(input, &mut show).textures_delta.clear();
                events = later;
                if events.is_empty() {
                    break;
                }
            }
        }
    }

    fn count_on_canvas(frames: Vec<Vec<Event>>, happened: fn(&Response) -> bool) -> usize {
        let mut count = 0;
        run_slow_frames(frames, |ui| {
            count += usize::from(happened(&ui.allocate_response(vec2(200.0, 200.0), Sense::click_and_drag())));
        });
        count
    }

    #[test]
    fn click_within_one_frame_sets_a_slider_wherever_the_cursor_goes_next() {
        let mut value = 0;
        let events = [click(), vec![Event::PointerMoved(pos2(500.0, 500.0))]].concat();
        run_slow_frames(vec![events], |ui| _ = ui.add(Slider::new(&mut value, 0..=10)));
        assert_eq!(value, 5);
    }

    #[test]
    fn double_click_and_drag_fit_within_one_frame() {
        assert_eq!(count_on_canvas(vec![[click(), click()].concat()], Response::double_clicked), 1);
        let to = AT + vec2(60.0, 60.0);
        let drag = vec![Event::PointerMoved(AT), button(AT, true), Event::PointerMoved(to), button(to, false)];
        assert_eq!(count_on_canvas(vec![drag], Response::drag_stopped), 1);
    }

    #[test]
    fn press_that_outlasts_a_frame_is_a_click_for_a_mouse_and_a_right_click_for_a_finger() {
        let press = vec![Event::PointerMoved(AT), button(AT, true)];
        assert_eq!(count_on_canvas(vec![press.clone(), vec![button(AT, false)]], Response::clicked), 1);
        let (device_id, id) = (egui::TouchDeviceId(0), egui::TouchId(0));
        let touch = vec![Event::Touch { device_id, id, phase: TouchPhase::Start, pos: AT, force: None }];
        assert_eq!(count_on_canvas(vec![[touch, press].concat(), Vec::new()], Response::secondary_clicked), 1);
    }
}
