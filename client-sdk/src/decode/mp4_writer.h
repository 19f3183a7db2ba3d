// Puts H.264 packets into an MP4 file as they are.
#pragma once

#include <absl/status/statusor.h>
#include <scenecast/frame.h>

struct AVFormatContext;

namespace scenecast {

// It writes beside `path`, and moves the file into place at Finish. Otherwise it leaves nothing.
class Mp4Writer {
 public:
  explicit Mp4Writer(const std::filesystem::path& path);
  Mp4Writer(const Mp4Writer&) = delete;
  ~Mp4Writer();

  absl::Status Open(uint32_t width, uint32_t height);
  // Shows the packet from `start` until `end`, in seconds.
  absl::Status Write(const Packet& packet, double start, double end);
  absl::Status Finish();

 private:
  absl::Status Check(int result) const;

  const std::filesystem::path path_;
  const std::filesystem::path partial_;
  AVFormatContext* context_ = nullptr;
};

}  // namespace scenecast
