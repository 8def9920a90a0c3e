// Copies the finished scene to the window, under the overlay.

@group(0) @binding(0) var scene: texture_2d<f32>;

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> @builtin(position) vec4f {
    return vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
}

// For a target that encodes sRGB itself.
@fragment
fn copy(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    return vec4f(textureLoad(scene, vec2u(pixel.xy), 0).rgb, 1.0);
}

// For a plain target, which egui prefers since it blends in sRGB.
@fragment
fn encode(@builtin(position) pixel: vec4f) -> @location(0) vec4f {
    let color = textureLoad(scene, vec2u(pixel.xy), 0).rgb;
    return vec4f(select(1.055 * pow(color, vec3f(1.0 / 2.4)) - 0.055, color * 12.92, color <= vec3f(0.0031308)), 1.0);
}
