// An OpenGL 4.1 context on an EGL device, which needs no display.
#pragma once

#include <memory>

#include <absl/status/statusor.h>

#include "server/render/device.h"

namespace scenecast::render {

class EglContext {
 public:
  // `choice` is "auto", "gpu", "software", or a device's number. Auto prefers a GPU. A failure says
  // what was wrong with each device.
  static absl::StatusOr<std::unique_ptr<EglContext>> Open(const std::string& choice);

  EglContext() = default;
  EglContext(const EglContext&) = delete;
  ~EglContext();

  // Another on the same device that shares its buffers and fences, for another thread.
  absl::StatusOr<std::unique_ptr<EglContext>> Share() const;

  const DeviceInfo& device() const { return device_; }

  // Binds the context to the calling thread. One thread may have it at a time.
  bool Bind();
  void Unbind();
  // On the thread that has it: an error if a call has failed since this was last asked, or if the
  // device was reset.
  absl::Status Check() const;

 private:
  absl::Status Initialize(void* device);
  absl::Status Create(void* shared);

  // EGL's handles are all void pointers.
  void* display_ = nullptr;
  void* config_ = nullptr;
  void* surface_ = nullptr;
  void* context_ = nullptr;
  // A reset of the device is reported, and what is read out of bounds does no harm.
  bool robust_ = true;
  DeviceInfo device_;
};

}  // namespace scenecast::render
