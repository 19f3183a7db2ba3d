#include "server/components/materials/shader_use.h"

#include "scenecast/v1/shader.pb.h"
#include "server/model/values.h"
#include "wire/status/errors.h"
#include "wire/status/spelling.h"

namespace scenecast::scene {
namespace {

using assets::ShaderCode;

// Nothing if it has the wrong type.
std::optional<glm::vec4> ValueFor(const ShaderCode::Parameter& parameter,
                                  const v1::ShaderValue& given) {
  const auto level = [](float number) { return number >= 0 && number <= 1; };
  if (const auto& rgba = given.numbers();
      parameter.type == "color" && !given.has_color() && !given.has_flag() &&
      (rgba.size() == 3 || rgba.size() == 4) && std::ranges::all_of(rgba, level))
    return assets::LinearFromSrgb(
        glm::vec4(rgba[0], rgba[1], rgba[2], rgba.size() == 4 ? rgba[3] : 1));
  if (given.has_color() != (parameter.type == "color") ||
      given.has_flag() != (parameter.type == "bool") || given.numbers_size() != parameter.numbers())
    return std::nullopt;
  if (given.has_color()) return ToLinear(given.color());
  glm::vec4 value(given.flag() ? 1 : 0, 0, 0, 0);
  std::ranges::copy(given.numbers(), &value.x);
  if (parameter.type == "int" && (value.x != std::floor(value.x) || std::abs(value.x) > 1 << 24))
    return std::nullopt;
  return value;
}

std::string Wanted(const ShaderCode::Parameter& parameter) {
  if (parameter.type == "color") return "a colour, or 3 or 4 numbers from 0 to 1";
  if (parameter.type == "bool") return "a flag: true or false";
  if (parameter.type == "int") return "one whole number";
  return parameter.numbers() == 1 ? "one number" : fmt::format("{} numbers", parameter.numbers());
}

}  // namespace

absl::StatusOr<assets::ShaderUse> CompileShaderUse(const v1::Shader& message, ShaderCode::Kind kind,
                                                   assets::AssetCache& cache) {
  if (!message.has_asset()) return Required("asset");
  ASSIGN_OR_RETURN(const assets::LoadedAsset loaded, cache.LoadShader(message.asset()));
  const bool effect = kind == ShaderCode::Kind::kEffect;
  if (loaded.shader->kind != kind) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, "asset",
                            effect
                                ? "is a surface's shader; an effect must define effect"
                                : "is a full-screen effect; a material needs a surface's shader");
  }
  if (effect && message.has_reach())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "reach",
                            "is set; an effect moves no vertices");
  assets::ShaderUse use{.code = loaded.shader, .reach = message.reach()};
  const std::vector<ShaderCode::Parameter>& parameters = use.code->parameters;
  for (const ShaderCode::Parameter& parameter : parameters) use.values.push_back(parameter.value);
  for (const auto& entry : message.parameters()) {
    const std::string field = fmt::format("parameters[{}]", wire::Quoted(entry.first));
    const auto found = std::ranges::find(parameters, entry.first, &ShaderCode::Parameter::name);
    if (found == parameters.end()) {
      wire::NearestName nearest(entry.first);
      for (const ShaderCode::Parameter& parameter : parameters) nearest.Consider(parameter.name);
      return wire::FieldError(v1::REASON_INVALID_VALUE, field,
                              "is not a uniform of the shader" + nearest.Hint());
    }
    const std::optional<glm::vec4> value = ValueFor(*found, entry.second);
    if (!value) {
      return wire::FieldError(
          v1::REASON_INVALID_VALUE, field,
          fmt::format("has the wrong type; the shader's {} takes {}", found->type, Wanted(*found)));
    }
    use.values[found - parameters.begin()] = *value;
  }
  return use;
}

assets::ShaderUse CompileWater(const v1::Water& water) {
  static const auto kCode =
      std::make_shared<const ShaderCode>(*assets::ReadOwnShader(kWaterShader));
  // It stands still with no speed, and then costs a view no frames.
  static const auto kStill = [] {
    ShaderCode code = *kCode;
    code.animated = false;
    return std::make_shared<const ShaderCode>(std::move(code));
  }();
  const float height = FIELD_OR(water, wave_height, 0.2F);
  const float speed = FIELD_OR(water, speed, 1);
  return {
      speed > 0 ? kCode : kStill,
      {COLOR_OR(water, shallow_color, 0x40c0b060),
       COLOR_OR(water, deep_color, 0x06304aff),
       COLOR_OR(water, foam_color, 0xffffffff),
       {height, FIELD_OR(water, wave_length, 6), speed, WrappedRadians(water.direction_degrees())},
       {FIELD_OR(water, depth, 4), FIELD_OR(water, foam, 0.3F), 0, 0}},
      height / 2};
}

std::string DescribeShader(uint32_t id, const Records& records) {
  std::optional<Key> user;
  for (const auto& [key, record] : records) {
    for (const auto& component : record->components) {
      for (const assets::LoadedAsset& asset : component->source->assets) {
        if (asset.shader != nullptr && asset.shader->id == id && (!user || key.id < user->id))
          user = key;
      }
    }
  }
  return fmt::format("the shader of {}, whose digest starts with {:08x}",
                     user ? Describe(*user) : "the shot", id);
}

}  // namespace scenecast::scene
