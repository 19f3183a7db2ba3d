// A view's audio packets into samples. Part of scenecast::decode.
#pragma once

#include <vector>

#include <scenecast/view.h>

namespace scenecast {

// Give it the packets of one view, in order, from one thread at a time.
class AudioDecoder {
 public:
  AudioDecoder();
  AudioDecoder(AudioDecoder&& other) noexcept;
  AudioDecoder& operator=(AudioDecoder&& other) noexcept;
  ~AudioDecoder();

  // From about -1 to 1, with the left and the right channel in turn.
  absl::StatusOr<std::vector<float>> Decode(const AudioPacket& packet);

 private:
  struct Opus;
  std::unique_ptr<Opus> opus_;
};

}  // namespace scenecast
