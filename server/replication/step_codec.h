// Steps to and from the events of fleet.proto. Each object serves one stream, from its first step.
#pragma once

#include "scenecast/v1/fleet.pb.h"
#include "server/replication/replication_sink.h"
#include "server/simulation/bodies/body_view.h"

namespace scenecast::scene {

class StepWriter {
 public:
  // False if `send` is.
  bool Write(const ReplicationStep& step, Instant now,
             const std::function<bool(const v1::FollowEvent&)>& send);

 private:
  std::shared_ptr<const BodyView> bodies_ = std::make_shared<const BodyView>();
};

// Takes a new scene through the steps.
class StepReader {
 public:
  StepReader(ReplicationSink& sink, std::shared_ptr<Leader> leader)
      : sink_(sink), leader_(std::move(leader)) {}

  // It passes over answers. The scene can be shared once it has had its first step.
  absl::Status Take(const v1::FollowEvent& event);

 private:
  absl::Status TakePiece(const std::string& bytes);
  absl::StatusOr<ReplicationStep> Finish(const v1::FollowStep& step);

  ReplicationSink& sink_;
  // Null after the first step.
  std::shared_ptr<Leader> leader_;
  Records changes_;
  std::shared_ptr<const BodyView> bodies_ = std::make_shared<const BodyView>();
};

}  // namespace scenecast::scene
