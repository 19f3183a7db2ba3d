#include "viewer/viewer.h"

#include <fmt/core.h>

#include "viewer/dropped_file.h"
#include "viewer/gui.h"
#include "viewer/heads_up.h"
#include "viewer/input_events.h"
#include "viewer/panels.h"
#include "viewer/review/review_panel.h"

namespace scenecast::viewer {
namespace {

using Clock = std::chrono::steady_clock;

constexpr auto kNoticeTime = std::chrono::seconds(4);
// ImGui lays some things out by the frame before.
constexpr int kDrawsToSettle = 3;

class Viewer {
 public:
  Viewer(const Client& client, const RemoteScene& scene, View view, Window& window,
         ViewerOptions options)
      : client_(client),
        options_(std::move(options)),
        window_(window),
        gui_(window, options_.ui_scale),
        overlay_shown_(!options_.locked) {
    window.SetFullScreen(options_.full_screen || options_.locked);
    session_.emplace(client, scene, std::move(view), options_.view, options_.limits, window,
                     notify_);
  }

  absl::Status Run() {
    while (!quit_) {
      SDL_Event event;
      for (int got = SDL_WaitEventTimeout(&event, MillisecondsToWait()); got != 0;
           got = SDL_PollEvent(&event))
        Handle(event);
      if (worker_.RunSequels()) draws_due_ = kDrawsToSettle;
      const absl::StatusOr<bool> changed = session_->Update();
      if (!changed.ok()) return changed.status();
      if (*changed) draws_due_ = std::max(draws_due_, 1);
      if (const std::optional<Touch> click = session_->TakeClick()) Select(*click);
      if (!WantsCapture()) SDL_SetRelativeMouseMode(SDL_FALSE);
      Draw();
    }
    return absl::OkStatus();
  }

 private:
  int MillisecondsToWait() const {
    // With nothing else to wait for, the timeout lets the figures fall to zero when frames stop.
    const int patience = draws_due_ > 0 || session_->busy() ? 8
                         : session_->others().empty()       ? 250
                                                            : 50;
    const auto until_frame =
        std::chrono::ceil<std::chrono::milliseconds>(session_->next_frame_due() - Clock::now());
    return static_cast<int>(std::clamp<int64_t>(until_frame.count(), 0, patience));
  }

  bool WantsCapture() const {
    const std::optional<Seat>& seat = session_->info().seat;
    return seat && seat->capture_pointer == true && !Editing();
  }

  bool Editing() const { return panels_.shown() || review_.shown(); }
  float PanelWidth() const {
    return std::min(Panels::kWidth * options_.ui_scale, static_cast<float>(window_.points().x));
  }

  void Handle(const SDL_Event& event) {
    Gui::Take(event);
    if (Editing() || event.type == SDL_WINDOWEVENT || event.type == SDL_KEYDOWN)
      draws_due_ = kDrawsToSettle;
    if (event.type == SDL_QUIT) quit_ = true;
    if (event.type == SDL_CONTROLLERDEVICEADDED) SDL_GameControllerOpen(event.cdevice.which);
    if (event.type == SDL_CONTROLLERDEVICEREMOVED)
      SDL_GameControllerClose(SDL_GameControllerFromInstanceID(event.cdevice.which));
    if (event.type == SDL_DROPFILE || event.type == SDL_DROPTEXT) {
      if (event.type == SDL_DROPFILE && !options_.locked) Add(event.drop.file);
      SDL_free(event.drop.file);
    }
    if (event.type == SDL_KEYDOWN && Gui::WantsKeys()) return;
    if (event.type == SDL_KEYDOWN && event.key.repeat == 0) HandleKey(event.key.keysym);
    std::optional<Input> input = InputOf(event, window_.placement(), window_.points());
    auto* pointer = input ? std::get_if<PointerInput>(&input->kind) : nullptr;
    if (input && (pointer == nullptr ||
                  (IsForTheScene(*pointer) && !review_.tools().TakePointer(*session_, *pointer))))
      session_->Take(*input, Editing());
  }

