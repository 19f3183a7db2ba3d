#include "wire/scene_file/reader.h"

#include <cmath>
#include <map>
#include <set>

#include <absl/strings/numbers.h>

#include "scenecast/v1/options.pb.h"
#include "wire/protocol/names.h"
#include "wire/scene_file/css_color.h"
#include "wire/scene_file/shorthands.h"
#include "wire/status/errors.h"
#include "wire/status/spelling.h"

namespace scenecast::scene_file {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using Type = Json::Type;

std::string Shown(const Json& value) {
  if (value.type == Type::kArray)
    return fmt::format("a list of {}", value.items.size() + value.omitted_items);
  if (value.type == Type::kObject) return "an object";
  return value.type == Type::kString ? wire::Quoted(value.text) : wire::Shortened(value.text, 40);
}

// Sets a field that is not repeated, or adds to one that is.
template <typename T>
using Setter = void (google::protobuf::Reflection::*)(Message*, const FieldDescriptor*, T) const;
template <typename T>
absl::Status Put(Message& message, const FieldDescriptor* field, T value, Setter<T> set,
                 Setter<T> add) {
  (message.GetReflection()->*(field->is_repeated() ? add : set))(&message, field, std::move(value));
  return absl::OkStatus();
}

// Below, `path` is the way to a value as the file spells it, for errors.
class Reader {
 public:
  Reader(const Source& source, const ReadOptions& options) : source_(source), options_(options) {}

  absl::Status ReadObject(const Json& object, const std::string& path, Message& message) {
    if (object.type != Type::kObject) return Wrong(object, path, "an object");
    std::map<const void*, const Json*> seen;
    for (const Json& member : object.items) {
      ASSIGN_OR_RETURN(const FieldDescriptor* field, FindField(member, path, message));
      if (member.type == Type::kNull) continue;
      const void* slot = field->real_containing_oneof();
      if (const auto [earlier, is_new] = seen.emplace(slot != nullptr ? slot : field, &member);
          !is_new) {
        return source_.ErrorAt(
            member.key_offset,
            fmt::format("{} has both {} and {}; give only one", Named(path),
                        wire::Quoted(earlier->second->key), wire::Quoted(member.key)));
      }
      RETURN_IF_ERROR(
          ReadField(member, path.empty() ? member.key : path + "." + member.key, field, message));
    }
    return absl::OkStatus();
  }

 private:
  static std::string Named(const std::string& path) { return path.empty() ? "the scene" : path; }

  absl::Status Wrong(const Json& value, const std::string& path, const std::string& wanted) const {
    return source_.ErrorAt(
        value.offset, fmt::format("{} is {}; it must be {}", Named(path), Shown(value), wanted));
  }

  absl::StatusOr<const FieldDescriptor*> FindField(const Json& member, const std::string& path,
                                                   const Message& message) const {
    const auto* type = message.GetDescriptor();
    if (const auto* field = type->FindFieldByCamelcaseName(member.key)) return field;
    wire::NearestName nearest(member.key);
    for (int i = 0; i < type->field_count(); ++i) {
      if (Folded(type->field(i)->name()) == Folded(member.key)) return type->field(i);
      nearest.Consider(type->field(i)->json_name());
    }
    return source_.ErrorAt(
        member.key_offset,
        fmt::format("{} has no field {}{}", Named(path), wire::Quoted(member.key), nearest.Hint()));
  }

  absl::Status ReadField(const Json& value, const std::string& path, const FieldDescriptor* field,
                         Message& message) {
    if (field->is_map()) return ReadMap(value, path, field, message);
    if (!field->is_repeated()) return ReadValue(value, path, field, message);
    if (value.type != Type::kArray) return Wrong(value, path, "a list");
    const size_t stride = field->options().GetExtension(v1::rule).stride();
    const std::string item_path = path + "[]";
    const auto read = [&](const Json& item) { return ReadValue(item, item_path, field, message); };
    return ForEachItem(source_, value, [&](const Json& item) {
      if (stride == 0 || item.type != Type::kArray) return read(item);
      if (item.items.size() + item.omitted_items != stride)
        return Wrong(item, item_path, fmt::format("a list of {}", stride));
      return ForEachItem(source_, item, read);
    });
  }

