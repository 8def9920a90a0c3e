// Lines, dots and see-through surfaces. Each is drawn twice: faintly where the level hides it, and
// in full where it does not.

// An orbit camera is there to show them, so it sees more of what is hidden.
fn hidden_opacity() -> f32 {
    return mix(0.3, 0.6, globals.focus.w);
}

// Shapes lie on the level's faces, so they are drawn this much nearer than they are.
const DEPTH_LEAD = 1.004;

fn project(point: vec3f) -> vec4f {
    return globals.clip_from_world * vec4f(world_from_level(point), 1.0);
}

fn decode(color: vec4f) -> vec4f {
    return vec4f(linear_from_srgb(color.rgb), color.a);
}

// Mirrors `Line` in inspect/draw.rs.
struct Line {
    @location(0) start: vec3f,
    @location(1) end: vec3f,
    @location(2) color: vec4f,
    @location(3) width: f32,
}

struct LinePixel {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
    // In pixels: along the line from its start, across it, its length and half its width.
    @location(1) place: vec4f,
}

// Moves an end that is behind the near plane along the line to just in front of it.
fn in_view(end: vec4f, other: vec4f) -> vec4f {
    let behind = 1.01 * end.z - end.w;
    return mix(end, other, select(0.0, behind / (behind - (1.01 * other.z - other.w)), behind > 0.0));
}

// A strip of four corners around the line, in screen space.
@vertex
fn line_vertex(line: Line, @builtin(vertex_index) corner: u32) -> LinePixel {
    let ends = array(project(line.start), project(line.end));
    if ends[0].w < 1.01 * ends[0].z && ends[1].w < 1.01 * ends[1].z {
        return LinePixel(vec4f(2.0, 2.0, 2.0, 1.0), vec4f(0.0), vec4f(0.0));
    }
    let a = in_view(ends[0], ends[1]);
    let b = in_view(ends[1], ends[0]);
    let span = (b.xy / b.w - a.xy / a.w) * globals.viewport / 2.0;
    let along = select(vec2f(1.0, 0.0), normalize(span), length(span) > 1e-3);
    let half_width = line.width * globals.pixels_per_point / 2.0;
    let reach = (vec2f(f32(corner >> 1u), f32(corner & 1u)) * 2.0 - 1.0) * (half_width + 2.0);
    let end = select(a, b, corner >= 2u);
    let shift = (along * reach.x + vec2f(-along.y, along.x) * reach.y) * 2.0 / globals.viewport;
    return LinePixel(
        vec4f(end.xy / end.w + shift, end.z / end.w * DEPTH_LEAD, 1.0),
        decode(line.color),
        vec4f(reach.x + select(0.0, length(span), corner >= 2u), reach.y, length(span), half_width),
    );
}

// A dark rim keeps a wide line readable on any background.
fn line_color(pixel: LinePixel) -> vec4f {
    let outside = length(vec2f(pixel.place.x - clamp(pixel.place.x, 0.0, pixel.place.z), pixel.place.y)) - pixel.place.w;
    let rim = saturate(pixel.place.w - 1.0);
    let color = mix(pixel.color.rgb, vec3f(0.0), rim * saturate(outside + 0.5));
    return vec4f(color, pixel.color.a * saturate(0.5 + rim - outside));
}

@fragment
fn line_seen(pixel: LinePixel) -> @location(0) vec4f {
    return line_color(pixel);
}

@fragment
fn line_hidden(pixel: LinePixel) -> @location(0) vec4f {
    return line_color(pixel) * vec4f(1.0, 1.0, 1.0, hidden_opacity());
}

// Mirrors `FillVertex` in inspect/draw.rs.
struct Fill {
    @location(0) position: vec3f,
    @location(1) normal: vec3f,
    @location(2) color: vec4f,
}

struct FillPixel {
    @builtin(position) position: vec4f,
    @location(0) color: vec4f,
    @location(1) world: vec3f,
    @location(2) normal: vec3f,
}

@vertex
fn fill_vertex(in: Fill) -> FillPixel {
    let normal = world_from_level(in.normal) / length(globals.world_from_level[0].xyz);
    return FillPixel(project(in.position) * vec4f(1.0, 1.0, DEPTH_LEAD, 1.0), decode(in.color), world_from_level(in.position), normal);
}

// With a normal it looks like glass: clear in the middle and dense at the outline.
fn fill_color(pixel: FillPixel) -> vec4f {
    if dot(pixel.normal, pixel.normal) == 0.0 {
        return pixel.color;
    }
    let normal = normalize(pixel.normal);
    let outline = pow(1.0 - min(abs(dot(normal, normalize(globals.eye - pixel.world))), 0.999), 3.0);
    return vec4f(pixel.color.rgb * (0.8 + 0.3 * dot(normal, globals.to_sun)), saturate(pixel.color.a * (1.0 + 4.0 * outline)));
}

@fragment
fn fill_seen(pixel: FillPixel) -> @location(0) vec4f {
    return fill_color(pixel);
}

@fragment
fn fill_hidden(pixel: FillPixel) -> @location(0) vec4f {
    return fill_color(pixel) * vec4f(1.0, 1.0, 1.0, hidden_opacity());
}
