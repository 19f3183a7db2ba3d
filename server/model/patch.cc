#include "server/model/patch.h"

#include "server/model/field_path.h"
#include "wire/protocol/patches.h"

namespace scenecast::scene {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// MergeFrom would append to lists and mix the numbers of vectors, so empty those first.
void MakeRoom(const Message& patch, Message& target, const std::string& prefix,
              std::vector<std::string>& written) {
  const auto& reflection = *patch.GetReflection();
  std::vector<const FieldDescriptor*> fields;
  reflection.ListFields(patch, &fields);
  for (const FieldDescriptor* field : fields) {
    const std::string path = prefix + field->name();
    if (const auto* oneof = field->real_containing_oneof()) {
      const FieldDescriptor* held = reflection.GetOneofFieldDescriptor(target, oneof);
      if (held != nullptr && held != field) written.push_back(prefix + held->name());
    }
    if (field->is_map()) {
      for (int i = 0; i < reflection.FieldSize(patch, field); ++i) {
        written.push_back(PathOfKey(path, MapKeyAt(patch, field, i)));
      }
    } else if (wire::IsOneValue(field) || !reflection.HasField(target, field)) {
      reflection.ClearField(&target, field);
      written.push_back(path);
    } else {
      MakeRoom(reflection.GetMessage(patch, field), *reflection.MutableMessage(&target, field),
               path + ".", written);
    }
  }
}

}  // namespace

std::vector<std::string> ApplyPatch(const Message& patch, Message& target) {
  std::vector<std::string> written;
  MakeRoom(patch, target, "", written);
  target.MergeFrom(patch);
  return written;
}

}  // namespace scenecast::scene
