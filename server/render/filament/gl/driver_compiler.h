// Asks OpenGL itself about shaders, since Filament would only log what the driver says.
#pragma once

#include "server/assets/shaders/shader_code.h"

namespace scenecast::render {

// It goes into our materials as it would for a frame. The calling thread has a context bound.
absl::Status CompileWithDriver(const assets::ShaderCode& code);

// Compiles and links each of our own materials, with every feature. Returns how many there are.
absl::StatusOr<size_t> LinkAllMaterials(const std::string& device);

}  // namespace scenecast::render
