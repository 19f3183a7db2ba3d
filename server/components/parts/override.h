// What one shot changes of a node or of its parts.
#pragma once

#include <optional>
#include <string>

#include <glm/glm.hpp>

#include "absl/container/flat_hash_map.h"

namespace scenecast::scene {

// As NodeOverride in shot.proto. Colours are linear.
struct Override {
  std::optional<bool> visible;
  std::optional<std::string> material;
  std::optional<glm::vec4> highlight;
  std::optional<glm::vec4> tint;
  std::optional<float> opacity;
  std::optional<bool> ghost;
  std::optional<bool> isolate;

  // Takes each field that `later` has.
  void Merge(const Override& later) {
    if (later.visible) visible = later.visible;
    if (later.material) material = later.material;
    if (later.highlight) highlight = later.highlight;
    if (later.tint) tint = later.tint;
    if (later.opacity) opacity = later.opacity;
    if (later.ghost) ghost = later.ghost;
    if (later.isolate) isolate = later.isolate;
  }

  bool operator==(const Override&) const = default;
};

struct PartOverrides {
  // By the part's number in its model.
  absl::flat_hash_map<size_t, Override> by_part;
  float explode = 0;
};

}  // namespace scenecast::scene
