// An SDL window that shows an image.
#pragma once

#include <SDL.h>
#include <scenecast/decoder.h>

namespace scenecast::viewer {

using SdlTexture = std::unique_ptr<SDL_Texture, void (*)(SDL_Texture*)>;

// Where an image lies in a window, whose events count in points.
struct Placement {
  glm::dvec2 corner{0};
  double points_a_pixel = 1;

  glm::dvec2 PixelAt(const glm::dvec2& point) const { return (point - corner) / points_a_pixel; }
  glm::dvec2 PointAt(const glm::dvec2& pixel) const { return corner + pixel * points_a_pixel; }
};

// As large as fits, in the middle.
Placement Fit(const glm::dvec2& image_pixels, const glm::dvec2& window_points);

// For the main thread, but for Wake.
class Window {
 public:
  // `size` is in points.
  static absl::StatusOr<std::unique_ptr<Window>> Open(glm::ivec2 size);
  Window() = default;
  Window(const Window&) = delete;
  ~Window();

  // Makes SDL_WaitEvent return, from any thread.
  static void Wake();

  SDL_Window* sdl() const { return window_; }
  SDL_Renderer* renderer() const { return renderer_; }
  glm::ivec2 points() const;
  // More than that on a dense screen.
  glm::ivec2 pixels() const;
  // It fills the window, but for a moment after a resize.
  Placement placement() const { return Fit(glm::max(image_size_, 1), points()); }

  bool full_screen() const;
  void SetFullScreen(bool on);

  void SetImage(const Image& image);
  void DrawImage();
  void Present() { SDL_RenderPresent(renderer_); }

 private:
  SDL_Window* window_ = nullptr;
  SDL_Renderer* renderer_ = nullptr;
  SdlTexture texture_{nullptr, SDL_DestroyTexture};
  glm::ivec2 image_size_{0};
};

}  // namespace scenecast::viewer
