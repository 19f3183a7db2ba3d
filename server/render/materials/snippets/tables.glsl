// Reads the records that batch/items/slot_table.cc writes. Filament's camera stays at its origin, so its
// world space is the scene's, relative to the camera.

@color@
@upright@

const uint kFacingBits = 3u;
const uint kSpherical = 2u;
const uint kFogged = 4u;
const uint kForcedOpaque = 8u;
const uint kMirrored = 16u;
const uint kDeformed = 32u;

// Whether the pass is a sensor's, and the item stays out of those.
#define light_isUnsensed(marks) (materialParams.leastOpacity > 0.0 && (marks.flags & 128u) != 0u)

uvec4 slotTexel(uint slot, int texel) {
    return texelFetch(materialParams_slots, ivec2(int(slot & 1023u) * 6 + texel, slot >> 10u), 0);
}

// Of slots that follow one another.
uvec4 runTexel(uint first, uint texel) {
    return slotTexel(first + texel / 6u, int(texel % 6u));
}

// The way from a point to the camera, of any length.
vec3 towardEye(vec3 point) {
    return materialParams.orthographic ? materialParams.eyeAxes[2] : -point;
}

// A point that shows on the same pixel, at this share of the distance.
vec3 alongSight(vec3 point, float share) {
    vec3 back = materialParams.eyeAxes[2];
    return materialParams.orthographic ? point + back * dot(point, back) * (share - 1.0) : point * share;
}

// Whether a section removes a point. A face that lies in the plane stays, whatever the rounding.
bool light_isCutAway(vec3 point) {
    bool cut = false;
    for (uint i = 0u; i < materialParams.sections; ++i) {
        uint texel = materialParams.firstSection + i;
        vec4 plane = uintBitsToFloat(texelFetch(materialParams_list, ivec2(texel & 8191u, texel >> 13u), 0));
        cut = cut || dot(plane, vec4(point, 1.0)) > 2e-6 * length(point);
    }
    return cut;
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
    // These two are 0 or 1.
    float transmits;
    float reflectsWhenRough;
};

// A material, as an item with these marks shows it.
Finish finishOf(uint slot, Marks marks) {
    uvec4 words = slotTexel(slot, 0);
    vec4 maps = uintBitsToFloat(slotTexel(slot, 2));
    bool forced = (marks.flags & kForcedOpaque) != 0u;
    uint flags = (words.w >> 16u) & (forced ? 8u : 15u);
    Finish finish;
    finish.color = vec4(unpackUnorm2x16(words.x), unpackUnorm2x16(words.y)) * vec4(marks.tint.rgb, 1.0);
    finish.emissive = uintBitsToFloat(slotTexel(slot, 1).xyz);
    finish.metallic = unpackUnorm2x16(words.z).x;
    finish.roughness = unpackUnorm2x16(words.z).y;
    // An alpha that equals the cutoff must pass, though both are rounded on their way here.
    finish.cutoff = unpackUnorm2x16(words.w).x - 2e-5;
    finish.usesAlpha = float(flags & 1u);
    finish.additive = float((flags >> 1u) & 1u);
    finish.transmits = float((flags >> 2u) & 1u);
    finish.reflectsWhenRough = float(flags >> 3u);
    finish.textureScale = maps.xy;
    finish.normalScale = maps.z;
    finish.occlusionStrength = maps.w;
    finish.opacity = forced ? 1.0 : marks.tint.a;
    finish.fogged = (marks.flags & kFogged) != 0u ? 1.0 : 0.0;
    return finish;
}

// An item's texture coordinates, and in `frame` the corners that they must stay within.
vec2 framedUv(vec2 uv, uint detail, vec2 textureScale, out vec4 frame) {
    uvec4 atlas = (uvec4(detail) >> uvec4(0u, 8u, 16u, 24u)) & 255u;
    vec2 size = textureScale / vec2(atlas.xy + 1u);
    vec4 ends = vec4(atlas.zw, atlas.zw + 1u) * size.xyxy;
    frame = detail == 0u ? vec4(-1e9, -1e9, 1e9, 1e9)
                         : vec4(min(ends.xy, ends.zw), max(ends.xy, ends.zw));
    return ends.xy + uv * size;
}

// While this is in a pixel, readInside takes one sample of the full image there, and filters over nothing else.
vec2 light_sampleAt = vec2(2.0);