  absl::Status ReadMap(const Json& object, const std::string& path, const FieldDescriptor* field,
                       Message& message) {
    if (object.type != Type::kObject) return Wrong(object, path, "an object, keyed by name");
    std::set<std::string_view> keys;
    for (const Json& member : object.items) {
      if (!keys.insert(member.key).second) {
        return source_.ErrorAt(member.key_offset,
                               fmt::format("{} has {} twice", path, wire::Quoted(member.key)));
      }
      Message& entry = *message.GetReflection()->AddMessage(&message, field);
      entry.GetReflection()->SetString(&entry, field->message_type()->map_key(), member.key);
      RETURN_IF_ERROR(
          ReadValue(member, path + "." + member.key, field->message_type()->map_value(), entry));
    }
    return absl::OkStatus();
  }

  absl::Status ReadValue(const Json& value, const std::string& path, const FieldDescriptor* field,
                         Message& message) {
    using R = google::protobuf::Reflection;
    switch (field->cpp_type()) {
      case FieldDescriptor::CPPTYPE_MESSAGE: {
        const R& reflection = *message.GetReflection();
        return ReadMessage(value, path,
                           field->is_repeated() ? *reflection.AddMessage(&message, field)
                                                : *reflection.MutableMessage(&message, field));
      }
      case FieldDescriptor::CPPTYPE_STRING:
        if (value.type != Type::kString) return Wrong(value, path, "a string");
        return Put(message, field, value.text, &R::SetString, &R::AddString);
      case FieldDescriptor::CPPTYPE_BOOL:
        if (double number = 0; options_.numbers_as_flags && value.type == Type::kNumber &&
                               absl::SimpleAtod(value.text, &number) &&
                               (number == 0 || number == 1))
          return Put(message, field, number == 1, &R::SetBool, &R::AddBool);
        if (value.type != Type::kBool) return Wrong(value, path, "true or false");
        return Put(message, field, value.text == "true", &R::SetBool, &R::AddBool);
      case FieldDescriptor::CPPTYPE_ENUM: {
        ASSIGN_OR_RETURN(const int number, ReadEnum(value, path, field->enum_type()));
        return Put(message, field, number, &R::SetEnumValue, &R::AddEnumValue);
      }
      default:
        return ReadNumber(value, path, field, message);
    }
  }

  absl::Status ReadNumber(const Json& value, const std::string& path, const FieldDescriptor* field,
                          Message& message) const {
    using R = google::protobuf::Reflection;
    if (field->type() == FieldDescriptor::TYPE_FIXED32 && value.type == Type::kString &&
        !absl::ascii_isdigit(value.text[0])) {
      ASSIGN_OR_RETURN(const v1::Color color, ReadColor(value, path));
      const auto byte = [](float channel) {
        return static_cast<uint32_t>(std::lround(channel * 255));
      };
      return Put(message, field, byte(color.r()) << 16 | byte(color.g()) << 8 | byte(color.b()),
                 &R::SetUInt32, &R::AddUInt32);
    }
    // Protobuf's JSON lets a number be a string.
    double number = 0;
    const bool may_be_missing = field->options().GetExtension(v1::rule).or_nan();
    if (may_be_missing && value.type == Type::kNull) {
      number = NAN;
    } else if (!absl::SimpleAtod(value.text, &number)) {
      return Wrong(value, path, "a number");
    }
    const bool single = field->cpp_type() == FieldDescriptor::CPPTYPE_FLOAT;
    if (!std::isfinite(single ? static_cast<float>(number) : number) &&
        !(may_be_missing && std::isnan(number)))
      return Wrong(value, path, "finite");
    if (single) return Put(message, field, static_cast<float>(number), &R::SetFloat, &R::AddFloat);
    if (field->cpp_type() == FieldDescriptor::CPPTYPE_DOUBLE)
      return Put(message, field, number, &R::SetDouble, &R::AddDouble);
    const bool is_signed = field->cpp_type() == FieldDescriptor::CPPTYPE_INT32;
    if (!is_signed && field->cpp_type() != FieldDescriptor::CPPTYPE_UINT32)
      return absl::UnimplementedError(field->full_name());
    const double least = is_signed ? INT32_MIN : 0;
    const double most = is_signed ? INT32_MAX : UINT32_MAX;
    if (number < least || number > most || number != std::floor(number)) {
      return Wrong(value, path, fmt::format("a whole number from {} to {}", least, most));
    }
    if (is_signed)
      return Put(message, field, static_cast<int32_t>(number), &R::SetInt32, &R::AddInt32);
    return Put(message, field, static_cast<uint32_t>(number), &R::SetUInt32, &R::AddUInt32);
  }

