#include "server/components/animation/stored_motion.h"

#include "server/components/animation/playback.h"
#include "server/sim/glide.h"

namespace scenecast::scene {
namespace {

std::shared_ptr<const sim::Glide> GlideOf(const google::protobuf::RepeatedField<double>& numbers) {
  std::shared_ptr<sim::Glide> glide;
  for (int i = 0; i + kNumbersOfAPose < numbers.size(); i += 1 + kNumbersOfAPose) {
    const sim::Pose pose = PoseAt(&numbers[i + 1]);
    if (glide == nullptr) glide = std::make_shared<sim::Glide>(pose, numbers[i]);
    glide->Add(numbers[i], pose);
  }
  return glide;
}

}  // namespace

void AddPose(const sim::Pose& pose, google::protobuf::RepeatedField<double>& numbers) {
  for (int axis = 0; axis < 3; ++axis) numbers.Add(pose.position[axis]);
  for (const double number : {pose.rotation.x, pose.rotation.y, pose.rotation.z, pose.rotation.w})
    numbers.Add(number);
  for (int axis = 0; axis < 3; ++axis) numbers.Add(pose.scale[axis]);
}

sim::Pose PoseAt(const double* numbers) {
  return {{numbers[0], numbers[1], numbers[2]},
          {numbers[6], numbers[3], numbers[4], numbers[5]},
          {numbers[7], numbers[8], numbers[9]}};
}

bool IsPossible(const sim::Pose& pose) {
  return glm::length(pose.position) < 1e16 && glm::length(pose.scale) < 1e16 &&
         std::abs(glm::length(pose.rotation) - 1) < 1e-6;
}

void WriteMotion(const Record& record, v1::StoredChange& stored) {
  if (record.playback != nullptr) WritePlayback(*record.playback, *stored.mutable_playback());
  if (record.glide == nullptr) return;
  for (const sim::Glide::Key& key : record.glide->keys()) {
    stored.add_glide(key.tick);
    AddPose(key.pose, *stored.mutable_glide());
  }
}

void TakeMotion(const v1::StoredChange& stored, Record& record) {
  record.playback = stored.has_playback() ? PlaybackOf(stored.playback()) : nullptr;
  record.glide = GlideOf(stored.glide());
}

}  // namespace scenecast::scene
