struct Pixel {
    @builtin(position) position: vec4f,
    @location(0) direction: vec3f,
}

// One triangle over the whole screen, at the depth of infinity.
@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Pixel {
    let clip = vec4f(f32(index & 1u) * 4.0 - 1.0, f32(index >> 1u) * 4.0 - 1.0, 0.0, 1.0);
    return Pixel(clip, (globals.direction_from_clip * clip).xyz);
}

@fragment
fn fragment(pixel: Pixel) -> @location(0) vec4f {
    return vec4f(through_liquid(sky_color(normalize(pixel.direction)), 10.0), 1.0);
}
