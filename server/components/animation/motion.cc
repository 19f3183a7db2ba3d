#include "server/components/animation/motion.h"

#include "scenecast/v1/animation.pb.h"
#include "server/model/packed_lists.h"
#include "server/model/values.h"

namespace scenecast::scene {
namespace {

using sim::Keyframes;

template <typename Message>
void TakeTiming(const Message& message, Timed& timed) {
  if (message.has_loop()) timed.loop = message.loop();
  if (message.has_speed()) timed.speed = message.speed();
  if (message.has_time()) timed.time = message.time();
}

absl::Status CheckTrack(const v1::Track& track) {
  const auto& times = track.times();
  if (times.empty())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "times", "is empty; it is required");
  if (const auto fall = std::adjacent_find(times.begin(), times.end(), std::greater_equal());
      fall != times.end()) {
    return wire::FieldError(
        v1::REASON_INVALID_VALUE, fmt::format("times[{}]", fall - times.begin() + 1),
        fmt::format("is {}; it must be above the one before, {}", fall[1], fall[0]));
  }
  const std::array<PackedList, 4> lists = {
      {{"positions", track.positions_size(), 3},
       {"rotations", track.rotations_size(), 4},
       {"scales", track.scales_size(), 3},
       {"morph_weights", track.morph_weights_size(),
        std::max(1, track.morph_weights_size() / times.size())}}};
  if (std::ranges::all_of(lists, [](const PackedList& list) { return list.numbers == 0; }))
    return wire::FieldError(v1::REASON_INVALID_VALUE, "positions",
                            "is empty; give it, rotations, scales or morph_weights");
  RETURN_IF_ERROR(CheckCoverage(lists, times.size(), "times"));
  return CheckRotations(track.rotations());
}

// Each of unit length, and on the side of the last, so that a spline too goes the short way.
void AlignRotations(std::vector<double>& numbers) {
  glm::dquat last(1, 0, 0, 0);
  for (size_t i = 0; i < numbers.size(); i += 4) {
    const glm::dquat q =
        Normalized(glm::dquat(numbers[i + 3], numbers[i], numbers[i + 1], numbers[i + 2]));
    last = glm::dot(q, last) < 0 ? -q : q;
    std::ranges::copy(std::array{last.x, last.y, last.z, last.w}, &numbers[i]);
  }
}

void AddKeyframes(const v1::Track& track, std::vector<Keyframes>& all) {
  Keyframes keyframes{.times = std::make_shared<const std::vector<double>>(track.times().begin(),
                                                                           track.times().end())};
  if (track.interpolation() == v1::INTERPOLATION_STEPPED)
    keyframes.between = Keyframes::Between::kStep;
  if (track.interpolation() == v1::INTERPOLATION_CATMULL)
    keyframes.between = Keyframes::Between::kCubic;
  for (const auto& [path, list] : {std::pair(Keyframes::Path::kPosition, &track.positions()),
                                   std::pair(Keyframes::Path::kRotation, &track.rotations()),
                                   std::pair(Keyframes::Path::kScale, &track.scales()),
                                   std::pair(Keyframes::Path::kWeights, &track.morph_weights())}) {
    if (list->empty()) continue;
    std::vector<double> values(list->begin(), list->end());
    if (path == Keyframes::Path::kRotation) AlignRotations(values);
    if (keyframes.between == Keyframes::Between::kCubic)
      values = sim::WithSlopes(*keyframes.times, values);
    keyframes.path = path;
    keyframes.values = std::make_shared<const std::vector<double>>(std::move(values));
    all.push_back(keyframes);
  }
}

}  // namespace

bool Motion::moves_parts() const {
  const auto own = tracks.find("");
  return own == tracks.end() || tracks.size() > 1 ||
         std::ranges::count(own->second, Keyframes::Path::kWeights, &Keyframes::path) > 0;
}

absl::StatusOr<Animation> CompileAnimation(const v1::Animation& message) {
  Animation animation;
  TakeTiming(message, animation);
  if (message.has_clip()) animation.clip = message.clip();
  animation.fade_seconds = message.fade_seconds();
  return animation;
}

absl::StatusOr<Motion> CompileMotion(const v1::Motion& message) {
  if (message.tracks().empty())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "tracks", "is empty; it needs at least one");
  Motion motion;
  TakeTiming(message, motion);
  for (int i = 0; i < message.tracks_size(); ++i) {
    const v1::Track& track = message.tracks(i);
    RETURN_IF_ERROR(wire::InField(fmt::format("tracks[{}]", i), CheckTrack(track)));
    AddKeyframes(track, motion.tracks[track.part()]);
    motion.seconds = std::max<double>(motion.seconds, *track.times().rbegin());
  }
  return motion;
}

absl::StatusOr<Spin> CompileSpin(const v1::Spin& message) {
  Spin spin;
  spin.speed = message.has_degrees_per_second() ? message.degrees_per_second() : 90;
  if (message.has_axis()) spin.axis = Normalized(ToGlm(message.axis()));
  return spin;
}

}  // namespace scenecast::scene
