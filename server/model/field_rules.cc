#include "server/model/field_rules.h"

#include <cmath>

#include <google/protobuf/reflection.h>
#include <google/protobuf/timestamp.pb.h>

#include "server/assets/conversion/solid_source.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::Reflection;

// Below, `index` is -1 for a field that is not repeated.

int ValueCount(const Message& message, const FieldDescriptor* field) {
  const Reflection& reflection = *message.GetReflection();
  if (field->is_repeated()) return reflection.FieldSize(message, field);
  return !field->has_presence() || reflection.HasField(message, field) ? 1 : 0;
}

const Message& MessageAt(const Message& message, const FieldDescriptor* field, int index) {
  const Reflection& reflection = *message.GetReflection();
  return index < 0 ? reflection.GetMessage(message, field)
                   : reflection.GetRepeatedMessage(message, field, index);
}

// Zero for what is no number.
double NumberAt(const Message& message, const FieldDescriptor* field, int index) {
  const Reflection& r = *message.GetReflection();
  const bool single = index < 0;
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return single ? r.GetDouble(message, field) : r.GetRepeatedDouble(message, field, index);
    case FieldDescriptor::CPPTYPE_FLOAT:
      return single ? r.GetFloat(message, field) : r.GetRepeatedFloat(message, field, index);
    case FieldDescriptor::CPPTYPE_INT32:
      return single ? r.GetInt32(message, field) : r.GetRepeatedInt32(message, field, index);
    case FieldDescriptor::CPPTYPE_UINT32:
      return single ? r.GetUInt32(message, field) : r.GetRepeatedUInt32(message, field, index);
    case FieldDescriptor::CPPTYPE_UINT64:
      return static_cast<double>(single ? r.GetUInt64(message, field)
                                        : r.GetRepeatedUInt64(message, field, index));
    case FieldDescriptor::CPPTYPE_ENUM:
      return single ? r.GetEnumValue(message, field)
                    : r.GetRepeatedEnumValue(message, field, index);
    default:
      return 0;
  }
}

std::string PathOf(const Message& message, const FieldDescriptor* field, int index) {
  if (index < 0) return field->name();
  if (!field->is_map()) return fmt::format("{}[{}]", field->name(), index);
  const Message& entry = MessageAt(message, field, index);
  const std::string key = entry.GetReflection()->GetString(entry, field->message_type()->map_key());
  return fmt::format("{}[{}]", field->name(), wire::Quoted(key));
}

// The message at `index`, or a map entry's value. Null if that is no message.
const Message* InnerMessage(const Message& message, const FieldDescriptor* field, int index) {
  const Message& inner = MessageAt(message, field, index);
  if (!field->is_map()) return &inner;
  const FieldDescriptor* value = field->message_type()->map_value();
  return value->message_type() == nullptr ? nullptr : &MessageAt(inner, value, -1);
}

bool IsReal(const FieldDescriptor* field) {
  return field->cpp_type() == FieldDescriptor::CPPTYPE_FLOAT ||
         field->cpp_type() == FieldDescriptor::CPPTYPE_DOUBLE;
}

bool HasBounds(const v1::Rule& rule) {
  return rule.has_min() || rule.has_max() || rule.has_above() || rule.has_below();
}

// A bound that a float cannot hold exactly is rounded as the value was.
template <typename Number>
bool InBounds(Number value, const v1::Rule& rule) {
  const auto near = [](double bound) { return static_cast<Number>(bound); };
  return (!rule.has_min() || value >= near(rule.min())) &&
         (!rule.has_max() || value <= near(rule.max())) &&
         (!rule.has_above() || value > near(rule.above())) &&
         (!rule.has_below() || value < near(rule.below()));
}

std::string DescribeBounds(const v1::Rule& rule) {
  std::string text;
  const auto add = [&](bool present, const char* relation, double bound) {
    if (present) text += fmt::format("{}{} {}", text.empty() ? "" : " and ", relation, bound);
  };
  add(rule.has_min(), "at least", rule.min());
  add(rule.has_above(), "above", rule.above());
  add(rule.has_max(), "at most", rule.max());
  add(rule.has_below(), "below", rule.below());
  return text;
}

