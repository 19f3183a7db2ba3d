// Asks OpenGL itself about a client's shader, since Filament would only log what the driver says.
#pragma once

#include "server/assets/shader_code.h"

namespace scenecast::render {

// It goes into our materials as it would for a frame. The calling thread has a context bound.
absl::Status CompileWithDriver(const assets::ShaderCode& code);

}  // namespace scenecast::render