  // A captured mouse points at the middle of the picture.
  bool IsForTheScene(PointerInput& pointer) {
    if (pointer.id == 0 && WantsCapture()) {
      pointer.pixel = glm::dvec2(session_->info().width, session_->info().height) / 2.0;
      if (SDL_GetRelativeMouseMode() == SDL_TRUE) return true;
      // Where that cannot be done, the mouse still steers.
      return pointer.phase == PointerPhase::kDown ? SDL_SetRelativeMouseMode(SDL_TRUE) != 0
                                                  : pointer.phase == PointerPhase::kUp;
    }
    const double x = window_.placement().PointAt(*pointer.pixel).x;
    // ImGui knows only where the pointer was at its last frame, and a finger comes from nowhere.
    const bool over_panels =
        Gui::HasPopup() || (review_.shown() && x < PanelWidth()) ||
        (panels_.shown() && x >= static_cast<float>(window_.points().x) - PanelWidth());
    return !Editing() || !over_panels || (pointer.phase != PointerPhase::kDown && !pointer.wheel);
  }

  void HandleKey(const SDL_Keysym& key) {
    if (key.sym == SDLK_q && (key.mod & KMOD_CTRL) != 0 &&
        (!options_.locked || (key.mod & KMOD_SHIFT) != 0))
      quit_ = true;
    if (options_.locked) return;
    Choices& choices = session_->choices;
    if (key.sym == SDLK_F1) help_shown_ = !help_shown_;
    if (key.sym == SDLK_F2) TogglePanels();
    if (key.sym == SDLK_F3) NextQuality();
    if (key.sym == SDLK_F4) choices.colliders = !choices.colliders;
    if (key.sym == SDLK_F5) review_.shown() ? review_.Hide() : review_.Show(session_->scene());
    if (key.sym == SDLK_F6) notify_((choices.muted = !choices.muted) ? "sound off" : "sound on");
    if (key.sym == SDLK_F11) window_.SetFullScreen(!window_.full_screen());
    if (key.sym == SDLK_F12) session_->SaveScreenshot();
    if (key.sym == SDLK_ESCAPE) Escape();
    if (session_->info().seat) return;
    if (key.sym == SDLK_q) quit_ = true;
    if (key.sym == SDLK_TAB) TogglePanels();
    if (key.sym == SDLK_o) overlay_shown_ = !overlay_shown_;
    if (key.sym == SDLK_p) choices.paused = !choices.paused;
    if (key.sym == SDLK_r) session_->ReturnToCamera();
    if (key.sym == SDLK_s && !choices.fly) session_->SaveScreenshot();
    if (key.sym == SDLK_f)
      notify_((choices.fly = !choices.fly) ? "flying, with W A S D E C" : "orbiting");
    HandleReviewKey(key.sym);
  }

  void HandleReviewKey(SDL_Keycode key) {
    Choices& choices = session_->choices;
    if (key == SDLK_z) session_->Focus();
    if (key >= SDLK_1 && key <= SDLK_7)
      session_->Fly({.seconds = 0.4, .side = static_cast<Side>(key - SDLK_0)});
    if (key == SDLK_u) choices.ShowAll();
    if (choices.selected.empty()) return;
    if (key == SDLK_i) choices.look.nodes[choices.selected].isolate = true;
    if (key == SDLK_h) choices.look.nodes[std::exchange(choices.selected, "")].visible = false;
  }

  void Escape() {
    if (std::exchange(help_shown_, false)) return;
    if (panels_.shown()) return panels_.Hide();
    if (review_.shown()) return review_.Hide();
    if (!std::exchange(session_->choices.selected, "").empty()) return;
    SDL_SetRelativeMouseMode(SDL_FALSE);
    quit_ = !session_->info().seat;
  }

  void TogglePanels() { panels_.shown() ? panels_.Hide() : panels_.Show(session_->scene()); }

  void NextQuality() {
    constexpr std::array kNames = {"as the scene asks", "draft", "balanced", "high"};
    const size_t next = (static_cast<size_t>(session_->choices.quality) + 1) % kNames.size();
    session_->choices.quality = static_cast<Quality>(next);
    notify_(fmt::format("quality: {}", kNames.at(next)));
  }

  void Select(const Touch& click) {
    if (options_.locked || !click.button.empty() || (!click.held.empty() && !Editing()) ||
        review_.tools().TakeClick(*session_, click))
      return;
    const Hit hit = click.hit.value_or(Hit());
    std::string& selected = session_->choices.selected;
    // A second click on a part takes its whole model.
    if (!hit.part.empty()) {
      selected = selected == NameOf(hit) ? hit.node : NameOf(hit);
    } else {
      selected = hit.node == selected && !Editing() ? "" : hit.node;
    }
    draws_due_ = kDrawsToSettle;
  }

