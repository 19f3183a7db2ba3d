// Reads the records that batch/slot_table.cc writes. Filament's camera stays at its origin, so its
// world space is the scene's, relative to the camera.

const uint kFacingBits = 3u;
const uint kSpherical = 2u;
const uint kFogged = 4u;
const uint kForcedOpaque = 8u;
const uint kMirrored = 16u;

uvec4 slotTexel(uint slot, int texel) {
    return texelFetch(materialParams_slots, ivec2(int(slot & 1023u) * 6 + texel, slot >> 10u), 0);
}

struct Marks {
    vec4 tint;
    uint flags;
    uint owner;
    // Those that a surface is on, or that a box colours.
    uint layers;
};

Marks marksOf(uint slot) {
    uvec4 texel = slotTexel(slot, 5);
    return Marks(vec4(unpackUnorm2x16(texel.x), unpackUnorm2x16(texel.y)), texel.z & 255u,
                 texel.z >> 8u, texel.w);
}

struct Finish {
    vec4 color;
    vec3 emissive;
    float metallic;
    float roughness;
    float cutoff;
    // These two are 0 or 1.
    float usesAlpha;
    float additive;
    vec2 textureScale;
    float normalScale;
    float occlusionStrength;
    float opacity;
    float fogged;
};

// A material, as a piece with these marks shows it.
Finish finishOf(uint slot, Marks marks) {
    uvec4 words = slotTexel(slot, 0);
    vec4 maps = uintBitsToFloat(slotTexel(slot, 2));
    bool forced = (marks.flags & kForcedOpaque) != 0u;
    uint flags = forced ? 0u : words.w >> 16u;
    Finish finish;
    finish.color = vec4(unpackUnorm2x16(words.x), unpackUnorm2x16(words.y)) * vec4(marks.tint.rgb, 1.0);
    finish.emissive = uintBitsToFloat(slotTexel(slot, 1).xyz);
    finish.metallic = unpackUnorm2x16(words.z).x;
    finish.roughness = unpackUnorm2x16(words.z).y;
    // An alpha that equals the cutoff must pass, though both are rounded on their way here.
    finish.cutoff = unpackUnorm2x16(words.w).x - 2e-5;
    finish.usesAlpha = float(flags & 1u);
    finish.additive = float(flags >> 1u);
    finish.textureScale = maps.xy;
    finish.normalScale = maps.z;
    finish.occlusionStrength = maps.w;
    finish.opacity = forced ? 1.0 : marks.tint.a;
    finish.fogged = (marks.flags & kFogged) != 0u ? 1.0 : 0.0;
    return finish;
}

// Filters in nothing from outside the corners of `frame`. `uv` has the coordinates, and how they change
// to the next pixel across and up.
vec4 readInside(sampler2D map, mat3x2 uv, vec4 frame) {
    vec2 size = vec2(textureSize(map, 0));
    vec2 extent = frame.zw - frame.xy;
    float texels = max(max(length(uv[1] * size), length(uv[2] * size)), 1e-6);
    // No texel of the mipmaps that are read may be larger than the frame.
    float allowed = min(texels, max(min(extent.x * size.x, extent.y * size.y), 1.0));
    vec2 margin = min(exp2(ceil(log2(max(allowed, 1.0)))) / size, extent) * 0.5;
    return textureGrad(map, min(max(uv[0], frame.xy + margin), frame.zw - margin),
                       uv[1] * (allowed / texels), uv[2] * (allowed / texels));
}
#define SPREAD(uv) mat3x2(uv, dFdx(uv), dFdy(uv))

// Interpolation rounds, so a slot reaches a fragment as two small numbers.
vec2 splitSlot(uint slot) {
    return vec2(slot >> 12u, slot & 4095u);
}

uint joinSlot(vec2 halves) {
    return uint(halves.x + 0.5) << 12u | uint(halves.y + 0.5);
}

// A unit vector as a point of the square from -1 to 1, by way of an octahedron.
vec2 foldNormal(vec3 normal) {
    vec2 point = normal.xy / (abs(normal.x) + abs(normal.y) + abs(normal.z));
    return normal.z >= 0.0 ? point : (1.0 - abs(point.yx)) * (step(0.0, point) * 2.0 - 1.0);
}

vec3 unfoldNormal(vec2 point) {
    float z = 1.0 - abs(point.x) - abs(point.y);
    return normalize(vec3(point - max(-z, 0.0) * (step(0.0, point) * 2.0 - 1.0), z));
}
