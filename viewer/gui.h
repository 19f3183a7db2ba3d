// Dear ImGui, over the picture.
#pragma once

#include <functional>

#include "viewer/window.h"

namespace scenecast::viewer {

class Gui {
 public:
  // `scale` multiplies the size of all that it draws.
  Gui(Window& window, float scale);
  Gui(const Gui&) = delete;
  ~Gui();

  static void Take(const SDL_Event& event);
  // Whether it has a use for keys, as of the last time that it was drawn.
  static bool WantsKeys();
  // Such as a menu, which takes the next click wherever that is.
  static bool HasPopup();

  // `build` makes ImGui's calls.
  void Draw(const std::function<void()>& build);

 private:
  Window& window_;
  SdlTexture font_{nullptr, SDL_DestroyTexture};
};

}  // namespace scenecast::viewer
