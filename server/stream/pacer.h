// Decides when a view makes a frame, and of what kind. It has no thread and no clock of its own.
#pragma once

#include <optional>

#include "server/stream/bandwidth_estimator.h"
#include "server/stream/rate_control.h"
#include "server/stream/view_config.h"

namespace scenecast::stream {

// How long a picture must stand before it is sharpened.
inline constexpr double kSharpenAfterSeconds = 0.25;
// A reduced picture is drawn exactly this long after its frame started, unless another move comes.
inline constexpr double kExactAfterSeconds = 0.2;

class Pacer {
 public:
  enum class Action {
    kWait,
    kRender,
    // Encode the last picture again, to answer an update that did not change it.
    kRepeat,
    kSharpen,
    // Draw the picture once more, exactly and with nothing of the frames before it.
    kSettle,
  };
  struct Decision {
    Action action = Action::kWait;
    // For kWait: when to ask again, if no event comes first.
    std::optional<Instant> until;
  };

  const ViewConfig& config() const { return config_; }

  // Events.
  void Configure(ViewConfig config, bool keyframe, Instant now);
  void SceneChanged(const scene::Position& position) { edited_ = position; }
  // The view's controller has an input, or is still moving.
  void CameraMoved() { steered_ = true; }
  void Acknowledge(uint64_t number) { acknowledged_ = std::clamp(number, acknowledged_, sent_); }

  // As BandwidthEstimator::Received.
  std::optional<Instant::duration> Received(uint64_t number, Instant now) {
    return bandwidth_.Received(number, config_.delivery.max_fps, now);
  }

  // `position` is the scene's. Any action but kWait starts a frame, and spends a credit on it.
  Decision Decide(const scene::Position& position, Instant now);

  // The least that a frame which starts at `position` must show, if nothing moves in its picture.
  // Views that hear of one edit a tick apart can then still share a render.
  scene::Position Needed(scene::Position position) const;

  // The life of a started frame. Binding it as late as possible lets it include the latest update.
  struct Frame {
    ViewConfig config;
    encode::FrameOptions options;
    bool afresh = false;
    // The last picture will do.
    bool reuse = false;
  };
  Frame Bind(Action action, Instant now);
  void Abandoned() { busy_ = false; }
  // What the pacer must know of a picture.
  struct Traits {
    // The next tick of a realtime clock would change it.
    bool moving = false;
    bool unsettled = false;
    bool reduced = false;
    bool video_only = false;
  };
  void Rendered(const scene::Position& position, Traits traits) {
    shown_ = position;
    traits_ = traits;
    behind_ = !position.Includes(edited_);
  }
  // Whether the scene was edited again before the last picture was drawn.
  bool behind() const { return behind_; }
  // The encoder has taken it, so the next can start. Returns its number.
  uint64_t Taken();
  void Encoded(size_t bytes, Instant now);
  // In place of that, for the last that was taken. Another frame is then due.
  void Lost();

 private:
  bool PictureIsStale(const scene::Position& position) const;

  // What is left to do for a picture that is not stale. It sets `earliest` for that.
  Action FinishingAction(Instant due, Instant& earliest) const;
  void FollowBandwidth(Instant now);

  ViewConfig config_;
  BandwidthEstimator bandwidth_;
  uint64_t bitrate_ = 0;
  RateControl rate_;
  scene::Position edited_;
  // What the last picture shows.
  std::optional<scene::Position> shown_;
  std::shared_ptr<const scene::Shot> shown_shot_;

  Traits traits_;
  bool behind_ = false;
  bool steered_ = false;
  bool answer_due_ = false;
  bool keyframe_due_ = false;
  bool sharp_ = true;
  // A frame is being rendered, or is waiting for the encoder.
  bool busy_ = false;
  uint64_t sent_ = 0;
  uint64_t encoded_ = 0;
  uint64_t acknowledged_ = 0;
  std::optional<Instant> last_start_;
  // Of the last frame that was not a repeat.
  Instant last_render_;
  Instant last_encoded_;
};

}  // namespace scenecast::stream
