// Runs Filament's OpenGL driver on our EGL context. Its stock platform exits without an X display,
// and its Vulkan backend crashes on Mesa's software driver.
#pragma once

#include <memory>

#include <backend/Platform.h>

#include "server/render/filament/egl_context.h"

namespace scenecast::render {

// `context` must outlive it.
std::unique_ptr<filament::backend::Platform> NewEglPlatform(EglContext& context);

}  // namespace scenecast::render
