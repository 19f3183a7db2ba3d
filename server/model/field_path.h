// A path such as "mesh.material" or "data.owner", resolved against a message type.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <absl/status/statusor.h>
#include <google/protobuf/message.h>

namespace scenecast::scene {

class FieldPath {
 public:
  // Takes snake_case and camelCase. UNKNOWN_FIELD, with the nearest name, for a wrong one.
  static absl::StatusOr<FieldPath> Parse(const google::protobuf::Descriptor* type,
                                         const std::string& text);

  const google::protobuf::FieldDescriptor* outermost() const { return fields_.front(); }
  // In snake_case, as EditHistory takes it.
  std::string ToString() const;

  bool IsSetIn(const google::protobuf::Message& message) const;
  void ClearIn(google::protobuf::Message& message) const;

 private:
  // The place of `key_` among the entries of the last field, or -1.
  int FindEntry(const google::protobuf::Message& holder) const;

  std::vector<const google::protobuf::FieldDescriptor*> fields_;
  // Set if the path ends inside a map.
  std::optional<std::string> key_;
};

// The path of one key of a map. Its dots are escaped, so that "a" does not seem to hold "a.b".
std::string PathOfKey(const std::string& map_path, const std::string& key);

std::string MapKeyAt(const google::protobuf::Message& holder,
                     const google::protobuf::FieldDescriptor* map, int index);

}  // namespace scenecast::scene
