// The ground shadow component, which also serves as a scene's default.
#pragma once

#include <optional>

#include <glm/glm.hpp>

#include "server/model/record.h"

namespace scenecast::v1 {
class GroundShadow;
}

namespace scenecast::scene {

// ground_shadow.proto defines the values. What is empty was left out.
struct ShadowStyle {
  struct Floor {
    enum class Kind { kDrape, kHeight, kPoint };

    Kind kind = Kind::kDrape;
    // A height is its Y.
    glm::dvec3 point{0};
    uint32_t layer_mask = UINT32_MAX;

    bool operator==(const Floor&) const = default;
  };
  struct Aim {
    // Of unit length. It counts if there is no light.
    glm::dvec3 direction{1, 0, 0};
    std::string light;

    bool operator==(const Aim&) const = default;
  };

  std::optional<Floor> floor;
  // Of unit length.
  std::optional<glm::dvec3> normal;
  std::optional<float> opacity;
  std::optional<float> scale;
  std::optional<Aim> aim;
  std::optional<float> offset;
  std::optional<float> stretch;
  std::optional<double> fade_height;
  std::optional<bool> silhouette;
  std::optional<float> softness;
  std::optional<uint32_t> resolution;
  // Never taken from a default: a node that asks for a shadow gets one.
  bool enabled = true;

  // With what this leaves out taken from `fallback`.
  ShadowStyle Over(const ShadowStyle& fallback) const;
  bool operator==(const ShadowStyle&) const = default;
};

// The cosine of the steepest floor that a height can name.
inline constexpr double kSteepestHeightFloor = 0.2588;

struct GroundShadow : Component {
  ShadowStyle style;
  absl::Status CheckNode(const Record& node) const override;
};

// Of a node, in a scene with that default.
std::optional<ShadowStyle> ShadowStyleOf(const Record& node,
                                         const std::optional<ShadowStyle>& fallback);

absl::StatusOr<GroundShadow> CompileGroundShadow(const v1::GroundShadow& message);

}  // namespace scenecast::scene
