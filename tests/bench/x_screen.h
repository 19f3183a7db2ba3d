// The mouse and the pixels of an X server's screen. This header shows nothing of Xlib, whose macros
// clash with much.
#pragma once

#include <memory>
#include <string>

#include <glm/glm.hpp>

namespace scenecast::bench {

class XScreen {
 public:
  // Null if it cannot be opened.
  static std::unique_ptr<XScreen> Open(const std::string& display);
  virtual ~XScreen() = default;

  virtual void MovePointer(const glm::ivec2& place) = 0;
  // By one notch.
  virtual void TurnWheel(bool up) = 0;
  // Four bytes for each pixel of one row.
  virtual std::string ReadRow(const glm::ivec2& start, int width) = 0;
};

}  // namespace scenecast::bench
