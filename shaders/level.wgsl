@group(0) @binding(1) var shadow_maps: texture_depth_2d_array;
@group(0) @binding(2) var shadow_sampler: sampler_comparison;
// What `resolve` in cavity.wgsl has drawn.
@group(0) @binding(3) var cavity_image: texture_2d<f32>;

const SUNLIGHT = vec3f(1.0, 0.88, 0.68);
const SKY_LIGHT = vec3f(0.37, 0.42, 0.50);
const GROUND_LIGHT = vec3f(0.22, 0.18, 0.145);
const HEADLIGHT = vec3f(0.52, 0.47, 0.38);
const CLAY = vec3f(0.83, 0.75, 0.62);
// Sets the floors of a bare mesh off from its walls.
const BARE_FLOOR = vec3f(0.58, 0.67, 0.74);
const INK = vec3f(0.01, 0.015, 0.03);

// A lightmap's 128 leaves a colour as it is. That is twice in sRGB, and this many times in linear light.
const LIGHTMAP_GAIN = 4.6;
// How much of the viewer's own light is added to baked light, so that a black corner can still be read.
const BAKED_FILL = 0.5;
// Quake's art was made for a brighter screen than sRGB's, and its engines have a gamma setting to make up for that.
const BAKED_GAMMA = 0.72;

// The back of a face is drawn this much further away than it is, so that a front in the same place wins.
const BACK_DEPTH = 0.9999;

struct Pixel {
    @builtin(position) position: vec4f,
    @location(0) world: vec3f,
    @location(1) normal: vec3f,
    @location(2) uv: vec2f,
    @location(3) color: vec4f,
    @location(4) @interpolate(flat, either) tint: u32,
    @location(5) barycentric: vec3f,
    @location(6) emission: vec4f,
    @location(7) light_uv: vec2f,
    @location(8) @interpolate(flat, either) shading: u32,
    // Where it is modelled, so that the grid goes with a mover.
    @location(9) at_rest: vec3f,
}

@vertex
fn vertex(in: Vertex, @builtin(vertex_index) index: u32) -> Pixel {
    let at = posed(in);
    let world = world_from_level(at.position);
    let tint = tint_of(in.triangle);
    let normal = normalize(world_from_level(at.normal));
    var clip = globals.clip_from_world * vec4f(world, 1.0);
    clip.z *= select(1.0, BACK_DEPTH, dot(normal, globals.eye - world) < 0.0);
    return Pixel(
        select(clip, NOWHERE, at.is_hidden || (tint & HIDDEN) != 0u),
        world,
        normal,
        in.uv,
        vec4f(linear_from_srgb(in.color.rgb), in.color.a),
        tint,
        vec3f(vec3u(index % 3u) == vec3u(0u, 1u, 2u)),
        vec4f(linear_from_srgb(in.emission.rgb), in.emission.a),
        in.light_uv,
        select(shading_of(in), BARE, globals.collision > 0.0),
        world_from_level(in.position),
    );
}

// 1 in full sun and 0 in shadow, from the finest cascade that covers the point.
fn sunshine(world: vec3f, normal: vec3f) -> f32 {
    for (var cascade = 0; cascade < CASCADES; cascade++) {
        let texel = globals.shadow_texels[cascade];
        // Lifted off the surface by the filter's width, or it would shadow itself in stripes.
        let at = (globals.shadow_from_world[cascade] * vec4f(world + normal * 2.2 * texel, 1.0)).xyz;
        if texel > 0.0 && max(abs(at.x), abs(at.y)) < 0.99 {
            let uv = at.xy * vec2f(0.5, -0.5) + 0.5;
            let spread = 0.75 / f32(textureDimensions(shadow_maps).x);
            var lit = 0.0;
            for (var tap = 0; tap < 4; tap++) {
                let offset = (vec2f(f32(tap & 1), f32(tap >> 1u)) * 2.0 - 1.0) * spread;
                lit += textureSampleCompareLevel(shadow_maps, shadow_sampler, uv + offset, cascade, at.z);
            }
            // Leaning dark hides the light that the filter lets in at the foot of a thin wall.
            return smoothstep(0.2, 1.0, lit / 4.0);
        }
    }
    return 1.0;
}

struct Cavity {
    // The share of the ambient light that arrives.
    openness: f32,
    // What an edge line multiplies the colour by.
    line: f32,
}

const NO_CAVITY = Cavity(1.0, 1.0);

fn cavity_of(pixel: Pixel) -> Cavity {
    if globals.ambient_occlusion + globals.edge_lines == 0.0 || pixel.shading >= SKY {
        return NO_CAVITY;
    }
    let texel = textureLoad(cavity_image, vec2i(pixel.position.xy), 0);
    // The screen shows only some of what occludes a point, so the effect is made stronger.
    return Cavity(pow(texel.r, 2.2), 2.0 * texel.g);
}

