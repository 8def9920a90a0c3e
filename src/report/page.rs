//! The report as one page that needs no other file. It has no script, and `maud` keeps every name as text.

use std::ops::Range;

use glam::Vec3;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::content::{ChangesEntry, CheckedLevel, Content, named, place};
use super::opener::{LOCAL_SITE, Opener};
use super::plan::{Marker, Plan, css};
use super::storeys::storeys;
use crate::check::{GroundMap, Itinerary, Piece, Spot, Step};
use crate::geom::Aabb;
use crate::inspect::cutaway::SpotCut;
use crate::inspect::draw::Color;
use crate::inspect::palette;
use crate::mesh::Up;
use crate::task::yield_now;
use crate::text::{area, printable, quoted};

/// It stands in the page's first bytes.
pub const SIGNATURE: &str = r#"<meta name="generator" content="bspwalk check">"#;

/// The id of the whole level from above, which every small map uses.
const WHOLE_LEVEL: &str = "whole-level";

/// More goals than this that are not reached have one cause, so the rest are only listed.
const MAX_PICTURED_GOALS: usize = 12;

struct Page<'a> {
    checked: CheckedLevel<'a>,
    content: &'a Content,
    opener: Opener,
    ground: &'a GroundMap,
    whole: Plan<'a>,
}

/// A finding, or a piece of ground that has changed. It is in the level's coordinates.
struct Place<'a> {
    marker: Marker,
    approach: Vec3,
    ground: &'a [Vec3],
    /// How far apart the points of `ground` are, in metres.
    spacing: f32,
    way: Option<Itinerary>,
}

pub async fn page(checked: CheckedLevel<'_>, content: &Content, opener: &Opener) -> String {
    let ground = &checked.report.ground_map(checked.level);
    let opener = Opener { site: opener.site.clone().or(Some(LOCAL_SITE.into())), ..opener.clone() };
    let exits = checked.report.exits.iter().map(|exit| exit.position);
    let lost = checked.changes.iter().flat_map(|changes| &changes.lost).map(|piece| piece.position);
    let whole = Plan::of_storey(checked.level, ground, f32::MIN..f32::MAX, &exits.chain(lost).collect::<Vec<_>>());
    let page = Page { checked, content, opener, ground, whole };

    let mut order: Vec<usize> = (0..content.findings.len()).collect();
    order.sort_by_key(|index| (!content.findings[*index].fails, content.findings[*index].new != Some(true)));
    let (mut open, mut accepted) = (Vec::new(), Vec::new());
    for &index in &order {
        if content.findings[index].accepted { &mut accepted } else { &mut open }.push(page.finding(index));
        yield_now().await;
    }
    let markup = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                (PreEscaped(SIGNATURE))
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                title { (content.level) ": " (content.verdict) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
                svg.definitions aria-hidden="true" { defs { g id=(WHOLE_LEVEL) { (page.whole.background()) } } }
                (page.header(&order))
                (section("The way to the exit", (0..content.exits.len()).map(|index| page.exit(index))))
                (section("Findings", open))
                @if let Some(changes) = &content.changes { (page.changes(changes)) }
                (page.goals())
                (page.plans())
                (section("Accepted findings", accepted))
                (page.footer())
            }
        }
    };
    markup.into_string()
}

/// Nothing, if there are no parts.
fn section(title: &str, parts: impl IntoIterator<Item = Markup>) -> Markup {
    let parts: Vec<Markup> = parts.into_iter().collect();
    html! { @if !parts.is_empty() { section { h2 { (title) } @for part in parts { (part) } } } }
}

fn badge(marker: &Marker) -> Markup {
    html! { span.badge style=(format!("background:{}", css(marker.color))) { (marker.text) } " " }
}

