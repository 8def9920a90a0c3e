use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use bspwalk::geom::Triangle;
use bspwalk::glam::{DVec3, Vec3};

/// In metres with Y up, and with a point of its floor at the origin. No triangle is degenerate.
pub struct Level {
    pub name: String,
    pub vertices: Vec<Vec3>,
    pub indices: Vec<[u32; 3]>,
    /// Empty for a generated level.
    #[cfg_attr(not(feature = "jolt"), expect(dead_code, reason = "only the planted faults read it"))]
    pub file: PathBuf,
    pub is_z_up: bool,
    pub scale: f64,
    floor: DVec3,
}

impl Level {
    /// One of the program's built-in levels.
    pub fn asset(name: &str) -> Result<Self> {
        let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("../../assets/{name}.obj"));
        Self::read(name, &path, false, 1.0, DVec3::new(0.0, 0.0, 6.0))
    }

    /// Equal corners become one vertex, as an exporter writes them.
    pub fn of_triangles(name: &str, triangles: &[Triangle]) -> Self {
        let mut vertices = Vec::new();
        let mut numbers = HashMap::new();
        let mut number = |corner: Vec3| {
            *numbers.entry(corner.to_array().map(f32::to_bits)).or_insert_with(|| {
                vertices.push(corner);
                vertices.len() as u32 - 1
            })
        };
        let usable = triangles.iter().filter(|triangle| !triangle.is_degenerate());
        let indices = usable.map(|triangle| triangle.corners.map(&mut number)).collect();
        Self {
            name: name.into(),
            vertices,
            indices,
            file: PathBuf::new(),
            is_z_up: false,
            scale: 1.0,
            floor: DVec3::ZERO,
        }
    }

    pub fn read_table(table: &Path) -> Result<Vec<Self>> {
        let text = std::fs::read_to_string(table).with_context(|| table.display().to_string())?;
        let mut lines = text.trim_start_matches('\u{feff}').lines().filter(|line| !line.trim().is_empty());
        let header = lines.next().context("the table is empty")?;
        let read_row = |line: &str| {
            let row: HashMap<&str, &str> = header.split('\t').zip(line.split('\t')).collect();
            let field = |name| row.get(name).copied().with_context(|| format!("there is no column {name}"));
            let floor: Vec<f64> = field("floor")?.split_whitespace().map(str::parse).collect::<Result<_, _>>()?;
            let floor = <[f64; 3]>::try_from(floor).ok().context("floor needs three numbers")?;
            Self::read(
                field("name")?,
                &table.with_file_name(field("file")?),
                field("up")? == "z",
                field("scale")?.parse()?,
                floor.into(),
            )
        };
        lines.map(|line| read_row(line).with_context(|| format!("{}, row {line:?}", table.display()))).collect()
    }

    fn read(name: &str, path: &Path, is_z_up: bool, scale: f64, floor: DVec3) -> Result<Self> {
        let options =
            tobj::LoadOptions { triangulate: true, ignore_lines: true, ignore_points: true, ..Default::default() };
        let mut level = Self {
            name: name.into(),
            vertices: Vec::new(),
            indices: Vec::new(),
            file: path.into(),
            is_z_up,
            scale,
            floor,
        };
        for tobj::Model { mesh, .. } in tobj::load_obj(path, &options).with_context(|| path.display().to_string())?.0 {
            let first = level.vertices.len() as u32;
            let placed =
                mesh.positions.as_chunks().0.iter().map(|point| ((DVec3::from(*point) - floor) * scale).as_vec3());
            level.vertices.extend(placed.map(|p| if is_z_up { Vec3::new(p.x, p.z, -p.y) } else { p }));
            level.indices.extend(
                mesh.indices.as_chunks().0.iter().map(|corners: &[u32; 3]| corners.map(|corner| first + corner)),
            );
        }
        level.indices =
            level.indices.iter().copied().filter(|corners| !level.triangle(corners).is_degenerate()).collect();
        Ok(level)
    }

    /// A vector in the file's own axes and unit.
    pub fn vector_in_file(&self, vector: Vec3) -> DVec3 {
        let turned = if self.is_z_up { Vec3::new(vector.x, -vector.z, vector.y) } else { vector };
        turned.as_dvec3() / self.scale
    }

    pub fn point_in_file(&self, point: Vec3) -> DVec3 {
        self.floor + self.vector_in_file(point)
    }

    fn triangle(&self, corners: &[u32; 3]) -> Triangle {
        corners.map(|corner| self.vertices[corner as usize]).into()
    }

    pub fn triangles(&self) -> impl Iterator<Item = Triangle> {
        self.indices.iter().map(|corners| self.triangle(corners))
    }
}
