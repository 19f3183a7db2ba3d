// An SDL window that shows an image.
#pragma once

#include <SDL.h>
#include <scenecast/decoder.h>

namespace scenecast::viewer {

using SdlTexture = std::unique_ptr<SDL_Texture, void (*)(SDL_Texture*)>;

// For the main thread, but for Wake.
class Window {
 public:
  static absl::StatusOr<std::unique_ptr<Window>> Open(const std::string& title, glm::ivec2 size);
  Window() = default;
  Window(const Window&) = delete;
  ~Window();

  // Makes SDL_WaitEvent return, from any thread.
  static void Wake();

  SDL_Renderer* renderer() const { return renderer_; }
  glm::ivec2 size() const;

  void SetImage(const Image& image);
  // As large as fits. It fills the window, but for a moment after a resize.
  void DrawImage();
  void Present() { SDL_RenderPresent(renderer_); }

 private:
  SDL_Window* window_ = nullptr;
  SDL_Renderer* renderer_ = nullptr;
  SdlTexture texture_{nullptr, SDL_DestroyTexture};
  glm::ivec2 image_size_{0};
};

}  // namespace scenecast::viewer
