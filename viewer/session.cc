#include "viewer/session.h"

#include <fmt/core.h>
#include <scenecast/color.h>
#include <scenecast/errors.h>
#include <scenecast/review.h>

#include "viewer/heads_up.h"
#include "viewer/subject.h"

namespace scenecast::viewer {
namespace {

// To the point that a camera with no controller would orbit, in metres.
constexpr double kUnknownDistance = 10;

}  // namespace

Session::Session(const Client& client, RemoteScene scene, View view, const ViewOptions& options,
                 Controller limits, Window& window, Notify notify)
    : choices{.quality = options.shot.quality,
              .muted = !options.stream.audio,
              .first_viewpoint = options.shot.saved_viewpoint},
      scene_(std::move(scene)),
      window_(window),
      notify_(std::move(notify)),
      home_(options.shot),
      limits_(std::move(limits)),
      max_side_(static_cast<double>(client.info().limits.at("max_video_side"))),
      shot_(options.shot),
      stream_(options.stream),
      presence_(scene_.Join()),
      feed_(std::move(view), Window::Wake) {
  SDL_SetWindowTitle(window.sdl(), (scene_.name() + " - Scenecast").c_str());
  // Gives the overlay a latency from the start.
  Send({});
}

void Session::Take(Input input, bool editing) {
  if (frame_number_ == 0 || reconnecting_) return;
  auto* pointer = std::get_if<PointerInput>(&input.kind);
  if (pointer != nullptr) {
    pointer->frame = frame_number_;
    if (!others_.empty() && pointer->phase == PointerPhase::kMove && steering_.idle())
      Pick("pointer", *pointer->pixel, /*snap=*/false, [this](const Hit& hit) {
        pointer_ = hit.point ? std::optional(*hit.point) : std::nullopt;
      });
    if (pointer->phase == PointerPhase::kDown && (SDL_GetModState() & KMOD_CTRL) != 0)
      pointer->drag = DragMode::kCamera;
    if (pointer->phase == PointerPhase::kDown && (SDL_GetModState() & KMOD_SHIFT) != 0)
      pointer->drag = DragMode::kNone;
    if (pointer->phase == PointerPhase::kUp && editing && pointer->button == 0 &&
        steering_.IsClicking(pointer->id))
      pointer->phase = PointerPhase::kCancel;
  }
  if (!info_.seat) steering_.Take(input, {info_.width, info_.height}, choices.fly);
  feed_.view().Send(input).IgnoreError();
}

absl::StatusOr<bool> Session::Update() {
  const bool picked = picker_.RunSequels();
  Follow();
  SendChanges();
  FrameFeed::Delivery delivery = feed_.Take();
  if (delivery.ended) return delivery.problem;
  if (!delivery.problem.ok()) notify_(std::string(delivery.problem.message()));
  bytes_received_ += delivery.bytes;
  if (delivery.frame) {
    const Packet& packet = delivery.frame->packet();
    const Clock::time_point now = Clock::now();
    held_.Add({packet, std::move(delivery.image), now},
              stream_.audio ? now + speaker_.HoldOf(packet.info, draw_time_) : now);
  }
  std::optional<ReadyFrame> due = held_.TakeDue(Clock::now());
  if (due) Show(*due);
  if (const bool now = feed_.view().reconnecting(); std::exchange(reconnecting_, now) != now) {
    notify_(reconnecting_ ? "reconnecting" : "connected again");
    steering_ = {};
  }
  Announce();
  return LookAround() || due.has_value() || picked;
}

void Session::NoteDrawn() {
  const std::optional<Clock::duration> held = std::exchange(undrawn_hold_, std::nullopt);
  if (!held) return;
  draw_time_ += (Clock::now() - shown_at_ - draw_time_) / 8;
  speaker_.NoteFrame(info_, *held);
}

void Session::SendChanges() {
  for (absl::StatusOr<Touch> touch;
       (touch = feed_.view().NextTouch(std::chrono::milliseconds(0))).ok();)
    steering_.Answer(*touch);
  const double seconds =
      std::chrono::duration<double>(Clock::now() - std::exchange(last_update_, Clock::now()))
          .count();
  ViewChange change{.input = steering_.TakeCameraInput(std::min(seconds, 0.05))};
  if (change.input) choices.following = 0;
  if (flight_ && !change.input) change.input = {.fly_to = flight_};
  flight_.reset();
  if (change.input && !TakeCamera()) change.input.reset();
  if (const ControllerMode mode = choices.fly ? ControllerMode::kFly : ControllerMode::kOrbit;
      controller_ && controller_->mode != mode) {
    controller_->mode = mode;
    controller_->start = pose_;
  }
  if (Shot shot = CurrentShot(); shot != shot_) change.shot = shot_ = std::move(shot);
  if (stream_.paused.value_or(false) != choices.paused ||
      stream_.audio.has_value() == choices.muted) {
    stream_.paused = choices.paused;
    stream_.audio = choices.muted ? std::nullopt : std::optional(AudioSettings());
    change.stream = stream_;
  }
  if (change.shot || change.input || change.stream) Send(change);
}

// The view follows the scene's camera until the user first moves it.
bool Session::TakeCamera() {
  if (controller_ || reconnecting_) return controller_.has_value();
  Shot probe = home_;
  probe.width = std::clamp(shot_.width * 45 / shot_.height, 1U, 1024U);
  probe.height = 45;
  const absl::StatusOr<Still> still = scene_.Render(
      {.shot = probe, .codec = Codec::kRaw, .depth = true, .timeout = std::chrono::seconds(5)});
  // The pixels role gets no depth, and orbits the middle of the scene.
  if (!still.ok() && !absl::IsPermissionDenied(still.status())) {
    notify_(std::string(still.status().message()));
    return false;
  }
  const std::optional<double> depth = still.ok() ? SubjectDepth(*still) : std::nullopt;
  controller_ = limits_;
  controller_->distance = depth;
  controller_->move_speed = std::min(depth.value_or(10) / 2, 1e9);
  return true;
}

void Session::ReturnToCamera() {
  controller_.reset();
  steering_.ForgetMoves();
  // At once, so that a drag that follows starts from there.
  SendChanges();
  pose_.reset();
  returned_at_ = last_sequence_;
}

void Session::Fly(const FlyTo& flight) {
  choices.following = 0;
  flight_ = flight;
}

void Session::Focus() {
  picker_.Post("focus", [this, name = choices.selected, shot = shot_]() -> Worker::Sequel {
    const absl::StatusOr<WorldBounds> bounds = scene_.GetBounds(name, {.shot = shot});
    return [this, bounds] {
      if (!bounds.ok()) return notify_(std::string(bounds.status().message()));
      if (const std::optional<FlyTo> flight = FlightTo(*bounds)) Fly(*flight);
    };
  });
}

void Session::Pick(const std::string& name, const glm::dvec2& pixel, bool snap,
                   std::function<void(const Hit&)> take) {
  picker_.Post(
      name, [this, frame = frame_number_, pixel, snap, take = std::move(take)]() -> Worker::Sequel {
        View& view = feed_.view();
        return [take,
                hit = (snap ? view.Snap(frame, pixel) : view.Pick(frame, pixel)).value_or(Hit())] {
          take(hit);
        };
      });
}

ControllerPose Session::Pose() {
  if (pose_) return *pose_;
  TakeCamera();
  const glm::dmat4& camera = info_.world_from_camera;
  return {glm::dvec3(camera[3]), glm::quat_cast(camera),
          controller_.value_or(Controller()).distance.value_or(kUnknownDistance)};
}

void Session::Follow() {
  const auto leader = std::ranges::find(others_, choices.following, &Member::client);
  if (leader == others_.end() || !leader->awareness || !leader->awareness->pose) {
    followed_.reset();
  } else if (std::exchange(followed_, leader->awareness->pose) != leader->awareness->pose) {
    flight_ = FlightTo(*followed_, 0);
  }
}

void Session::Announce() {
  if (!presence_.ok() || frame_number_ == 0) return;
  const glm::dmat4& camera = info_.world_from_camera;
  Awareness awareness{info_.controller.value_or(
      ControllerPose{glm::dvec3(camera[3]), glm::quat_cast(camera), kUnknownDistance})};
  if (pointer_) awareness.pointer = *pointer_;
  if (!choices.selected.empty()) awareness.selection = {choices.selected};
  if (std::exchange(announced_, awareness) != awareness) presence_->SetAwareness(awareness);
}

Shot Session::CurrentShot() const {
  Shot shot = WithViewpoint(home_, choices.look);
  const glm::dvec2 size = window_.pixels();
  const glm::uvec2 allowed =
      glm::max(glm::round(size * std::min(1.0, max_side_ / std::max(size.x, size.y))), 1.0);
  shot.width = allowed.x;
  shot.height = allowed.y;
  shot.saved_viewpoint = choices.first_viewpoint;
  shot.controller = controller_;
  shot.quality = choices.quality;
  shot.show_colliders = choices.colliders;
  shot.show_notes = choices.notes && reads();
  for (const Member& member : others_) {
    for (const std::string& name : member.awareness.value_or(Awareness()).selection)
      shot.nodes[name].highlight = ColorOf(member);
  }
  if (!choices.selected.empty()) shot.nodes[choices.selected].highlight = Rgb(0xffa020);
  return shot;
}

void Session::Send(const ViewChange& change) {
  last_input_ = Clock::now();
  if (const auto sequence = feed_.view().Update(change); sequence.ok())
    meter_.NoteInput(last_sequence_ = *sequence, last_input_);
}

void Session::Show(ReadyFrame& frame) {
  const Packet& packet = frame.packet;
  const Clock::time_point now = Clock::now();
  meter_.NoteFrame(packet.input_sequence, std::exchange(bytes_received_, 0), now);
  const FrameInfo earlier = std::exchange(info_, packet.info);
  frame_number_ = packet.number;
  if (packet.input_sequence >= returned_at_) pose_ = info_.controller;
  // While others move the scene, an empty update now and then keeps the latency current.
  if (earlier.position.revision != info_.position.revision &&
      now - last_input_ > std::chrono::seconds(1))
    Send({});
  if (info_.seat && !earlier.seat) {
    controller_.reset();
    steering_ = {};
  }
  if (const glm::dmat4& camera = info_.world_from_camera;
      presence_.ok() && (camera != earlier.world_from_camera || earlier.width == 0))
    presence_->SetCamera({.position = glm::dvec3(camera[3]),
                          .rotation = glm::quat_cast(camera),
                          .lens = info_.lens});
  image_ = std::move(frame.image);
  window_.SetImage(image_);
  undrawn_hold_ = now - frame.since;
  shown_at_ = now;
}

bool Session::LookAround() {
  std::vector<Member> others;
  if (presence_.ok() && choices.others && !info_.seat) others = presence_->roster().members;
  std::erase_if(others, [&](const Member& member) {
    return !member.camera || member.client == presence_->client();
  });
  return std::exchange(others_, others) != others;
}

void Session::SaveScreenshot() const {
  if (image_.rgba.empty()) return;
  std::string path;
  std::error_code ignored;
  for (int i = 1; path.empty() || std::filesystem::exists(path, ignored); ++i)
    path = fmt::format("{}-{}.png", scene_.name(), i);
  const absl::Status saved = image_.SavePng(path);
  notify_(saved.ok() ? "saved " + path : std::string(saved.message()));
}

std::string Session::Figures() {
  const Meter::Reading reading = meter_.Read(Clock::now());
  return fmt::format(
      "{:.0f} fps   {} ms   {:.2f} Mbit/s   revision {}{}", reading.frames_per_second,
      reading.latency_ms ? fmt::format("{:.0f}", *reading.latency_ms) : "-",
      reading.bits_per_second / 1e6, info_.position.revision, choices.paused ? "   paused" : "");
}

}  // namespace scenecast::viewer
