#include "wire/scene_file/shorthands.h"

#include "scenecast/v1/amount.pb.h"
#include "scenecast/v1/graph.pb.h"
#include "scenecast/v1/material.pb.h"
#include "scenecast/v1/overlay.pb.h"

namespace scenecast::scene_file {
namespace {

using Type = Json::Type;

Json Member(const char* key, Json value) {
  value.key = key;
  value.key_offset = value.offset;
  return value;
}

Json Wrapped(Type type, size_t offset, std::vector<Json> items) {
  return {.type = type, .offset = offset, .items = std::move(items)};
}

}  // namespace

bool IsListOfNumbers(const google::protobuf::Descriptor* type) {
  return type == v1::Vec2::descriptor() || type == v1::Vec3::descriptor() ||
         type == v1::Quat::descriptor() || type == v1::Color::descriptor();
}

bool HasShorthands(const google::protobuf::Descriptor* type) {
  return type == v1::Amount::descriptor() || type == v1::Colors::descriptor() ||
         type == v1::Frames::descriptor() || type == v1::ShaderValue::descriptor() ||
         type == v1::GraphValue::descriptor();
}

const char* MainMemberOf(const google::protobuf::Descriptor* type) {
  if (type == v1::Texture::descriptor() || type == v1::Shader::descriptor() ||
      type == v1::MaterialGraph::descriptor())
    return "asset";
  if (type == v1::CameraTexture::descriptor()) return "node";
  return type == v1::Text::descriptor() ? "content" : nullptr;
}

std::optional<Json> Expanded(const Json& value, const google::protobuf::Descriptor* type) {
  const auto object = [&](std::vector<Json> members) {
    return Wrapped(Type::kObject, value.offset, std::move(members));
  };
  if (value.type == Type::kObject) return value;
  const bool is_list = value.type == Type::kArray;
  const bool of_numbers =
      (is_list && !value.items.empty() ? value.items[0] : value).type == Type::kNumber;
  if (type == v1::Amount::descriptor()) {
    if (!is_list && of_numbers) return object({Member("value", value)});
    if (is_list && value.items.size() == 2)
      return object({Member("min", value.items[0]), Member("max", value.items[1])});
    return std::nullopt;
  }
  const Json alone = Wrapped(Type::kArray, value.offset, {value});
  if (type == v1::ShaderValue::descriptor() || type == v1::GraphValue::descriptor()) {
    if (of_numbers) return object({Member("numbers", is_list ? value : alone)});
    if (type == v1::GraphValue::descriptor())
      return object({Member(value.text.starts_with('#') ? "color" : "name", value)});
    return object({Member(value.type == Type::kString ? "color" : "flag", value)});
  }
  // A list of numbers is one colour.
  if (type == v1::Colors::descriptor())
    return object({Member("values", is_list && !of_numbers ? value : alone)});
  return object({Member(of_numbers ? "numbers" : "names", is_list ? value : alone)});
}

}  // namespace scenecast::scene_file
