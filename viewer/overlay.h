// Lines of text over the picture, through Dear ImGui.
#pragma once

#include "viewer/window.h"

namespace scenecast::viewer {

class Overlay {
 public:
  explicit Overlay(Window& window);
  Overlay(const Overlay&) = delete;
  ~Overlay();

  // `hint` is fainter, and goes below.
  void Draw(const std::string& text, const std::string& hint);

 private:
  Window& window_;
  SdlTexture font_{nullptr, SDL_DestroyTexture};
};

}  // namespace scenecast::viewer
