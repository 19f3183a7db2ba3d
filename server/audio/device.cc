#include "server/audio/device.h"

#include <cstdlib>
#include <numeric>

#define AL_ALEXT_PROTOTYPES
#include <AL/al.h>
#include <AL/alc.h>
#include <AL/alext.h>
#include <AL/efx.h>

namespace scenecast::audio {
namespace {

// OpenAL would otherwise look for a sound server when it is first called, and only the environment
// can tell it not to. This runs before there is a second thread.
[[maybe_unused]] const int kNoSoundCards = setenv("ALSOFT_DRIVERS", "null", 1);

// The frames that a resampler reads beyond those that it plays.
constexpr int kResamplerReach = 64;
// Of a clip's frames for each that is mixed. Newer versions of OpenAL go no faster.
constexpr double kLongestStride = 10;
// Within this many metres a sound spreads round the listener, so it does not flip from ear to ear.
// Further off it is a point, since a spread changes the level too.
constexpr float kSpreadDistance = 0.3F;

}  // namespace

struct Device::Handles {
  ALCdevice* device = nullptr;
  ALCcontext* context = nullptr;
  ALuint effect = 0;
  ALuint slot = 0;
  // It only carries a voice's level to its send.
  ALuint send = 0;
};

// OpenAL's calls go to the context of the thread that makes them. These do not nest.
class Device::Current {
 public:
  explicit Current(const Device& device) { alcSetThreadContext(device.handles_->context); }
  Current(const Current&) = delete;
  ~Current() { alcSetThreadContext(nullptr); }
};

Device::Device() : handles_(std::make_unique<Handles>()) {}

absl::StatusOr<std::unique_ptr<Device>> Device::Open(size_t most_voices) {
  auto opened = std::make_unique<Device>();
  Handles& al = *opened->handles_;
  // clang-format off
  const std::array<ALCint, 15> attributes = {
      ALC_FREQUENCY, kRate,
      ALC_FORMAT_CHANNELS_SOFT, ALC_STEREO_SOFT,
      ALC_FORMAT_TYPE_SOFT, ALC_FLOAT_SOFT,
      ALC_HRTF_SOFT, ALC_FALSE,
      ALC_OUTPUT_LIMITER_SOFT, ALC_TRUE,
      ALC_MAX_AUXILIARY_SENDS, 1,
      ALC_MONO_SOURCES, static_cast<ALCint>(most_voices),
      0};
  // clang-format on
  al.device = alcLoopbackOpenDeviceSOFT(nullptr);
  if (al.device != nullptr) al.context = alcCreateContext(al.device, attributes.data());
  if (al.context == nullptr) return absl::UnavailableError("OpenAL cannot open a device to mix on");
  const Current current(*opened);
  // The mixer has worked out each gain already, to choose the loudest sounds.
  alDistanceModel(AL_NONE);
  alGenAuxiliaryEffectSlots(1, &al.slot);
  alGenEffects(1, &al.effect);
  alGenFilters(1, &al.send);
  alFilteri(al.send, AL_FILTER_TYPE, AL_FILTER_LOWPASS);
  return opened;
}

Device::~Device() {
  if (handles_->context != nullptr) {
    {
      const Current current(*this);
      alDeleteAuxiliaryEffectSlots(1, &handles_->slot);
      alDeleteEffects(1, &handles_->effect);
      alDeleteFilters(1, &handles_->send);
    }
    alcDestroyContext(handles_->context);
  }
  if (handles_->device != nullptr) alcCloseDevice(handles_->device);
}

void Device::SetReverb(const scene::Reverb& reverb) {
  // Each change costs a cross-fade.
  constexpr double kLeastChange = 0.01;
  if (reverb_ && std::abs(reverb.decay_seconds / reverb_->decay_seconds - 1) < kLeastChange &&
      std::abs(reverb.damping - reverb_->damping) < kLeastChange &&
      std::abs(reverb.room_size - reverb_->room_size) < kLeastChange)
    return;
  reverb_ = reverb;
  const Current current(*this);
  const ALuint effect = handles_->effect;
  const auto set = [&](ALenum name, double value) {
    alEffectf(effect, name, static_cast<float>(value));
  };
  alEffecti(effect, AL_EFFECT_TYPE, AL_EFFECT_REVERB);
  alEffecti(effect, AL_REVERB_DECAY_HFLIMIT, AL_FALSE);
  set(AL_REVERB_GAIN, 1);
  set(AL_REVERB_REFLECTIONS_GAIN, 0.3);
  set(AL_REVERB_LATE_REVERB_GAIN, 1);
  set(AL_REVERB_DECAY_TIME, std::clamp(reverb.decay_seconds, 0.1, 20.0));
  set(AL_REVERB_DECAY_HFRATIO, std::max(1 - 0.9 * reverb.damping, 0.1));
  set(AL_REVERB_DENSITY, std::min(std::pow(reverb.room_size, 3), 1.0));
  set(AL_REVERB_REFLECTIONS_DELAY, 0.002 + 0.03 * reverb.room_size);
  set(AL_REVERB_LATE_REVERB_DELAY, 0.004 + 0.04 * reverb.room_size);
  alAuxiliaryEffectSloti(handles_->slot, AL_EFFECTSLOT_EFFECT, static_cast<ALint>(effect));
}

void Device::Render(Block& block) {
  alcRenderSamplesSOFT(handles_->device, block.data(), kFramesPerTick);
}

Voice::Voice(Device& device, std::shared_ptr<const assets::SoundClip> clip, double start_seconds,
             bool spatial)
    : device_(device), reader_(std::move(clip), start_seconds, spatial ? 1 : 2) {
  const Device::Current current(device_);
  alGenSources(1, &source_);
  // They are in order of quality, and the last costs twice as much as this.
  alSourcei(source_, AL_SOURCE_RESAMPLER_SOFT, alGetInteger(AL_NUM_RESAMPLERS_SOFT) - 2);
  alSourcei(source_, AL_DIRECT_CHANNELS_SOFT, spatial ? AL_FALSE : AL_TRUE);
  alSourcei(source_, AL_AUXILIARY_SEND_FILTER_GAIN_AUTO, AL_FALSE);
  alSourcef(source_, AL_ROLLOFF_FACTOR, 0);
  alSourcef(source_, AL_MAX_GAIN, 16);
}

Voice::~Voice() {
  const Device::Current current(device_);
  alSourceStop(source_);
  std::vector<ALuint> buffers(queued_.size());
  alSourceUnqueueBuffers(source_, static_cast<ALsizei>(buffers.size()), buffers.data());
  alDeleteSources(1, &source_);
  alDeleteBuffers(static_cast<ALsizei>(buffers.size()), buffers.data());
}

void Voice::Update(const Settings& settings) {
  settings_ = settings;
  settings_.pitch = std::clamp(settings.pitch, 0.01, kLongestStride * kRate / reader_.clip().rate);
  const Device::Current current(device_);
  alSourcef(source_, AL_GAIN, static_cast<float>(settings_.gain));
  alSourcef(source_, AL_PITCH, static_cast<float>(settings_.pitch));
  if (spatial()) {
    // Only the direction counts from there on.
    const glm::vec3 place =
        settings_.position / std::max(glm::length(settings_.position) / 1e3, 1.0);
    alSource3f(source_, AL_POSITION, place.x, place.y, place.z);
    alSourcef(source_, AL_SOURCE_RADIUS, std::max(kSpreadDistance - glm::length(place), 0.0F));
    const Device::Handles& al = *device_.handles_;
    alFilterf(al.send, AL_LOWPASS_GAIN, static_cast<float>(std::min(settings_.reverb, 1.0)));
    alSource3i(source_, AL_AUXILIARY_SEND_FILTER, static_cast<ALint>(al.slot), 0,
               static_cast<ALint>(al.send));
  }
  Feed();
}

void Voice::FadeOut() {
  Settings silent = settings_;
  silent.gain = 0;
  Update(silent);
}

void Voice::Feed() {
  const auto get = [&](ALenum name) {
    ALint value = 0;
    alGetSourcei(source_, name, &value);
    return value;
  };
  for (int played = get(AL_BUFFERS_PROCESSED); played > 0; --played) {
    ALuint buffer = 0;
    alSourceUnqueueBuffers(source_, 1, &buffer);
    alDeleteBuffers(1, &buffer);
    queued_.pop_front();
  }
  const int waiting = std::accumulate(queued_.begin(), queued_.end(), 0) - get(AL_SAMPLE_OFFSET);
  ended_ = reader_.frames_past_end() > static_cast<uint64_t>(waiting);
  const auto rate = static_cast<int>(reader_.clip().rate);
  const int needed =
      static_cast<int>(settings_.pitch * rate * kFramesPerTick / kRate) + kResamplerReach;
  if (waiting >= needed) return;
  const std::vector<float> samples =
      reader_.Read(needed - waiting, settings_.loop, settings_.buses, settings_.pitch);
  ALuint buffer = 0;
  alGenBuffers(1, &buffer);
  alBufferData(buffer, spatial() ? AL_FORMAT_MONO_FLOAT32 : AL_FORMAT_STEREO_FLOAT32,
               samples.data(), static_cast<ALsizei>(samples.size() * sizeof(float)), rate);
  alSourceQueueBuffers(source_, 1, &buffer);
  queued_.push_back(needed - waiting);
  if (get(AL_SOURCE_STATE) != AL_PLAYING) alSourcePlay(source_);
}

}  // namespace scenecast::audio
