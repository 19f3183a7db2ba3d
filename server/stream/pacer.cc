#include "server/stream/pacer.h"

#include <google/protobuf/util/message_differencer.h>

#include "server/model/scene_clock.h"

namespace scenecast::stream {

void Pacer::Configure(ViewConfig config, bool keyframe, Instant now) {
  config_ = std::move(config);
  // A client that sends its shot again and again, as a game loop does, is at rest.
  if (traits_.reduced && !config_.shot->controller &&
      google::protobuf::util::MessageDifferencer::Equals(shown_shot_->authored,
                                                         config_.shot->authored))
    shown_shot_ = config_.shot;
  FollowBandwidth(now);
  answer_due_ = true;
  keyframe_due_ = keyframe_due_ || keyframe;
}

void Pacer::FollowBandwidth(Instant now) {
  const uint64_t asked = config_.delivery.bitrate;
  const uint64_t carried = bandwidth_.BitrateAt(now);
  const uint64_t bitrate = asked == 0 || carried == 0 ? asked + carried : std::min(asked, carried);
  if (std::exchange(bitrate_, bitrate) != bitrate) rate_.SetBitrate(bitrate, now);
}

bool Pacer::PictureIsStale(const scene::Position& position) const {
  if (traits_.reduced && !config_.delivery.reducible) return true;
  if (traits_.video_only && !encode::IsVideo(config_.delivery.codec)) return true;
  return !shown_ || steered_ || shown_shot_ != config_.shot || !shown_->Includes(edited_) ||
         !shown_->Includes(config_.min_position) ||
         (traits_.moving && position.tick > shown_->tick);
}

Pacer::Action Pacer::FinishingAction(Instant due, Instant& earliest) const {
  if (config_.delivery.on_request || encoded_ < sent_) return Action::kWait;
  if (traits_.reduced) {
    // A client that moves only when it has a frame needs a moment to do so.
    earliest = std::max({earliest, After(last_render_, kExactAfterSeconds),
                         After(last_encoded_, kExactAfterSeconds / 5)});
    return Action::kSettle;
  }
  earliest = std::max({due, rate_.EmptyAt(), After(last_encoded_, kSharpenAfterSeconds)});
  if (traits_.unsettled) return Action::kSettle;
  return sharp_ || !config_.delivery.sharpen ? Action::kWait : Action::kSharpen;
}

Pacer::Decision Pacer::Decide(const scene::Position& position, Instant now) {
  const Delivery& delivery = config_.delivery;
  if (busy_ || delivery.paused ||
      sent_ - acknowledged_ >= delivery.max_frames_in_flight.value_or(bandwidth_.window()))
    return {};
  FollowBandwidth(now);
  if (!position.Includes(config_.min_position)) {
    // A commit is an event, but a realtime clock's tick is not.
    if (position.revision < config_.min_position.revision) return {};
    return {.until = After(now, 1.0 / scene::kTicksPerSecond)};
  }

  const Instant due = last_start_ ? After(*last_start_, 1 / delivery.max_fps) : now;
  Instant earliest = std::max(due, rate_.RoomAt());
  Action action = PictureIsStale(position) ? Action::kRender : Action::kRepeat;
  if (!answer_due_ && (delivery.on_request || action == Action::kRepeat)) {
    if (traits_.moving && !delivery.on_request)
      return {.until = After(now, 0.25 / scene::kTicksPerSecond)};
    action = FinishingAction(due, earliest);
    if (action == Action::kWait) return {};
  }
  if (now < earliest) return {.until = earliest};
  if (action == Action::kRepeat && traits_.reduced &&
      now >= After(last_render_, kExactAfterSeconds))
    action = Action::kSettle;
  if (action == Action::kRender) last_render_ = now;
  busy_ = true;
  // A timer fires a little late. Counting from when the frame was due keeps the full rate.
  last_start_ = now < After(due, 0.1 / delivery.max_fps) ? due : now;
  return {action};
}

scene::Position Pacer::Needed(scene::Position position) const {
  if (shown_ && !traits_.moving && shown_shot_ == config_.shot)
    position.tick = std::max(shown_->tick, edited_.tick);
  return position;
}

Pacer::Frame Pacer::Bind(Action action, Instant now) {
  // An update may have come since it was decided.
  const bool reuse =
      (action == Action::kRepeat || action == Action::kSharpen) && !PictureIsStale(*shown_);
  if (!reuse && action != Action::kSettle) action = Action::kRender;
  answer_due_ = false;
  const bool settles = action == Action::kSettle && !PictureIsStale(*shown_);
  sharp_ =
      action == Action::kSharpen || (settles && config_.delivery.sharpen && rate_.EmptyAt() <= now);
  if (action == Action::kRender || action == Action::kSettle) steered_ = false;
  shown_shot_ = config_.shot;
  return {config_,
          {.keyframe = std::exchange(keyframe_due_, false),
           .sharp = sharp_,
           .coarsening = rate_.CoarseningAt(now, config_.shot->size),
           .bitrate = bitrate_},
          settles,
          reuse};
}

uint64_t Pacer::Taken() {
  busy_ = false;
  return ++sent_;
}

void Pacer::Encoded(size_t bytes, Instant now) {
  bandwidth_.Sent(++encoded_, bytes, now);
  last_encoded_ = now;
  rate_.NoteSent(bytes, now);
}

void Pacer::Lost() {
  --sent_;
  if (busy_) return;
  answer_due_ = true;
  steered_ = true;
}

}  // namespace scenecast::stream
