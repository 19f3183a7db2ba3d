#include "server/assets/graph/program.h"

#include <map>

#include <fmt/format.h>

namespace scenecast::assets::graph {
namespace {

enum Hook : uint8_t { kVertex = 1, kSurface = 2, kFinish = 4 };

struct Assignment {
  Output output;
  Hook hook;
  std::string_view glsl;
};

// In order. A max takes a NaN for the other number, and the largest half-float keeps blurs finite.
constexpr Assignment kAssignments[] = {
    {kOffset, kVertex, "vertex.offset += {};"},
    {kColor, kSurface, "surface.color.rgb = min(max({}, 0.0), 6e4);"},
    {kAlpha, kSurface, "surface.color.a = {};"},
    {kMetallic, kSurface, "surface.metallic = {};"},
    {kRoughness, kSurface, "surface.roughness = {};"},
    {kEmissive, kSurface, "surface.emissive = min(max({}, 0.0), 6e4);"},
    {kNormal, kSurface, "surface.normal = normalize({} + surface.normal * 1e-12);"},
    {kOcclusion, kSurface, "light_occlusion = clamp({}, 0.0, 1.0);"},
    {kDiscard, kSurface, "if ({} > 0.0) {{ discard; }}"},
    {kFinalColor, kFinish, "lit = min(max({}, 0.0), 6e4);"},
};

// Before lighting, all is taken to be lit. Only a file's alpha can tell, when it has passed through
// the same vector as a lit colour.
constexpr char kHooks[] = R"({}
void loadParameters() {{}}
void moveVertex(inout MeshVertex vertex) {{
Surface surface = Surface(vertex.position, vertex.local * light_scale(), vertex.normal, normalize(towardEye(light_fromEye)),
    -dot(light_fromEye, materialParams.eyeAxes[2]), 0.0, vec2(0.0), vertex.uv, 0.0, vec4(1.0), 0.0, 1.0, vec3(0.0));
vec3 skinOrigin = vertex.position - light_axes() * vertex.local;
{}}}
void shadeSurface(inout Surface surface) {{
vec3 skinOrigin = light_origin();
vec3 lit = vec3(1.0);
{}}}
void finishColor(Surface surface, inout vec3 lit) {{
{}}}
)";

// The hooks that compute each step. What does not depend on the lighting is done before it, while
// the surface is as it came and no pixel has been discarded.
std::vector<uint8_t> HooksOfSteps(const Builder& graph) {
  const std::vector<Step>& steps = graph.steps();
  std::vector<uint8_t> hooks(steps.size());
  for (const Assignment& assignment : kAssignments) {
    if (const auto& value = graph.output(assignment.output)) hooks[value->step] |= assignment.hook;
  }
  for (size_t i = steps.size(); i-- > 0;) {
    if ((hooks[i] & kFinish) != 0 && (steps[i].uses & kLit) == 0)
      hooks[i] = (hooks[i] & kVertex) | kSurface;
    for (const uint32_t argument : steps[i].arguments) hooks[argument] |= hooks[i];
  }
  return hooks;
}

}  // namespace

Program ProgramOf(const Builder& graph) {
  const std::vector<Step>& steps = graph.steps();
  const std::vector<uint8_t> hooks = HooksOfSteps(graph);
  Program program;
  std::vector<std::string> names(steps.size());
  std::map<size_t, size_t> textures;
  std::string variables;
  std::map<Hook, std::string> bodies;
  for (size_t i = 0, count = 0; i < steps.size(); ++i) {
    if (hooks[i] == 0) continue;
    const Step& step = steps[i];
    size_t own = program.parameters.size();
    if (step.parameter) program.parameters.push_back(*step.parameter);
    if (step.texture) {
      const auto [found, is_new] = textures.try_emplace(*step.texture, textures.size());
      if (is_new) program.textures.push_back(graph.textures()[*step.texture]);
      own = found->second;
    }
    std::array<std::string_view, 5> in;
    for (size_t k = 0; k < step.arguments.size(); ++k) in.at(k) = names[step.arguments[k]];
    const std::string glsl = fmt::format(fmt::runtime(step.glsl), in[0], in[1], in[2], in[3], in[4],
                                         fmt::arg("own", own));
    names[i] = fmt::format("light_v{}", count++);
    variables += fmt::format("{} {};\n", TypeOfSize(step.size), names[i]);
    program.uses |= step.uses;
    for (const Hook hook : {kVertex, kSurface, kFinish}) {
      if ((hooks[i] & hook) == 0) continue;
      bodies[hook] += fmt::format("{} = {};\n", names[i], glsl);
      program.cost += step.cost;
    }
  }
  for (const auto& [output, hook, glsl] : kAssignments) {
    const std::optional<Value>& value = graph.output(output);
    if (!value) continue;
    // The material's own colour has the node's tint in it already.
    const bool tinted = output == kColor && (value->uses() & kBaseColor) == 0;
    bodies[hook] += fmt::format(
        fmt::runtime(glsl), names[value->step] + (tinted ? " * marksOf(light_item).tint.rgb" : ""));
    bodies[hook] += '\n';
  }
  program.hooks =
      fmt::format(kHooks, variables, bodies[kVertex], bodies[kSurface], bodies[kFinish]);
  return program;
}

ShaderCode CodeOf(const Program& program, std::span<const MapSlot> slots) {
  // As maps.txt names them.
  constexpr std::array<const char*, kMaps> kSamplers = {"baseColor", "metallicRoughness", "normal",
                                                        "occlusion", "emissive"};
  ShaderCode code;
  for (size_t i = 0; i < slots.size(); ++i)
    code.glsl +=
        fmt::format("#define light_texture{} materialParams_{}Map\n", i, kSamplers.at(slots[i]));
  code.glsl += kGraphFunctions + program.hooks;
  code.animated = (program.uses & kTime) != 0;
  code.reads_depth = (program.uses & kSceneDepth) != 0;
  return code;
}

}  // namespace scenecast::assets::graph
