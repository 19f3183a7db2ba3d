// The two ways in which another server comes to have a scene: by following it, and from its log.
#pragma once

#include "server/replication/step_codec.h"
#include "server/scene/scene.h"
#include "server/store/store.h"

namespace scenecast::fuzz {

// A shared store for one scene, in memory.
class SingleStore final : public store::Store {
 public:
  bool shared() const override { return true; }
  absl::StatusOr<std::map<std::string, store::WriteLease>> List() override {
    return absl::UnimplementedError("List");
  }
  absl::StatusOr<store::StoredScene> Load(store::WriteLease) override { return stored_; }
  absl::StatusOr<std::map<std::string, int64_t>> ListAll() override {
    return absl::UnimplementedError("ListAll");
  }
  absl::StatusOr<store::StoredScene> Read(int64_t, bool) override { return stored_; }
  absl::StatusOr<std::optional<std::string>> ReadSegment(int64_t, const std::string&) override {
    return std::nullopt;
  }
  absl::Status PutSegment(store::WriteLease, const std::string&, std::string_view) override {
    return absl::UnimplementedError("PutSegment");
  }
  absl::Status KeepSegments(store::WriteLease, const std::set<std::string>&) override {
    return absl::UnimplementedError("KeepSegments");
  }
  absl::StatusOr<store::WriteLease> Create(const std::string&,
                                           const store::Run& snapshot) override {
    stored_.snapshot = snapshot.pieces;
    return store::WriteLease();
  }
  absl::Status Delete(store::WriteLease) override { return absl::UnimplementedError("Delete"); }
  absl::Status Append(store::WriteLease, uint64_t, const store::Run& entry) override {
    stored_.log.insert(stored_.log.end(), entry.pieces.begin(), entry.pieces.end());
    return absl::OkStatus();
  }
  absl::Status Compact(store::WriteLease, uint64_t, const store::Run&) override {
    return absl::UnimplementedError("Compact");
  }
  absl::Status PutCheckpoint(store::WriteLease, const std::string& name,
                             const store::Run& checkpoint) override {
    stored_.checkpoints[name] = checkpoint.pieces;
    return absl::OkStatus();
  }

 private:
  store::StoredScene stored_;
};

// A scene that follows another, through the events that would cross the network.
class FollowerCopy {
 public:
  explicit FollowerCopy(scene::Scene& leader)
      : stream_(leader.replication_source().Open().value()),
        scene_(std::make_shared<scene::Scene>("follower", 0, leader.services())),
        reader_(scene_->replication_sink(), std::make_shared<Unreachable>()) {}

  scene::Scene& scene() const { return *scene_; }

  absl::Status CatchUp() {
    absl::Status status;
    const std::vector<scene::ReplicationStep> steps = stream_->Take().value();
    for (const scene::ReplicationStep& step : steps) {
      writer_.Write(step, scene_->services().now(), [&](const v1::FollowEvent& event) {
        status.Update(reader_.Take(event));
        return status.ok();
      });
    }
    return status;
  }

 private:
  struct Unreachable final : scene::Leader {
    std::optional<scene::Grip> Grab(const std::string&, const std::string&,
                                    const glm::dvec3&) override {
      return std::nullopt;
    }
    void Drag(const scene::Grip&, const glm::dvec3&) override {}
    void Release(const scene::Grip&, const std::optional<glm::dvec3>&) override {}
  };

  const std::shared_ptr<scene::ReplicationStream> stream_;
  const std::shared_ptr<scene::Scene> scene_;
  scene::StepWriter writer_;
  scene::StepReader reader_;
};

}  // namespace scenecast::fuzz