  // A model lands on what is in the middle of the picture.
  void Add(const std::filesystem::path& path) {
    notify_("adding " + path.filename().string());
    const FrameInfo& info = session_->info();
    const Ray ray = info.projection().RayAt(glm::dvec2(info.width, info.height) / 2.0);
    worker_.Post(path, [this, path, ray, scene = session_->scene()]() -> Worker::Sequel {
      const Hit hit = scene.CastRay({ray.origin, ray.direction}).value_or(Hit());
      return [this, path, added = AddFile(scene, path, hit.point.value_or(glm::dvec3(0))),
              name = scene.name()] {
        notify_(added.ok() ? "added " + path.filename().string()
                           : std::string(added.status().message()));
        if (added.ok() && name == session_->scene().name()) session_->choices.selected = *added;
      };
    });
  }

  void Switch(const std::string& name) {
    ViewOptions options = options_.view;
    options.shot.viewpoint = {};
    options.shot.saved_viewpoint.clear();
    options.shot.quality = session_->choices.quality;
    options.stream.audio = session_->choices.muted ? std::nullopt : std::optional(AudioSettings());
    const absl::StatusOr<RemoteScene> scene = client_.GetScene(name);
    absl::StatusOr<View> view = scene.ok() ? scene->OpenView(options) : scene.status();
    if (!view.ok()) return notify_(std::string(view.status().message()));
    session_.emplace(client_, *scene, *std::move(view), options, options_.limits, window_, notify_);
    panels_.Show(*scene);
    if (review_.shown()) review_.Show(*scene);
  }

  void Draw() {
    std::string text = overlay_shown_ ? session_->Figures() : "";
    if (overlay_shown_ && Clock::now() < notice_until_) text += "\n" + notice_;
    if (session_->reconnecting()) text = "Reconnecting. This picture may be out of date.";
    if (shown_text_.size() != text.size()) draws_due_ = std::max(draws_due_, 2);
    if (draws_due_ == 0 && text == shown_text_) return;
    shown_text_ = text;
    draws_due_ = std::max(draws_due_ - 1, 0);
    std::optional<std::string> chosen;
    window_.DrawImage();
    gui_.Draw([&] {
      if (!options_.locked)
        DrawCameras(session_->others(), session_->info().projection(), window_.placement());
      const bool clicks = WantsCapture() && SDL_GetRelativeMouseMode() == SDL_FALSE;
      if (!text.empty())
        DrawStatus(text,
                   options_.locked ? ""
                   : clicks        ? "Click to play   F1: help"
                                   : "F1: help   F2: panels   F5: review",
                   review_.shown() ? PanelWidth() : 0);
      review_.tools().Draw(*session_, window_.placement());
      if (review_.shown()) review_.Draw(*session_, PanelWidth());
      if (help_shown_) DrawHelp();
      if (panels_.shown()) chosen = panels_.Draw(*session_, PanelWidth());
    });
    window_.Present();
    session_->NoteDrawn();
    if (chosen && chosen != session_->scene().name()) Switch(*chosen);
  }

  const Client& client_;
  const ViewerOptions options_;
  Window& window_;
  Gui gui_;
  const Notify notify_ = [this](const std::string& text) {
    fmt::print(stderr, "{}\n", text);
    notice_ = text;
    notice_until_ = Clock::now() + kNoticeTime;
  };
  std::optional<Session> session_;
  Panels panels_{client_, worker_, notify_};
  ReviewPanel review_{worker_, notify_, options_.author, options_.subtree};
  // Its jobs use the panels, so it stops first.
  Worker worker_{Window::Wake};

  std::string notice_;
  Clock::time_point notice_until_;
  std::string shown_text_;
  int draws_due_ = kDrawsToSettle;
  bool overlay_shown_;
  bool help_shown_ = false;
  bool quit_ = false;
};

}  // namespace

absl::Status RunViewer(const Client& client, const RemoteScene& scene,
                       const ViewerOptions& options) {
  // First, so that a bad size or camera is refused before a window appears.
  absl::StatusOr<View> view = scene.OpenView(options.view);
  if (!view.ok()) return view.status();
  const auto window = Window::Open({options.view.shot.width, options.view.shot.height});
  if (!window.ok()) return window.status();
  return Viewer(client, scene, *std::move(view), **window, options).Run();
}

}  // namespace scenecast::viewer
