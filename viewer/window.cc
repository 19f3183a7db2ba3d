#include "viewer/window.h"

namespace scenecast::viewer {

Placement Fit(const glm::dvec2& image_pixels, const glm::dvec2& window_points) {
  const glm::dvec2 ratio = window_points / image_pixels;
  const double scale = std::min(ratio.x, ratio.y);
  return {(window_points - image_pixels * scale) / 2.0, scale};
}

absl::StatusOr<std::unique_ptr<Window>> Window::Open(glm::ivec2 size) {
  const auto failed = [](const std::string& cause) {
    return absl::UnavailableError("cannot open a window: " + cause +
                                  ". With no display, use scenecast render or record");
  };
  auto window = std::make_unique<Window>();
  SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
  SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
  SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
  if (SDL_Init(SDL_INIT_VIDEO) != 0) return failed(SDL_GetError());
  // It does without gamepads if it must.
  SDL_InitSubSystem(SDL_INIT_GAMECONTROLLER);
  // SDL falls back to this driver, whose windows nobody can see.
  if (std::string_view(SDL_GetCurrentVideoDriver()) == "offscreen")
    return failed("no display was found");
  window->window_ =
      SDL_CreateWindow("Scenecast", SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED, size.x, size.y,
                       SDL_WINDOW_RESIZABLE | SDL_WINDOW_ALLOW_HIGHDPI);
  if (window->window_ != nullptr) window->renderer_ = SDL_CreateRenderer(window->window_, -1, 0);
  if (window->renderer_ == nullptr) return failed(SDL_GetError());
  return window;
}

Window::~Window() {
  texture_ = nullptr;
  if (renderer_ != nullptr) SDL_DestroyRenderer(renderer_);
  if (window_ != nullptr) SDL_DestroyWindow(window_);
  SDL_Quit();
}

void Window::Wake() {
  SDL_Event event{.type = SDL_USEREVENT};
  SDL_PushEvent(&event);
}

glm::ivec2 Window::points() const {
  glm::ivec2 size(0);
  SDL_GetWindowSize(window_, &size.x, &size.y);
  return glm::max(size, 1);
}

glm::ivec2 Window::pixels() const {
  glm::ivec2 size(0);
  SDL_GetRendererOutputSize(renderer_, &size.x, &size.y);
  return glm::max(size, 1);
}

bool Window::full_screen() const {
  return (SDL_GetWindowFlags(window_) & SDL_WINDOW_FULLSCREEN) != 0;
}

void Window::SetFullScreen(bool on) {
  SDL_SetWindowFullscreen(window_, on ? SDL_WINDOW_FULLSCREEN_DESKTOP : 0);
}

void Window::SetImage(const Image& image) {
  const glm::ivec2 size(image.width, image.height);
  if (std::exchange(image_size_, size) != size) {
    texture_.reset(SDL_CreateTexture(renderer_, SDL_PIXELFORMAT_RGBA32, SDL_TEXTUREACCESS_STREAMING,
                                     size.x, size.y));
  }
  SDL_UpdateTexture(texture_.get(), nullptr, image.rgba.data(), size.x * 4);
}

void Window::DrawImage() {
  SDL_SetRenderDrawColor(renderer_, 0, 0, 0, 255);
  SDL_RenderClear(renderer_);
  if (texture_ == nullptr) return;
  const Placement fitted = Fit(image_size_, pixels());
  const glm::vec4 edges(fitted.corner, glm::dvec2(image_size_) * fitted.points_a_pixel);
  const SDL_FRect place{edges.x, edges.y, edges.z, edges.w};
  SDL_RenderCopyF(renderer_, texture_.get(), nullptr, &place);
}

}  // namespace scenecast::viewer
