// The core of a node: its parent, its transform, and how what it draws is shown.
#pragma once

#include <map>
#include <optional>

#include "server/model/record.h"
#include "server/sim/pose.h"

namespace scenecast::v1 {
class Node;
}

namespace scenecast::scene {

// A node's `parts`, `morph_weights` and `joint_positions`.
struct PartEdits {
  struct Edit {
    std::optional<bool> visible;
    std::optional<glm::dvec3> position;
    std::optional<glm::dquat> rotation;
    std::optional<glm::dvec3> scale;
    std::string material;
    std::vector<float> weights;
    std::optional<glm::vec4> tint;
    float opacity = 1;
    std::optional<std::string> category;

    bool operator==(const Edit&) const = default;
  };

  std::map<std::string, Edit> by_name;
  std::vector<float> weights;
  std::map<std::string, double> joint_positions;
};

// The fields of a core other than its transform.
struct Traits {
  // Empty for a root.
  std::string parent;
  std::optional<std::string> parent_part;
  // Null for none.
  std::shared_ptr<const PartEdits> part_edits;
  bool visible = true;
  // Linear, with straight alpha.
  glm::vec4 tint{1};
  float opacity = 1;
  bool force_opaque = false;
  std::optional<uint32_t> layers;
  bool pass_layers_down = true;
  std::optional<uint8_t> draw_group;
  bool casts_shadows = true;
  bool receives_shadows = true;
  bool sensed = true;
  std::optional<std::string> category{};

  bool operator==(const Traits&) const = default;
};

// The transform is no part of its source. So a move parses and copies nothing, and nodes that
// differ in nothing else share the rest.
struct Placement : Component {
  // As they were written, so the rotation may have any length.
  glm::dvec3 position{0};
  glm::dquat rotation{1, 0, 0, 0};
  glm::dvec3 scale{1};
  bool has_position = false;
  bool has_rotation = false;
  bool has_scale = false;
  std::shared_ptr<const Traits> traits;

  sim::Pose pose() const;
  const std::string& parent() const { return traits->parent; }

  // Moves the transform out of `node`.
  void TakeTransform(v1::Node& node);
  void WriteTransform(v1::Node& node) const;
  void WriteTo(google::protobuf::Message& holder) const override;
};

// All but the transform.
absl::StatusOr<Placement> CompilePlacement(const v1::Node& node);

// Where a node shows at `tick`, which differs from its core's pose while it glides, follows tracks
// or spins.
sim::Pose PoseAt(const Record& node, uint64_t tick);
// Whether a later tick would move it or its parts.
bool MovesAfter(const Record& node, uint64_t tick);

// The rotation that points -Z along `direction`, which is not zero, with +Y as near to up as it can
// be. Straight down has -Z at the top of the picture, and straight up has +Z there.
glm::dquat FacingRotation(const glm::dvec3& direction);

// Replaces the node's look_at and up, or its basis, with the rotation that they stand for. They aim
// axes that lie in the node as `node_from_aimed` says.
absl::Status ResolveFacing(v1::Node& node, const glm::dquat& node_from_aimed);

}  // namespace scenecast::scene
