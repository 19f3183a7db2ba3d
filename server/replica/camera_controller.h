// A controller at work: the camera of one view, and how it is moving.
#pragma once

#include <functional>

#include "server/model/up_axis.h"
#include "server/replica/shot.h"
#include "server/sim/pose.h"

namespace scenecast::scene {

// Not thread-safe. Where it ends up depends on its inputs, and not on when it is asked.
class CameraController {
 public:
  // What it takes from the state that is being drawn.
  struct SceneInputs {
    // The shot's camera.
    Viewpoint base;
    image::Size size;
    // Called at the start, and by a controller that stays within it.
    std::function<assets::Bounds()> content;
    // Of the node to follow, while that exists.
    std::optional<sim::Pose> followed;
    UpAxis up{};
  };

  // `shot` has a controller. `reached` takes the place of its start.
  explicit CameraController(std::shared_ptr<const Shot> shot,
                            const std::optional<ControllerPose>& reached = {});

  // Whether the controller of `before` goes on under `after`.
  static bool Continues(const Shot& before, const Shot& after);
  // It continues under `shot`.
  void Configure(std::shared_ptr<const Shot> shot) { shot_ = std::move(shot); }
  void Feed(const Gesture& gesture);
  // The next Steer moves it on by this much more.
  void Elapse(double seconds) { seconds_ += seconds; }
  Viewpoint Steer(const SceneInputs& inputs);

  ControllerPose pose() const;
  // It would go on without an input.
  bool moving() const;

 private:
  struct State {
    glm::dvec3 pivot{0};
    glm::dquat rotation{1, 0, 0, 0};
    double distance = 1;
  };
  struct Flight {
    Gesture::Flight plan;
    // Empty until it has taken off.
    std::optional<State> from;
    double flown = 0;
  };

  const ControllerSettings& settings() const { return *shot_->controller; }
  bool Is(ControllerSettings::Mode mode) const { return settings().mode == mode; }
  glm::dvec3 Center() const { return settings().target.value_or(glm::dvec3(0)); }
  glm::dvec3 Up() const;
  double Allowed(double distance) const;
  Viewpoint ViewOf(const SceneInputs& inputs) const;
  // Where the ray through a point of the picture meets the globe.
  std::optional<glm::dvec3> HitOnGlobe(const SceneInputs& inputs, const glm::dvec2& cursor) const;

  void Start(const SceneInputs& inputs);
  void Aim(const glm::dvec3& eye, const glm::dvec3& pivot);
  void Follow(const sim::Pose& followed, double share);
  // It also levels the camera, and keeps it within its limits.
  void Turn(const glm::dvec2& radians, double roll);
  // Along the camera's axes, or over the globe.
  void Travel(const glm::dvec3& way);
  void Revolve(const glm::dquat& rotation);
  void Zoom(double steps, const SceneInputs& inputs);
  // Works out what its plan leaves open.
  void TakeOff(const SceneInputs& inputs);
  void Fly(double seconds);
  void HoldWithinLimits(const SceneInputs& inputs);

  std::shared_ptr<const Shot> shot_;
  // As its first shot had them.
  std::optional<ControllerPose> start_pose_;
  std::optional<ControllerPose> reached_;
  std::optional<double> start_distance_;
  std::optional<State> state_;
  State home_;
  double first_distance_ = 1;
  double seconds_ = 0;
  // What inertia has yet to apply.
  Gesture left_;
  glm::dvec3 velocity_{0};
  std::optional<Flight> flight_;
  // Where it takes the followed node to be, and how that is turned about +Y.
  std::optional<glm::dvec4> anchor_;
  bool lagging_ = false;
  UpAxis up_;
};

}  // namespace scenecast::scene
