#include "server/stream/audio_feed.h"

#include "server/components/settings/settings.h"

namespace scenecast::stream {
namespace {

constexpr uint32_t kDefaultAudioBitrate = 128'000;
// Nothing signals a realtime tick.
constexpr auto kClockPollInterval = std::chrono::milliseconds(3);
// Live sound that is later than this is of no use to a viewer.
constexpr uint64_t kMostTicksBehind = 15;

}  // namespace

void AudioFeed::Configure(const Delivery& delivery) {
  const auto settings = delivery.paused ? nullptr : delivery.audio;
  {
    const std::lock_guard lock(mutex_);
    if (settings == orders_.settings) return;
    if (orders_.settings == nullptr) ++orders_.run;
    if (settings == nullptr) orders_.listener.reset();
    orders_.settings = settings;
    orders_.on_request = delivery.on_request;
  }
  Wake();
  if (settings == nullptr || delivery.on_request || thread_.joinable()) return;
  thread_ = std::jthread([this](const std::stop_token& stop) { FollowClock(stop); });
}

void AudioFeed::NoteFrame(const v1::FrameInfo& info,
                          const std::shared_ptr<const scene::Shot>& shot) {
  std::unique_lock lock(mutex_);
  if (orders_.settings == nullptr) return;
  orders_.listener = audio::Listener::Of(info, shot, orders_.listener);
  const Orders orders = orders_;
  lock.unlock();
  orders.on_request ? void(Mix(orders)) : Wake();
}

void AudioFeed::Wake() {
  const std::lock_guard lock(mutex_);
  woken_ = true;
  wake_.notify_one();
}

void AudioFeed::FollowClock(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (!stop.stop_requested()) {
    woken_ = false;
    const Orders orders = orders_;
    lock.unlock();
    const bool running = !orders.on_request && Mix(orders);
    lock.lock();
    if (running) {
      wake_.wait_for(lock, stop, kClockPollInterval, [&] { return woken_; });
    } else {
      wake_.wait(lock, stop, [&] { return woken_; });
    }
  }
}

bool AudioFeed::Mix(const Orders& orders) {
  const std::lock_guard lock(mix_mutex_);
  if (pipeline_ != nullptr && (orders.settings == nullptr || pipeline_->run != orders.run))
    pipeline_ = nullptr;
  if (orders.settings == nullptr || !orders.listener) return false;
  const Limits& limits = scene_->services().limits;
  const bool realtime =
      !orders.on_request && !scene_->lookup().find({})->core<scene::Settings>().manual_clock;
  // A realtime tick is mixed as it starts, which saves a tick of delay.
  const uint64_t end =
      orders.on_request ? orders.listener->tick() : scene_->position().tick + (realtime ? 1 : 0);
  if (pipeline_ == nullptr) {
    pipeline_ = std::make_unique<Pipeline>(
        Pipeline{orders.run, audio::Mixer(limits.max_voices, orders.listener->tick())});
  }
  audio::Mixer& mixer = pipeline_->mixer;
  // What has changed counts from the next tick.
  if (end <= mixer.tick()) return realtime;

  const uint64_t most_ticks = !realtime      ? limits.max_mix_seconds * scene::kTicksPerSecond
                              : mixer.idle() ? 1
                                             : kMostTicksBehind;
  mixer.SkipTo(end - std::min(end, most_ticks));
  const v1::AudioSettings& settings = *orders.settings;
  pipeline_->packetizer.SetBitrate(settings.has_bitrate() ? settings.bitrate()
                                                          : kDefaultAudioBitrate);
  const auto send = [&](v1::AudioPacket packet) {
    v1::ViewEvent event;
    *event.mutable_audio() = std::move(packet);
    send_(event);
  };
  const absl::Status mixed =
      mixer.MixTo(end, scene_->published().ReadAudible(), *orders.listener, settings.buses(),
                  [&](uint64_t tick, const audio::Block& block) {
                    pipeline_->packetizer.Add(tick, block, send);
                  });
  if (!mixed.ok()) fail_(mixed);
  return mixed.ok() && realtime && !mixer.idle();
}

}  // namespace scenecast::stream
