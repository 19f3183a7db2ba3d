// Low-delay H.264 at a quality that can change with every frame.
#pragma once

#include "server/encode/encoder.h"

namespace scenecast::encode {

// libavcodec's names.
inline constexpr char kNvenc[] = "h264_nvenc";
inline constexpr char kVaapi[] = "h264_vaapi";
inline constexpr char kX264[] = "libx264";

absl::StatusOr<std::unique_ptr<Encoder>> OpenH264Encoder(const std::string& name,
                                                         const EncoderSettings& settings);

}  // namespace scenecast::encode
