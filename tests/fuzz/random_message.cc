#include "tests/fuzz/random_message.h"

#include <array>
#include <cmath>
#include <cstring>

#include "server/model/field_rules.h"

namespace scenecast::fuzz {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

template <typename Choices>
auto OneOf(std::string_view& bytes, const Choices& choices) {
  return choices.at(TakeByte(bytes) % choices.size());
}

// Most are tame, or no message of any size would pass.
double Number(std::string_view& bytes) {
  const uint8_t kind = TakeByte(bytes);
  if (kind < 200) return (1 + kind % 4) / 4.0;
  if (kind < 250)
    return OneOf(bytes, std::array<double, 14>{0, 2, 3, 50, -1, 1e-3, 1e-6, 1e-38, 1e6, -1e6, 1e9,
                                               1e12, 3e38, 1e308});
  std::array<uint8_t, sizeof(double)> bits{};
  for (uint8_t& byte : bits) byte = TakeByte(bytes);
  double any = 0;
  std::memcpy(&any, bits.data(), sizeof(any));
  return any;
}

uint64_t Whole(std::string_view& bytes) {
  const uint8_t kind = TakeByte(bytes);
  return kind < 230
             ? kind % 4
             : OneOf(bytes, std::array<uint64_t, 6>{7, 256, 1025, 65535, INT32_MAX, UINT64_MAX});
}

std::string Text(std::string_view& bytes, const FieldDescriptor* field) {
  if (field->name() == "clear" || field->name() == "field") {
    return OneOf(bytes, std::array{"parent", "position", "mesh", "data.a", "instances", "tags",
                                   "mesh.material", "light", "instances.visible_count", "effects.a",
                                   "environment", "base_color", "emitter.rate"});
  }
  const uint8_t kind = TakeByte(bytes);
  return kind < 230 ? std::string(1, "abcd"[kind % 4])
                    : OneOf(bytes, std::array{"", "a.b", "a/b", "fire", "explosion", "soft"});
}

void FillField(std::string_view& bytes, Message& message, const FieldDescriptor* field, int depth) {
  const auto& r = *message.GetReflection();
  const bool list = field->is_repeated();
  using Reflection = google::protobuf::Reflection;
  const auto put = [&](auto add, auto set, auto value) {
    (r.*(list ? add : set))(&message, field, value);
  };
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_MESSAGE:
      return FillRandomly(
          bytes, list ? *r.AddMessage(&message, field) : *r.MutableMessage(&message, field),
          depth + 1);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return put(&Reflection::AddDouble, &Reflection::SetDouble, Number(bytes));
    case FieldDescriptor::CPPTYPE_FLOAT:
      return put(&Reflection::AddFloat, &Reflection::SetFloat, static_cast<float>(Number(bytes)));
    case FieldDescriptor::CPPTYPE_UINT32:
      return put(&Reflection::AddUInt32, &Reflection::SetUInt32,
                 static_cast<uint32_t>(Whole(bytes)));
    case FieldDescriptor::CPPTYPE_UINT64:
      return put(&Reflection::AddUInt64, &Reflection::SetUInt64, Whole(bytes));
    case FieldDescriptor::CPPTYPE_ENUM:
      return put(&Reflection::AddEnumValue, &Reflection::SetEnumValue,
                 static_cast<int>(Whole(bytes)));
    case FieldDescriptor::CPPTYPE_BOOL:
      return put(&Reflection::AddBool, &Reflection::SetBool, TakeByte(bytes) % 2 == 1);
    case FieldDescriptor::CPPTYPE_STRING:
      return put(&Reflection::AddString, &Reflection::SetString, Text(bytes, field));
    default:
      return;
  }
}

}  // namespace

uint8_t TakeByte(std::string_view& bytes) {
  if (bytes.empty()) return 0;
  const auto byte = static_cast<uint8_t>(bytes.front());
  bytes.remove_prefix(1);
  return byte;
}

void FillRandomly(std::string_view& bytes, Message& message, int depth) {
  const auto* type = message.GetDescriptor();
  if (depth > 8 || type->field_count() == 0) return;
  const int items = 1 + TakeByte(bytes) % 3;
  const auto fill = [&](const FieldDescriptor* field) {
    const uint32_t stride = std::max(1U, scene::RuleOf(field).stride());
    const bool packed = field->is_repeated() && !field->is_map();
    for (uint32_t i = 0; i < (packed ? items * stride : 1); ++i)
      FillField(bytes, message, field, depth);
  };
  // The first few fields are the IDs and the bodies, without which little happens.
  const bool required =
      type->real_oneof_decl_count() == 0 && (depth < 2 || type->options().map_entry());
  for (int i = 0; required && i < std::min(2, type->field_count()); ++i) fill(type->field(i));
  const uint8_t kind = TakeByte(bytes);
  for (int count = kind < 128 ? 1 : kind % 6; count > 0 && !(required && kind % 4 != 0); --count) {
    const FieldDescriptor* field = type->field(TakeByte(bytes) % type->field_count());
    if (!field->is_repeated() || message.GetReflection()->FieldSize(message, field) == 0)
      fill(field);
  }
}

}  // namespace scenecast::fuzz
