// The text of a scene file, for errors that name a place in it.
#pragma once

#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace scenecast::scene_file {

struct Source {
  std::string name;
  std::string text;

  // "name:line:column". Columns count characters, from 1.
  std::string PlaceOf(size_t offset) const;
  absl::Status ErrorAt(size_t offset, const std::string& message) const;
};

}  // namespace scenecast::scene_file
