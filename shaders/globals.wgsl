// Put in front of every shader that draws the scene. "World" is metres with Y up.

const CASCADES = 3;

// Mirrors `Globals` in render/globals.rs.
struct Globals {
    world_from_level: mat4x4f,
    clip_from_world: mat4x4f,
    // From a point of the screen to the direction that it shows.
    direction_from_clip: mat4x4f,
    shadow_from_world: array<mat4x4f, CASCADES>,
    // The width of a texel in each cascade. All zero with shadows off.
    shadow_texels: vec4f,
    eye: vec3f,
    fog_density: f32,
    to_sun: vec3f,
    wireframe: f32,
    // Lines the grid up with the file's own origin.
    grid_offset: vec3f,
    pixels_per_point: f32,
    // What an orbit camera looks at, and then 1. All zero for any other camera.
    focus: vec4f,
    viewport: vec2f,
    // What light is multiplied by before it is tone mapped.
    exposure: f32,
    // Each of these is 1 if it is on.
    clay: f32,
    ambient_occlusion: f32,
    edge_lines: f32,
    collision: f32,
    liquid: f32,
}

@group(0) @binding(0) var<uniform> globals: Globals;

const HORIZON = vec3f(0.72, 0.79, 0.86);
const ZENITH = vec3f(0.13, 0.31, 0.68);
const BELOW = vec3f(0.30, 0.33, 0.37);
const SUN = vec3f(1.0, 0.92, 0.75);

fn sky_color(direction: vec3f) -> vec3f {
    let away_from_horizon = 1.0 - exp(-3.5 * abs(direction.y));
    let sky = mix(HORIZON, select(BELOW, ZENITH, direction.y > 0.0), away_from_horizon);
    let to_sun = max(dot(direction, globals.to_sun), 0.0);
    let glow = 0.25 * pow(to_sun, 12.0) + 0.4 * pow(to_sun, 400.0) + smoothstep(0.9996, 0.9998, to_sun);
    return sky + SUN * glow;
}

// The light that water, slime and lava let through.
const LIQUIDS = array(vec3f(0.3, 0.7, 1.0), vec3f(0.4, 1.0, 0.2), vec3f(1.0, 0.25, 0.05));

// What is left of a colour that is seen from `metres` away, if the eye is in a liquid.
// The murk is dim, or it would outshine all of a dark level.
fn through_liquid(color: vec3f, metres: f32) -> vec3f {
    var liquids = LIQUIDS;
    let tint = liquids[u32(max(globals.liquid - 1.0, 0.0))];
    let murk = 0.7 - 0.55 * exp(-metres / 15.0);
    return select(color, tint * mix(color, vec3f(0.04), murk), globals.liquid > 0.0);
}

fn linear_from_srgb(color: vec3f) -> vec3f {
    return select(pow((color + 0.055) / 1.055, vec3f(2.4)), color / 12.92, color <= vec3f(0.04045));
}

fn world_from_level(point: vec3f) -> vec3f {
    return (globals.world_from_level * vec4f(point, 1.0)).xyz;
}
