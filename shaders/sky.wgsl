const ZENITH = vec3f(0.13, 0.31, 0.68);
const BELOW = vec3f(0.30, 0.33, 0.37);
const SUN = vec3f(1.0, 0.92, 0.75);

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
    let direction = normalize(pixel.direction);
    let away_from_horizon = 1.0 - exp(-3.5 * abs(direction.y));
    let sky = mix(HORIZON, select(BELOW, ZENITH, direction.y > 0.0), away_from_horizon);
    let to_sun = max(dot(direction, globals.to_sun), 0.0);
    let glow = 0.25 * pow(to_sun, 12.0) + 0.4 * pow(to_sun, 400.0) + smoothstep(0.9996, 0.9998, to_sun);
    return vec4f(sky + SUN * glow, 1.0);
}
