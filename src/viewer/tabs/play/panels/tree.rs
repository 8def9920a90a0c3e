use egui::{RichText, Ui};
use indicatif::HumanBytes;

use crate::level::Level;
use crate::names::Named;
use crate::text::grouped;
use crate::viewer::widgets::{duration, table};
use crate::{BuildOptions, Stats};

pub const ABOUT: &str = "The BSP tree. Each node has a plane that divides space in two, so a query can skip \
                         everything on the side that it does not reach.";

type Row = (&'static str, &'static str, fn(&BuildOptions, &Stats) -> String);

const ROWS: &[Row] = &[
    ("Built by", "The builder, then the cut weight and the unbalance weight.", |options, _| {
        format!("{} {}:{}", options.builder.name(), options.cut_weight, options.unbalance_weight)
    }),
    ("Triangles", "The level's solid triangles, without those that have no area.", |_, stats| grouped(stats.triangles)),
    ("Nodes", "All the nodes of the tree, leaves included.", |_, stats| grouped(stats.nodes)),
    ("Leaves", "Nodes with no children, where a search ends.", |_, stats| grouped(stats.leaves)),
    ("Depth", "Nodes on the longest way from the root to a leaf. A balanced tree is shallow.", |_, stats| {
        grouped(stats.depth)
    }),
    ("Cuts", "How often a plane crossed a triangle, which then had to go to both sides.", |_, stats| {
        grouped(stats.cuts)
    }),
    ("Bytes", "The memory that the tree takes, with its triangles.", |_, stats| {
        HumanBytes(stats.bytes as u64).to_string()
    }),
    ("Build time", "How long it took to choose the planes and sort the triangles.", |_, stats| {
        if stats.is_loaded { "loaded".into() } else { duration(stats.build_time) }
    }),
];

pub fn tree_panel(ui: &mut Ui, level: &Level, previous_tree: Option<(BuildOptions, Stats)>) {
    table(ui, "tree", 3, |ui| {
        if previous_tree.is_some() {
            ui.label("");
            ui.label("Now").on_hover_text("The tree that is in use.");
            ui.label("Before").on_hover_text("The tree that the last rebuild replaced.");
            ui.end_row();
        }
        for (name, about, value) in ROWS {
            ui.label(*name).on_hover_text(*about);
            ui.label(RichText::new(value(&level.tree.options(), &level.stats)).strong()).on_hover_text(*about);
            if let Some((options, stats)) = &previous_tree {
                ui.add(egui::Label::new(value(options, stats)).truncate()).on_hover_text(*about);
            }
            ui.end_row();
        }
    });
}
