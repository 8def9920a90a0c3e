// The ground that a check has reached: its colours, and what is cut away to show it.

// Mirrors `ReachUniforms` in render/reach.rs.
struct Reach {
    // sRGB, in the order of `Access` in check/ground_map.rs.
    colors: array<vec4f, 9>,
    origin: vec2i,
    // Zero with no ground to show.
    size: vec2i,
    // The lowest ground, and the height over it at which ground is drawn lightest.
    lowest: f32,
    height_range: f32,
    cell: f32,
    // Everything over this height is cut away.
    cut_height: f32,
    // A roof is cut away if it is over the highest reached ground by more than this.
    roof_height: f32,
}

@group(3) @binding(0) var<uniform> reach: Reach;
// The words of `GroundMap` in check/ground_map.rs, row after row.
@group(3) @binding(1) var reach_words: texture_2d<u32>;

const ACCESS_MASK = 15u;
const HAS_NEXT = 16u;
const IS_ENTRY = 32u;
const FLAG_WIDTH = 6u;
const WALKING = 0u;
const NO_WAY_ON = 8u;

// A face is a wall if its normal rises by less than this.
const WALL = 0.25;
const REACH_OPACITY = 0.84;
const LIGHTENING = vec3f(0.08, 0.33, 0.45);
const FAR = 1e29;

struct Column {
    // The entry whose height is nearest to the one asked for, and how far off it is.
    access: u32,
    gap: f32,
    // The height of the highest entry.
    top: f32,
}

fn reach_word(index: u32) -> u32 {
    let width = textureDimensions(reach_words).x;
    return textureLoad(reach_words, vec2u(index % width, index / width), 0).r;
}

fn reach_column(column: vec2i, height: f32) -> Column {
    var found = Column(0u, FAR, -FAR);
    if any(column < vec2i(0)) || any(column >= reach.size) {
        return found;
    }
    var word = reach_word(u32(column.y * reach.size.x + column.x));
    var index = word >> FLAG_WIDTH;
    if word != 0u && (word & IS_ENTRY) == 0u {
        word = reach_word(index);
    }
    while word != 0u {
        let entry_height = bitcast<f32>(word);
        found.top = max(found.top, entry_height);
        if abs(entry_height - height) < found.gap {
            found.access = word & ACCESS_MASK;
            found.gap = abs(entry_height - height);
        }
        if (word & HAS_NEXT) == 0u {
            break;
        }
        index++;
        word = reach_word(index);
    }
    return found;
}

struct Reached {
    // Linear, with the strength as alpha.
    tint: vec4f,
    is_cut_away: bool,
}

// Blends the four nearest columns, so that an outline does not show the cells. `normal` is the face's own, on the eye's side.
fn reached(world: vec3f, normal: vec3f) -> Reached {
    let at = world.xz / reach.cell - 0.5;
    let cells_a_pixel = max(length(fwidth(at)), 1e-4);
    let is_wall = abs(normal.y) < WALL;
    if reach.size.x == 0 || (is_wall && reach.roof_height >= FAR) {
        return Reached(vec4f(0.0), world.y > reach.cut_height);
    }
    // A place can be up to a cell away, and a slope or a stair rises over that distance.
    let max_gap = reach.cell * (1.1 + min(length(normal.xz) / abs(normal.y), 1.0));
    // Each of these has a part for each of the four columns.
    var accesses = vec4u(0u);
    var own_shares = vec4f(0.0);
    var roof = 0.0;
    for (var corner = 0; corner < 4; corner++) {
        let offset = vec2i(corner & 1, corner >> 1u);
        let weights = mix(1.0 - fract(at), fract(at), vec2f(offset));
        let weight = weights.x * weights.y;
        let column = reach_column(vec2i(floor(at)) + offset - reach.origin, world.y);
        // WebGL has no `select` of whole numbers.
        let is_this_one = vec4i(corner) == vec4i(0, 1, 2, 3);
        accesses += vec4u(is_this_one) * column.access;
        own_shares += vec4f(is_this_one) * weight * f32(column.gap < max_gap);
        roof += weight * f32(column.top > -FAR && world.y > column.top + reach.roof_height);
    }
    // A wall only goes if there is reached ground all round under it, as under the side of a beam.
    if is_wall {
        return Reached(vec4f(0.0), roof > 0.99);
    }
    let coverage = dot(own_shares, vec4f(1.0));
    let soft = min(cells_a_pixel, 0.35);
    // The access with the largest share of the four gives the colour.
    var shares = vec4f(0.0);
    for (var corner = 0; corner < 4; corner++) {
        shares += own_shares[corner] * vec4f(accesses == vec4u(accesses[corner]));
    }
    var leads = smoothstep(vec4f(-soft), vec4f(0.0), shares - max(max(shares.x, shares.y), max(shares.z, shares.w)));
    leads *= own_shares / max(shares, vec4f(1e-6));
    leads /= max(dot(leads, vec4f(1.0)), 1e-6);
    let colors = mat4x4f(reach.colors[accesses.x], reach.colors[accesses.y], reach.colors[accesses.z], reach.colors[accesses.w]);
    var color = linear_from_srgb((colors * leads).rgb);
    let walking = dot(leads, vec4f(accesses == vec4u(WALKING)));
    // Higher ground is lighter, so that a gallery stands out from the floor under it.
    color += LIGHTENING * walking * saturate((world.y - reach.lowest) / reach.height_range);
    // Stripes set a trap off by more than its hue.
    let stripe = smoothstep(-soft, soft, abs(fract((at.x + at.y) / 2.0) - 0.5) * 2.0 - 0.65);
    color *= 1.0 - 0.8 * dot(leads, vec4f(accesses == vec4u(NO_WAY_ON))) * stripe;
    let strength = smoothstep(0.4 - soft, 0.4 + soft, coverage) * f32(normal.y > 0.0);
    let opacity = mix(0.95, REACH_OPACITY, walking * smoothstep(0.5, 0.7, coverage));
    return Reached(vec4f(color, strength * opacity), world.y > reach.cut_height || (roof > 0.5 && coverage < 0.4));
}
