// Steps to and from the events of fleet.proto. Each object serves one stream, from its first step.
#pragma once

#include "scenecast/v1/fleet.pb.h"
#include "server/scene/relay/relay.h"
#include "server/scene/scene.h"

namespace scenecast::scene {

class StepWriter {
 public:
  // False if `send` is.
  bool Write(const Step& step, Instant now,
             const std::function<bool(const v1::FollowEvent&)>& send);

 private:
  std::shared_ptr<const BodyView> bodies_ = std::make_shared<const BodyView>();
};

// Takes a new scene through the steps.
class StepReader {
 public:
  StepReader(std::shared_ptr<Scene> scene, std::shared_ptr<Original> original)
      : scene_(std::move(scene)), original_(std::move(original)) {}

  // It passes over answers. The scene can be shared once it has had its first step.
  absl::Status Take(const v1::FollowEvent& event);

 private:
  absl::Status TakePiece(const std::string& bytes);
  absl::StatusOr<Imitation> Finish(const v1::FollowStep& step);

  const std::shared_ptr<Scene> scene_;
  // Null after the first step.
  std::shared_ptr<Original> original_;
  Records changes_;
  std::shared_ptr<const BodyView> bodies_ = std::make_shared<const BodyView>();
};

}  // namespace scenecast::scene
