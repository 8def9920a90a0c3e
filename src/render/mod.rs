//! Draws a scene, with a file for each pass. It knows nothing of tabs or files.

mod camera;
mod capture;
mod cavity;
mod globals;
pub mod gpu;
mod mesh;
mod poses;
mod present;
mod reach;
mod renderer;
mod resources;
mod scene;
mod scene_pass;
mod shadow;
mod shapes;
mod surfaces;
mod textures;
mod tint_map;
mod tints;

pub use camera::Camera;
pub use capture::{capture, render_target, write_png};
pub use gpu::{Gpu, no_adapter};
pub use mesh::RenderMesh;
pub use present::Overlay;
pub use renderer::Renderer;
pub use scene::{PosedPart, RenderOptions, Scene};
pub use tint_map::TintMap;
