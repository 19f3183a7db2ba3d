#include "server/assets/graph/operations.h"

#include <algorithm>

namespace scenecast::assets::graph {
namespace {

// Where GLSL leaves a result undefined, these define it. A `mix` with a boolean only chooses, so
// the NaN on its other side does no harm.
constexpr Operation kOperations[] = {
    {v1::GRAPH_OP_ADD, "nn", 0, "{0} + {1}"},
    {v1::GRAPH_OP_SUBTRACT, "nn", 0, "{0} - {1}"},
    {v1::GRAPH_OP_MULTIPLY, "nn", 0, "{0} * {1}"},
    {v1::GRAPH_OP_DIVIDE, "nn", 0, "mix({T}(0.0), {0} / {1}, {B}({1}))"},
    {v1::GRAPH_OP_MODULO, "nn", 0, "mix({0}, mod({0}, {1}), {B}({1}))"},
    {v1::GRAPH_OP_POWER, "nn", 0, "pow(max(abs({0}), 1e-30), {1})", 4},
    {v1::GRAPH_OP_MIN, "nn", 0, "min({0}, {1})"},
    {v1::GRAPH_OP_MAX, "nn", 0, "max({0}, {1})"},
    {v1::GRAPH_OP_NEGATE, "n", 0, "-{0}"},
    {v1::GRAPH_OP_ONE_MINUS, "n", 0, "1.0 - {0}"},
    {v1::GRAPH_OP_ABS, "n", 0, "abs({0})"},
    {v1::GRAPH_OP_SIGN, "n", 0, "sign({0})"},
    {v1::GRAPH_OP_FLOOR, "n", 0, "floor({0})"},
    {v1::GRAPH_OP_CEIL, "n", 0, "ceil({0})"},
    {v1::GRAPH_OP_ROUND, "n", 0, "floor({0} + 0.5)"},
    {v1::GRAPH_OP_FRACT, "n", 0, "fract({0})"},
    {v1::GRAPH_OP_SQRT, "n", 0, "sqrt(max({0}, 0.0))"},
    {v1::GRAPH_OP_EXP, "n", 0, "exp({0})", 2},
    {v1::GRAPH_OP_LOG, "n", 0, "log(max({0}, 1e-30))", 2},
    {v1::GRAPH_OP_SIN, "n", 0, "sin({0})", 4},
    {v1::GRAPH_OP_COS, "n", 0, "cos({0})", 4},
    {v1::GRAPH_OP_TAN, "n", 0, "tan({0})", 8},
    {v1::GRAPH_OP_ASIN, "n", 0, "asin(clamp({0}, -1.0, 1.0))", 4},
    {v1::GRAPH_OP_ACOS, "n", 0, "acos(clamp({0}, -1.0, 1.0))", 4},
    {v1::GRAPH_OP_ATAN2, "nn", 0, "atan({0}, mix({T}(1.0), {1}, {B}(abs({0}) + abs({1}))))", 4},
    {v1::GRAPH_OP_SATURATE, "n", 0, "clamp({0}, 0.0, 1.0)"},
    {v1::GRAPH_OP_CLAMP, "nnn", 0, "min(max({0}, {1}), {2})"},
    {v1::GRAPH_OP_MIX, "nnn", 0, "mix({0}, {1}, {2})"},
    {v1::GRAPH_OP_STEP, "nn", 0, "step({0}, {1})"},
    {v1::GRAPH_OP_SMOOTHSTEP, "nnn", 0,
     "smoothstep(0.0, 1.0, mix(step({0}, {2}), ({2} - {0}) / ({1} - {0}), {B}({1} - {0})))", 2},
    {v1::GRAPH_OP_REMAP, "nnnnn", 0,
     "{3} + ({4} - {3}) * mix({T}(0.0), ({0} - {1}) / ({2} - {1}), {B}({2} - {1}))", 2},
    {v1::GRAPH_OP_SELECT, "nnn", 0, "mix({2}, {1}, {B}(max({0}, 0.0)))"},
    {v1::GRAPH_OP_DOT, "nn", 1, "dot({0}, {1})"},
    {v1::GRAPH_OP_CROSS, "33", 3, "cross({0}, {1})"},
    {v1::GRAPH_OP_LENGTH, "n", 1, "length({0})"},
    {v1::GRAPH_OP_DISTANCE, "nn", 1, "distance({0}, {1})"},
    {v1::GRAPH_OP_NORMALIZE, "n", 0, "{0} * inversesqrt(max(dot({0}, {0}), 1e-30))"},
    {v1::GRAPH_OP_REFLECT, "33", 3, "reflect({0}, {1})"},
    {v1::GRAPH_OP_REFRACT, "331", 3, "refract({0}, {1}, {2})", 2},
    {v1::GRAPH_OP_ROTATE, "21", 2, "cos({1}) * {0} + sin({1}) * vec2(-{0}.y, {0}.x)", 4},
    {v1::GRAPH_OP_TO_WORLD, "3", 3, "light_axes() * {0}", 4},
    {v1::GRAPH_OP_TO_VIEW, "3", 3, "{0} * materialParams.eyeAxes"},
    {v1::GRAPH_OP_NOISE, "p", 1, "noise({0})", 10},
    {v1::GRAPH_OP_FRACTAL_NOISE, "p", 1, "light_fractal({0})", 40},
    {v1::GRAPH_OP_PERLIN, "p", 1, "light_perlin({0})", 30},
    // The last two are how far the points have wandered, and 1 if they are in three dimensions.
    {v1::GRAPH_OP_VORONOI,
     "p111",
     3,
     "light_voronoi({0}, {1}, {2}, {3})",
     100,
     0,
     {"1", "0", "1"},
     2},
    {v1::GRAPH_OP_RANDOM, "p", 1, "light_random({0})", 3},
    {v1::GRAPH_OP_CYCLE, "1", 1, "cycle(max(abs({0}), 1e-9))", 2, kTime},
    {v1::GRAPH_OP_FRESNEL,
     "133",
     1,
     "pow(max(1.0 - abs(dot({1}, {2})), 1e-30), {0})",
     4,
     0,
     {"5", "normal", "view"},
     2},
    {v1::GRAPH_OP_BUMP,
     "13",
     3,
     "normalize({1} - light_slopeOf({0}, {1}))",
     10,
     kPixels,
     {"normal"},
     1},
    {v1::GRAPH_OP_NORMAL_MAP,
     "3123",
     3,
     "light_mappedNormal({0}, {1}, {2}, {3})",
     20,
     kPixels,
     {"1", "uv", "normal"},
     1},
    {v1::GRAPH_OP_DDX, "n", 0, "dFdx({0})", 1, kPixels},
    {v1::GRAPH_OP_DDY, "n", 0, "dFdy({0})", 1, kPixels},
    {v1::GRAPH_OP_LUMINANCE, "3", 1, "dot({0}, vec3(0.2126, 0.7152, 0.0722))"},
    {v1::GRAPH_OP_TO_LINEAR, "3", 3, "linearOf(max({0}, 0.0))", 4},
    {v1::GRAPH_OP_TO_SRGB, "3", 3, "srgbOf({0})", 4},
};

// program.cc gives a vertex a `surface` too.
constexpr BuiltIn kBuiltIns[] = {
    {"position", 3, "surface.position"},
    {"local", 3, "surface.local"},
    {"normal", 3, "surface.normal"},
    {"meshPosition", 3, "surface.local / max(light_scale(), 1e-20)"},
    {"meshNormal", 3, "normalize(surface.normal * light_axes())"},
    {"origin", 3, "light_origin()"},
    // As far from a vertex as the origin would be if no joint had moved that vertex.
    {"skinOrigin", 3, "skinOrigin", 0, true},
    {"uv", 2, "light_uvs.xy"},
    {"uv2", 2, "light_uvs.zw"},
    {"vertexColor", 4, "light_vertexColor"},
    {"camera", 3, "materialParams.eye"},
    {"view", 3, "surface.view"},
    {"depth", 1, "surface.depth"},
    {"time", 1, "time", kTime},
    {"sunDirection", 3, "materialParams.mainLight[0].xyz"},
    {"sunColor", 3, "materialParams.mainLight[1].rgb / PI"},
    {"pixel", 2, "surface.pixel", kPixels},
    {"resolution", 2, "getResolution().xy", kPixels},
    {"frontFacing", 1, "light_frontFacing", kPixels},
    {"sceneDepth", 1, "sceneDepth()", kPixels | kSceneDepth},
    {"baseColor", 4, "surface.color", kPixels | kBaseColor},
    {"baseMetallic", 1, "surface.metallic", kPixels | kBaseFinish},
    {"baseRoughness", 1, "surface.roughness", kPixels | kBaseFinish},
    {"baseEmissive", 3, "surface.emissive", kPixels | kBaseEmissive},
    {"lit", 3, "lit", kPixels | kLit},
};

}  // namespace

size_t Operation::least() const {
  return arguments.size() - defaults.size() + std::ranges::count(defaults, "");
}

const Operation* FindOperation(v1::GraphOp op) {
  const auto* found = std::ranges::find(kOperations, op, &Operation::op);
  return found == std::end(kOperations) ? nullptr : found;
}

std::span<const BuiltIn> BuiltIns() { return kBuiltIns; }

// render/materials/snippets/hooks.glsl has the variables that they read.
const char kGraphFunctions[] = R"(
vec4 parameter(int);

mat3 light_axes() {
    return mat3(uintBitsToFloat(slotTexel(light_item, 0).xyz), uintBitsToFloat(slotTexel(light_item, 1).xyz),
                uintBitsToFloat(slotTexel(light_item, 2).xyz));
}

vec3 light_scale() {
    mat3 axes = light_axes();
    return vec3(length(axes[0]), length(axes[1]), length(axes[2]));
}

vec3 light_origin() {
    uvec3 low = slotTexel(light_item, 4).xyz;
    return vec3(ivec3(slotTexel(light_item, 3).xyz + (low >> 31u))) * 65536.0 + vec3(ivec3(low)) / 65536.0;
}

vec4 light_sample(sampler2DArray map, vec2 uv) {
    return textureGrad(map, vec3(uv, 0.0), dFdx(uv) * materialParams.detail.z, dFdy(uv) * materialParams.detail.z);
}

vec3 light_ramp(vec3 color, float x, vec4 from, vec4 to) {
    return mix(color, to.rgb, to.w > from.w ? clamp((x - from.w) / (to.w - from.w), 0.0, 1.0) : step(to.w, x));
}

vec3 light_hash(uvec3 seed) {
    uvec3 bits = (seed.x * 0x8da6b343u ^ seed.y * 0xd8163841u ^ seed.z * 0xcb1ab31fu) + uvec3(0x9e3779b9u, 0x3c6ef372u, 0xdaa66d2bu);
    bits = (bits ^ bits >> 15u) * 0x2c1b3c6du;
    bits = (bits ^ bits >> 13u) * 0x297a2d39u;
    return vec3((bits ^ bits >> 16u) >> 8u) / 16777216.0;
}

float light_random(vec3 point) {
    uvec3 bits = floatBitsToUint(point);
    return light_hash(bits ^ bits >> 17u).x;
}

float light_fractal(vec3 point) {
    return (8.0 * noise(point) + 4.0 * noise(2.0 * point + 11.3) + 2.0 * noise(4.0 * point + 23.7) + noise(8.0 * point + 37.1)) / 15.0;
}

float light_perlin(vec3 point) {
    vec3 within = fract(point);
    vec3 share = within * within * within * (within * (6.0 * within - 15.0) + 10.0);
    float sum = 0.0;
    for (int i = 0; i < 8; ++i) {
        ivec3 corner = ivec3(i, i >> 1, i >> 2) & 1;
        vec3 weights = mix(1.0 - share, share, vec3(corner));
        vec3 slope = 2.0 * light_hash(uvec3(ivec3(floor(point)) + corner)) - 1.0;
        sum += weights.x * weights.y * weights.z * dot(slope, within - vec3(corner));
    }
    return clamp(1.4 * sum, -1.0, 1.0);
}

vec3 light_voronoi(vec3 point, float jitter, float phase, float deep) {
    vec3 found = vec3(9.0, 9.0, 0.0);
    for (int i = deep > 0.0 ? 0 : 9; i < (deep > 0.0 ? 27 : 18); ++i) {
        ivec3 cell = ivec3(i % 3, i / 3 % 3, i / 9) - 1;
        vec3 drawn = light_hash(uvec3(ivec3(floor(point)) + cell));
        vec3 way = vec3(cell) + 0.5 + jitter * (abs(2.0 * fract(drawn + phase) - 1.0) - 0.5) - fract(point);
        float square = dot(way.xy, way.xy) + deep * way.z * way.z;
        found = square < found.x ? vec3(square, found.x, fract(97.0 * drawn.z)) : vec3(found.x, min(found.y, square), found.z);
    }
    return vec3(sqrt(found.xy), found.z);
}

vec3 light_slopeOf(float height, vec3 normal) {
    vec3 first = cross(dFdy(light_fromEye), normal);
    vec3 second = cross(normal, dFdx(light_fromEye));
    float area = dot(dFdx(light_fromEye), first);
    return (dFdx(height) * first + dFdy(height) * second) / (area == 0.0 ? 1.0 : area);
}

vec3 light_mappedNormal(vec3 texel, float strength, vec2 uv, vec3 normal) {
    vec3 right = light_slopeOf(uv.x, normal);
    vec3 up = -light_slopeOf(uv.y, normal);
    vec3 tilt = (2.0 * texel - 1.0) * vec3(strength, strength, 1.0);
    return normalize(mat3(right / max(length(right), 1e-20), up / max(length(up), 1e-20), normal) * tilt + normal * 1e-6);
}
)";

}  // namespace scenecast::assets::graph
