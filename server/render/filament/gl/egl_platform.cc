#include "server/render/filament/gl/egl_platform.h"

#include "server/render/filament/gl/opengl_platform.h"
#include "server/render/filament/gl/sanitizer_ordering.h"

namespace scenecast::render {
namespace {

namespace backend = filament::backend;

// Filament calls it on its driver thread. There is no window, video stream or external image, so
// most of it has nothing to do.
class EglPlatform final : public backend::OpenGLPlatform {
 public:
  explicit EglPlatform(EglContext& context) : context_(context) {}

  int getOSVersion() const noexcept override { return 0; }
  backend::Driver* createDriver(void* shared_context) noexcept override {
    return context_.Bind() ? createDefaultDriver(this, shared_context) : nullptr;
  }
  void terminate() noexcept override { context_.Unbind(); }

  SwapChain* createSwapChain(void* window, uint64_t&) noexcept override {
    NoteTaken(window);
    (*std::unique_ptr<DriverTask>(static_cast<DriverTask*>(window)))();
    return &swap_chain_;
  }
  SwapChain* createSwapChain(uint32_t, uint32_t, uint64_t&) noexcept override {
    return &swap_chain_;
  }
  void destroySwapChain(SwapChain*) noexcept override {}
  void createDefaultRenderTarget(uint32_t& framebuffer, uint32_t& color,
                                 uint32_t& depth) noexcept override {
    framebuffer = color = depth = 0;
  }
  void makeCurrent(SwapChain*, SwapChain*) noexcept override {}
  void commit(SwapChain*) noexcept override {}
  void setPresentationTime(int64_t) noexcept override {}

  bool canCreateFence() noexcept override { return false; }
  Fence* createFence() noexcept override { return nullptr; }
  void destroyFence(Fence*) noexcept override {}
  backend::FenceStatus waitFence(Fence*, uint64_t) noexcept override {
    return backend::FenceStatus::ERROR;
  }

  Stream* createStream(void*) noexcept override { return nullptr; }
  void destroyStream(Stream*) noexcept override {}
  void attach(Stream*, intptr_t) noexcept override {}
  void detach(Stream*) noexcept override {}
  void updateTexImage(Stream*, int64_t*) noexcept override {}

  ExternalTexture* createExternalTextureStorage() noexcept override { return nullptr; }
  void reallocateExternalStorage(ExternalTexture*, uint32_t, uint32_t,
                                 backend::TextureFormat) noexcept override {}
  void destroyExternalTextureStorage(ExternalTexture*) noexcept override {}
  backend::AcquiredImage transformAcquiredImage(backend::AcquiredImage source) noexcept override {
    return source;
  }
  bool setExternalImage(void*, void*) noexcept override { return false; }
  void retainExternalImage(void*) noexcept override {}
  void releaseExternalImage(void*) noexcept override {}
  void createExternalImageTexture(void*) noexcept override {}
  void destroyExternalImage(void*) noexcept override {}

 private:
  EglContext& context_;
  SwapChain swap_chain_;
};

}  // namespace

std::unique_ptr<backend::Platform> NewEglPlatform(EglContext& context) {
  return std::make_unique<EglPlatform>(context);
}

}  // namespace scenecast::render
