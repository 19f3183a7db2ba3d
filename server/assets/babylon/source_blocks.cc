// The blocks that bring values in: inputs, textures and gradients.

#include <algorithm>

#include <glm/gtc/quaternion.hpp>

#include "server/assets/babylon/block_context.h"
#include "wire/status/errors.h"

namespace scenecast::assets::babylon {
namespace {

// Babylon's NodeMaterialBlockConnectionPointTypes.
enum InputType : uint8_t {
  kFloat = 1,
  kInt = 2,
  kVector2 = 4,
  kVector3 = 8,
  kVector4 = 16,
  kColor3 = 32,
  kColor4 = 64
};

uint64_t SystemValueOf(const Block& input) {
  return input.json["systemValue"].Count(input.json["wellKnownValue"].Count(0));
}

bool IsAttribute(const Block& input) { return input.json["mode"].Count(0) == 1; }

Value Attribute(const BlockContext& b) {
  static const std::map<std::string_view, const char*> kAttributes = {{"position", "meshPosition"},
                                                                      {"normal", "meshNormal"},
                                                                      {"uv", "uv"},
                                                                      {"uv2", "uv2"},
                                                                      {"color", "vertexColor"}};
  const auto found = kAttributes.find(b.block.name);
  if (found == kAttributes.end()) b.Fail("that attribute of a mesh is not supported");
  return b.graph.Read(found->second);
}

Signal SystemValue(const BlockContext& b, uint64_t which) {
  constexpr uint64_t kCameraPosition = 7;
  constexpr uint64_t kMaterialAlpha = 11;
  if (which < kCameraPosition) return {.matrix = static_cast<Matrix>(which)};
  if (which == kCameraPosition) return {b.graph.Read("camera")};
  if (which != kMaterialAlpha) b.Fail(fmt::format("its systemValue {} is not supported", which));
  return {b.graph.Of(gltf::Item(b.shared.file.json.get(), "")["alpha"].Number(1))};
}

Value HeldValue(const BlockContext& b) {
  static const std::map<uint64_t, int> kSizes = {{kFloat, 1},   {kInt, 1},    {kVector2, 2},
                                                 {kVector3, 3}, {kColor3, 3}, {kVector4, 4},
                                                 {kColor4, 4}};
  const uint64_t type = b.json["type"].Count(kFloat);
  if (!kSizes.contains(type)) b.Fail("only numbers, vectors and colours are supported as values");
  const int size = kSizes.at(type);
  const bool color = type == kColor3 || type == kColor4;
  glm::vec4 numbers(color ? 1 : 0);
  const auto* bound = b.Bound(b.shared.bindings.inputs);
  if (bound != nullptr) {
    const graph::Bindings::Input& given = bound->second;
    if (color ? given.size < 3 : given.color || given.size != size) {
      throw gltf::Failure(wire::FieldError(
          v1::REASON_INVALID_VALUE, fmt::format("inputs[{}]", wire::Quoted(bound->first)),
          fmt::format("has the wrong type; {} takes {}", b.json.path(),
                      color       ? "a colour"
                      : size == 1 ? "one number"
                                  : fmt::format("{} numbers", size))));
    }
    for (int i = 0; i < given.size; ++i) numbers[i] = given.numbers[i];
  } else if (size == 1) {
    numbers.x = static_cast<float>(b.json["value"].Number(0));
  } else {
    const std::vector<double> held = b.json["value"].Numbers(size);
    for (int i = 0; i < std::ssize(held); ++i) numbers[i] = static_cast<float>(held[i]);
  }
  const std::array<float, 4> all = {numbers.x, numbers.y, numbers.z, numbers.w};
  Value value = bound == nullptr && b.json["isConstant"].Flag()
                    ? b.graph.Constant(std::span(all).first(size))
                    : b.graph.Parameter(numbers, size);
  if (color && b.json["convertToGammaSpace"].Flag()) value = b.WithGamma(value, 1 / kGamma);
  return color && b.json["convertToLinearSpace"].Flag() ? b.WithGamma(value, kGamma) : value;
}

void LowerInput(BlockContext& b) {
  if (HoldsValue(b.block)) return b.Out("output", HeldValue(b));
  if (IsAttribute(b.block)) return b.Out("output", Attribute(b));
  if (const uint64_t which = SystemValueOf(b.block); which != 0) {
    b.outputs["output"] = SystemValue(b, which);
    return;
  }
  const uint64_t animation = b.json["animationType"].Count();
  if (animation > 2) b.Fail(fmt::format("its animationType {} is not supported", animation));
  // Babylon's Time gains 0.01 in each sixtieth of a second, and its RealTime counts seconds.
  b.Out("output", b.graph.Read("time") * (animation == 1 ? 0.6 : 1.0));
}

Wrap WrapOfMode(const gltf::Item& mode) {
  return mode.Count(1) == 0 ? Wrap::kClamp : mode.Count(1) == 2 ? Wrap::kMirror : Wrap::kRepeat;
}

// A file does its maths on the numbers that an image holds, so they are not taken for sRGB.
Sampler OwnSampler(const BlockContext& b) {
  const gltf::Item json = b.json["texture"];
  const bool srgb = json["_useSRGBBuffer"].Flag();
  if (const auto* bound = b.Bound(b.shared.bindings.textures)) {
    TextureMap map = bound->second.map;
    map.srgb = map.srgb.value_or(srgb);
    if (bound->second.mapping.set != 0) {
      throw gltf::Failure(wire::FieldError(
          v1::REASON_INVALID_VALUE, fmt::format("textures[{}].uv_set", wire::Quoted(bound->first)),
          "is set; the file's blocks choose the coordinates"));
    }
    return {b.graph.AddTexture(map), json, bound->second.mapping.image_from_uv};
  }
  if (!b.block.image.ok()) {
    b.Fail(fmt::format("{}; give it one in the graph's textures",
                       std::string(b.block.image.status().message())));
  }
  const uint64_t sampling = json["samplingMode"].Count(3);
  const bool smooth = sampling != 1 && (sampling < 4 || sampling > 8);
  // The editor gives every texture an anisotropy of 4, which is slow and blurred in software.
  const TextureMap map{.image = *b.block.image,
                       .wrap_u = WrapOfMode(json["wrapU"]),
                       .wrap_v = WrapOfMode(json["wrapV"]),
                       .smooth = smooth,
                       .smooth_shrunk = smooth,
                       .mipmaps = json["noMipmap"].Flag() ? Mipmaps::kNone : Mipmaps::kLinear,
                       .srgb = srgb};
  const auto [entry, is_new] = b.shared.textures.try_emplace(map);
  if (is_new) entry->second = b.graph.AddTexture(map);
  return {entry->second, json};
}

Sampler SamplerAt(const BlockContext& b, const char* input) {
  if (!b.Has(input)) return OwnSampler(b);
  const std::optional<Sampler>& sampler = b.SignalAt(input).sampler;
  if (!sampler) b.Fail(fmt::format("its input {} must be an image", input));
  return *sampler;
}

// The texture's scale, its angles about its centre, and its offset.
glm::vec2 Placed(const gltf::Item& texture, const glm::vec2& uv) {
  const auto axes = [&](const std::string& name, double fallback) {
    const auto read = [&](const char* axis) {
      return texture[axis + name].Clamped(fallback, -1e6, 1e6);
    };
    return glm::vec3(read("u"), read("v"), read("w"));
  };
  const glm::vec3 angles = axes("Ang", 0);
  const glm::quat turn = glm::angleAxis(angles.y, glm::vec3(0, 1, 0)) *
                         glm::angleAxis(angles.x, glm::vec3(1, 0, 0)) *
                         glm::angleAxis(angles.z, glm::vec3(0, 0, 1));
  const glm::vec3 scale = axes("Scale", 1);
  const glm::vec3 center = axes("RotationCenter", 0.5);
  const glm::vec3 way = glm::vec3(uv, 0) - center;
  const glm::vec3 turned = texture["homogeneousRotationInUVTransform"].Flag()
                               ? scale * (turn * way)
                               : turn * (scale * way);
  return turned + scale * center + axes("Offset", 0);
}

Value SampleAt(const BlockContext& b, const Sampler& sampler, Value uv, bool placed) {
  const auto on_image = [&](glm::vec2 point) {
    if (placed) point = Placed(sampler.json, point);
    if (sampler.json["invertY"].Flag()) point.y = 1 - point.y;
    return sampler.image_from_uv * glm::vec3(point, 1);
  };
  const glm::vec2 origin = on_image({0, 0});
  const glm::mat3x2 matrix(on_image({1, 0}) - origin, on_image({0, 1}) - origin, origin);
  return b.graph.Sample(sampler.texture, b.graph.Mapped(uv.Resized(2), matrix));
}

void OutTexel(BlockContext& b, const Sampler& sampler, Value texel, bool scaled) {
  const double level = sampler.json["level"].Number(1);
  if (scaled && level != 1 && !b.json["disableLevelMultiplication"].Flag()) texel = texel * level;
  const bool gamma = (!sampler.json["gammaSpace"] || sampler.json["gammaSpace"].Flag()) &&
                     !b.graph.textures()[sampler.texture].srgb.value_or(false);
  if (b.json[gamma ? "convertToLinearSpace" : "convertToGammaSpace"].Flag())
    texel = b.WithGamma(texel, gamma ? kGamma : 1 / kGamma);
  b.OutParts(texel, {"rgba", "rgb", "r", "g", "b", "a"});
  b.Out("level", b.graph.Of(level));
}

void LowerTexture(BlockContext& b) {
  if (b.Has("layer") || b.Has("lod")) b.Fail("its inputs layer and lod are not supported");
  // Where only pixels have the coordinates, Babylon leaves out the texture's transform and level.
  const bool whole = b.json["target"].Count(3) != 2;
  const Sampler sampler = SamplerAt(b, "source");
  OutTexel(b, sampler, SampleAt(b, sampler, b.In("uv"), whole), whole);
}

void LowerTriPlanar(BlockContext& b) {
  const Value point = b.In("position").Resized(3);
  const Value normal = b.In("normal").Resized(3);
  std::array<Value, 3> uvs = {point["yz"], point["zx"], point["xy"]};
  if (b.json["projectAsCube"].Flag()) {
    const Value side = b.Apply(v1::GRAPH_OP_STEP, {0.0, normal}) * 2.0 - 1.0;
    uvs = {b.Apply(v1::GRAPH_OP_COMBINE, {point["z"] * side["x"] * -1.0, point["y"]}),
           b.Apply(v1::GRAPH_OP_COMBINE, {point["z"], point["x"] * side["y"]}),
           b.Apply(v1::GRAPH_OP_COMBINE, {point["x"] * side["z"], point["y"]})};
  }
  const Value weights = b.Apply(v1::GRAPH_OP_POWER, {normal, b.In("sharpness", 1.0)});
  const Sampler first = SamplerAt(b, "source");
  const auto face = [&](size_t axis, const char* source, const char* letter) {
    const Sampler sampler = axis > 0 && b.Has(source) ? SamplerAt(b, source) : first;
    const Value texel = SampleAt(b, sampler, uvs.at(axis), /*placed=*/false);
    return texel * weights[letter];
  };
  Value sum = face(0, "source", "x");
  sum = sum + face(1, "sourceY", "y");
  sum = sum + face(2, "sourceZ", "z");
  OutTexel(b, first, sum / b.Apply(v1::GRAPH_OP_DOT, {weights, 1.0}), /*scaled=*/true);
}

void LowerGradient(BlockContext& b) {
  std::vector<glm::vec4> stops;
  if (const auto* bound = b.Bound(b.shared.bindings.gradients)) {
    stops = bound->second;
  } else {
    const gltf::Item steps = b.json["colorSteps"];
    if (steps.size() > graph::kMostStops)
      steps.Fail(fmt::format(" has {}; it may have {}", steps.size(), graph::kMostStops));
    for (const gltf::Item& step : steps.All()) {
      const gltf::Item color = step["color"];
      stops.emplace_back(color["r"].Number(), color["g"].Number(), color["b"].Number(),
                         step["step"].Number());
    }
  }
  if (stops.empty()) stops.emplace_back(0);
  b.Out("output", b.graph.Gradient(stops, b.In("gradient")["x"]));
}

// Babylon counts rows from the bottom.
void LowerFragCoord(BlockContext& b) {
  const Value pixel = b.graph.Read("pixel");
  b.OutParts(
      b.Apply(v1::GRAPH_OP_COMBINE, {pixel["x"], b.graph.Read("resolution")["y"] - pixel["y"]}),
      {"xy", "x", "y"});
}

void LowerScreenSize(BlockContext& b) { b.OutParts(b.graph.Read("resolution"), {"xy", "x", "y"}); }

}  // namespace

bool HoldsValue(const Block& input) {
  return !IsAttribute(input) && SystemValueOf(input) == 0 &&
         input.json["animationType"].Count(0) == 0;
}

const BlockTable& SourceBlocks() {
  static const BlockTable kBlocks = {
      {"InputBlock", LowerInput},
      {"TextureBlock", LowerTexture},
      {"TriPlanarBlock", LowerTriPlanar},
      {"GradientBlock", LowerGradient},
      {"FragCoordBlock", LowerFragCoord},
      {"ScreenSizeBlock", LowerScreenSize},
      {"ImageSourceBlock", [](BlockContext& b) { b.outputs["source"].sampler = OwnSampler(b); }},
      {"FrontFacingBlock", [](BlockContext& b) { b.Out("output", b.graph.Read("frontFacing")); }},
  };
  return kBlocks;
}

}  // namespace scenecast::assets::babylon
