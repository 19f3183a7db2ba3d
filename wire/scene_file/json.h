// JSON with comments and trailing commas, in which every value knows its place. nlohmann's parser
// gives neither the places nor the commas.
#pragma once

#include <vector>

#include <absl/functional/function_ref.h>

#include "wire/scene_file/text.h"

namespace scenecast::scene_file {

struct Json {
  enum class Type { kNull, kBool, kNumber, kString, kArray, kObject };

  Type type = Type::kNull;
  size_t offset = 0;
  // A string's characters, or the spelling of a number or a bool.
  std::string text;
  // An array's elements, or an object's members in the file's order. A long array that does not
  // start with an object has only its first few, as a number here takes fifty times its text.
  std::vector<Json> items;
  size_t omitted_items = 0;

  // For a member of an object.
  std::string key;
  size_t key_offset = 0;
};

absl::StatusOr<Json> ParseJson(const Source& source);

// With those that were omitted, which it reads again.
absl::Status ForEachItem(const Source& source, const Json& array,
                         absl::FunctionRef<absl::Status(const Json&)> visit);

}  // namespace scenecast::scene_file
