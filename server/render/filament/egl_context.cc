#include "server/render/filament/egl_context.h"

#include <atomic>
#include <cstdlib>
#include <vector>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <fmt/core.h>

#include "server/telemetry/log.h"

namespace scenecast::render {
namespace {

constexpr char kAdvice[] =
    "For software rendering, install Mesa (libegl-mesa0 and libgl1-mesa-dri on Debian). For a GPU, "
    "install its driver's EGL library and give this user access to the device.";

template <typename Function>
Function Extension(const char* name) {
  return reinterpret_cast<Function>(eglGetProcAddress(name));
}

// With framebuffer fetch, Filament's post-processing draws blocks of colour or black on Mesa.
void HideFramebufferFetch() {
  constexpr char kVariable[] = "MESA_EXTENSION_OVERRIDE";
  constexpr char kHide[] = "-GL_EXT_shader_framebuffer_fetch";
  const char* set = std::getenv(kVariable);
  const std::string value = set == nullptr ? "" : set;
  if (value.find(kHide) == std::string::npos) setenv(kVariable, (value + " " + kHide).c_str(), 1);
}

std::vector<EGLDeviceEXT> ListDevices() {
  const auto query = Extension<PFNEGLQUERYDEVICESEXTPROC>("eglQueryDevicesEXT");
  std::vector<EGLDeviceEXT> devices(64);
  EGLint count = 0;
  if (query == nullptr ||
      query(static_cast<EGLint>(devices.size()), devices.data(), &count) == EGL_FALSE) {
    count = 0;
  }
  devices.resize(count);
  return devices;
}

absl::Status Failed(const char* step) {
  return absl::UnavailableError(fmt::format("cannot {} (EGL error {:#x})", step, eglGetError()));
}

std::string GlString(GLenum name) {
  const auto* text = reinterpret_cast<const char*>(glGetString(name));
  return text == nullptr ? "unknown" : text;
}

// Filament never asks for errors, and one can leave a wrong picture with no other sign.
void ReportErrors() {
  const auto listen = Extension<PFNGLDEBUGMESSAGECALLBACKPROC>("glDebugMessageCallback");
  if (listen == nullptr) return;
  listen(
      [](GLenum, GLenum type, GLuint, GLenum, GLsizei, const GLchar* text, const void*) {
        static std::atomic<int> reports = 0;
        if (type == GL_DEBUG_TYPE_ERROR && reports++ < 100)
          telemetry::Log(telemetry::Level::kError, "OpenGL error", {{"text", text}});
      },
      nullptr);
  glEnable(GL_DEBUG_OUTPUT);
}

}  // namespace

absl::StatusOr<std::unique_ptr<EglContext>> EglContext::Open(const std::string& choice) {
  HideFramebufferFetch();
  const std::vector<EGLDeviceEXT> devices = ListDevices();
  std::unique_ptr<EglContext> fallback;
  std::string findings;
  for (size_t i = 0; i < devices.size(); ++i) {
    auto context = std::make_unique<EglContext>();
    const absl::Status status = context->Initialize(devices[i]);
    findings += fmt::format("Device {}: {}. ", i,
                            status.ok() ? context->device_.name : std::string(status.message()));
    if (!status.ok()) continue;
    const bool gpu = context->device_.gpu;
    if (choice == std::to_string(i) || choice == (gpu ? "gpu" : "software") ||
        (choice == "auto" && gpu)) {
      return context;
    }
    if (choice == "auto" && fallback == nullptr) fallback = std::move(context);
  }
  if (fallback != nullptr) return fallback;
  return absl::UnavailableError(fmt::format("no usable EGL device for --device {}. {}{}", choice,
                                            devices.empty() ? "EGL lists no devices. " : findings,
                                            kAdvice));
}

absl::Status EglContext::Initialize(void* device) {
  display_ = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
  if (display_ == EGL_NO_DISPLAY || eglInitialize(display_, nullptr, nullptr) == EGL_FALSE) {
    return Failed("open it");
  }
  const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                           EGL_NONE};
  EGLConfig config = nullptr;
  EGLint count = 0;
  if (eglBindAPI(EGL_OPENGL_API) == EGL_FALSE ||
      eglChooseConfig(display_, wanted, &config, 1, &count) == EGL_FALSE || count == 0) {
    return Failed("draw off screen with OpenGL");
  }
  const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 1, EGL_NONE};
  context_ = eglCreateContext(display_, config, EGL_NO_CONTEXT, version);
  if (context_ == EGL_NO_CONTEXT) return Failed("make an OpenGL 4.1 context");
  // Nothing is drawn here. Every frame goes to a texture.
  const EGLint size[] = {EGL_WIDTH, 16, EGL_HEIGHT, 16, EGL_NONE};
  surface_ = eglCreatePbufferSurface(display_, config, size);
  if (surface_ == EGL_NO_SURFACE || !Bind()) return Failed("bind a context");

  const std::string renderer = GlString(GL_RENDERER);
  device_.name = fmt::format("{}, OpenGL {}", renderer, GlString(GL_VERSION));
  device_.gpu = renderer.find("llvmpipe") == std::string::npos &&
                renderer.find("softpipe") == std::string::npos;
  glGetIntegerv(GL_MAX_SAMPLES, &device_.most_samples);
  // The direct path: shaders write linear light, and an sRGB target encodes it.
  glEnable(GL_FRAMEBUFFER_SRGB);
  ReportErrors();
  Unbind();
  return absl::OkStatus();
}

// The display stays initialised: EGL gives every context of a device the same one.
EglContext::~EglContext() {
  if (surface_ != nullptr) eglDestroySurface(display_, surface_);
  if (context_ != nullptr) eglDestroyContext(display_, context_);
}

bool EglContext::Bind() {
  return eglBindAPI(EGL_OPENGL_API) == EGL_TRUE &&
         eglMakeCurrent(display_, surface_, surface_, context_) == EGL_TRUE;
}

void EglContext::Unbind() {
  eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
  eglReleaseThread();
}

}  // namespace scenecast::render
