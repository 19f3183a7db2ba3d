#include "tests/bench/x_screen.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <X11/extensions/XTest.h>

namespace scenecast::bench {
namespace {

class TestedScreen final : public XScreen {
 public:
  explicit TestedScreen(Display* display) : display_(display) {}
  TestedScreen(const TestedScreen&) = delete;
  ~TestedScreen() override { XCloseDisplay(display_); }

  void MovePointer(const glm::ivec2& place) override {
    XTestFakeMotionEvent(display_, 0, place.x, place.y, CurrentTime);
    XSync(display_, False);
  }

  void TurnWheel(bool up) override {
    for (const Bool down : {True, False})
      XTestFakeButtonEvent(display_, up ? Button4 : Button5, down, CurrentTime);
    XFlush(display_);
  }

  std::string ReadRow(const glm::ivec2& start, int width) override {
    XImage* image = XGetImage(display_, XDefaultRootWindow(display_), start.x, start.y, width, 1,
                              AllPlanes, ZPixmap);
    std::string bytes(image->data, image->bytes_per_line);
    XDestroyImage(image);
    return bytes;
  }

 private:
  Display* display_;
};

}  // namespace

std::unique_ptr<XScreen> XScreen::Open(const std::string& display) {
  Display* connection = XOpenDisplay(display.c_str());
  return connection == nullptr ? nullptr : std::make_unique<TestedScreen>(connection);
}

}  // namespace scenecast::bench
