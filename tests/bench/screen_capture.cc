#include "tests/bench/screen_capture.h"

#include <fstream>

#include <absl/strings/str_split.h>
#include <fmt/core.h>
#include <sys/stat.h>

#include "tests/bench/local_scene.h"

namespace scenecast::bench {

ScreenCapture::ScreenCapture(const std::string& display, int frames_per_second) {
  mkfifo(pipe_.c_str(), 0600);
  // The encoder's settings are those of encode/. AVI gives each packet's length, so none waits for
  // the start of the next.
  std::vector<std::string> arguments = absl::StrSplit(
      fmt::format(
          "ffmpeg -nostdin -loglevel error -fflags nobuffer -probesize 32 -f x11grab "
          "-draw_mouse 0 -framerate {} -video_size {}x{} -i {} -fps_mode vfr "
          "-vf scale=out_color_matrix=bt709:flags=fast_bilinear,format=yuv420p "
          "-c:v libx264 -preset ultrafast -tune zerolatency -profile:v high -crf 20 "
          "-g 1000000 -threads 2 -x264-params qcomp=1:ipratio=1:chroma-qp-offset=-4:cabac=1 "
          "-flush_packets 1 -f avi -y",
          frames_per_second, kFrameSize.width, kFrameSize.height, display),
      ' ');
  arguments.push_back(pipe_);
  ffmpeg_.emplace(test::Command{arguments});
  thread_ = std::thread([this] { Decode(); });
}

ScreenCapture::~ScreenCapture() {
  // The thread may still wait for a writer.
  std::fstream writer(pipe_, std::ios::in | std::ios::out);
  ffmpeg_.reset();
  writer.close();
  thread_.join();
}

void ScreenCapture::Decode() {
  std::ifstream video(pipe_, std::ios::binary);
  Decoder decoder;
  struct {
    std::array<char, 4> name;
    uint32_t size;
  } chunk{};
  while (video.read(reinterpret_cast<char*>(&chunk), sizeof(chunk))) {
    const std::string_view name(chunk.name.data(), chunk.name.size());
    // A list has its kind, and then chunks.
    std::string data(name == "RIFF" || name == "LIST" ? 4 : chunk.size, '\0');
    video.read(data.data(), std::ssize(data));
    if (data.size() % 2 != 0) video.get();
    if (name != "00dc" || data.empty()) continue;
    const absl::StatusOr<Frame> frame = decoder.Decode(
        {.info = {.width = kFrameSize.width, .height = kFrameSize.height, .codec = Codec::kH264},
         .data = std::move(data)});
    if (!frame.ok()) return;
    const std::lock_guard lock(mutex_);
    frames_.push_back({*frame, SteadyNow()});
    wake_.notify_one();
  }
}

absl::StatusOr<ScreenCapture::Decoded> ScreenCapture::Next() {
  std::unique_lock lock(mutex_);
  if (!wake_.wait_for(lock, std::chrono::seconds(20), [&] { return !frames_.empty(); }))
    return absl::UnavailableError("ffmpeg gives no frames: " + ffmpeg_->Log());
  Decoded next = std::move(frames_.front());
  frames_.pop_front();
  return next;
}

}  // namespace scenecast::bench