impl Page<'_> {
    fn header(&self, order: &[usize]) -> Markup {
        let (content, CheckedLevel { level, .. }) = (self.content, self.checked);
        let accepted = content.findings.iter().filter(|finding| finding.accepted).count();
        html! {
            header {
                h1 { (content.level) }
                p.verdict.fails[!content.failures.is_empty()] { (content.verdict) }
                p {
                    (content.describe_coverage(self.checked)) " of floor."
                    @if let Some(piece) = content.unreached.first() { " The largest piece of the rest is " (piece.describe(&level.frame)) "." }
                }
                @for warning in &content.warnings { p.warning { (warning) } }
                @if let Some(changes) = &content.changes {
                    p { a href="#changes" { "Since the baseline" } ": " (changes.summary) "." }
                }
                ul.contents {
                    @for &index in order.iter().filter(|index| !content.findings[**index].accepted) {
                        @let marker = self.finding_marker(index);
                        li { (badge(&marker)) a href=(format!("#finding-{}", index + 1)) { (marker.title) } (self.tags(index)) }
                    }
                    @for index in self.missed_goals().take(MAX_PICTURED_GOALS) {
                        @let marker = self.goal_marker(index);
                        li { (badge(&marker)) a href=(format!("#goal-{}", index + 1)) { (marker.title) " is not reached" } }
                    }
                    @if accepted > 0 { li.quiet { (accepted) " accepted, at the end of the page" } }
                }
                (self.legend())
            }
        }
    }

    fn legend(&self) -> Markup {
        let axes = if self.checked.level.frame.up == Up::Y {
            "X is to the right, and Z is down"
        } else {
            "X is to the right, and Y is up"
        };
        html! {
            ul.legend {
                @for access in &self.ground.accesses {
                    li { span.swatch style=(format!("background:{}", css(palette::of_access(*access)))) {} (access.title()) }
                }
            }
            p.quiet {
                "In the pictures, the ground's colour is the least that it takes to get there, and is lighter where the ground is higher. "
                "A white line is the player's route. S is a start, E an exit, N the nearest place to one that is not reached, and a white dot a goal that is reached. " (axes) "."
            }
        }
    }

    fn tags(&self, index: usize) -> Markup {
        let finding = &self.content.findings[index];
        html! {
            @if finding.new == Some(true) { " " span.tag.new { "new" } }
            @if !finding.fails && !finding.accepted { " " span.tag { "fails no check" } }
        }
    }

    fn finding_marker(&self, index: usize) -> Marker {
        let finding = &self.checked.report.findings[index];
        Marker {
            position: finding.position,
            text: (index + 1).to_string(),
            color: if self.content.findings[index].accepted {
                palette::ACCEPTED
            } else {
                palette::of_finding(finding.kind)
            },
            title: finding.headline(self.checked.level),
            anchor: Some(format!("finding-{}", index + 1)),
            is_aside: false,
        }
    }

    fn exit_marker(&self, index: usize) -> Marker {
        let exit = &self.checked.report.exits[index];
        let anchor = Some(format!("exit-{}", index + 1));
        Marker { anchor, ..plain_marker(exit.position, "E", palette::EXIT, format!("Exit {}", quoted(&exit.name))) }
    }

    fn start_markers(&self) -> impl Iterator<Item = Marker> {
        self.checked.report.settings.starts.iter().map(|start| start_marker(start.position))
    }

    fn finding(&self, index: usize) -> Markup {
        let CheckedLevel { level, report, .. } = self.checked;
        let (finding, entry) = (&report.findings[index], &self.content.findings[index]);
        let shown = Place {
            marker: self.finding_marker(index),
            approach: finding.approach,
            ground: &finding.ground,
            spacing: if finding.area.is_some() { 0.0 } else { self.ground.cell },
            way: report.itinerary(level, &finding.witness),
        };
        html! {
            article.accepted[entry.accepted] id=[&shown.marker.anchor] {
                h3 { (badge(&shown.marker)) (shown.marker.title) (self.tags(index)) }
                p { (entry.summary) }
                @if !entry.accepted {
                    p { b { "What to change. " } (entry.advice) }
                } @else if entry.note.trim().is_empty() {
                    p.quiet { "The setup has no note on why it is accepted." }
                } @else {
                    blockquote { @for line in entry.note.lines() { p { (printable(line)) } } }
                }
                (self.pictures(&shown)) (self.facts(shown.marker.position, shown.way.as_ref(), &entry.recording))
            }
        }
    }

    /// The place from near, and where it is in the level.
    fn pictures(&self, Place { marker, approach, ground, spacing, way }: &Place) -> Markup {
        let level = self.checked.level;
        let extent = Aabb::around(ground.iter().copied().chain([marker.position, *approach]));
        let cut = SpotCut::of(level, marker.position, *approach, ground).height;
        let near = Plan::around(level, self.ground, extent, cut);
        let route = |plan: &Plan| html! { @if let Some(way) = way { (plan.route(&way.history)) } };
        let own = |is_aside| Marker {
            is_aside,
            ..plain_marker(marker.position, &marker.text, marker.color, marker.title.clone())
        };
        let start = || way.as_ref().map(|way| start_marker(way.history.start().position));
        let markers = |is_aside| std::iter::once(own(is_aside)).chain(start()).collect::<Vec<_>>();
        let near_layers = html! { (near.background()) (near.highlight(ground, *spacing, marker.color)) (route(&near)) };
        let far_layers = html! { use.faint href=(format!("#{WHOLE_LEVEL}")) {} (route(&self.whole)) };
        html! {
            .pictures {
                figure { (near.svg("The place, from above", near_layers, &markers(true))) figcaption { "The place, from above" } }
                figure {
                    (self.whole.svg("Where it is in the level", far_layers, &markers(false)))
                    figcaption { @if way.is_some() { "The route from the start" } @else { "Where it is" } }
                }
            }
        }
    }

    /// Where a place is, the way there, and how to open it.
    fn facts(&self, position: Vec3, way: Option<&Itinerary>, recording: &Option<String>) -> Markup {
        let level = self.checked.level;
        let point = level.frame.rounded_in_file(position);
        html! {
            dl {
                dt { "Place" } dd { (place(point)) }
                @if let Some(way) = way {
                    dt { "Route" }
                    dd { (way.describe(&level.frame)) @for step in &way.steps { "; " (step.text) } }
                }
                dt { "Open it" }
                dd {
                    code { (self.opener.command_to(point)) }
                    @if let Some(link) = self.opener.link_to(level, point) { " " a.browser href=(link) { "or in the browser" } }
                }
                @if let Some(recording) = recording { dt { "Recording" } dd { code { (printable(recording)) } } }
            }
        }
    }

    fn exit(&self, index: usize) -> Markup {
        let CheckedLevel { level, report, .. } = self.checked;
        let (exit, entry) = (&report.exits[index], &self.content.exits[index]);
        let way = report.itinerary(level, &exit.witness);
        let mut markers = vec![self.exit_marker(index)];
        markers.extend(way.iter().map(|way| start_marker(way.history.start().position)));
        markers
            .extend(exit.closest.map(|closest| plain_marker(closest, "N", palette::LOST, "The nearest place".into())));
        let before_the_exit = (1..exit.steps.len()).zip(&exit.steps);
        let step_marker = |(number, step): (usize, &Step)| {
            plain_marker(step.position, &number.to_string(), palette::ROUTE, step.text.clone())
        };
        markers.extend(before_the_exit.map(step_marker));
        let layers = html! {
            use href=(format!("#{WHOLE_LEVEL}")) {}
            @if let Some(way) = &way { (self.whole.route(&way.history)) }
        };
        html! {
            article id=[&markers[0].anchor] {
                h3 { (badge(&markers[0])) (printable(&exit.name)) @if !entry.reached { " " span.tag.new { "not reached" } } }
                p { (entry.describe()) }
                .pictures {
                    figure { (self.whole.svg("The way to the exit", layers, &markers)) }
                    ol { @for step in &entry.steps { li { (step.text) " " span.quiet { (format!("after {:.0} s", step.seconds)) } } } }
                }
                (self.facts(exit.position, None, &entry.recording.clone().or(entry.closest_recording.clone())))
            }
        }
    }

    fn changes(&self, entry: &ChangesEntry) -> Markup {
        let CheckedLevel { level, report, changes, .. } = self.checked;
        let piece = |piece: &Piece, is_gained: bool, object: &Option<String>, recording: &Option<String>| {
            let (sign, word, color) =
                if is_gained { ("+", "Gained", palette::GAINED) } else { ("−", "Lost", palette::LOST) };
            let title = format!("{word}: {}{}", area(level.frame.square_metres(piece.area)), named(", on ", object));
            let reach =
                is_gained.then(|| report.reach(level, &Spot::of_ground(level.frame.in_file(piece.position)))).flatten();
            let shown = Place {
                marker: plain_marker(piece.position, sign, color, title),
                approach: piece.position,
                ground: &piece.ground,
                spacing: if is_gained { 0.0 } else { 2.0 * self.ground.cell },
                way: reach.as_ref().and_then(|reach| report.itinerary(level, &reach.witness)),
            };
            html! {
                article {
                    h3 { (badge(&shown.marker)) (shown.marker.title) }
                    @match &reach {
                        Some(reach) => p { "The player now gets here. " (reach.needs.sentence()) " Is that meant?" },
                        None if is_gained => p { "The player now gets here. Is that meant?" },
                        None => p { "The player got here in the baseline, and no longer does." },
                    }
                    (self.pictures(&shown)) (self.facts(piece.position, shown.way.as_ref(), recording))
                }
            }
        };
        let gained = entry.gained.iter().zip(changes.into_iter().flat_map(|changes| &changes.gained));
        let lost = entry.lost.iter().zip(changes.into_iter().flat_map(|changes| &changes.lost));
        html! {
            section #changes {
                h2 { "Since the baseline" }
                p { "In short: " (entry.summary) "." }
                @for sentence in &entry.ways { p { b { (sentence) } } }
                ul { @for gone in &entry.gone { li { b { "Gone: " (gone.kind.0.title()) } " at " (place(gone.position)) ". " (gone.summary) } } }
                @for (entry, gained) in gained { (piece(gained, true, &entry.object, &entry.recording)) }
                @for (entry, lost) in lost { (piece(lost, false, &entry.object, &None)) }
            }
        }
    }

    fn missed_goals(&self) -> impl Iterator<Item = usize> {
        (0..self.content.goals.len()).filter(|index| !self.content.goals[*index].reached)
    }

    fn goals(&self) -> Markup {
        let (content, frame) = (self.content, &self.checked.level.frame);
        let row = |index: usize| {
            let (goal, marker) = (&content.goals[index], self.goal_marker(index));
            html! {
                li id=[&marker.anchor] {
                    @if !goal.reached { (badge(&marker)) }
                    b { (marker.title) } " at " (place(goal.position)) ". " (goal.describe(frame, content.complete))
                }
            }
        };
        let reached: Vec<usize> = (0..content.goals.len()).filter(|index| content.goals[*index].reached).collect();
        let body = html! {
            @for index in self.missed_goals().take(MAX_PICTURED_GOALS) { (self.missed_goal(index)) }
            ul.contents { @for index in self.missed_goals().skip(MAX_PICTURED_GOALS) { (row(index)) } }
            @if !reached.is_empty() {
                details {
                    summary { (reached.len()) " of " (content.goals.len()) " reached" }
                    ul.contents { @for index in reached { (row(index)) } }
                }
            }
        };
        section("Goals", (!content.goals.is_empty()).then_some(body))
    }

    /// Its route is the one to the nearest place.
    fn missed_goal(&self, index: usize) -> Markup {
        let CheckedLevel { level, report, .. } = self.checked;
        let goal = &self.content.goals[index];
        let closest = goal.closest.unwrap_or(goal.position);
        let way =
            report.reach(level, &Spot::of_ground(closest)).and_then(|reach| report.itinerary(level, &reach.witness));
        let shown = Place {
            marker: self.goal_marker(index),
            approach: level.frame.local(closest),
            ground: &[],
            spacing: 0.0,
            way,
        };
        html! {
            article id=[&shown.marker.anchor] {
                h3 { (badge(&shown.marker)) (shown.marker.title) " " span.tag.new { "not reached" } }
                p { (goal.describe(&level.frame, self.content.complete)) }
                (self.pictures(&shown)) (self.facts(shown.marker.position, shown.way.as_ref(), &None))
            }
        }
    }

    /// A goal that is reached is only a dot, so that many of them do not bury the plan.
    fn goal_marker(&self, index: usize) -> Marker {
        let goal = &self.content.goals[index];
        Marker {
            position: self.checked.level.frame.local(goal.position),
            text: if goal.reached { String::new() } else { format!("G{}", index + 1) },
            color: if goal.reached { palette::GOAL } else { palette::LOST },
            title: goal.name.as_deref().map_or("Goal".into(), printable),
            anchor: Some(format!("goal-{}", index + 1)),
            is_aside: false,
        }
    }

    fn plans(&self) -> Markup {
        let (content, frame) = (self.content, &self.checked.level.frame);
        let storeys = storeys(&self.checked.report.still_ground_map(self.checked.level));
        let body = html! {
            @if storeys.len() > 1 { p.quiet { "Lower storeys are grey." } }
            @for index in 0..storeys.len() { (self.storey(&storeys, index)) }
            @if !content.unreached.is_empty() {
                h3 { "The largest floors that are not reached" }
                p.quiet { "Many are only roofs and scenery." }
                ul { @for piece in &content.unreached { li { (piece.describe(frame)) } } }
            }
        };
        section("Plans", [body])
    }

    fn storey(&self, storeys: &[Range<f32>], index: usize) -> Markup {
        let (level, content) = (self.checked.level, self.content);
        let (frame, up) = (&level.frame, level.frame.up.vector());
        let own_plan = (storeys.len() > 1).then(|| Plan::of_storey(level, self.ground, storeys[index].clone(), &[]));
        let plan = own_plan.as_ref().unwrap_or(&self.whole);
        let findings = (0..content.findings.len()).map(|index| self.finding_marker(index));
        let exits = (0..content.exits.len()).map(|index| self.exit_marker(index));
        let goals = (0..content.goals.len()).map(|index| self.goal_marker(index));
        let storey_of =
            |marker: &Marker| storeys[1..].partition_point(|next| next.start <= frame.metres(marker.position.dot(up)));
        let markers = findings.chain(exits).chain(self.start_markers()).chain(goals);
        let markers: Vec<Marker> = markers.filter(|marker| storey_of(marker) == index).collect();
        let [low, high] = plan.ground_heights().map(|metres| frame.in_file(up * frame.units(metres)).dot(up.into()));
        // Adding zero turns -0 into 0.
        let [low, high] = [low, high].map(|height| (height * 10.0).round() / 10.0 + 0.0);
        let heights = if low == high { format!("{low:.1}") } else { format!("{low:.1} to {high:.1}") };
        let name =
            if storeys.len() > 1 { format!("Storey {} of {}", index + 1, storeys.len()) } else { "The level".into() };
        let background = if storeys.len() > 1 {
            plan.background()
        } else {
            html! { use href=(format!("#{WHOLE_LEVEL}")) {} }
        };
        html! {
            figure.storey {
                figcaption { b { (name) } ", with ground at a height of " (heights) " in the file's units" }
                (plan.svg(&name, background, &markers))
            }
        }
    }

    fn footer(&self) -> Markup {
        let CheckedLevel { level, report, .. } = self.checked;
        let (frame, size) = (&level.frame, report.settings.walker.size());
        let [width, height, step, jump] =
            [2.0 * size.radius, size.height, size.step_height, size.jump_height].map(|units| frame.length(units));
        let speed = frame.metres(report.settings.speed);
        html! {
            footer.quiet {
                p {
                    "Checked by bspwalk " (env!("CARGO_PKG_VERSION")) ". The player is " (width) " wide and " (height)
                    " high, steps up " (step) ", jumps " (jump) " and runs at " (format!("{speed:.1}")) " m/s. Solid: "
                    (level.describe_collision()) ". Places are in the file's own axes and units."
                }
                p {
                    "Each command opens its place in the window, and is for a POSIX shell. Each link opens it in the browser version at "
                    code { (self.opener.site.as_deref().unwrap_or_default()) } ", and needs the level's files beside that page."
                }
            }
        }
    }
}

fn plain_marker(position: Vec3, text: &str, color: Color, title: String) -> Marker {
    Marker { position, text: text.into(), color, title, anchor: None, is_aside: false }
}

fn start_marker(position: Vec3) -> Marker {
    plain_marker(position, "S", palette::WHITE, "Start".into())
}
