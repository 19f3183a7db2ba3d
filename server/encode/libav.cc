#include "server/encode/libav.h"

#include <array>
#include <atomic>
#include <map>
#include <mutex>

#include <absl/strings/ascii.h>

extern "C" {
#include <libavutil/hwcontext.h>
}

#include "server/base/telemetry/log.h"
#include "wire/status/errors.h"

namespace scenecast::encode {
namespace {

std::atomic<telemetry::Level> libav_log_level = telemetry::Level::kDebug;

void LogFromLibav(void* source, int level, const char* format, va_list arguments) {
  if (level > AV_LOG_WARNING) return;
  std::array<char, 1024> line{};
  int prefix = 1;
  av_log_format_line2(source, level, format, arguments, line.data(), line.size(), &prefix);
  telemetry::Log(level > AV_LOG_ERROR ? telemetry::Level::kDebug : libav_log_level.load(),
                 "FFmpeg says",
                 {{"message", std::string(absl::StripAsciiWhitespace(line.data()))}});
}

}  // namespace

absl::Status CheckLibav(int result, const char* step) {
  if (result >= 0) return absl::OkStatus();
  std::array<char, AV_ERROR_MAX_STRING_SIZE> text{};
  av_strerror(result, text.data(), text.size());
  return wire::Error(v1::REASON_ENCODE_FAILED, fmt::format("cannot {}: {}", step, text.data()));
}

void ForwardLibavLog(bool probing) {
  libav_log_level = probing ? telemetry::Level::kDebug : telemetry::Level::kWarning;
  av_log_set_callback(LogFromLibav);
}

absl::StatusOr<LibavPtr<AVBufferRef>> HardwareContext(EncoderApi api, const EncoderDevice& device) {
  const bool cuda = api == EncoderApi::kNvenc;
  const std::string name =
      cuda ? std::to_string(device.cuda_device.value_or(0)) : device.render_node;
  static std::mutex mutex;
  // Never destroyed, as the drivers may be unloaded first.
  static auto& contexts = *new std::map<std::string, AVBufferRef*>;
  const std::lock_guard lock(mutex);
  AVBufferRef*& context = contexts[name];
  if (context == nullptr) {
    RETURN_IF_ERROR(CheckLibav(
        av_hwdevice_ctx_create(&context, cuda ? AV_HWDEVICE_TYPE_CUDA : AV_HWDEVICE_TYPE_VAAPI,
                               name.empty() ? nullptr : name.c_str(), nullptr, 0),
        "open the device"));
  }
  return LibavPtr<AVBufferRef>(av_buffer_ref(context));
}

}  // namespace scenecast::encode
