#include "server/stream/view.h"

#include "server/scene/field_rules.h"
#include "server/stream/frame_info.h"
#include "wire/digest.h"
#include "wire/errors.h"

namespace scenecast::stream {
namespace {

constexpr auto kHangUpAfter = std::chrono::seconds(2);
// After this many pictures that were too coarse, a frame is drawn exactly.
constexpr int kMostRejected = 2;

uint32_t Microseconds(Seconds time) {
  return std::chrono::duration_cast<std::chrono::microseconds>(time).count();
}

}  // namespace

absl::StatusOr<std::unique_ptr<View>> View::Open(std::shared_ptr<scene::Scene> scene,
                                                 const v1::OpenView& request,
                                                 ViewServices& services, ViewClient client) {
  auto view = std::make_unique<View>(std::move(scene), services, std::move(client));
  RETURN_IF_ERROR(view->Start(request));
  return view;
}

View::View(std::shared_ptr<scene::Scene> scene, ViewServices& services, ViewClient client)
    : scene_(std::move(scene)), services_(services), client_(std::move(client)) {}

absl::Status View::Start(const v1::OpenView& request) {
  RETURN_IF_ERROR(CheckLimit(scene_->services().limits, &Limits::max_views, ++services_.open_views,
                             "open views"));
  RETURN_IF_ERROR(scene::CheckNoUnknownFields(request));
  if (request.name().size() > 256)
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "name", "must have at most 256 bytes");
  viewer_ = request.client_key().empty()
                ? wire::RandomHex(8)
                : wire::DigestOf(client_.name + '\0' + request.client_key()).substr(0, 16);
  RETURN_IF_ERROR(client_.check_shot(request.shot()));
  ASSIGN_OR_RETURN(const std::string encoder, Configure(request));
  RETURN_IF_ERROR(camera_input_.Take(request, config_.shot));
  pacer_.Configure(config_, /*keyframe=*/true, SteadyNow());
  subscription_ = scene_->Observe([this](const auto& event) { OnSceneChange(event); });
  ticker_.Wake();
  // It may have closed before we were listening.
  RETURN_IF_ERROR(scene_->status());

  input_.emplace(scene_, services_.render_thread,
                 scene::Viewer{viewer_, client_.name.empty() ? request.name() : client_.name},
                 client_.edits);
  v1::ViewEvent event;
  event.mutable_opened()->set_viewer(viewer_);
  event.mutable_opened()->set_codec(config_.delivery.codec);
  event.mutable_opened()->set_encoder(encoder);
  Send(event);
  thread_ = std::thread([this] { Serve(); });
  return absl::OkStatus();
}

absl::StatusOr<std::string> View::Configure(const v1::OpenView& request) {
  v1::ViewUpdate first;
  *first.mutable_shot() = request.shot();
  *first.mutable_stream() = request.stream();
  *first.mutable_min_position() = request.min_position();
  std::vector<v1::Codec> codecs = services_.encoders.codecs();
  ASSIGN_OR_RETURN(config_, Updated({}, first, *scene_, codecs, request.resume()));
  while (true) {
    absl::StatusOr<std::string> name = encoder_.Open(config_.encoder_settings());
    if (name.ok()) return name;
    std::erase(codecs, config_.delivery.codec);
    absl::StatusOr<ViewConfig> next = Updated({}, first, *scene_, codecs, request.resume());
    if (!next.ok()) return name;
    config_ = *std::move(next);
  }
}

View::~View() {
  subscription_ = nullptr;
  {
    std::unique_lock lock(mutex_);
    closing_ = true;
    wake_.notify_all();
    wake_.wait(lock, [&] { return !rendering_; });
  }
  if (thread_.joinable()) thread_.join();
  --services_.open_views;
}

void View::Update(const v1::ViewUpdate& update) {
  absl::Status allowed = client_.check_shot(update.shot());
  if (update.input_sequence() <= last_input_) {
    allowed = wire::FieldError(
        v1::REASON_OUT_OF_RANGE, "input_sequence",
        fmt::format("is {}; it must be above {}", update.input_sequence(), last_input_));
  }
  absl::StatusOr<ViewConfig> config =
      allowed.ok() ? Updated(config_, update, *scene_, services_.encoders.codecs()) : allowed;
  last_input_ = std::max(last_input_, update.input_sequence());
  std::unique_lock lock(mutex_);
  if (config.ok()) {
    if (const absl::Status taken = camera_input_.Take(update, config->shot); !taken.ok())
      config = taken;
  }
  if (!config.ok()) {
    lock.unlock();
    return Reject(update.input_sequence(), config.status());
  }
  config_ = *std::move(config);
  if (update.has_input()) pacer_.CameraMoved();
  pacer_.Configure(config_, update.keyframe(), SteadyNow());
  asked_at_ = scene_->position();
  tick_at_rest_ = asked_at_.tick;
  Advance();
}

void View::Reject(uint64_t input_sequence, const absl::Status& cause) {
  v1::ViewEvent event;
  event.mutable_rejected()->set_input_sequence(input_sequence);
  *event.mutable_rejected()->mutable_error() = wire::ToError(cause);
  Send(event);
}

