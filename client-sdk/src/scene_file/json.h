// JSON with comments and trailing commas, in which every value knows its place. nlohmann's parser
// gives neither the places nor the commas.
#pragma once

#include <vector>

#include "client-sdk/src/scene_file/text.h"

namespace scenecast::scene_file {

struct Json {
  enum class Type { kNull, kBool, kNumber, kString, kArray, kObject };

  Type type = Type::kNull;
  size_t offset = 0;
  // A string's characters, or the spelling of a number or a bool.
  std::string text;
  // An array's elements, or an object's members in the file's order.
  std::vector<Json> items;

  // For a member of an object.
  std::string key;
  size_t key_offset = 0;
};

absl::StatusOr<Json> ParseJson(const Source& source);

}  // namespace scenecast::scene_file
