// Runs Filament's OpenGL driver on our EGL context. Its stock platform exits without an X display,
// and its Vulkan backend crashes on Mesa's software driver.
#pragma once

#include <functional>
#include <memory>

#include <backend/Platform.h>

#include "server/render/filament/gl/egl_context.h"

namespace scenecast::render {

// Filament has no way to run our own calls on its driver thread. But it hands the platform a swap
// chain's window there, in order with its other commands. So a window is a DriverTask, which the
// platform runs and deletes.
using DriverTask = std::function<void()>;

// `context` must outlive it.
std::unique_ptr<filament::backend::Platform> NewEglPlatform(EglContext& context);

}  // namespace scenecast::render
