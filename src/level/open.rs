//! From a request to a level: reading the file, building the tree and settling the frame.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use anyhow::{Context, Result, bail};
use glam::DVec3;

use super::built_in::Geometry;
use super::exclusion::{KnownNames, futile_exclusions, switch, unmatched_warning};
use super::roles::{assign_roles, mark_faces, mark_objects, mark_starts};
use super::{Basis, BuiltIn, Frame, Level, LevelRequest, Source, TreeChoice, build_solid_tree, guess};
use crate::bsp::{BuildRules, NodeLinks};
use crate::entity::MAX_ENTITIES;
use crate::files::{ArchiveFiles, Files, MemoryFiles};
use crate::formats::{
    CollisionRules, Contents, FileKind, MAX_FILE_BYTES, MapEntities, ReadInput, ReadOptions, choose_level, identify,
    sandbox,
};
use crate::mesh::{FloorPlan, Mesh, MeshBuilder, Up};
use crate::task::{TaskProgress, yield_now};
use crate::text::quoted;
use crate::{BuildOptions, Builder, Progress};

pub async fn open_level(request: &LevelRequest, files: &dyn Files, progress: &TaskProgress) -> Result<Level> {
    if let Some(scale) = request.scale {
        Frame::check_scale(scale)?;
    }
    request.tree.applied_to(BuildOptions::default()).validate()?;
    let open = async {
        let reading = progress.begin("reading");
        let options = request.read_options();
        let contents = match &request.source {
            Source::BuiltIn(scene) => read_built_in(scene, &reading).await?,
            Source::File(path) => read_file(files, path, None, options, &reading).await?,
            Source::Packed { archive, entry } => read_file(files, archive, Some(entry), options, &reading).await?,
        };
        assemble(request, contents, &progress.begin("building the tree")).await
    };
    open.await.with_context(|| request.source.to_string())
}

async fn read_built_in(scene: &BuiltIn, progress: &Progress) -> Result<Contents> {
    let contents = match scene.geometry {
        Geometry::Triangles(make) => Contents::new(MeshBuilder::of_triangles(&make(), DVec3::ZERO).finish()?),
        Geometry::Walls(walls) => sandbox::contents(&FloorPlan::of(walls))?,
        Geometry::Obj { obj, mtl, roles } => {
            let path = Path::new(scene.name).with_extension("obj");
            let files = MemoryFiles::default().with(&path, obj).with(path.with_extension("mtl"), mtl);
            let mut contents = read_file(&files, &path, None, ReadOptions::default(), progress).await?;
            contents.mesh.nodes.properties = serde_json::from_str(roles)?;
            contents
        }
    };
    Ok(contents.with_frame(Up::Y, 1.0))
}

/// `entry` names a level in the file, which must then be an archive.
async fn read_file(
    files: &dyn Files,
    path: &Path,
    entry: Option<&Path>,
    options: ReadOptions,
    progress: &Progress,
) -> Result<Contents> {
    if files.is_missing(path) {
        let names: Vec<_> = BuiltIn::ALL.iter().map(|scene| scene.name).collect();
        bail!("there is no such file; check the path, or name a built-in scene: {}", names.join(", "));
    }
    match (identify(files, path)?, entry) {
        (FileKind::Archive, _) => {
            let archive = Arc::new(ArchiveFiles::new(files.read(path, MAX_FILE_BYTES)?)?);
            let level = choose_level(&archive, path, entry)?;
            let contents = read_level(archive.as_ref(), &level, options, progress).await;
            let mut contents = contents.with_context(|| quoted(&level.to_string_lossy()))?;
            contents.mesh.archive = Some(archive);
            Ok(contents)
        }
        (_, Some(_)) => bail!("there is no such file; check the path"),
        (_, None) => read_level(files, path, options, progress).await,
    }
}

async fn read_level(files: &dyn Files, path: &Path, options: ReadOptions, progress: &Progress) -> Result<Contents> {
    let reader = match identify(files, path)? {
        FileKind::Level(reader) => reader,
        FileKind::Archive => bail!("this is an archive within an archive; unpack the outer one"),
        FileKind::Setup => bail!("this is a setup, where a level is needed; name the level itself"),
        FileKind::Lessons => {
            bail!("this is a file of lessons, not a level; open it in the window, with `bspwalk FILE`")
        }
        FileKind::Path => bail!(
            "this is a logged path; name its level too, as in `bspwalk verify LEVEL PATH` or `bspwalk LEVEL --path PATH`"
        ),
        FileKind::Recording => bail!("this is a recording, not a level; run it with `bspwalk replay`"),
    };
    let bytes = files.read(path, MAX_FILE_BYTES)?;
    (reader.read)(ReadInput { bytes, path, files, options, progress }).await
}