  absl::StatusOr<int> ReadEnum(const Json& value, const std::string& path,
                               const google::protobuf::EnumDescriptor* type) const {
    wire::NearestName nearest(value.text);
    const std::string given = Folded(value.text);
    std::string names;
    for (int i = 0; i < type->value_count(); ++i) {
      const auto* candidate = type->value(i);
      const std::string name = wire::ShortName(candidate);
      if (given == Folded(name) || given == Folded(candidate->name()) ||
          value.text == std::to_string(candidate->number())) {
        return candidate->number();
      }
      if (i == 0) continue;
      names += (i == 1 ? "" : ", ") + name;
      nearest.Consider(name);
    }
    return Wrong(value, path, "one of " + names + nearest.Hint());
  }

  absl::StatusOr<v1::Color> ReadColor(const Json& value, const std::string& path) const {
    absl::StatusOr<v1::Color> parsed = ParseCssColor(value.text);
    if (parsed.ok()) return parsed;
    return source_.ErrorAt(value.offset, path + ": " + std::string(parsed.status().message()));
  }

  absl::Status ReadMessage(const Json& value, const std::string& path, Message& message) {
    if (auto* asset = dynamic_cast<v1::Asset*>(&message);
        asset != nullptr && value.type != Type::kObject) {
      return ReadAsset(value, path, *asset);
    }
    if (const char* main = MainMemberOf(message.GetDescriptor());
        main != nullptr && value.type == Type::kString) {
      Json member = value;
      member.key = main;
      return ReadObject({.type = Type::kObject, .offset = value.offset, .items = {member}}, path,
                        message);
    }
    if (HasShorthands(message.GetDescriptor())) {
      const std::optional<Json> object = Expanded(value, message.GetDescriptor());
      return object ? ReadObject(*object, path, message)
                    : Wrong(value, path,
                            R"(a number, [min, max], or an object such as {"values": [...]})");
    }
    auto* color = dynamic_cast<v1::Color*>(&message);
    if (color != nullptr && value.type == Type::kString) {
      ASSIGN_OR_RETURN(*color, ReadColor(value, path));
      return absl::OkStatus();
    }
    const bool as_list = value.type != Type::kObject && IsListOfNumbers(message.GetDescriptor());
    RETURN_IF_ERROR(as_list ? ReadNumbers(value, path, message) : ReadObject(value, path, message));
    if (color != nullptr && color->a() == 1) color->clear_a();
    return absl::OkStatus();
  }

  // A vector or a colour, as a list of its fields. The last may be left out if it is optional.
  absl::Status ReadNumbers(const Json& value, const std::string& path, Message& message) const {
    const auto* type = message.GetDescriptor();
    const auto most = static_cast<size_t>(type->field_count());
    const size_t least = most - (type->field(type->field_count() - 1)->has_presence() ? 1 : 0);
    if (value.type != Type::kArray || value.items.size() < least || value.items.size() > most) {
      std::string names;
      for (size_t i = 0; i < least; ++i)
        names += (i == 0 ? "" : ", ") + type->field(static_cast<int>(i))->name();
      return Wrong(
          value, path,
          fmt::format("{}[{}]", least < most ? "a CSS colour, or from 0 to 1 " : "", names));
    }
    for (size_t i = 0; i < value.items.size(); ++i) {
      const FieldDescriptor* field = type->field(static_cast<int>(i));
      RETURN_IF_ERROR(ReadNumber(value.items[i], path + "." + field->name(), field, message));
    }
    return absl::OkStatus();
  }

  absl::Status ReadAsset(const Json& value, const std::string& path, v1::Asset& asset) {
    if (value.type != Type::kString) return Wrong(value, path, "a file's path");
    if (value.text.starts_with(kDigestPrefix)) {
      asset.set_sha256(value.text.substr(kDigestPrefix.size()));
      return absl::OkStatus();
    }
    const absl::Status found = options_.find_asset(value.text, asset);
    return found.ok() ? found : wire::InContext(source_.PlaceOf(value.offset) + ": " + path, found);
  }

  const Source& source_;
  const ReadOptions& options_;
};

}  // namespace

std::string Folded(std::string_view name) {
  std::string folded;
  for (const char c : name) {
    if (c != '_' && c != '-') folded += absl::ascii_tolower(c);
  }
  return folded;
}

absl::Status ReadFields(const Source& source, const Json& object, const std::string& path,
                        const ReadOptions& options, Message& message) {
  return Reader(source, options).ReadObject(object, path, message);
}

}  // namespace scenecast::scene_file
