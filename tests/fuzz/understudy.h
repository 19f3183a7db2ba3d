// The two ways in which another server comes to have a scene: by following it, and from its log.
#pragma once

#include "server/scene/relay/step_codec.h"
#include "server/scene/scene.h"
#include "server/store/store.h"

namespace scenecast::fuzz {

// A shared store for one scene, in memory.
class SingleStore final : public store::Store {
 public:
  bool shared() const override { return true; }
  absl::StatusOr<std::map<std::string, store::Tenure>> List() override {
    return absl::UnimplementedError("List");
  }
  absl::StatusOr<store::StoredScene> Load(store::Tenure) override { return stored_; }
  absl::StatusOr<store::Tenure> Create(const std::string&, const store::Run& snapshot) override {
    stored_.snapshot = snapshot.pieces;
    return store::Tenure();
  }
  absl::Status Delete(store::Tenure) override { return absl::UnimplementedError("Delete"); }
  absl::Status Append(store::Tenure, uint64_t, const store::Run& entry) override {
    stored_.log.insert(stored_.log.end(), entry.pieces.begin(), entry.pieces.end());
    return absl::OkStatus();
  }
  absl::Status Compact(store::Tenure, uint64_t, const store::Run&) override {
    return absl::UnimplementedError("Compact");
  }
  absl::Status PutCheckpoint(store::Tenure, const std::string& name,
                             const store::Run& checkpoint) override {
    stored_.checkpoints[name] = checkpoint.pieces;
    return absl::OkStatus();
  }

 private:
  store::StoredScene stored_;
};

// A scene that imitates another, through the events that would cross the network.
class Understudy {
 public:
  explicit Understudy(scene::Scene& original)
      : relay_(original.OpenRelay().value()),
        scene_(std::make_shared<scene::Scene>("understudy", 0, original.services())),
        reader_(scene_, std::make_shared<Unreachable>()) {}

  const scene::Scene& scene() const { return *scene_; }

  absl::Status CatchUp() {
    absl::Status status;
    const std::vector<scene::Step> steps = relay_->Take().value();
    for (const scene::Step& step : steps) {
      writer_.Write(step, scene_->services().now(), [&](const v1::FollowEvent& event) {
        status.Update(reader_.Take(event));
        return status.ok();
      });
    }
    return status;
  }

 private:
  struct Unreachable final : scene::Original {
    std::optional<scene::Grip> Grab(const std::string&, const std::string&,
                                    const glm::dvec3&) override {
      return std::nullopt;
    }
    void Drag(const scene::Grip&, const glm::dvec3&) override {}
    void Release(const scene::Grip&, const std::optional<glm::dvec3>&) override {}
  };

  const std::shared_ptr<scene::Relay> relay_;
  const std::shared_ptr<scene::Scene> scene_;
  scene::StepWriter writer_;
  scene::StepReader reader_;
};

}  // namespace scenecast::fuzz