// Indoors there is no sun. The bounce and the headlight still tell each wall from the next.
fn light(world: vec3f, normal: vec3f, has_sun: bool, openness: f32) -> vec3f {
    let facing_sun = dot(normal, globals.to_sun);
    var sun = 0.0;
    if has_sun && facing_sun > 0.0 {
        sun = facing_sun * sunshine(world, normal);
    }
    let bounce = 1.0 + dot(normal, vec3f(0.3, 0.0, 0.42));
    let to_eye = globals.eye - world;
    let head = (0.25 + 0.75 * abs(dot(normal, normalize(to_eye)))) / (1.0 + dot(to_eye, to_eye) / 260.0);
    let ambient = mix(GROUND_LIGHT, SKY_LIGHT, 0.5 + 0.5 * normal.y) * bounce + HEADLIGHT * head * (1.0 - sun);
    return SUNLIGHT * sun * mix(1.0, openness, 0.3) + ambient * openness;
}

// Lines a metre apart. They fade out before they get dense enough to shimmer.
fn grid(world: vec3f, normal: vec3f) -> f32 {
    let per_pixel = max(fwidth(world), vec3f(1e-6));
    let pixels_off = abs(fract(world + globals.grid_offset + 0.5) - 0.5) / per_pixel;
    let lines = saturate(1.2 * globals.pixels_per_point - pixels_off) * saturate(1.0 - 7.0 * per_pixel);
    // On a face that lies in a plane of the grid, that plane would be one wide smear.
    let crossing = lines * (1.0 - smoothstep(vec3f(0.8), vec3f(0.9), abs(normal)));
    return max(crossing.x, max(crossing.y, crossing.z));
}

fn pixels_to_edge(pixel: Pixel) -> f32 {
    let pixels_off = pixel.barycentric / max(fwidth(pixel.barycentric), vec3f(1e-6));
    return min(pixels_off.x, min(pixels_off.y, pixels_off.z));
}

// A toe deepens the darkest tones. A shoulder rolls the brightest off, where clipping would shift their hue.
fn tone_map(radiance: vec3f) -> vec3f {
    let exposed = radiance * globals.exposure;
    let brightest = max(exposed.r, max(exposed.g, exposed.b));
    let color = exposed * (brightest + 0.04) / (brightest + 0.07);
    let over = max(color - 0.6, vec3f(0.0));
    return min(color, vec3f(0.6)) + over / (1.0 + over / 0.45);
}

// The mesh's own normals may be smoothed, and then do not tell a floor from a wall.
fn face_normal(world: vec3f) -> vec3f {
    let normal = normalize(cross(dpdx(world), dpdy(world)));
    return select(-normal, normal, dot(normal, globals.eye - world) > 0.0);
}

// Quake's sky: the texture lies on a flattened dome, whatever the shape of the face.
fn sky_uv(direction: vec3f) -> vec2f {
    return 3.0 * normalize(direction * vec3f(1.0, 3.0, 1.0)).xz;
}

fn texel_of(pixel: Pixel) -> vec4f {
    return textureSample(image, image_sampler, select(pixel.uv, sky_uv(pixel.world - globals.eye), pixel.shading == SKY));
}

// In the clay view, every surface but the sky is bare.
fn shown_shading(pixel: Pixel) -> u32 {
    return select(pixel.shading, select(BARE, PLAIN_SKY, pixel.shading >= SKY), globals.clay > 0.0);
}

// The colour of the surface itself. `lighting` is the viewer's own.
fn surface_color(pixel: Pixel, normal: vec3f, texel: vec4f, lighting: vec3f) -> vec3f {
    let own = mix(pixel.color.rgb * texel.rgb, CLAY, globals.clay);
    let emission = pixel.emission.rgb * textureSample(light_image, light_sampler, pixel.uv).rgb * (1.0 - globals.clay);
    let grid_lines = 1.0 - 0.16 * grid(pixel.at_rest, normal);
    let shading = shown_shading(pixel);
    switch shading {
        case UNLIT, SKY: {
            return own * globals.exposure;
        }
        case BACKDROP: {
            return (own + emission) * globals.exposure;
        }
        case PLAIN_SKY: {
            return sky_color(normalize(pixel.world - globals.eye));
        }
        case LIGHTMAP, LIGHTMAP_WITH_GLOW: {
            let baked = LIGHTMAP_GAIN * textureSampleLevel(light_image, light_sampler, pixel.light_uv, 0.0).rgb;
            let glow = select(0.0, saturate(2.0 - 2.0 * texel.a), shading == LIGHTMAP_WITH_GLOW);
            let lit = own * mix(baked + BAKED_FILL * lighting, vec3f(1.0), glow);
            // One factor for all three channels keeps the hue.
            let brightest = max(max(lit.r, lit.g), max(lit.b, 1e-6));
            return tone_map(lit * pow(brightest, BAKED_GAMMA - 1.0));
        }
        default: {
            let floor_tone = mix(vec3f(1.0), BARE_FLOOR, f32(shading == BARE) * smoothstep(0.5, 0.9, normal.y));
            return tone_map(own * floor_tone * grid_lines * lighting + emission);
        }
    }
}

