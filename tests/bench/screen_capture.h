// ffmpeg captures an X screen and encodes it as the server would, and a thread decodes that.
#pragma once

#include <condition_variable>
#include <deque>
#include <thread>

#include <scenecast/decoder.h>

#include "server/base/time/time_source.h"
#include "tests/support/programs.h"
#include "tests/support/samples.h"

namespace scenecast::bench {

class ScreenCapture {
 public:
  struct Decoded {
    Frame frame;
    Instant at;
  };

  ScreenCapture(const std::string& display, int frames_per_second);
  ScreenCapture(const ScreenCapture&) = delete;
  ~ScreenCapture();

  // Each in turn.
  absl::StatusOr<Decoded> Next();

 private:
  void Decode();

  test::Scratch folder_;
  const std::string pipe_ = folder_.path() / "video";
  std::optional<test::Process> ffmpeg_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::deque<Decoded> frames_;
  std::thread thread_;
};

}  // namespace scenecast::bench