absl::Status CheckNumber(const Message& message, const FieldDescriptor* field, int index,
                         const v1::Rule& rule) {
  const double value = NumberAt(message, field, index);
  const bool is_float = field->cpp_type() == FieldDescriptor::CPPTYPE_FLOAT;
  const auto refuse = [&](v1::Reason reason, const std::string& allowed) {
    const std::string shown =
        is_float ? fmt::format("{}", static_cast<float>(value)) : fmt::format("{}", value);
    return wire::FieldError(reason, PathOf(message, field, index),
                            fmt::format("is {}; it must be {}", shown, allowed));
  };
  if (rule.or_nan() && std::isnan(value)) return absl::OkStatus();
  if (!std::isfinite(value)) return refuse(v1::REASON_NOT_FINITE, "finite");
  if (!(is_float ? InBounds(static_cast<float>(value), rule) : InBounds(value, rule)))
    return refuse(v1::REASON_OUT_OF_RANGE, DescribeBounds(rule));
  const auto* values = field->enum_type();
  if (values != nullptr && values->FindValueByNumber(static_cast<int>(value)) == nullptr) {
    std::string names;
    for (int i = 1; i < values->value_count(); ++i) {
      names += (i == 1 ? "" : ", ") + values->value(i)->name();
    }
    return refuse(v1::REASON_INVALID_VALUE, "one of " + names);
  }
  return absl::OkStatus();
}

template <typename Number>
int CountGoodNumbers(const Message& message, const FieldDescriptor* field, const v1::Rule& rule) {
  const auto numbers = message.GetReflection()->GetRepeatedFieldRef<Number>(message, field);
  const int count = numbers.size();
  int good = 0;
  for (; good < count; ++good) {
    const std::conditional_t<std::is_integral_v<Number>, double, Number> value = numbers.Get(good);
    if ((!std::isfinite(value) || !InBounds(value, rule)) && !(rule.or_nan() && std::isnan(value)))
      break;
  }
  return good;
}

// How many values at the start of a field are known to pass. It is the quick way through the
// millions of numbers in a mesh or a set of instances.
int CountGoodValues(const Message& message, const FieldDescriptor* field, const v1::Rule& rule) {
  if (!field->is_repeated()) return 0;
  switch (field->cpp_type()) {
    case FieldDescriptor::CPPTYPE_FLOAT:
      return CountGoodNumbers<float>(message, field, rule);
    case FieldDescriptor::CPPTYPE_DOUBLE:
      return CountGoodNumbers<double>(message, field, rule);
    case FieldDescriptor::CPPTYPE_UINT32:
      return CountGoodNumbers<uint32_t>(message, field, rule);
    default:
      return 0;
  }
}

// What the numbers of a value must meet together. Empty if all is well.
std::string ProblemWithValue(const Message& value, const v1::Rule& rule) {
  if (const auto* q = dynamic_cast<const v1::Quat*>(&value)) {
    if (q->x() == 0 && q->y() == 0 && q->z() == 0 && q->w() == 0) {
      return "is the zero quaternion; it must have a length, as (0, 0, 0, 1) does";
    }
  } else if (const auto* v = dynamic_cast<const v1::Vec3*>(&value)) {
    if (rule.direction() && v->x() == 0 && v->y() == 0 && v->z() == 0) {
      return "is (0, 0, 0); it must have a length, to give a direction";
    }
  } else if (const auto* color = dynamic_cast<const v1::Color*>(&value)) {
    if (rule.opaque() && color->has_a() && color->a() != 1) {
      return fmt::format("has an alpha of {}; it must be opaque", color->a());
    }
  } else if (const auto* time = dynamic_cast<const google::protobuf::Timestamp*>(&value)) {
    // What 64 bits of nanoseconds can hold.
    constexpr int64_t kMostSeconds = 9'000'000'000;
    if (time->seconds() < -kMostSeconds || time->seconds() > kMostSeconds || time->nanos() < 0 ||
        time->nanos() > 999'999'999) {
      return fmt::format(
          "has {} seconds and {} nanos; it must be within {} seconds of 1970, with nanos below a "
          "second",
          time->seconds(), time->nanos(), kMostSeconds);
    }
  }
  return "";
}