// Linear, with the strength as alpha. `facing` is the face's own normal, on the eye's side.
fn decode_tint(tint: u32, facing: vec3f) -> vec4f {
    let bytes = vec4f((vec4u(tint) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u, 255u, 255u, 63u));
    let is_left_out = facing.y < -0.01 && (tint & UPPER_SIDE_ONLY) != 0u;
    return vec4f(linear_from_srgb(bytes.rgb / 255.0), select(bytes.a / 63.0, 0.0, is_left_out));
}

fn shade(pixel: Pixel, is_front: bool, texel: vec4f, reach_tint: vec4f, cavity: Cavity) -> vec3f {
    let normal = normalize(select(-pixel.normal, pixel.normal, is_front));
    // The sun is in a baked level's lightmap already.
    let has_sun = shown_shading(pixel) < UNLIT;
    let lighting = light(pixel.world, normal, has_sun, cavity.openness);
    var color = surface_color(pixel, normal, texel, lighting);
    // A tint keeps its colour in any light, with just enough shading to show the shape.
    let tint = decode_tint(pixel.tint, face_normal(pixel.world));
    let tint_shading = 0.6 + 0.4 * saturate(lighting.g);
    color = mix(color, reach_tint.rgb * tint_shading, reach_tint.a);
    color = mix(color, tint.rgb * tint_shading, tint.a) * cavity.line;
    color = mix(color, INK, 0.85 * globals.wireframe * saturate(globals.pixels_per_point - pixels_to_edge(pixel)));
    let fog = 1.0 - exp(-distance(pixel.world, globals.eye) * globals.fog_density);
    return through_liquid(mix(color, HORIZON, select(0.0, fog, has_sun)), distance(pixel.world, globals.eye));
}

@fragment
fn opaque(pixel: Pixel, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let ground = reached(pixel.world, face_normal(pixel.world));
    return vec4f(shade(pixel, is_front, texel_of(pixel), ground.tint, cavity_of(pixel)), 1.0);
}

// A face is cut away if its plane has the eye on one side and the focus on the other, and it is
// near the line between them. So floors and far walls stay, and so do slopes that are under both.
fn hides_focus(world: vec3f, normal: vec3f) -> bool {
    let focus = globals.focus.xyz;
    let separates = dot(normal, globals.eye - world) * dot(normal, focus - world) < 0.0;
    let is_low_ground = abs(normal.y) > 0.7 && world.y < min(focus.y, globals.eye.y);
    return globals.focus.w > 0.0 && separates && !is_low_ground && distance(world, mix(focus, globals.eye, 0.6)) < 0.9 * distance(focus, globals.eye);
}

fn is_hole(pixel: Pixel, texel: vec4f, ground: Reached) -> bool {
    return (texel.a < pixel.color.a && globals.collision == 0.0) || ground.is_cut_away || hides_focus(pixel.world, pixel.normal);
}

// Apart from `opaque`, since a shader that can discard loses the early depth test.
@fragment
fn cut_out(pixel: Pixel, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let texel = texel_of(pixel);
    let ground = reached(pixel.world, face_normal(pixel.world));
    let color = shade(pixel, is_front, texel, ground.tint, cavity_of(pixel));
    if is_hole(pixel, texel, ground) {
        discard;
    }
    return vec4f(color, 1.0);
}

// Like glass, a clear surface is denser where it is seen at a slant.
@fragment
fn blended(pixel: Pixel, @builtin(front_facing) is_front: bool) -> @location(0) vec4f {
    let texel = texel_of(pixel);
    let facing = face_normal(pixel.world);
    let ground = reached(pixel.world, facing);
    let slant = pow(1.0 - saturate(dot(facing, normalize(globals.eye - pixel.world))), 5.0);
    let opacity = mix(pixel.color.a, 1.0, 0.5 * slant) * mix(1.0, texel.a, pixel.emission.a);
    let tinted = max(max(opacity, globals.collision), max(ground.tint.a, decode_tint(pixel.tint, facing).a));
    let is_cut_away = ground.is_cut_away || hides_focus(pixel.world, pixel.normal);
    return vec4f(shade(pixel, is_front, texel, ground.tint, NO_CAVITY), select(tinted, 0.0, is_cut_away));
}
