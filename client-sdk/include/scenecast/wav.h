// Sounds that a program makes itself.
#pragma once

#include <cstdint>
#include <span>
#include <string>

namespace scenecast {

// A WAV file for RemoteScene::Upload, which the server need not convert. The samples run from -1 to
// 1, and two channels take turns. `rate` is in samples a second of each channel.
std::string WavOf(std::span<const float> samples, uint32_t rate = 48000, uint32_t channels = 1);

}  // namespace scenecast