absl::Status CheckMessage(const Message& message, const v1::Rule& outer_rule) {
  RETURN_IF_ERROR(CheckNoUnknownFields(message));
  for (int f = 0; f < message.GetDescriptor()->field_count(); ++f) {
    const FieldDescriptor* field = message.GetDescriptor()->field(f);
    const int count = ValueCount(message, field);
    if (count == 0 || field->cpp_type() == FieldDescriptor::CPPTYPE_STRING) continue;
    const v1::Rule& rule = HasBounds(outer_rule) && IsReal(field) ? outer_rule : RuleOf(field);
    if (rule.stride() != 0 && count % rule.stride() != 0) {
      return wire::FieldError(
          v1::REASON_INVALID_VALUE, field->name(),
          fmt::format("has {} numbers; it must have a multiple of {}", count, rule.stride()));
    }
    for (int i = CountGoodValues(message, field, rule); i < count; ++i) {
      const int index = field->is_repeated() ? i : -1;
      if (field->message_type() == nullptr) {
        RETURN_IF_ERROR(CheckNumber(message, field, index, rule));
      } else if (const Message* inner = InnerMessage(message, field, index)) {
        if (const absl::Status status = CheckMessage(*inner, rule); !status.ok()) {
          return wire::InField(PathOf(message, field, index), status);
        }
        if (const std::string problem = ProblemWithValue(*inner, rule); !problem.empty()) {
          return wire::FieldError(v1::REASON_INVALID_VALUE, PathOf(message, field, index), problem);
        }
      }
    }
  }
  return absl::OkStatus();
}

absl::Status CollectSound(const v1::Asset& given, assets::AssetCache& cache, Dependencies& found,
                          Origin origin) {
  assets::LoadedAsset prepared;
  if (origin == Origin::kClient && !given.has_conversion()) {
    ASSIGN_OR_RETURN(prepared, cache.ConvertSound(given));
    if (prepared.converted != nullptr) found.converted.push_back(prepared.converted);
  }
  ASSIGN_OR_RETURN(
      assets::LoadedAsset loaded,
      cache.LoadSound(prepared.converted != nullptr ? prepared.converted->asset : given));
  found.assets.push_back(std::move(loaded));
  return absl::OkStatus();
}

absl::Status CollectFrom(const Message& value, const v1::Rule& rule, assets::AssetCache& cache,
                         Dependencies& found, Origin origin) {
  if (rule.content() == v1::Rule::CONTENT_UNSPECIFIED)
    return CollectDependencies(value, cache, found, origin);
  const auto& given = static_cast<const v1::Asset&>(value);
  if (rule.content() == v1::Rule::CONTENT_SOUND) return CollectSound(given, cache, found, origin);
  assets::LoadedAsset prepared;
  if (origin == Origin::kClient && !given.has_conversion() &&
      rule.content() <= v1::Rule::CONTENT_SKYBOX) {
    ASSIGN_OR_RETURN(prepared, rule.content() == v1::Rule::CONTENT_MODEL
                                   ? cache.ConvertModel(given)
                                   : cache.ConvertImage(given));
    if (prepared.converted != nullptr) found.converted.push_back(prepared.converted);
  }
  const v1::Asset& asset = prepared.converted != nullptr ? prepared.converted->asset : given;
  using Cache = assets::AssetCache;
  // In the order of Rule::Content.
  constexpr std::array kLoaders = {
      &Cache::LoadImage,  &Cache::LoadModel,        &Cache::LoadPanorama,
      &Cache::LoadSkybox, &Cache::LoadLut,          &Cache::LoadShader,
      &Cache::LoadFont,   &Cache::LoadLightProfile, &Cache::LoadGraph};
  ASSIGN_OR_RETURN(assets::LoadedAsset loaded, (cache.*kLoaders.at(rule.content() - 1))(asset));
  found.assets.push_back(std::move(loaded));
  return absl::OkStatus();
}