void View::TakeInput(const v1::Input& input) {
  const absl::StatusOr<std::optional<v1::Touch>> touch = input_->Take(input);
  if (!touch.ok()) return Reject(0, touch.status());
  if (!*touch) return;
  v1::ViewEvent event;
  *event.mutable_touched() = **touch;
  Send(event);
}

void View::Pick(const v1::Pick& pick) {
  v1::ViewEvent event;
  *event.mutable_picked() = input_->Pick(pick);
  Send(event);
}

void View::Acknowledge(uint64_t number) {
  const std::lock_guard lock(mutex_);
  pacer_.Acknowledge(number);
  Advance();
}

void View::Received(uint64_t number) {
  const std::lock_guard lock(mutex_);
  if (const auto trip = pacer_.Received(number, SteadyNow())) services_.timings.delivery.Add(*trip);
  Advance();
}

absl::Status View::status() {
  const std::lock_guard lock(mutex_);
  return ended_;
}

void View::OnSceneChange(const absl::StatusOr<scene::Position>& event) {
  const std::lock_guard lock(mutex_);
  if (event.ok()) {
    ticker_.Wake();
    pacer_.SceneChanged(*event);
    Advance();
  } else {
    ended_.Update(event.status());
    wake_.notify_all();
  }
}

void View::Advance() {
  if (closing_ || !ended_.ok()) return;
  const scene::Position position = scene_->position();
  const Pacer::Decision decision = pacer_.Decide(position, SteadyNow());
  if (decision.action == Pacer::Action::kRender || decision.action == Pacer::Action::kSettle) {
    rendering_ = true;
    asked_at_ = position;
    tick_at_rest_ = pacer_.Needed(position).tick;
    PostRender(decision.action);
  } else if (decision.action != Pacer::Action::kWait) {
    mailbox_ = {pacer_.Bind(decision.action, SteadyNow()), last_picture_};
  }
  if (std::exchange(alarm_, decision.until) != decision.until || mailbox_) wake_.notify_all();
}

void View::PostRender(Pacer::Action action) {
  services_.render_thread.Post(share_, scene_->name(), [this, action](render::Renderer& renderer) {
    return Render(renderer, action);
  });
}

bool View::BindFrame(Pacer::Action action) {
  if (const ViewConfig& config = pacer_.config();
      config.check_shot_later && config.shot != checked_shot_ &&
      scene_->position().Includes(config.min_position)) {
    checked_shot_ = config.shot;
    ended_.Update(
        scene::CheckShotAgainst(*config.shot, scene_->lookup(), scene_->services().assets));
  }
  // An update that came while this job waited may ask for a position that is still to come.
  if (!unfinished_ && !pacer_.config().delivery.paused &&
      scene_->position().Includes(pacer_.config().min_position)) {
    unfinished_ = {pacer_.Bind(action, SteadyNow())};
    camera_input_.Steer(rig_,
                        Seconds(SteadyNow() - std::exchange(steered_at_, SteadyNow())).count());
  }
  return !closing_ && ended_.ok() && unfinished_;
}

render::RenderOptions View::OptionsOfFrame() {
  const Delivery& delivery = unfinished_->frame.config.delivery;
  render::RenderOptions options{.progress = &unfinished_->progress,
                                .view = share_,
                                .afresh = unfinished_->frame.afresh,
                                .behind = pacer_.behind(),
                                .video = encode::IsVideo(delivery.codec),
                                .rig = rig_ ? &*rig_ : nullptr,
                                .viewer = viewer_};
  if (delivery.reducible && unfinished_->rejected < kMostRejected) {
    options.frame_time = std::max<Seconds>(
        std::chrono::microseconds(scene_->services().limits.target_frame_microseconds),
        Seconds(1 / delivery.max_fps));
  }
  return options;
}

RenderThread::Started View::Render(render::Renderer& renderer, Pacer::Action action) {
  std::unique_lock lock(mutex_);
  if (!BindFrame(action)) {
    pacer_.Abandoned();
    rendering_ = false;
    wake_.notify_all();
    return {};
  }
  const ViewConfig& config = unfinished_->frame.config;
  const scene::Position& least = config.min_position;
  const scene::Position needed{0, std::max(asked_at_.revision, least.revision),
                               std::max(asked_at_.tick, least.tick)};
  const uint64_t tick_at_rest = std::max(tick_at_rest_, least.tick);
  const render::RenderOptions options = OptionsOfFrame();
  // Another view's reduced picture will do only if this one is in motion too.
  render::RenderOptions shared = options;
  if (last_picture_ == nullptr ||
      (last_shot_ == config.shot && !last_picture_->picture->moving && !options.behind))
    shared.frame_time.reset();
  lock.unlock();

  SharedPictures& pictures = services_.pictures;
  if (auto found = pictures.Find(*scene_, *config.shot, needed, tick_at_rest, shared);
      found.drawn != nullptr) {
    ++services_.frames_shared;
    return {found.pending, [this, action, drawn = found.drawn](const absl::Status& status) {
              return Finish(status, drawn, action);
            }};
  }
  const auto own = pictures.Draw(renderer, scene_, config.shot, options);
  if (!own.ok() || own->drawn == nullptr) {
    return {nullptr, [this, action, status = own.status()](const absl::Status& /*none*/) {
              return Finish(status, nullptr, action);
            }};
  }
  return {
      own->pending, [this, action, own = *own](const absl::Status& status) {
        own.drawn->failed = !status.ok();
        own.drawn->render_time = own.pending->time();
        services_.timings.render.Add(std::chrono::round<Instant::duration>(own.drawn->render_time));
        return Finish(status, own.drawn, action);
      }};
}

