#include "tests/bench/x_window.h"

#include <X11/Xutil.h>
#include <X11/extensions/XShm.h>
#include <libyuv/convert_argb.h>
#include <sys/shm.h>

namespace scenecast::bench {
namespace {

class SharedWindow final : public XWindow {
 public:
  SharedWindow(Display* display, image::Size size)
      : display_(display),
        window_(XCreateSimpleWindow(display, XDefaultRootWindow(display), 0, 0, size.width,
                                    size.height, 0, 0, 0)),
        image_(XShmCreateImage(display, XDefaultVisual(display, 0), 24, ZPixmap, nullptr, &segment_,
                               size.width, size.height)) {
    segment_.shmid = shmget(IPC_PRIVATE, size.pixels() * 4, IPC_CREAT | 0600);
    if (segment_.shmid < 0) return;
    image_->data = segment_.shmaddr = static_cast<char*>(shmat(segment_.shmid, nullptr, 0));
    XShmAttach(display, &segment_);
    XMapWindow(display, window_);
    XSync(display, False);
    // It goes when both have let go of it.
    shmctl(segment_.shmid, IPC_RMID, nullptr);
  }
  SharedWindow(const SharedWindow&) = delete;
  ~SharedWindow() override {
    XDestroyImage(image_);
    XCloseDisplay(display_);
    shmdt(segment_.shmaddr);
  }

  bool ready() const { return segment_.shmid >= 0; }

  void Show(const image::Bitmap& picture) override {
    libyuv::ABGRToARGB(picture.rgba.data(), image_->width * 4,
                       reinterpret_cast<uint8_t*>(image_->data), image_->bytes_per_line,
                       image_->width, image_->height);
    XShmPutImage(display_, window_, XDefaultGC(display_, 0), image_, 0, 0, 0, 0, image_->width,
                 image_->height, False);
    XSync(display_, False);
  }

 private:
  Display* display_;
  Window window_;
  XShmSegmentInfo segment_{};
  XImage* image_;
};

}  // namespace

std::unique_ptr<XWindow> XWindow::Open(const std::string& display, image::Size size) {
  Display* connection = XOpenDisplay(display.c_str());
  if (connection == nullptr) return nullptr;
  auto window = std::make_unique<SharedWindow>(connection, size);
  return window->ready() ? std::move(window) : nullptr;
}

}  // namespace scenecast::bench
