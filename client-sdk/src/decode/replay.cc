// Replay, which records a span of a scene's history.

#include <scenecast/errors.h>
#include <scenecast/record.h>

#include "client-sdk/src/decode/mp4_writer.h"
#include "client-sdk/src/decode/recording.h"
#include "client-sdk/src/decode/sound_track.h"
#include "wire/status/status_macros.h"

namespace scenecast {
namespace {

constexpr double kSecondsOfARevision = 0.5;

// Says what each frame of a replay shows.
class Timeline {
 public:
  // The oldest is first, and there is at least one.
  explicit Timeline(std::vector<RevisionInfo> revisions)
      : revisions_(std::move(revisions)),
        start_(revisions_.front().position.tick),
        ticks_(revisions_.back().last_tick - start_) {}

  bool clock_moves() const { return ticks_ > 0; }
  double seconds() const {
    return ticks_ > 0 ? static_cast<double>(ticks_ + 1) / kTicksInASecond
                      : static_cast<double>(revisions_.size()) * kSecondsOfARevision;
  }

  Moment At(uint64_t frame, uint64_t frames) const {
    if (frame + 1 == frames) return MomentOf(revisions_.back(), UINT64_MAX);
    if (ticks_ == 0 || frame == 0)
      return MomentOf(revisions_[frame * revisions_.size() / frames], start_);
    const double share = static_cast<double>(frame) / static_cast<double>(frames);
    const uint64_t tick = start_ + std::llround(share * static_cast<double>(ticks_ + 1));
    const auto next = std::partition_point(
        revisions_.begin(), revisions_.end(),
        [&](const RevisionInfo& revision) { return revision.position.tick <= tick; });
    return MomentOf(next[-1], tick);
  }

 private:
  // Where history has a gap, the revision before it stays up.
  static Moment MomentOf(const RevisionInfo& revision, uint64_t tick) {
    return {.revision = revision.position.revision, .tick = std::min(tick, revision.last_tick)};
  }

  const std::vector<RevisionInfo> revisions_;
  const uint64_t start_;
  const uint64_t ticks_;
};

absl::StatusOr<Timeline> TimelineOf(const RemoteScene& scene, const ReplayOptions& options) {
  ASSIGN_OR_RETURN(RevisionList list, scene.ListRevisions({options.first, options.last}));
  if (list.revisions.empty() && list.oldest && options.last.value_or(UINT64_MAX) >= *list.oldest) {
    return absl::NotFoundError(
        fmt::format("the scene's history has no revision from {} {}", options.first,
                    options.last ? fmt::format("up to {}", *options.last) : "on"));
  }
  if (list.revisions.empty() || (options.first > 0 && options.first < list.oldest)) {
    return absl::NotFoundError("the scene's history does not have that span; " +
                               (list.oldest
                                    ? fmt::format("the oldest revision left is {}", *list.oldest)
                                    : "it has no revision left"));
  }
  std::ranges::reverse(list.revisions);
  return Timeline(std::move(list.revisions));
}

}  // namespace

absl::Status Replay(const RemoteScene& scene, const std::filesystem::path& path,
                    const ReplayOptions& options) {
  ASSIGN_OR_RETURN(const Timeline timeline, TimelineOf(scene, options));
  const double seconds = options.seconds.value_or(timeline.seconds());
  RETURN_IF_ERROR(CheckLength(seconds, options.fps));
  Mp4Writer writer(path);
  RETURN_IF_ERROR(writer.Open(options.shot.width, options.shot.height));
  // At another speed the sound would not fit the picture.
  const bool in_real_time = timeline.clock_moves() && std::abs(seconds - timeline.seconds()) < 0.05;
  const StreamSettings stream =
      StreamToRecord(options.fps, in_real_time ? options.audio : std::nullopt);
  SoundTrack sound(writer, 0.05 + 1 / options.fps);
  std::optional<View> view;
  const auto show = [&](const Moment& moment, bool keyframe) -> absl::StatusOr<Packet> {
    if (view) {
      RETURN_IF_ERROR(view->Update({.keyframe = keyframe, .moment = moment}).status());
      absl::StatusOr<Packet> packet = view->Next();
      // A view cannot go on into another epoch.
      if (ErrorReason(packet.status()) != "OUT_OF_RANGE") return packet;
    }
    ASSIGN_OR_RETURN(view,
                     scene.OpenView({.shot = options.shot, .stream = stream, .moment = moment}));
    return view->Next();
  };
  const uint64_t frames = FramesIn(seconds, options.fps);
  const auto time_of = [&](uint64_t frame) {
    return std::min(seconds, static_cast<double>(frame) / options.fps);
  };
  double last_keyframe = 0;
  for (uint64_t frame = 0; frame < frames; ++frame) {
    ASSIGN_OR_RETURN(const Packet packet,
                     show(timeline.At(frame, frames),
                          time_of(frame) - last_keyframe >= kSecondsBetweenKeyframes));
    if (packet.keyframe) last_keyframe = time_of(frame);
    RETURN_IF_ERROR(writer.Write(packet, time_of(frame), time_of(frame + 1)));
    RETURN_IF_ERROR(sound.Follow(*view, packet, time_of(frame)));
    if (options.progress) options.progress(frame + 1, frames);
  }
  return writer.Finish();
}

}  // namespace scenecast
