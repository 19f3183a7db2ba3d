// A window on an X server. This header shows nothing of Xlib, whose macros clash with much.
#pragma once

#include <memory>
#include <string>

#include "image/bitmap.h"

namespace scenecast::bench {

class XWindow {
 public:
  // At the top left of a screen of 24 bits. Null if it cannot be opened.
  static std::unique_ptr<XWindow> Open(const std::string& display, image::Size size);
  virtual ~XWindow() = default;

  // Through shared memory, as Mesa's software driver swaps a window's buffers. It returns when the
  // screen has it.
  virtual void Show(const image::Bitmap& picture) = 0;
};

}  // namespace scenecast::bench
