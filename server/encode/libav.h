// libavcodec's objects, errors and log, in this program's forms.
#pragma once

#include <memory>

#include <absl/status/statusor.h>

extern "C" {
#include <libavcodec/avcodec.h>
}

#include "server/encode/encoder_kind.h"

namespace scenecast::encode {

struct FreeLibav {
  void operator()(AVCodecContext* context) const { avcodec_free_context(&context); }
  void operator()(AVFrame* frame) const { av_frame_free(&frame); }
  void operator()(AVPacket* packet) const { av_packet_free(&packet); }
  void operator()(AVBufferRef* buffer) const { av_buffer_unref(&buffer); }
};
template <typename T>
using LibavPtr = std::unique_ptr<T, FreeLibav>;

// ENCODE_FAILED for a negative result.
absl::Status CheckLibav(int result, const char* step);

// Sends its errors and warnings to our log. While `probing`, they are expected, and only --verbose
// shows them.
void ForwardLibavLog(bool probing);

// A new reference to the device's context. All sessions share one, since a CUDA context takes
// hundreds of megabytes and milliseconds.
absl::StatusOr<LibavPtr<AVBufferRef>> HardwareContext(EncoderApi api, const EncoderDevice& device);

}  // namespace scenecast::encode
