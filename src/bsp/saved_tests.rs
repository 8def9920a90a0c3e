use glam::{Vec3, vec3};
use proptest::prelude::*;

use super::{Bsp, LoadError};
use crate::testing::{clutter, damage, every_tree, point, seeded};
use crate::{Sphere, scenes};

fn saved(tree: &Bsp) -> Vec<u8> {
    let mut file = Vec::new();
    tree.save(&mut file).unwrap();
    file
}

fn saved_ati(tree: &Bsp) -> Vec<u8> {
    let mut file = Vec::new();
    tree.save_ati(&mut file).unwrap();
    file
}

/// Does everything to a tree that a damaged one could break.
fn exercise(tree: &Bsp) -> usize {
    tree.intersect(vec3(0.1, 5.0, 0.2), vec3(0.3, -5.0, 0.1));
    Sphere::new(0.5).unwrap().slide(tree, Vec3::Y * 3.0, Vec3::Y * -4.0);
    let _ = tree.save_ati(Vec::new());
    tree.stats().nodes
}

fn ati_node(corners: [f32; 9], flags: u32) -> Vec<u8> {
    corners.into_iter().flat_map(f32::to_le_bytes).chain(flags.to_le_bytes()).collect()
}

#[test]
fn every_changed_byte_and_every_cut_is_noticed() {
    let file = saved(&every_tree(&scenes::spike())[3]);
    for at in 0..file.len() {
        let mut changed = file.clone();
        changed[at] ^= 4;
        assert!(Bsp::load(changed.as_slice()).is_err());
        assert!(matches!(Bsp::load(&file[..at]), Err(LoadError::CutShort)));
    }
}

#[test]
fn ati_file_has_the_back_subtree_first() {
    let fin = |x| [x, 0.0, 0.0, x, 1.0, 0.0, x, 0.0, 1.0];
    let file = [ati_node(fin(0.0), 3), ati_node(fin(-1.0), 0), ati_node(fin(1.0), 0)].concat();
    let tree = Bsp::load_ati(file.as_slice()).unwrap();
    assert_eq!(tree.nodes[0].children().collect::<Vec<_>>(), [2, 1]);
    assert_eq!(saved_ati(&tree), file);
    assert!(matches!(Bsp::load_ati(&file[..80]), Err(LoadError::CutShort)));
    assert!(matches!(Bsp::load_ati(file.repeat(2).as_slice()), Err(LoadError::Damaged(_))));
}

#[test]
fn ati_chain_of_100_000_on_the_wrong_side_is_searched_and_saved_whole() {
    let tile =
        |i: u32| ati_node([i as f32, 1.0, 0.0, i as f32, 1.0, 1.0, i as f32 + 1.0, 1.0, 0.0], u32::from(i < 99_999));
    let below_with_no_area = ati_node([0.0; 9], 1);
    let file: Vec<u8> = below_with_no_area.into_iter().chain((0..100_000).flat_map(tile)).collect();
    let tree = Bsp::load(saved(&Bsp::load_ati(file.as_slice()).unwrap()).as_slice()).unwrap().tree;
    assert_eq!((tree.stats().depth, tree.stats().triangles), (100_001, 100_000));
    assert_eq!(tree.push_sphere(vec3(99_999.25, 1.25, 0.25), 0.5).center.y, 1.5);
    assert!(!tree.push_sphere(Vec3::ZERO, 0.5).pushed);
    assert!(saved_ati(&tree) == file);
}

#[test]
fn fast_tree_is_not_written_as_ati() {
    assert!(every_tree(&scenes::spike())[0].save_ati(Vec::new()).is_err());
}

proptest! {
    #![proptest_config(seeded(16))]

    #[test]
    fn loaded_trees_answer_as_the_built_ones(level in clutter(), segments in proptest::collection::vec((point(6.0), point(6.0)), 50)) {
        let trees = every_tree(&level);
        for tree in &trees {
            let loaded = Bsp::load(saved(tree).as_slice()).unwrap().tree;
            prop_assert!(loaded.nodes == tree.nodes && loaded.options == tree.options && saved(&loaded) == saved(tree));
        }
        let pieces = Bsp::load_ati(saved_ati(&trees[3]).as_slice()).unwrap();
        for (from, to) in segments {
            let [t, expected] = [&pieces, &trees[0]].map(|tree| tree.intersect(from, to).map_or(2.0, |hit| hit.t));
            prop_assert!((t - expected).abs() < 1e-4);
        }
    }
}

proptest! {
    #![proptest_config(seeded(1500))]

    #[test]
    fn damage_behind_a_right_checksum_gives_a_tree_or_an_error(builder in 2..4usize, damage in damage()) {
        let mut file = damage.done_to(&saved(&every_tree(&scenes::funnel(12))[builder]));
        if let Some((covered, checksum)) = file.split_last_chunk_mut() {
            *checksum = crc32fast::hash(covered).to_le_bytes();
        }
        prop_assert!(Bsp::load(file.as_slice()).map_or(true, |saved| exercise(&saved.tree) > 0));
    }

    #[test]
    fn damaged_ati_file_gives_a_tree_or_an_error(damage in damage()) {
        let file = damage.done_to(&saved_ati(&every_tree(&scenes::funnel(12))[3]));
        prop_assert!(Bsp::load_ati(file.as_slice()).map_or(true, |tree| exercise(&tree) > 0));
    }
}
