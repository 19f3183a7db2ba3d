// The interface between Filament 1.9.25's OpenGL driver and a window system.
//
// The library exports this class but does not install its header. The order of the virtual
// functions is its ABI: `readelf -r` on libfilament_backend shows it in the vtable of PlatformGLX.
#pragma once

#include <backend/DriverEnums.h>
#include <backend/Platform.h>

// NOLINTBEGIN(readability-identifier-naming): the names are Filament's.
namespace filament::backend {

struct AcquiredImage {
  void* image = nullptr;
  void* callback = nullptr;
  void* user_data = nullptr;
};

class OpenGLPlatform : public DefaultPlatform {
 public:
  ~OpenGLPlatform() noexcept override;

  virtual void terminate() noexcept = 0;
  virtual SwapChain* createSwapChain(void* window, uint64_t& flags) noexcept = 0;
  virtual SwapChain* createSwapChain(uint32_t width, uint32_t height, uint64_t& flags) noexcept = 0;
  virtual void destroySwapChain(SwapChain* swap_chain) noexcept = 0;
  virtual void createDefaultRenderTarget(uint32_t& framebuffer, uint32_t& color,
                                         uint32_t& depth) noexcept = 0;
  virtual void makeCurrent(SwapChain* draw, SwapChain* read) noexcept = 0;
  virtual void commit(SwapChain* swap_chain) noexcept = 0;
  virtual void setPresentationTime(int64_t nanoseconds) noexcept = 0;
  virtual bool canCreateFence() noexcept = 0;
  virtual Fence* createFence() noexcept = 0;
  virtual void destroyFence(Fence* fence) noexcept = 0;
  virtual FenceStatus waitFence(Fence* fence, uint64_t timeout) noexcept = 0;
  virtual Stream* createStream(void* stream) noexcept = 0;
  virtual void destroyStream(Stream* stream) noexcept = 0;
  virtual void attach(Stream* stream, intptr_t texture) noexcept = 0;
  virtual void detach(Stream* stream) noexcept = 0;
  virtual void updateTexImage(Stream* stream, int64_t* timestamp) noexcept = 0;
  virtual ExternalTexture* createExternalTextureStorage() noexcept = 0;
  virtual void reallocateExternalStorage(ExternalTexture* storage, uint32_t width, uint32_t height,
                                         TextureFormat format) noexcept = 0;
  virtual void destroyExternalTextureStorage(ExternalTexture* storage) noexcept = 0;
  virtual AcquiredImage transformAcquiredImage(AcquiredImage source) noexcept = 0;
  virtual bool setExternalImage(void* image, void* texture) noexcept = 0;
  virtual void retainExternalImage(void* image) noexcept = 0;
  virtual void releaseExternalImage(void* image) noexcept = 0;
  virtual void createExternalImageTexture(void* texture) noexcept = 0;
  virtual void destroyExternalImage(void* texture) noexcept = 0;

 protected:
  static Driver* createDefaultDriver(OpenGLPlatform* platform, void* shared_context);
};

}  // namespace filament::backend
// NOLINTEND(readability-identifier-naming)
