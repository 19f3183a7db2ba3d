#include "server/audio/packetizer.h"

#include <opus.h>

namespace scenecast::audio {
namespace {

constexpr int kFramesPerPacket = kRate / 100;
// They bring out what the encoder has held back, and leave a decoder at rest.
constexpr int kSilentPacketsSent = 2;
// Opus's own limit.
constexpr int kMostPacketBytes = 1276;

}  // namespace

Packetizer::Packetizer() : state_(opus_encoder_get_size(2) / sizeof(std::max_align_t) + 1) {
  opus_encoder_init(encoder(), kRate, 2, OPUS_APPLICATION_RESTRICTED_LOWDELAY);
  opus_encoder_ctl(encoder(), OPUS_GET_LOOKAHEAD(&delay_));
}

void Packetizer::SetBitrate(uint32_t bitrate) {
  opus_encoder_ctl(encoder(), OPUS_SET_BITRATE(static_cast<opus_int32>(bitrate)));
}

void Packetizer::Add(uint64_t tick, const Block& block, const Sink& sink) {
  if (const auto start = static_cast<int64_t>(tick * kFramesPerTick);
      start != time_ + std::ssize(waiting_) / 2) {
    waiting_.clear();
    time_ = start;
  }
  waiting_.insert(waiting_.end(), block.begin(), block.end());
  constexpr ptrdiff_t kSamples = ptrdiff_t{2} * kFramesPerPacket;
  for (; std::ssize(waiting_) >= kSamples; time_ += kFramesPerPacket) {
    // A recording fills a silence with packets of its own, so the first after it must stand alone.
    opus_encoder_ctl(encoder(), OPUS_SET_PREDICTION_DISABLED(trailing_ == 0 ? 1 : 0));
    if (!IsSilent(std::span(waiting_).first(kSamples))) trailing_ = kSilentPacketsSent + 1;
    if (trailing_ > 0) {
      --trailing_;
      std::array<unsigned char, kMostPacketBytes> bytes{};
      const int size = opus_encode_float(encoder(), waiting_.data(), kFramesPerPacket, bytes.data(),
                                         bytes.size());
      v1::AudioPacket packet;
      packet.set_time(time_ - delay_);
      packet.set_data(bytes.data(), std::max(size, 0));
      if (size > 0) sink(std::move(packet));
    }
    waiting_.erase(waiting_.begin(), waiting_.begin() + kSamples);
  }
}

}  // namespace scenecast::audio
