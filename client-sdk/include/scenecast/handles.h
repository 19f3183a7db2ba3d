// Handles that move, turn and scale a node or a part. The client draws them over the picture.
#pragma once

#include <scenecast/projection.h>
#include <scenecast/remote_scene.h>

namespace scenecast {

// A node or a part, and where it is.
struct Movable {
  // For a name such as "crate" or "car/door". In an exploded view, pass its node's `explode`.
  static absl::StatusOr<Movable> Read(const RemoteScene& scene, const std::string& name,
                                      double explode = 0);

  std::string node;
  // Empty for the node itself.
  std::string part;
  // In its parent's space.
  glm::dvec3 position{0};
  glm::dquat rotation{1, 0, 0, 0};
  glm::dvec3 scale{1};
  glm::dmat4 world_from_parent{1};
  // In the world: the middle of its bounds, about which it turns and grows.
  glm::dvec3 center{0};
};

enum class HandleMode { kMove, kTurn, kScale };

// The handles of one picture. Moving and turning go by the world's axes, and scaling by the
// subject's own.
class Handles {
 public:
  // The fourth scales all three axes alike.
  static constexpr int kUniform = 3;

  // `length` is in pixels.
  Handles(Movable subject, HandleMode mode, const Projection& projection, double length = 80);

  // The pixels along each handle: X, Y, Z, and for scaling kUniform. One that cannot be used from
  // here has none.
  const std::array<std::vector<glm::dvec2>, 4>& lines() const { return lines_; }
  std::optional<int> HandleAt(const glm::dvec2& pixel) const;
  // The subject once a handle has been dragged from one pixel to another.
  Movable Dragged(int handle, const glm::dvec2& from, const glm::dvec2& to) const;

 private:
  glm::dvec3 AxisOf(int handle) const;
  // In metres from the centre, of the point of the axis that is nearest to a pixel.
  double Along(int handle, const glm::dvec2& pixel) const;

  Movable subject_;
  HandleMode mode_;
  Projection projection_;
  double length_;
  glm::dvec2 middle_{0};
  std::array<std::vector<glm::dvec2>, 4> lines_;
};

// The commits of one drag, which one undo takes back. It holds the node's lock meanwhile, and fails
// with NODE_CLAIMED while another client does. Not thread-safe.
class HandleDrag {
 public:
  HandleDrag(RemoteScene scene, Movable start)
      : scene_(std::move(scene)), start_(std::move(start)) {}

  absl::Status MoveTo(const Movable& moved);
  absl::Status End();

 private:
  RemoteScene scene_;
  Movable start_;
  // What has differed from the start, and so must go on being written.
  std::array<bool, 3> written_{};
  bool begun_ = false;
};

}  // namespace scenecast
