// The protocol's packed numbers as the SDK's vectors.
#pragma once

#include <cstring>

#include <scenecast/channels.h>

#include "scenecast/v1/channels.pb.h"

namespace scenecast {

template <typename T>
std::vector<T> ValuesOf(const std::string& bytes) {
  std::vector<T> values(bytes.size() / sizeof(T));
  if (!values.empty())
    std::memcpy(static_cast<void*>(values.data()), bytes.data(), values.size() * sizeof(T));
  return values;
}

ChannelImages ChannelImagesOf(const v1::ChannelData& whole);

}  // namespace scenecast