async fn assemble(request: &LevelRequest, contents: Contents, progress: &Progress) -> Result<Level> {
    let Contents { mut mesh, up, scale, commented_scale, tree: saved_tree, excluded: saved_excluded } = contents;
    let options = request.read_options();
    let mut excluded_by_file =
        if options.collision == CollisionRules::All { BTreeSet::new() } else { saved_excluded.clone() };
    let (assignments, faults) = assign_roles(&mesh, &request.roles);
    for fault in faults {
        if !request.forgives_roles {
            return Err(fault);
        }
        mesh.warnings.push(format!("{fault:#}; it is passed over"));
    }
    mark_objects(&mut mesh, &assignments, &mut excluded_by_file);
    let mut map = MapEntities::of(&mesh, MAX_ENTITIES - assignments.len());
    mesh.warnings.append(&mut map.warnings);
    mark_faces(&mut mesh, &map.blueprints, &assignments);
    let (excluded, warnings) = excluded_for(request, &mesh, &excluded_by_file);
    mesh.warnings.splice(0..0, warnings);
    if request.game_mode.is_some_and(|mode| Some(mode) != mesh.collision.game_mode) {
        let reason = if saved_tree.is_some() {
            "a saved tree keeps the one that it was built with"
        } else {
            "it is no game map"
        };
        mesh.warnings.push(format!("the game mode changes nothing, since {reason}"));
    }
    // Only an exporter states a unit that nobody has looked at.
    let may_doubt_the_unit = !request.never_guess
        && saved_tree.is_none()
        && mesh.collision.game.is_none()
        && request.source.file().is_some();
    let tree = match saved_tree {
        Some(tree) if excluded == saved_excluded && request.tree == TreeChoice::default() => tree,
        _ => {
            // The fast builder would put a few walls into one leaf, and leave nothing to see.
            let builder = if mesh.floor_plan.is_some() { Builder::Classic } else { Builder::Fast };
            let usual = saved_tree.map_or(BuildOptions::default().with_builder(builder), |tree| tree.options());
            build_solid_tree(&mesh, &excluded, request.tree.applied_to(usual), BuildRules::default(), progress, &mut ())
                .await?
        }
    };
    progress.reach(1.0);
    yield_now().await;

    let stated_up = up.or(request.never_guess.then_some(Up::Y));
    // `never_guess` outranks an OBJ file's comment: a recording with no scale means metres.
    let stated_scale = scale.or(request.never_guess.then_some(1.0)).or(commented_scale);
    let (up, up_basis) = choose(request.up, stated_up, || guess::up(&tree));
    let mut likely_scales = Vec::new();
    let (scale, scale_basis) = choose(request.scale, stated_scale, || {
        likely_scales = guess::scales(&tree, up);
        likely_scales[0]
    });
    if scale_basis == Basis::Stated && may_doubt_the_unit {
        let width = (mesh.summary.max - mesh.summary.min).max_element();
        likely_scales
            .extend(guess::instead_of_stated(&tree, up, scale, width).into_iter().flat_map(|likely| [likely, scale]));
    }
    mark_starts(&mut mesh, &assignments, up);
    let tree = Arc::new(tree);
    let level = Level {
        read_options: options,
        source: request.source.clone(),
        frame: Frame { origin: mesh.origin, up, scale: Frame::check_scale(scale)? },
        up_basis,
        scale_basis,
        likely_scales,
        mesh: Arc::new(mesh),
        stats: tree.stats(),
        links: Arc::new(NodeLinks::of(&tree)),
        still_tree: Arc::clone(&tree),
        opaque_tree: Arc::clone(&tree),
        tree,
        setup_roles: Arc::new(request.roles.clone()),
        assignments: assignments.into(),
        map: Arc::new(map),
        entities: Arc::default(),
        excluded,
        excluded_by_file,
        start: request.start,
    };
    Ok(level.with_entities())
}

/// The names that are not solid, and warnings about what the user has asked for. Flags win over switches.
fn excluded_for(request: &LevelRequest, mesh: &Mesh, by_file: &BTreeSet<String>) -> (BTreeSet<String>, Vec<String>) {
    let known = KnownNames::of(mesh);
    let mut excluded = by_file.clone();
    let mut unmatched = known.apply(&mut excluded, &request.solid_switches);
    for (typed, is_solid) in [(&request.exclude, false), (&request.solid, true)] {
        for name in typed {
            let names = known.matching(name);
            unmatched.extend(names.is_empty().then_some(name));
            switch(&mut excluded, names, is_solid);
        }
    }
    let futile = futile_exclusions(mesh, &(&excluded - by_file));
    let warnings = unmatched.into_iter().map(|name| unmatched_warning(name)).chain(futile).collect();
    (excluded, warnings)
}

/// Takes the user's choice if there is one, else what the file states, else a guess.
fn choose<T>(chosen: Option<T>, stated: Option<T>, guess: impl FnOnce() -> T) -> (T, Basis) {
    match (chosen, stated) {
        (Some(value), _) => (value, Basis::Chosen),
        (None, Some(value)) => (value, Basis::Stated),
        (None, None) => (guess(), Basis::Guessed),
    }
}

/// Opens any bytes as a level, for `fuzz/`.
#[cfg(fuzzing)]
pub fn open_bytes(bytes: &[u8]) -> Option<Level> {
    let files = MemoryFiles::default().with("level", bytes.to_vec());
    // Guessing the frame casts thousands of rays, and would leave the readers a few runs a second.
    let request = LevelRequest { never_guess: true, ..LevelRequest::new(Source::File("level".into())) };
    let progress = TaskProgress::default();
    let level = crate::task::run_to_end(open_level(&request, &files, &progress)).ok()?;
    level.items().for_each(drop);
    Some(level)
}

/// A level in metres with Y up, for the tests and the benchmarks.
pub fn level_of(triangles: &[crate::geom::Triangle]) -> Level {
    let mesh = crate::mesh::MeshBuilder::of_triangles(triangles, glam::DVec3::ZERO).finish().expect("it has triangles");
    let contents = Contents::new(mesh).with_frame(crate::mesh::Up::Y, 1.0);
    let request = LevelRequest::new(Source::File("test.obj".into()));
    crate::task::run_to_end(assemble(&request, contents, &Progress::new())).expect("it is small")
}
