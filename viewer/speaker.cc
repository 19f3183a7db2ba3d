#include "viewer/speaker.h"

#include <SDL.h>
#include <fmt/core.h>

namespace scenecast::viewer {
namespace {

constexpr double kBytesASecond = AudioPacket::kRate * 2.0 * sizeof(float);

double SceneTimeOf(const FrameInfo& info) { return static_cast<double>(info.position.tick) / 60; }

double SpeakerClock(Speaker::Duration from_now = {}) {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch() +
                                       from_now)
      .count();
}

}  // namespace

Speaker::Speaker(View& view)
    : view_(view), thread_([this](const std::stop_token& stop) { Run(stop); }) {}

Speaker::Duration Speaker::HoldOf(const FrameInfo& info, Duration soonest) {
  const std::lock_guard lock(mutex_);
  return std::chrono::round<Duration>(
      std::chrono::duration<double>(playout_.HoldOf(SceneTimeOf(info), SpeakerClock(soonest))));
}

void Speaker::NoteFrame(const FrameInfo& info, Duration held) {
  const std::lock_guard lock(mutex_);
  playout_.NoteFrame(SceneTimeOf(info), SpeakerClock(-held));
}

void Speaker::Run(const std::stop_token& stop) {
  const SDL_AudioSpec wanted{
      .freq = AudioPacket::kRate, .format = AUDIO_F32SYS, .channels = 2, .samples = 512};
  SDL_AudioDeviceID device = 0;
  while (!stop.stop_requested() && view_.status().ok()) {
    const absl::StatusOr<AudioPacket> packet = view_.NextAudio(std::chrono::milliseconds(100));
    if (!packet.ok()) continue;
    if (device == 0) {
      if (SDL_InitSubSystem(SDL_INIT_AUDIO) == 0)
        device = SDL_OpenAudioDevice(nullptr, 0, &wanted, nullptr, 0);
      if (device == 0) return fmt::print(stderr, "there is no sound: {}\n", SDL_GetError());
      SDL_PauseAudioDevice(device, 0);
      // What has come meanwhile is late.
      while (view_.NextAudio(std::chrono::milliseconds(0)).ok()) continue;
      continue;
    }
    Play(*packet, device, static_cast<double>(wanted.samples) / wanted.freq);
  }
  if (device != 0) SDL_CloseAudioDevice(device);
}

void Speaker::Play(const AudioPacket& packet, uint32_t device, double latency) {
  absl::StatusOr<std::vector<float>> samples = decoder_.Decode(packet);
  if (!samples.ok()) return;
  const double earliest = SpeakerClock() + latency;
  const uint32_t queued = SDL_GetQueuedAudioSize(device);
  const double busy_until = earliest + queued / kBytesASecond;
  std::unique_lock lock(mutex_);
  // After a silence there is nothing to join, and a start ahead of time would soon run dry.
  const std::optional<double> start =
      playout_.StartOf(packet.seconds(), earliest, queued > 0 ? busy_until : 0);
  lock.unlock();
  if (!start) return;
  samples->insert(samples->begin(), 2 * std::lround((*start - busy_until) * AudioPacket::kRate), 0);
  SDL_QueueAudio(device, samples->data(), samples->size() * sizeof(float));
}

}  // namespace scenecast::viewer
