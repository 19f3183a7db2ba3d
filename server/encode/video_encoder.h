// Low-delay video that follows the link, whichever way its encoder can.
#pragma once

#include "server/encode/encoder_kind.h"

namespace scenecast::encode {

absl::StatusOr<std::unique_ptr<Encoder>> OpenVideoEncoder(const EncoderKind& kind,
                                                          const EncoderDevice& device,
                                                          const EncoderSettings& settings);

}  // namespace scenecast::encode
