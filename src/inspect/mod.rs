//! Turns trees, builds, queries and ticks into lines, shapes, sentences and tables. It knows no GPU.

pub mod body;
pub mod clearance;
pub mod collision_view;
pub mod coloring;
pub mod cutaway;
pub mod dot;
pub mod draw;
pub mod entities;
pub mod entity_words;
pub mod explain;
pub mod findings;
pub mod held_up;
pub mod label_layout;
pub mod navigator;
pub mod palette;
pub mod partition;
pub mod pick;
pub mod side_view;
pub mod slice;
pub mod snap;
pub mod trace;
pub mod wall_pieces;
pub mod walls;