// A material sets this for an atlas whose frames share the texels of its mipmaps.
bool light_unevenAtlas = false;

// Filters in nothing from outside the corners of `frame`. `uv` has the coordinates, and how they change
// to the next pixel across and up.
vec4 readInside(sampler2DArray map, mat3x2 uv, vec4 frame, float layer) {
    vec2 size = vec2(textureSize(map, 0).xy);
    vec2 extent = frame.zw - frame.xy;
    uv = mat3x2(uv[0], uv[1] * materialParams.detail.z, uv[2] * materialParams.detail.z);
    float texels = max(max(length(uv[1] * size), length(uv[2] * size)), 1e-6);
    if (light_sampleAt.x < 1.0) {
        // Near by, the pixel's middle gives the cleanest edge. Far off, it would beat with the image's pattern.
        vec2 offset = light_sampleAt * smoothstep(2.0, 8.0, texels);
        uv = mat3x2(uv[0] + uv[1] * offset.x + uv[2] * offset.y, vec2(0.0), vec2(0.0));
        texels = 1e-6;
    }
    // No texel of the mipmaps that are read may be larger than the frame.
    float allowed = min(texels, max(min(extent.x * size.x, extent.y * size.y), 1.0));
    if (light_unevenAtlas) {
        // Many samples of a finer level, each far enough inside for its texels to lie in the frame.
        float level = max(floor(log2(allowed / 4.0)), 0.0);
        vec2 inset = min((level > 0.0 ? 2.0 * exp2(level) : 0.5) / size, extent * 0.5);
        int side = int(clamp(ceil(allowed / exp2(level) / 2.0), 1.0, 4.0));
        vec4 sum = vec4(0.0);
        for (int i = 0; i < side * side; ++i) {
            vec2 offset = ((vec2(i % side, i / side) + 0.5) / float(side) - 0.5) * (allowed / texels);
            sum += textureLod(map, vec3(min(max(uv[0] + uv[1] * offset.x + uv[2] * offset.y, frame.xy + inset), frame.zw - inset), layer), level);
        }
        return sum / float(side * side);
    }
    vec2 margin = min(exp2(ceil(log2(max(allowed, 1.0)))) / size, extent) * 0.5;
    return textureGrad(map, vec3(min(max(uv[0], frame.xy + margin), frame.zw - margin), layer),
                       uv[1] * (allowed / texels), uv[2] * (allowed / texels));
}
#define SPREAD(uv) mat3x2(uv, dFdx(uv), dFdy(uv))

// Mipmaps blur a fence's alpha to one grey, which a cutoff keeps whole or drops whole. One sample in each pixel
// covers what it should at any distance. Irrational steps spread the samples evenly.
vec2 light_placeInPixel(vec2 pixel) {
    return fract(vec2(dot(pixel, vec2(0.7548777, 0.5698403)), dot(pixel, vec2(0.4142136, 0.6180340)))) - 0.5;
}
// It is a loop, since a software rasteriser skips the rounds of one, though not a branch.
#define light_readCutout(alpha, cutoff, usesAlpha, read) for (int light_i = cutoff > 0.0 && usesAlpha < 0.5 ? 0 : 1; light_i < 1; ++light_i) { light_sampleAt = light_placeInPixel(floor(gl_FragCoord.xy)); alpha = read.a; light_sampleAt = vec2(2.0); }

// Interpolation rounds, so a slot reaches a fragment as two small numbers.
vec2 splitSlot(uint slot) {
    return vec2(slot >> 12u, slot & 4095u);
}

uint joinSlot(vec2 halves) {
    return uint(halves.x + 0.5) << 12u | uint(halves.y + 0.5);
}

// What the identity pass writes for a pixel: its depth, its slot plus 1, and its normal.
vec4 identityOf(uint slot, vec3 point, vec3 normal) {
    return vec4(dot(materialParams.depthPlane, vec4(point, 1.0)), slot + 1u, light_packNormal(normal), 1.0);
}

// A faded caster keeps its opacity in the low bits of its depth.
float light_withOpacity(float depth, float opacity) {
    return opacity < 1.0 ? uintBitsToFloat(floatBitsToUint(depth) & ~63u | uint(opacity * 63.0 + 0.5)) : depth;
}
