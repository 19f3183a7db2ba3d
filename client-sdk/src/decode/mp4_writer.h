// Puts H.264 and Opus packets into an MP4 file as they are.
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
  // `start` is rounded to a whole number of packets. A gap before it is filled with silence, and a
  // packet that overlaps the one before, or outlasts the video so far, is left out. A file with
  // none has no sound track.
  absl::Status WriteAudio(const std::string& opus, double start);
  absl::Status Finish();

 private:
  absl::Status Check(int result) const;
  void AddAudioStream();
  absl::Status AppendAudio(const std::string& opus);
  absl::Status FillWithSilence(int64_t packets);

  const std::filesystem::path path_;
  const std::filesystem::path partial_;
  AVFormatContext* context_ = nullptr;
  // In seconds.
  double video_end_ = 0;
  int64_t audio_packets_ = 0;
};

}  // namespace scenecast