Seconds View::Finish(const absl::Status& status, const std::shared_ptr<const Drawn>& drawn,
                     Pacer::Action action) {
  const std::lock_guard lock(mutex_);
  if (!status.ok() && (!IsRenderFailure(status) || std::exchange(unfinished_->failed, true)))
    ended_.Update(status);
  if (!status.ok() || drawn == nullptr) {
    PostRender(action);
    return Seconds(0);
  }
  const render::Picture& picture = *drawn->picture;
  if (picture.too_coarse) {
    ++unfinished_->rejected;
    PostRender(action);
    return drawn->render_time;
  }
  const uint64_t revision = picture.position.revision;
  if (last_picture_ != nullptr && revision > last_picture_->picture->position.revision)
    services_.revisions_skipped += revision - last_picture_->picture->position.revision - 1;
  pacer_.Rendered(picture.position,
                  {picture.moving, picture.unsettled, picture.reduced, !picture.nv12.empty()});
  if (rig_ && rig_->moving()) pacer_.CameraMoved();
  last_picture_ = drawn;
  last_shot_ = unfinished_->frame.config.shot;
  mailbox_ = {std::exchange(unfinished_, std::nullopt)->frame, drawn, drawn->render_time};
  rendering_ = false;
  wake_.notify_all();
  return drawn->render_time;
}

void View::Serve() {
  std::unique_lock lock(mutex_);
  while (!closing_ && ended_.ok()) {
    Advance();
    if (mailbox_) {
      const Ready ready = *std::exchange(mailbox_, std::nullopt);
      const uint64_t number = pacer_.Taken();
      Advance();
      lock.unlock();
      const absl::Status sent = EncodeAndSend(ready, number);
      lock.lock();
      ended_.Update(sent);
    } else if (const std::optional<Instant> alarm = alarm_) {
      wake_.wait_until(lock, *alarm);
    } else {
      wake_.wait(lock);
    }
  }
  if (closing_) return;
  v1::ViewEvent event;
  *event.mutable_ended() = wire::ToError(ended_);
  lock.unlock();
  Send(event);
  lock.lock();
  if (!wake_.wait_for(lock, kHangUpAfter, [&] { return closing_; })) client_.hang_up();
}

absl::Status View::EncodeAndSend(const Ready& ready, uint64_t number) {
  const Instant start = SteadyNow();
  const ViewConfig& config = ready.frame.config;
  const render::Picture& picture = *ready.drawn->picture;
  ASSIGN_OR_RETURN(const encode::StreamEncoder::Result encoded,
                   encoder_.Encode({picture.color, picture.nv12}, ready.drawn->packets,
                                   config.encoder_settings(), ready.frame.options));
  const encode::Packet& packet = *encoded.packet;
  const Instant end = SteadyNow();
  {
    const std::lock_guard lock(mutex_);
    pacer_.Encoded(packet.data.size(), end);
  }
  input_->NoteFrame(number, *ready.drawn);
  if (encoded.shared) {
    ++services_.packets_shared;
  } else {
    services_.timings.encode.Add(end - start);
  }
  ++services_.frames_sent;
  services_.bytes_sent += packet.data.size();

  v1::ViewEvent event;
  v1::Frame& frame = *event.mutable_frame();
  *frame.mutable_info() = FrameInfoOf(picture, *ready.drawn->shot, config.delivery.codec);
  frame.set_input_sequence(config.input_sequence);
  frame.set_keyframe(packet.keyframe);
  frame.set_sharpened(ready.frame.options.sharp);
  frame.set_reduced(picture.reduced);
  frame.set_render_microseconds(Microseconds(ready.render_time));
  frame.set_encode_microseconds(Microseconds(end - start));
  // No other event may come between the pieces of a frame.
  const std::lock_guard lock(send_mutex_);
  for (size_t offset = 0; offset < packet.data.size(); offset += wire::kChunkBytes) {
    frame.set_number(number);
    frame.mutable_data()->assign(packet.data, offset, wire::kChunkBytes);
    frame.set_more(offset + wire::kChunkBytes < packet.data.size());
    if (!client_.send(event)) return absl::CancelledError("the client went away");
    frame.Clear();
  }
  return absl::OkStatus();
}

bool View::Send(const v1::ViewEvent& event) {
  const std::lock_guard lock(send_mutex_);
  return client_.send(event);
}

}  // namespace scenecast::stream
