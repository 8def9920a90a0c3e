// What the level pass and the shadow pass share: the vertices, the tints and the materials.

// Mirrors `Vertex` in render/mesh.rs.
struct Vertex {
    @location(0) position: vec3f,
    // The normal, then how the surface is shaded, in 127ths.
    @location(1) normal: vec4f,
    @location(2) uv: vec2f,
    // sRGB, then the alpha under which a texel is a hole, or the opacity of a blended surface.
    @location(3) color: vec4f,
    // sRGB, then 1 if the texture's alpha counts in a blend.
    @location(4) emission: vec4f,
    @location(5) light_uv: vec2f,
    @location(6) triangle: u32,
    // One more than its entity's id, or 0.
    @location(7) entity: u32,
}

// How a surface is shaded. `Lighting` in mesh/material.rs describes the others.
// This one has no colour of its own.
const BARE = 0u;
const UNLIT = 2u;
const LIGHTMAP = 3u;
const LIGHTMAP_WITH_GLOW = 4u;
const SKY = 5u;
// This one has no texture.
const PLAIN_SKY = 6u;
const BACKDROP = 7u;

fn shading_of(in: Vertex) -> u32 {
    return u32(round(in.normal.w * 127.0));
}

// One `Tint` of inspect/draw.rs for each triangle, row after row.
@group(1) @binding(0) var tints: texture_2d<u32>;
// The entities' poses, as render/poses.rs writes them.
@group(1) @binding(1) var poses: texture_2d<f32>;
@group(2) @binding(0) var image: texture_2d<f32>;
@group(2) @binding(1) var image_sampler: sampler;
// The lightmap, or the texture of the emission.
@group(2) @binding(2) var light_image: texture_2d<f32>;
@group(2) @binding(3) var light_sampler: sampler;

const HIDDEN = 0x80000000u;
const UPPER_SIDE_ONLY = 0x40000000u;

// Where the corners of a hidden triangle go. It is outside the view.
const NOWHERE = vec4f(2.0, 2.0, 2.0, 1.0);

fn tint_of(triangle: u32) -> u32 {
    let width = textureDimensions(tints).x;
    return textureLoad(tints, vec2u(triangle % width, triangle / width), 0).r;
}

const POSES_A_ROW = 64u;

struct Posed {
    position: vec3f,
    normal: vec3f,
    is_hidden: bool,
}

fn rotated(rotation: vec4f, vector: vec3f) -> vec3f {
    return vector + 2.0 * cross(rotation.xyz, cross(rotation.xyz, vector) + rotation.w * vector);
}

fn posed(in: Vertex) -> Posed {
    if in.entity == 0u {
        return Posed(in.position, in.normal.xyz, false);
    }
    let texel = vec2u(2u * ((in.entity - 1u) % POSES_A_ROW), (in.entity - 1u) / POSES_A_ROW);
    let rotation = textureLoad(poses, texel, 0);
    let translation = textureLoad(poses, texel + vec2u(1u, 0u), 0);
    return Posed(rotated(rotation, in.position) + translation.xyz, rotated(rotation, in.normal.xyz), translation.w > 0.0);
}
