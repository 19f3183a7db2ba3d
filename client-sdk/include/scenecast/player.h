// A view with a decoder. Part of scenecast::decode.
#pragma once

#include <scenecast/decoder.h>
#include <scenecast/view.h>

namespace scenecast {

// Threads are as for View. It decodes on the thread that asks for a frame.
class Player {
 public:
  explicit Player(View view) : view_(std::move(view)) {}

  View& view() { return view_; }

  // The newest frame that has not been returned. Older ones are decoded and dropped.
  absl::StatusOr<Frame> Next(Timeout timeout = {});

  // The first frame that includes `position`, or the last one returned if that does.
  absl::StatusOr<Frame> WaitFor(const Position& position, Timeout timeout = {});

  // Of all the packets so far, dropped ones included.
  uint64_t bytes_received() const { return bytes_received_; }

 private:
  absl::Status Take(Packet packet);

  View view_;
  Decoder decoder_;
  std::optional<Frame> latest_;
  // A refused update came between decoding `latest_` and returning it.
  bool unseen_ = false;
  uint64_t bytes_received_ = 0;
};

}  // namespace scenecast
