#include "server/render/filament/gl/egl_context.h"

#include <atomic>
#include <cstdlib>
#include <vector>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <fmt/core.h>

#include "server/base/telemetry/log.h"
#include "wire/status/status_macros.h"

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

// glGetError tells only that there was one.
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

bool HasExtension(std::string_view name) {
  const auto nth = Extension<PFNGLGETSTRINGIPROC>("glGetStringi");
  GLint count = 0;
  glGetIntegerv(GL_NUM_EXTENSIONS, &count);
  for (GLint i = 0; i < count; ++i) {
    if (reinterpret_cast<const char*>(nth(GL_EXTENSIONS, i)) == name) return true;
  }
  return false;
}

// Of the context that is bound.
DeviceInfo Describe(EGLDeviceEXT handle) {
  const std::string renderer = GlString(GL_RENDERER);
  DeviceInfo device{.name = fmt::format("{}, OpenGL {}", renderer, GlString(GL_VERSION)),
                    .gpu = renderer.find("llvmpipe") == std::string::npos &&
                           renderer.find("softpipe") == std::string::npos};
  glGetIntegerv(GL_MAX_SAMPLES, &device.most_samples);
  if (!device.gpu) return device;
  if (GLint kibibytes = 0; HasExtension("GL_NVX_gpu_memory_info")) {
    glGetIntegerv(GL_GPU_MEMORY_INFO_DEDICATED_VIDMEM_NVX, &kibibytes);
    device.memory_bytes = uint64_t{1024} * kibibytes;
  }
  // Each fails harmlessly where the device lacks its extension.
  if (const char* node = Extension<PFNEGLQUERYDEVICESTRINGEXTPROC>("eglQueryDeviceStringEXT")(
          handle, EGL_DRM_RENDER_NODE_FILE_EXT))
    device.render_node = node;
  if (EGLAttrib number = 0; Extension<PFNEGLQUERYDEVICEATTRIBEXTPROC>("eglQueryDeviceAttribEXT")(
                                handle, EGL_CUDA_DEVICE_NV, &number) == EGL_TRUE)
    device.cuda_device = static_cast<int>(number);
  return device;
}

}  // namespace

absl::StatusOr<std::unique_ptr<EglContext>> EglContext::Open(const std::string& choice) {
  HideFramebufferFetch();
  const std::vector<EGLDeviceEXT> devices = ListDevices();
  std::unique_ptr<EglContext> fallback;
  std::string draw_stats;
  for (size_t i = 0; i < devices.size(); ++i) {
    auto context = std::make_unique<EglContext>();
    const absl::Status status = context->Initialize(devices[i]);
    draw_stats += fmt::format("Device {}: {}. ", i,
                              status.ok() ? context->device_.name : std::string(status.message()));
    if (!status.ok()) continue;
    context->device_.number = static_cast<int>(i);
    const bool gpu = context->device_.gpu;
    if (choice == std::to_string(i) || choice == (gpu ? "gpu" : "software") ||
        (choice == "auto" && gpu)) {
      return context;
    }
    if (choice == "auto" && fallback == nullptr) fallback = std::move(context);
  }
  if (fallback != nullptr) return fallback;
  return absl::UnavailableError(fmt::format("no usable EGL device for --device {}. {}{}", choice,
                                            devices.empty() ? "EGL lists no devices. " : draw_stats,
                                            kAdvice));
}

absl::Status EglContext::Initialize(void* device) {
  display_ = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr);
  if (display_ == EGL_NO_DISPLAY || eglInitialize(display_, nullptr, nullptr) == EGL_FALSE) {
    return Failed("open it");
  }
  const EGLint wanted[] = {EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT,
                           EGL_NONE};
  EGLint count = 0;
  if (eglBindAPI(EGL_OPENGL_API) == EGL_FALSE ||
      eglChooseConfig(display_, wanted, &config_, 1, &count) == EGL_FALSE || count == 0) {
    return Failed("draw off screen with OpenGL");
  }
  if (!Create(EGL_NO_CONTEXT).ok()) {
    robust_ = false;
    RETURN_IF_ERROR(Create(EGL_NO_CONTEXT));
  }
  if (!Bind()) return Failed("bind a context");
  device_ = Describe(device);
  if (!HasExtension("GL_ARB_shader_storage_buffer_object")) {
    Unbind();
    return absl::UnavailableError("it has no shader storage buffers");
  }
  // The direct path: shaders write linear light, and an sRGB target encodes it.
  glEnable(GL_FRAMEBUFFER_SRGB);
  glEnable(GL_PROGRAM_POINT_SIZE);
  ReportErrors();
  Unbind();
  return absl::OkStatus();
}

absl::Status EglContext::Create(void* shared) {
  std::vector<EGLint> wanted = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 1};
  if (robust_)
    wanted.insert(wanted.end(),
                  {EGL_CONTEXT_OPENGL_ROBUST_ACCESS, EGL_TRUE,
                   EGL_CONTEXT_OPENGL_RESET_NOTIFICATION_STRATEGY, EGL_LOSE_CONTEXT_ON_RESET});
  wanted.push_back(EGL_NONE);
  eglBindAPI(EGL_OPENGL_API);
  context_ = eglCreateContext(display_, config_, shared, wanted.data());
  if (context_ == EGL_NO_CONTEXT) return Failed("make an OpenGL 4.1 context");
  // Nothing is drawn here. Every frame goes to a texture.
  const EGLint size[] = {EGL_WIDTH, 16, EGL_HEIGHT, 16, EGL_NONE};
  surface_ = eglCreatePbufferSurface(display_, config_, size);
  return surface_ == EGL_NO_SURFACE ? Failed("make a surface") : absl::OkStatus();
}

absl::StatusOr<std::unique_ptr<EglContext>> EglContext::Share() const {
  auto other = std::make_unique<EglContext>();
  other->display_ = display_;
  other->config_ = config_;
  other->robust_ = robust_;
  other->device_ = device_;
  RETURN_IF_ERROR(other->Create(context_));
  return other;
}

absl::Status EglContext::Check() const {
  static const auto kResetStatus =
      Extension<PFNGLGETGRAPHICSRESETSTATUSARBPROC>("glGetGraphicsResetStatusARB");
  if (robust_ && kResetStatus() != GL_NO_ERROR) return absl::InternalError("the device was reset");
  const GLenum error = glGetError();
  if (error == GL_NO_ERROR) return absl::OkStatus();
  return absl::InternalError(error == GL_OUT_OF_MEMORY
                                 ? "the device is out of memory"
                                 : fmt::format("an OpenGL call failed with {:#x}", error));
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

std::vector<DeviceInfo> ListGpus() {
  std::vector<DeviceInfo> gpus;
  for (size_t i = 0, count = ListDevices().size(); i < count; ++i) {
    if (const auto context = EglContext::Open(std::to_string(i));
        context.ok() && (*context)->device().gpu)
      gpus.push_back((*context)->device());
  }
  return gpus;
}

}  // namespace scenecast::render
