// What a request for channels must meet, and what it means for the renderer.
#pragma once

#include <absl/status/status.h>

#include "scenecast/v1/channels.pb.h"

namespace scenecast::scene {

inline bool WantsAny(const v1::Channels& channels) {
  return channels.depth() || channels.ids() || channels.normals() || channels.flow();
}

// It is above 0.
inline float LeastOpacityOf(const v1::Channels& channels) {
  // An opacity that equals it must pass, though it has been rounded to 16 bits.
  return std::max(channels.min_opacity() - 2e-5F, 0.5F / 255);
}

// An error's field starts with "channels".
absl::Status CheckChannels(const v1::Channels& channels);

}  // namespace scenecast::scene
