// Cuts mixed sound into Opus packets.
#pragma once

#include <functional>
#include <memory>
#include <vector>

#include "scenecast/v1/sound.pb.h"
#include "server/audio/format.h"

struct OpusEncoder;

namespace scenecast::audio {

// For one thread at a time. It leaves out silence.
class Packetizer {
 public:
  using Sink = std::function<void(v1::AudioPacket)>;

  Packetizer();

  // In bits a second.
  void SetBitrate(uint32_t bitrate);
  // Less than a packet's worth waits for the next tick.
  void Add(uint64_t tick, const Block& block, const Sink& sink);

 private:
  OpusEncoder* encoder() { return reinterpret_cast<OpusEncoder*>(state_.data()); }

  std::vector<std::max_align_t> state_;
  // In frames: how far the encoder's output lags its input.
  int32_t delay_ = 0;
  std::vector<float> waiting_;
  // Of the first of those, in frames of the scene's clock.
  int64_t time_ = 0;
  // How many more packets it sends if they are silent.
  int trailing_ = 0;
};

}  // namespace scenecast::audio
