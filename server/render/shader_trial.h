// Has the driver compile a client's shader in a process of its own, where a crash or a hang costs
// nothing.
#pragma once

#include <cstdio>
#include <string>

#include "server/base/limits/limits.h"

namespace scenecast::render {

// The program must call RunShaderTrial when it is started with this flag and a device.
inline constexpr char kShaderTrialFlag[] = "--compile-shader";

// Thread-safe, and blocks. An error gives the lines of `text` at fault.
absl::Status TryShader(std::string_view text, const std::string& device, const Limits& limits);

// It reads the text from standard input, writes its objections, and returns the exit code.
int RunShaderTrial(const std::string& device, std::FILE* out);

}  // namespace scenecast::render
