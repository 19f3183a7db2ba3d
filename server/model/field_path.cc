#include "server/model/field_path.h"

#include <absl/strings/str_replace.h>

#include "wire/protocol/patches.h"
#include "wire/status/errors.h"
#include "wire/status/spelling.h"

namespace scenecast::scene {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

std::string PathOfKey(const std::string& map_path, const std::string& key) {
  return map_path + "." + absl::StrReplaceAll(key, {{".", "\\."}});
}

std::string MapKeyAt(const Message& holder, const FieldDescriptor* map, int index) {
  const Message& entry = holder.GetReflection()->GetRepeatedMessage(holder, map, index);
  return entry.GetReflection()->GetString(entry, map->message_type()->map_key());
}

absl::StatusOr<FieldPath> FieldPath::Parse(const Descriptor* type, const std::string& text) {
  FieldPath path;
  for (size_t start = 0;;) {
    const size_t dot = text.find('.', start);
    const std::string name = text.substr(start, dot - start);
    const FieldDescriptor* field = type->FindFieldByName(name);
    if (field == nullptr) field = type->FindFieldByCamelcaseName(name);
    if (field == nullptr) {
      wire::NearestName nearest(name);
      for (int i = 0; i < type->field_count(); ++i) nearest.Consider(type->field(i)->name());
      return wire::Error(v1::REASON_UNKNOWN_FIELD, fmt::format("{} has no field {}{}", type->name(),
                                                               wire::Quoted(name), nearest.Hint()));
    }
    path.fields_.push_back(field);
    if (dot == std::string::npos) return path;
    start = dot + 1;
    if (field->is_map()) {
      path.key_ = text.substr(start);
      return path;
    }
    if (wire::IsOneValue(field)) {
      return wire::Error(
          v1::REASON_INVALID_VALUE,
          fmt::format("{} goes inside {}, which is one value", wire::Quoted(text), field->name()));
    }
    type = field->message_type();
  }
}

std::string FieldPath::ToString() const {
  std::string text;
  for (const FieldDescriptor* field : fields_) text += (text.empty() ? "" : ".") + field->name();
  return key_ ? PathOfKey(text, *key_) : text;
}

int FieldPath::FindEntry(const Message& holder) const {
  for (int i = 0; i < holder.GetReflection()->FieldSize(holder, fields_.back()); ++i) {
    if (MapKeyAt(holder, fields_.back(), i) == key_) return i;
  }
  return -1;
}

bool FieldPath::IsSetIn(const Message& message) const {
  const Message* holder = &message;
  for (size_t i = 0; i + 1 < fields_.size(); ++i) {
    holder = &holder->GetReflection()->GetMessage(*holder, fields_[i]);
  }
  if (key_) return FindEntry(*holder) >= 0;
  const FieldDescriptor* last = fields_.back();
  return last->is_repeated() ? holder->GetReflection()->FieldSize(*holder, last) > 0
                             : holder->GetReflection()->HasField(*holder, last);
}

void FieldPath::ClearIn(Message& message) const {
  // Walking down would create the messages on the way.
  if (!IsSetIn(message)) return;
  Message* holder = &message;
  for (size_t i = 0; i + 1 < fields_.size(); ++i) {
    holder = holder->GetReflection()->MutableMessage(holder, fields_[i]);
  }
  const auto& reflection = *holder->GetReflection();
  const FieldDescriptor* last = fields_.back();
  if (key_) {
    reflection.SwapElements(holder, last, FindEntry(*holder),
                            reflection.FieldSize(*holder, last) - 1);
    reflection.RemoveLast(holder, last);
  } else {
    reflection.ClearField(holder, last);
  }
}

}  // namespace scenecast::scene
