@group(0) @binding(0) var<uniform> clip_from_level: mat4x4f;

struct Pixel {
    @builtin(position) position: vec4f,
    @location(0) uv: vec2f,
    @location(1) cutoff: f32,
}

@vertex
fn vertex(in: Vertex) -> Pixel {
    let at = posed(in);
    let clip = clip_from_level * vec4f(at.position, 1.0);
    let casts_none = at.is_hidden || (tint_of(in.triangle) & HIDDEN) != 0u || shading_of(in) >= SKY;
    return Pixel(select(clip, NOWHERE, casts_none), in.uv, in.color.a);
}

@fragment
fn cut_out(pixel: Pixel) {
    if textureSample(image, image_sampler, pixel.uv).a < pixel.cutoff {
        discard;
    }
}
