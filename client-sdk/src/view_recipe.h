// What it takes to open a view again as it was.
#pragma once

#include <deque>
#include <memory>

#include "conversions.h"
#include "scenecast/v1/view.pb.h"

namespace scenecast {

// Not thread-safe.
class ViewRecipe {
 public:
  explicit ViewRecipe(v1::OpenView open = {}) : open_(std::move(open)) {}

  void NoteSent(const v1::ViewUpdate& update) {
    unconfirmed_.push_back(update);
    // A view that gets no frames confirms none.
    if (unconfirmed_.size() > 256) AcceptOldest();
  }

  void NoteRejected(uint64_t input) {
    std::erase_if(unconfirmed_,
                  [&](const v1::ViewUpdate& update) { return update.input_sequence() == input; });
  }

  // Returns the latest update that the frame includes, counting those of earlier calls.
  uint64_t NoteFrame(uint64_t input, const std::optional<ControllerPose>& pose) {
    while (!unconfirmed_.empty() && unconfirmed_.front().input_sequence() <= input) AcceptOldest();
    if (pose && open_.shot().has_controller()) Convert(*pose, *open_.mutable_controller_pose());
    // It has been reached, and its epoch may not outlive a restart.
    open_.clear_min_position();
    return latest_input_ = std::max(latest_input_, input);
  }

  std::deque<std::shared_ptr<const v1::ViewRequest>> Requests(bool resume) const {
    v1::ViewRequest request;
    *request.mutable_open() = open_;
    request.mutable_open()->set_resume(resume);
    std::deque requests = {std::make_shared<const v1::ViewRequest>(request)};
    for (const v1::ViewUpdate& update : unconfirmed_) {
      *request.mutable_update() = update;
      requests.push_back(std::make_shared<const v1::ViewRequest>(request));
    }
    return requests;
  }

 private:
  void AcceptOldest() {
    const v1::ViewUpdate& update = unconfirmed_.front();
    if (update.has_shot()) {
      *open_.mutable_shot() = update.shot();
      open_.clear_controller_pose();
    }
    if (update.has_stream()) *open_.mutable_stream() = update.stream();
    if (update.has_moment()) *open_.mutable_moment() = update.moment();
    if (update.has_min_position()) *open_.mutable_min_position() = update.min_position();
    unconfirmed_.pop_front();
  }

  v1::OpenView open_;
  std::deque<v1::ViewUpdate> unconfirmed_;
  uint64_t latest_input_ = 0;
};

}  // namespace scenecast
