#include "wire/protocol/patches.h"

#include <algorithm>
#include <map>
#include <memory>

#include <google/protobuf/util/message_differencer.h>

#include "scenecast/v1/options.pb.h"

namespace scenecast::wire {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;
using google::protobuf::util::MessageDifferencer;
using FieldList = std::vector<const FieldDescriptor*>;

FieldList FieldsSetIn(const Message& message) {
  FieldList fields;
  message.GetReflection()->ListFields(message, &fields);
  return fields;
}

// The server turns some fields into a rotation, and does not store them.
std::string StoredNameOf(const FieldDescriptor* field) {
  const std::string& name = field->full_name();
  return name == "scenecast.v1.Node.look_at" || name == "scenecast.v1.Node.basis" ? "rotation"
                                                                                  : field->name();
}

// Whether writing `changed` would lose the effect of `field`, unless that is written again.
bool GoesWith(const FieldDescriptor* field, const FieldDescriptor* changed) {
  const auto is_one_of = [](const FieldDescriptor* one, std::initializer_list<const char*> names) {
    return std::ranges::count(names, one->name()) > 0;
  };
  const std::string& type = field->containing_type()->name();
  if (type == "Node")
    return is_one_of(field, {"look_at", "up", "basis"}) &&
           is_one_of(changed, {"position", "look_at", "up", "camera"});
  if (type == "Animation") return field->name() == "time" && changed->name() == "clip";
  return field->name() == "upright";
}

// A patch merges into the entries of some maps, so one that has changed is cleared first. Returns
// whether any has.
bool ReduceMap(const Message& before, Message& after, const FieldDescriptor* map,
               const std::string& path, std::vector<std::string>& clear) {
  const auto& reflection = *after.GetReflection();
  const auto key_of = [&](const Message& entry) {
    return entry.GetReflection()->GetString(entry, map->message_type()->map_key());
  };
  std::map<std::string, const Message*> outdated;
  for (int i = 0; i < reflection.FieldSize(before, map); ++i) {
    const Message& entry = reflection.GetRepeatedMessage(before, map, i);
    outdated[key_of(entry)] = &entry;
  }
  for (int i = reflection.FieldSize(after, map); i-- > 0;) {
    const Message& entry = reflection.GetRepeatedMessage(after, map, i);
    const auto found = outdated.find(key_of(entry));
    if (found == outdated.end() || !MessageDifferencer::Equals(*found->second, entry)) continue;
    outdated.erase(found);
    reflection.SwapElements(&after, map, i, reflection.FieldSize(after, map) - 1);
    reflection.RemoveLast(&after, map);
  }
  for (const auto& entry : outdated) clear.push_back(path + "." + entry.first);
  return !outdated.empty() || reflection.FieldSize(after, map) > 0;
}

// Returns whether they differ.
bool ReduceFields(const Message& before, Message& after, const std::string& prefix,
                  std::vector<std::string>& clear) {
  const FieldList old_fields = FieldsSetIn(before);
  const FieldList new_fields = FieldsSetIn(after);
  const auto& reflection = *after.GetReflection();
  FieldList changed;
  FieldList unchanged;
  for (const FieldDescriptor* field : old_fields) {
    const std::string path = prefix + StoredNameOf(field);
    bool differs = true;
    if (field->is_map()) {
      differs = ReduceMap(before, after, field, path, clear);
    } else if (std::ranges::count(new_fields, field) == 0) {
      clear.push_back(path);
    } else if (IsOneValue(field)) {
      differs = !MessageDifferencer().CompareWithFields(before, after, {field}, {field});
    } else {
      differs = ReduceFields(reflection.GetMessage(before, field),
                             *reflection.MutableMessage(&after, field), path + ".", clear);
    }
    (differs ? changed : unchanged).push_back(field);
  }
  for (const FieldDescriptor* field : new_fields) {
    if (std::ranges::count(old_fields, field) == 0) changed.push_back(field);
  }
  for (const FieldDescriptor* field : unchanged) {
    if (std::ranges::none_of(changed, [&](const auto* other) { return GoesWith(field, other); }))
      reflection.ClearField(&after, field);
  }
  return !changed.empty();
}

}  // namespace

bool IsOneValue(const FieldDescriptor* field) {
  if (field->is_map()) return false;
  return field->is_repeated() || field->message_type() == nullptr ||
         field->message_type()->options().GetExtension(v1::whole);
}

std::vector<std::string> ReduceToPatch(const Message& before, Message& after) {
  std::vector<std::string> clear;
  ReduceFields(before, after, "", clear);
  return clear;
}

std::vector<std::string> PathsToReplace(const Message& before) {
  return ReduceToPatch(before, *std::unique_ptr<Message>(before.New()));
}

}  // namespace scenecast::wire
