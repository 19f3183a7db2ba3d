#include "viewer/window.h"

namespace scenecast::viewer {

absl::StatusOr<std::unique_ptr<Window>> Window::Open(const std::string& title, glm::ivec2 size) {
  const auto failed = [](const std::string& cause) {
    return absl::UnavailableError("cannot open a window: " + cause +
                                  ". With no display, use scenecast render or record");
  };
  auto window = std::make_unique<Window>();
  SDL_SetHint(SDL_HINT_VIDEO_ALLOW_SCREENSAVER, "1");
  SDL_SetHint(SDL_HINT_MOUSE_FOCUS_CLICKTHROUGH, "1");
  SDL_SetHint(SDL_HINT_RENDER_SCALE_QUALITY, "linear");
  if (SDL_Init(SDL_INIT_VIDEO) != 0) return failed(SDL_GetError());
  // SDL falls back to this driver, whose windows nobody can see.
  if (std::string_view(SDL_GetCurrentVideoDriver()) == "offscreen")
    return failed("no display was found");
  window->window_ = SDL_CreateWindow(title.c_str(), SDL_WINDOWPOS_CENTERED, SDL_WINDOWPOS_CENTERED,
                                     size.x, size.y, SDL_WINDOW_RESIZABLE);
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

glm::ivec2 Window::size() const {
  glm::ivec2 size(0);
  SDL_GetWindowSize(window_, &size.x, &size.y);
  return glm::max(size, 1);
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
  const glm::vec2 room = size();
  const glm::vec2 ratio = room / glm::vec2(image_size_);
  const glm::vec2 shown = glm::vec2(image_size_) * std::min(ratio.x, ratio.y);
  const SDL_FRect place{(room.x - shown.x) / 2, (room.y - shown.y) / 2, shown.x, shown.y};
  SDL_RenderCopyF(renderer_, texture_.get(), nullptr, &place);
}

}  // namespace scenecast::viewer
