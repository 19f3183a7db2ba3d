#include "server/audio/clip_reader.h"

namespace scenecast::audio {

ClipReader::ClipReader(std::shared_ptr<const assets::SoundClip> clip, double start_seconds,
                       uint32_t channels)
    : clip_(std::move(clip)),
      channels_(channels),
      next_(std::llround(start_seconds * clip_->rate)),
      fade_(next_ == 0 ? 1 : 0) {}

std::vector<float> ClipReader::Read(size_t frames, bool loop, const BusChain& buses, double pitch) {
  constexpr double kFadeSeconds = 0.005;
  const double rate = clip_->rate * pitch;
  for (auto& filters : filters_) {
    for (size_t i = 0; i < buses.size(); ++i) {
      filters[2 * i].SetLowpass(buses[i].lowpass < scene::Bus::kNoLowpass ? buses[i].lowpass / rate
                                                                          : 1);
      filters[2 * i + 1].SetHighpass(buses[i].highpass / rate);
    }
  }
  const uint64_t length = clip_->frames();
  const double fade_step = 1 / (kFadeSeconds * rate);
  std::vector<float> samples;
  samples.reserve(frames * channels_);
  for (size_t i = 0; i < frames; ++i) {
    if (loop && next_ >= length) next_ = frames_past_end_ = 0;
    std::array<double, 2> frame{};
    if (next_ < length) {
      frame = {clip_->At(next_, 0), clip_->At(next_, 1)};
      ++next_;
    } else {
      ++frames_past_end_;
    }
    if (channels_ == 1) frame[0] = (frame[0] + frame[1]) / 2;
    for (uint32_t channel = 0; channel < channels_; ++channel) {
      double sample = frame[channel] * fade_;
      for (Biquad& filter : filters_[channel]) sample = filter.Filter(sample);
      samples.push_back(static_cast<float>(sample));
    }
    fade_ = std::min(fade_ + fade_step, 1.0);
  }
  return samples;
}

}  // namespace scenecast::audio
