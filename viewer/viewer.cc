#include "viewer/viewer.h"

#include <fmt/core.h>

#include "viewer/frame_feed.h"
#include "viewer/meter.h"
#include "viewer/overlay.h"
#include "viewer/subject.h"

namespace scenecast::viewer {
namespace {

using Clock = std::chrono::steady_clock;

constexpr char kKeys[] =
    "drag: orbit   right drag: pan   wheel: zoom\nR: reset   S: screenshot   O: overlay   P: pause "
    "  Q: quit";
constexpr auto kNoticeTime = std::chrono::seconds(4);

class Viewer {
 public:
  Viewer(const RemoteScene& scene, Window& window, View view, const ViewOptions& options,
         int max_side)
      : scene_(scene),
        window_(window),
        home_(options.shot),
        stream_(options.stream),
        presence_(scene.Join()),
        max_side_(max_side),
        overlay_(window),
        feed_(std::move(view), Window::Wake) {
    // Gives the overlay a latency from the start.
    Send({});
  }

  absl::Status Run() {
    while (!quit_) {
      // The timeout lets the overlay fall to zero when frames stop.
      SDL_Event event;
      for (int got = SDL_WaitEventTimeout(&event, 500); got != 0; got = SDL_PollEvent(&event))
        Handle(event);
      ViewChange change;
      if (std::exchange(shot_changed_, false)) change.shot = CurrentShot();
      change.input = std::exchange(input_, std::nullopt);
      if (change.shot || change.input) Send(change);
      FrameFeed::Delivery delivery = feed_.Take();
      if (delivery.ended) return delivery.problem;
      if (!delivery.problem.ok()) Notify(std::string(delivery.problem.message()));
      if (delivery.frame) Show(delivery);
      if (const bool now = feed_.view().reconnecting(); std::exchange(reconnecting_, now) != now)
        Notify(reconnecting_ ? "reconnecting" : "connected again");
      Draw();
    }
    return absl::OkStatus();
  }

 private:
  void Handle(const SDL_Event& event) {
    if (event.type == SDL_QUIT) quit_ = true;
    if (event.type == SDL_KEYDOWN && event.key.repeat == 0) HandleKey(event.key.keysym.sym);
    if (event.type == SDL_MOUSEWHEEL && TakeCamera()) {
      glm::ivec2 cursor(0);
      SDL_GetMouseState(&cursor.x, &cursor.y);
      input_->zoom = std::clamp(input_->zoom.value_or(0) + event.wheel.preciseY, -100.0, 100.0);
      input_->cursor = glm::clamp(glm::dvec2(cursor) / glm::dvec2(window_.size()), 0.0, 1.0);
    }
    if (event.type == SDL_MOUSEMOTION && event.motion.state != 0 && TakeCamera()) {
      const glm::dvec2 drag =
          glm::dvec2(event.motion.xrel, event.motion.yrel) / static_cast<double>(window_.size().y);
      const bool turns =
          event.motion.state == SDL_BUTTON_LMASK && (SDL_GetModState() & KMOD_SHIFT) == 0;
      auto& sum = turns ? input_->turn : input_->pan;
      sum = glm::clamp(sum.value_or(glm::dvec2(0)) + drag, -100.0, 100.0);
    }
    if (event.type == SDL_WINDOWEVENT) {
      stale_ = true;
      shot_changed_ = shot_changed_ || event.window.event == SDL_WINDOWEVENT_SIZE_CHANGED;
    }
  }

  void HandleKey(SDL_Keycode key) {
    if (key == SDLK_q || key == SDLK_ESCAPE) quit_ = true;
    if (key == SDLK_o) overlay_shown_ = !overlay_shown_;
    if (key == SDLK_p) {
      stream_.paused = !stream_.paused.value_or(false);
      Send({.stream = stream_});
    }
    if (key == SDLK_s) SaveScreenshot();
    if (key == SDLK_r) {
      orbit_.reset();
      input_.reset();
      shot_changed_ = true;
    }
  }

  // The view follows the scene's camera until the user first moves it.
  bool TakeCamera() {
    if (reconnecting_ && !orbit_) return false;
    if (!orbit_) {
      Shot probe = CurrentShot();
      probe.width = std::clamp(probe.width * 45 / probe.height, 1U, 1024U);
      probe.height = 45;
      const absl::StatusOr<Still> still = scene_.Render(
          {.shot = probe, .codec = Codec::kRaw, .depth = true, .timeout = std::chrono::seconds(5)});
      if (!still.ok()) {
        Notify(std::string(still.status().message()));
        return false;
      }
      orbit_ = {.distance = SubjectDepth(*still)};
      shot_changed_ = true;
    }
    if (!input_) input_.emplace();
    return true;
  }