// `found` has the solid's models already.
absl::Status CollectSolid(const v1::Solid& given, assets::AssetCache& cache, Dependencies& found,
                          Origin origin) {
  if (origin == Origin::kScene) {
    absl::StatusOr<assets::LoadedAsset> held = cache.HoldSolid(given);
    if (!held.ok()) return wire::InField("solid.result", held.status());
    found.assets.push_back(*std::move(held));
    return absl::OkStatus();
  }
  v1::Solid solid = given;
  AddConversions(found, solid);
  ASSIGN_OR_RETURN(assets::LoadedAsset made, cache.ConvertSolid(solid));
  found.converted.push_back(made.converted);
  found.assets.push_back(std::move(made));
  return absl::OkStatus();
}

void AddResult(const Dependencies& found, v1::Solid& solid) {
  assets::ClearResults(solid);
  const std::string digest = assets::DigestOfSolid(solid);
  for (const auto& converted : found.converted) {
    if (converted->asset.sha256() == digest)
      solid.mutable_result()->set_sha256(converted->asset.conversion().sha256());
  }
}

}  // namespace

absl::Status CheckNoUnknownFields(const Message& message) {
  const auto& unknown = message.GetReflection()->GetUnknownFields(message);
  if (unknown.empty()) return absl::OkStatus();
  return wire::FieldError(
      v1::REASON_UNKNOWN_FIELD, fmt::format("#{}", unknown.field(0).number()),
      fmt::format("is not a field of {} on this server; ServerInfo lists its features",
                  message.GetDescriptor()->name()));
}

absl::Status CheckFields(const Message& message) {
  return CheckMessage(message, v1::Rule::default_instance());
}

void AddConversions(const Dependencies& found, Message& message) {
  if (auto* asset = dynamic_cast<v1::Asset*>(&message)) {
    const auto sorted = [](const v1::Asset& one) {
      return std::map(one.files().begin(), one.files().end());
    };
    for (const auto& converted : found.converted) {
      if (!asset->has_conversion() && asset->sha256() == converted->asset.sha256() &&
          sorted(*asset) == sorted(converted->asset))
        *asset = converted->asset;
    }
    return;
  }
  const Reflection& reflection = *message.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    for (int i = 0; field->message_type() != nullptr && i < ValueCount(message, field); ++i) {
      AddConversions(found, field->is_repeated()
                                ? *reflection.MutableRepeatedMessage(&message, field, i)
                                : *reflection.MutableMessage(&message, field));
    }
  }
  if (auto* mesh = dynamic_cast<v1::Mesh*>(&message); mesh != nullptr && mesh->has_solid())
    AddResult(found, *mesh->mutable_solid());
}

absl::Status CollectDependencies(const Message& message, assets::AssetCache& cache,
                                 Dependencies& found, Origin origin) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  for (const FieldDescriptor* field : fields) {
    const v1::Rule& rule = RuleOf(field);
    if (rule.refers_to() != v1::Rule::TARGET_UNSPECIFIED) {
      Key target{rule.refers_to() == v1::Rule::TARGET_NODE ? Kind::kNode : Kind::kMaterial,
                 message.GetReflection()->GetString(message, field)};
      const NodeOrPart named(target.id);
      if (rule.or_part()) target.id = named.node;
      if (!target.id.empty())
        found.references.push_back(
            {std::move(target), field, field->name(), rule.or_part() ? named.part : std::nullopt});
    }
    if (field->message_type() == nullptr) continue;
    for (int i = 0; i < ValueCount(message, field); ++i) {
      const int index = field->is_repeated() ? i : -1;
      const Message* inner = InnerMessage(message, field, index);
      if (inner == nullptr) break;
      const size_t known = found.references.size();
      if (const absl::Status status = CollectFrom(*inner, rule, cache, found, origin);
          !status.ok()) {
        return wire::InField(PathOf(message, field, index), status);
      }
      if (field->message_type() == v1::Solid::descriptor() && !field->is_repeated())
        RETURN_IF_ERROR(CollectSolid(static_cast<const v1::Solid&>(*inner), cache, found, origin));
      for (size_t k = known; k < found.references.size(); ++k) {
        found.references[k].path.insert(0, PathOf(message, field, index) + ".");
      }
    }
  }
  return absl::OkStatus();
}

}  // namespace scenecast::scene
