#include "server/components/animation/playback.h"

#include "scenecast/v1/stored.pb.h"
#include "server/components/animation/motion.h"
#include "server/components/cameras/camera.h"
#include "server/components/drawables/drawable.h"
#include "server/components/sound/sound.h"
#include "server/model/scene_clock.h"

namespace scenecast::scene {
namespace {

// Clips that are changed faster than they fade would otherwise pile up.
constexpr size_t kMostLayers = 4;

double Unwrapped(const Playhead& head, uint64_t tick) {
  return head.time + head.speed * SecondsBetween(head.since, tick);
}

Playhead Started(const Timed& timed, double seconds, uint64_t tick) {
  return {timed.time.value_or(timed.speed < 0 ? seconds : 0), timed.speed, tick, timed.loop,
          seconds};
}

Playhead Continued(Playhead head, const Timed& timed, double seconds, uint64_t tick) {
  head.seconds = seconds;
  if (head.speed == timed.speed && head.loop == timed.loop) return head;
  // Clips of several lengths may share it, so a loop that goes on must not wrap.
  return {head.loop && timed.loop ? Unwrapped(head, tick) : head.At(tick), timed.speed, tick,
          timed.loop, seconds};
}

Playhead SoundHead(const Sound& sound, bool seeks, const Playhead& earlier, uint64_t tick) {
  Timed timed;
  timed.loop = sound.loop;
  timed.speed = sound.speed;
  timed.time = sound.time;
  const double seconds = sound.clip->seconds();
  return seeks ? Started(timed, seconds, tick) : Continued(earlier, timed, seconds, tick);
}

void UpdateLayers(const Animation& animation, const assets::Model& model, bool is_new, bool seeks,
                  uint64_t tick, std::vector<Playback::Layer>& layers) {
  const auto clips = ClipsNamed(model, animation.clip);
  double seconds = 0;
  for (size_t i = clips.first; i < clips.second; ++i)
    seconds = std::max(seconds, model.clips[i].seconds);
  if (layers.empty() || ClipsNamed(model, layers.back().clip) != clips) {
    // A new node has no earlier pose to fade from.
    layers.push_back(
        {{}, Started(animation, seconds, tick), tick, is_new ? 0 : animation.fade_seconds});
  }
  Playback::Layer& last = layers.back();
  last.clip = animation.clip;
  last.head =
      seeks ? Started(animation, seconds, tick) : Continued(last.head, animation, seconds, tick);
  const auto hides = [&](const Playback::Layer& layer) { return layer.ShareAt(tick) == 1; };
  while (layers.size() > kMostLayers || std::any_of(layers.begin() + 1, layers.end(), hides)) {
    layers.erase(layers.begin());
    layers.front().fade_seconds = 0;
  }
}

void WriteHead(const Playhead& head, v1::StoredPlayhead& stored) {
  stored.set_time(head.time);
  stored.set_speed(head.speed);
  stored.set_since(head.since);
  stored.set_loop(head.loop);
  stored.set_seconds(head.seconds);
}

Playhead HeadOf(const v1::StoredPlayhead& stored) {
  return {stored.time(), stored.speed(), stored.since(), stored.loop(), stored.seconds()};
}

}  // namespace

double Playhead::Within(double length, uint64_t tick) const {
  const double reached = Unwrapped(*this, tick);
  if (!loop || length <= 0 || (reached >= 0 && reached <= length))
    return std::clamp(reached, 0.0, std::max(length, 0.0));
  return reached - std::floor(reached / length) * length;
}

bool Playhead::MovesAfter(uint64_t tick) const {
  return speed != 0 && seconds > 0 && (loop || (speed > 0 ? At(tick) < seconds : At(tick) > 0));
}

double Playback::Layer::ShareAt(uint64_t tick) const {
  return fade_seconds > 0 ? std::min(1.0, SecondsBetween(began, tick) / fade_seconds) : 1;
}

bool Playback::MovesAfter(uint64_t tick) const {
  return motion.MovesAfter(tick) || spin.MovesAfter(tick) ||
         (!layers.empty() &&
          (layers.back().head.MovesAfter(tick) || layers.back().ShareAt(tick) < 1));
}

std::pair<size_t, size_t> ClipsNamed(const assets::Model& model,
                                     const std::optional<std::string>& name) {
  const size_t count = model.clips.size();
  if (name == Animation::kAll) return {0, count};
  const size_t first =
      name ? std::ranges::find(model.clips, *name, &assets::Clip::name) - model.clips.begin() : 0;
  return {first, std::min(first + 1, count)};
}

RecordRef WithPlayback(const Record* before, RecordRef node, const Position& position) {
  const auto* lens = node->Find<Camera>();
  const auto* sound = node->Find<Sound>();
  const bool timed = node->Find<Timed>() != nullptr || sound != nullptr ||
                     (lens != nullptr && (lens->shake || lens->fade));
  if (!timed && node->playback == nullptr) return node;
  const uint64_t tick = position.tick;
  const auto written = [&](const char* path) {
    return node->history.LastWrite(path) == position.revision;
  };
  const bool is_new = before == nullptr || node->history.created() == position.revision;
  const Playback earlier = is_new || before->playback == nullptr ? Playback() : *before->playback;
  Playback playback;
  const Drawable* body = BodyOf(*node);
  if (const auto* animation = node->Find<Animation>(); animation != nullptr && body != nullptr) {
    playback.layers = earlier.layers;
    UpdateLayers(*animation, *body->model, is_new, written("animation.time"), tick,
                 playback.layers);
  }
  if (const auto* motion = node->Find<Motion>()) {
    playback.motion = written("motion.time") || written("motion.tracks")
                          ? Started(*motion, motion->seconds, tick)
                          : Continued(earlier.motion, *motion, motion->seconds, tick);
  }
  if (const auto* spin = node->Find<Spin>())
    playback.spin = Continued(earlier.spin, *spin, 360, tick);
  if (sound != nullptr && sound->clip != nullptr) {
    playback.sound =
        SoundHead(*sound, written("sound.time") || written("sound.asset"), earlier.sound, tick);
  }
  if (lens != nullptr && lens->shake)
    playback.shake_since = written("camera.shake") ? tick : earlier.shake_since;
  if (lens != nullptr && lens->fade)
    playback.fade_since = written("camera.fade") ? tick : earlier.fade_since;
  if (timed && node->playback != nullptr && *node->playback == playback) return node;
  auto record = std::make_shared<Record>(*node);
  record->playback = timed ? std::make_shared<const Playback>(std::move(playback)) : nullptr;
  return record;
}

RecordRef Scrubbed(const RecordRef& node, double share) {
  if (node->playback == nullptr) return node;
  Playback held = *node->playback;
  const auto hold = [&](Playhead& head) {
    head = {.time = share * head.seconds, .loop = true, .seconds = head.seconds};
  };
  for (Playback::Layer& layer : held.layers) hold(layer.head);
  hold(held.motion);
  hold(held.spin);
  return std::make_shared<const Record>(
      Record{node->components, EditHistory(), node->glide, nullptr,
             std::make_shared<const Playback>(std::move(held)), node->simulated});
}

void WritePlayback(const Playback& playback, v1::StoredPlayback& stored) {
  for (const Playback::Layer& layer : playback.layers) {
    v1::StoredPlayback::Layer& out = *stored.add_layers();
    if (layer.clip) out.set_clip(*layer.clip);
    WriteHead(layer.head, *out.mutable_head());
    out.set_began(layer.began);
    out.set_fade_seconds(layer.fade_seconds);
  }
  WriteHead(playback.motion, *stored.mutable_motion());
  WriteHead(playback.spin, *stored.mutable_spin());
  if (playback.sound != Playhead()) WriteHead(playback.sound, *stored.mutable_sound());
  stored.set_shake_since(playback.shake_since);
  stored.set_fade_since(playback.fade_since);
}

std::shared_ptr<const Playback> PlaybackOf(const v1::StoredPlayback& stored) {
  Playback playback{.motion = HeadOf(stored.motion()),
                    .spin = HeadOf(stored.spin()),
                    .sound = HeadOf(stored.sound()),
                    .shake_since = stored.shake_since(),
                    .fade_since = stored.fade_since()};
  for (const v1::StoredPlayback::Layer& layer : stored.layers()) {
    playback.layers.push_back({layer.has_clip() ? std::optional(layer.clip()) : std::nullopt,
                               HeadOf(layer.head()), layer.began(), layer.fade_seconds()});
  }
  return std::make_shared<const Playback>(std::move(playback));
}

bool IsAnimated(const Record& node) {
  return node.playback != nullptr &&
         (node.Find<Sound>() == nullptr || node.Find<Timed>() != nullptr);
}

}  // namespace scenecast::scene