  Shot CurrentShot() const {
    Shot shot = home_;
    const glm::dvec2 size = window_.size();
    const glm::uvec2 allowed =
        glm::max(glm::round(size * std::min(1.0, max_side_ / std::max(size.x, size.y))), 1.0);
    shot.width = allowed.x;
    shot.height = allowed.y;
    shot.controller = orbit_;
    return shot;
  }

  void Send(const ViewChange& change) {
    last_input_ = Clock::now();
    if (const auto sequence = feed_.view().Update(change); sequence.ok())
      meter_.NoteInput(*sequence, last_input_);
  }

  void Show(FrameFeed::Delivery& delivery) {
    const Packet& packet = delivery.frame->packet();
    const Clock::time_point now = Clock::now();
    meter_.NoteFrame(packet.input_sequence, delivery.bytes, now);
    // While others move the scene, an empty update now and then keeps the latency current.
    const bool edited =
        std::exchange(revision_, packet.info.position.revision) != packet.info.position.revision;
    if (edited && now - last_input_ > std::chrono::seconds(1)) Send({});
    if (const glm::dmat4& camera = packet.info.world_from_camera;
        presence_.ok() && std::exchange(shared_camera_, camera) != camera)
      presence_->SetCamera({.position = glm::dvec3(camera[3]),
                            .rotation = glm::quat_cast(camera),
                            .lens = packet.info.lens});
    image_ = std::move(delivery.image);
    window_.SetImage(image_);
    stale_ = true;
  }

  void SaveScreenshot() {
    if (image_.rgba.empty()) return;
    std::string path;
    std::error_code ignored;
    for (int i = 1; path.empty() || std::filesystem::exists(path, ignored); ++i)
      path = fmt::format("{}-{}.png", scene_.name(), i);
    const absl::Status saved = image_.SavePng(path);
    Notify(saved.ok() ? "saved " + path : std::string(saved.message()));
  }

  void Notify(const std::string& text) {
    fmt::print(stderr, "{}\n", text);
    notice_ = text;
    notice_until_ = Clock::now() + kNoticeTime;
  }

  void Draw() {
    const Clock::time_point now = Clock::now();
    const Meter::Reading reading = meter_.Read(now);
    std::string text;
    if (overlay_shown_) {
      text =
          fmt::format("{:.0f} fps   {} ms   {:.2f} Mbit/s   revision {}", reading.frames_per_second,
                      reading.latency_ms ? fmt::format("{:.0f}", *reading.latency_ms) : "-",
                      reading.bits_per_second / 1e6, revision_);
      if (stream_.paused == true) text += "   paused";
      if (now < notice_until_) text += "\n" + notice_;
    }
    if (reconnecting_) text = "Reconnecting. This picture may be out of date.";
    if (!std::exchange(stale_, false) && text == drawn_text_) return;
    drawn_text_ = text;
    window_.DrawImage();
    if (!text.empty()) overlay_.Draw(text, kKeys);
    window_.Present();
  }

  const RemoteScene& scene_;
  Window& window_;
  const Shot home_;
  StreamSettings stream_;
  // The view is worth having without it.
  absl::StatusOr<Presence> presence_;
  glm::dmat4 shared_camera_{0};
  bool reconnecting_ = false;
  const int max_side_;
  Overlay overlay_;
  FrameFeed feed_;
  Meter meter_;
  std::optional<Controller> orbit_;
  // Since the last was sent.
  std::optional<CameraInput> input_;

  Image image_;
  uint64_t revision_ = 0;
  std::string notice_;
  std::string drawn_text_;
  Clock::time_point notice_until_;
  Clock::time_point last_input_;
  bool overlay_shown_ = true;
  bool shot_changed_ = false;
  bool stale_ = true;
  bool quit_ = false;
};

}  // namespace

absl::Status RunViewer(const Client& client, const RemoteScene& scene, const ViewOptions& options) {
  // First, so that a bad size or camera is refused before a window appears.
  absl::StatusOr<View> view = scene.OpenView(options);
  if (!view.ok()) return view.status();
  const auto window =
      Window::Open(scene.name() + " - Scenecast", {options.shot.width, options.shot.height});
  if (!window.ok()) return window.status();
  const auto max_side = static_cast<int>(client.info().limits.at("max_video_side"));
  return Viewer(scene, **window, *std::move(view), options, max_side).Run();
}

}  // namespace scenecast::viewer
