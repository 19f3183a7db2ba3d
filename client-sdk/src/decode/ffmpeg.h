// FFmpeg's objects with owners, and its errors as statuses.
#pragma once

#include <memory>
#include <string>

#include <absl/status/status.h>

extern "C" {
#include <libavcodec/avcodec.h>
}

namespace scenecast {

struct FfmpegFree {
  void operator()(AVCodecContext* context) const { avcodec_free_context(&context); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
};
template <typename T>
using FfmpegPtr = std::unique_ptr<T, FfmpegFree>;

// `step` completes "cannot ...".
inline absl::Status CheckFfmpeg(int result, const std::string& step) {
  if (result >= 0) return absl::OkStatus();
  char text[AV_ERROR_MAX_STRING_SIZE] = {};
  av_strerror(result, text, sizeof(text));
  return absl::UnknownError("cannot " + step + ": " + text);
}

// A copy of `bytes`, with the padding that FFmpeg's readers run into.
inline FfmpegPtr<AVPacket> NewPacket(const std::string& bytes) {
  FfmpegPtr<AVPacket> packet(av_packet_alloc());
  if (av_new_packet(packet.get(), static_cast<int>(bytes.size())) == 0) {
    bytes.copy(reinterpret_cast<char*>(packet->data), bytes.size());
  }
  return packet;
}

}  // namespace scenecast
