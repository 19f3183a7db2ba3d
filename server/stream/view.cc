#include "server/stream/view.h"

#include "server/ipc/structs.h"
#include "server/model/field_rules.h"
#include "server/model/values.h"
#include "server/stream/picture_memory.h"
#include "wire/protocol/digest.h"
#include "wire/protocol/pieces.h"
#include "wire/status/errors.h"

namespace scenecast::stream {
namespace {

constexpr auto kHangUpAfter = std::chrono::seconds(2);
uint32_t Microseconds(Seconds time) {
  return std::chrono::duration_cast<std::chrono::microseconds>(time).count();
}

}  // namespace

ViewServices::ViewServices(scheduler::RenderPool& pool, telemetry::Timings& timings,
                           const Limits& limits)
    : pool(pool),
      timings(timings),
      open_views(limits, &Limits::max_views, "open views"),
      memory(limits, &Limits::max_view_memory_bytes, "bytes for open views") {
  for (const int codec : pool.abilities().codecs()) codecs.push_back(static_cast<v1::Codec>(codec));
}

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
  RETURN_IF_ERROR(place_.Resize(1));
  RETURN_IF_ERROR(scene::CheckNoUnknownFields(request));
  RETURN_IF_ERROR(scene::AtMostBytes(256, "name", request.name()));
  RETURN_IF_ERROR(Admit(request.stream()));
  viewer_ = request.client_key().empty()
                ? wire::RandomHex(8)
                : wire::DigestOf(client_.name + '\0' + request.client_key()).substr(0, 16);

  ASSIGN_OR_RETURN(const std::string encoder, Configure(request));
  RETURN_IF_ERROR(camera_input_.Take(request, config_.shot));
  pacer_.Configure(config_, /*keyframe=*/true, SteadyNow());
  subscription_ = scene_->Observe([this](const auto& event) { OnSceneChange(event); });
  ticking_ = scene_->ticker().Run();
  // It may have closed before we were listening.
  RETURN_IF_ERROR(scene_->status());

  input_.emplace(scene_, jobs_,
                 scene::Viewer{viewer_, client_.name.empty() ? request.name() : client_.name},
                 client_.edits);
  input_queue_.emplace();
  v1::ViewEvent event;
  event.mutable_opened()->set_viewer(viewer_);
  event.mutable_opened()->set_codec(config_.delivery.codec);
  event.mutable_opened()->set_encoder(encoder);
  Send(event);
  audio_.Configure(config_.delivery);
  thread_ = std::thread([this] { Serve(); });
  return absl::OkStatus();
}

absl::Status View::Admit(const v1::StreamSettings& stream) const {
  if (client_.reads || !scene::WantsAny(stream.channels())) return absl::OkStatus();
  return wire::FieldError(v1::REASON_PERMISSION_DENIED, "stream.channels",
                          "is set; it needs the viewer role");
}

absl::Status View::ReserveFor(const ViewConfig& config) {
  return memory_.Resize(BytesOfView(*config.shot, config.delivery.channels, scene_->lookup()) +
                        (config.delivery.audio == nullptr ? 0 : AudioFeed::kBytes));
}

absl::StatusOr<std::string> View::Configure(const v1::OpenView& request) {
  v1::ViewUpdate first;
  *first.mutable_shot() = request.shot();
  *first.mutable_stream() = request.stream();
  *first.mutable_min_position() = request.min_position();
  std::vector<v1::Codec> codecs = services_.codecs;
  ASSIGN_OR_RETURN(config_, Updated({}, first, *scene_, codecs, request.resume()));
  RETURN_IF_ERROR(ReserveFor(config_));
  while (true) {
    ipc::Job job;
    job.set_open_encoder(ipc::Pack(config_.encoder_settings()));
    const auto answers = jobs_.Run(job);
    if (answers.ok()) return answers->front().reply.encoder();
    std::erase(codecs, config_.delivery.codec);
    absl::StatusOr<ViewConfig> next = Updated({}, first, *scene_, codecs, request.resume());
    if (!next.ok()) return answers.status();
    config_ = *std::move(next);
  }
}

View::~View() {
  input_queue_.reset();
  audio_.Stop();
  ticking_ = nullptr;
  subscription_ = nullptr;
  {
    const std::lock_guard lock(mutex_);
    closing_ = true;
  }
  wake_.notify_all();
  jobs_.Close();
  if (thread_.joinable()) thread_.join();
}

void View::Update(v1::ViewUpdate& update) {
  absl::Status allowed =
      update.has_shot() ? client_.admit_shot(*update.mutable_shot()) : absl::OkStatus();
  allowed.Update(Admit(update.stream()));
  if (update.input_sequence() <= last_input_) {
    allowed = wire::FieldError(
        v1::REASON_OUT_OF_RANGE, "input_sequence",
        fmt::format("is {}; it must be above {}", update.input_sequence(), last_input_));
  }
  absl::StatusOr<ViewConfig> config =
      allowed.ok() ? Updated(config_, update, *scene_, services_.codecs) : allowed;
  last_input_ = std::max(last_input_, update.input_sequence());
  const bool resizes =
      config.ok() && (config->shot->size != config_.shot->size || update.has_stream());
  if (resizes) {
    if (const absl::Status fits = ReserveFor(*config); !fits.ok()) config = fits;
  }
  if (config.ok() && update.has_moment()) {
    const absl::Status advanced =
        client_.advance ? client_.advance(update.moment())
                        : wire::FieldError(v1::REASON_INVALID_VALUE, "moment",
                                           "is set; it is for a view that was opened at one");
    if (!advanced.ok()) config = advanced;
  }
  std::unique_lock lock(mutex_);
  if (config.ok()) {
    if (const absl::Status taken = camera_input_.Take(update, config->shot); !taken.ok())
      config = taken;
  }
  if (!config.ok()) {
    lock.unlock();
    if (resizes) ReserveFor(config_).IgnoreError();
    return Reject(update.input_sequence(), config.status());
  }
  config_ = *std::move(config);
  audio_.Configure(config_.delivery);
  if (update.has_input()) pacer_.CameraMoved();
  asked_at_ = scene_->position();
  // The sound comes up to the frame's tick, which a still picture that is repeated would not move.
  if (config_.delivery.on_request && config_.delivery.audio != nullptr &&
      !scene_->published().ReadAudible().nodes.empty())
    config_.min_position.tick = std::max(config_.min_position.tick, asked_at_.tick);
  pacer_.Configure(config_, update.keyframe(), SteadyNow());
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
  input_queue_->Post([this, input] {
    const absl::StatusOr<std::optional<v1::Touch>> touch = input_->Take(input);
    if (!touch.ok()) return Reject(0, touch.status());
    if (!*touch) return;
    v1::ViewEvent event;
    *event.mutable_touched() = **touch;
    Send(event);
  });
}

void View::Pick(const v1::Pick& pick) {
  v1::Pick named = pick;
  if (pick.frame() == 0) named.set_frame(input_->latest_frame());
  input_queue_->Post([this, named] {
    v1::ViewEvent event;
    *event.mutable_picked() = input_->Pick(named);
    Send(event);
  });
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
  {
    const std::lock_guard lock(mutex_);
    ended_.Update(event.status());
    if (event.ok()) change_ = *event;
  }
  audio_.Wake();
  wake_.notify_all();
}

void View::Advance() {
  if (closing_ || !ended_.ok()) return;
  if (const auto change = std::exchange(change_, std::nullopt)) pacer_.SceneChanged(*change);
  const scene::Position position = scene_->position();
  if (camera_input_.GoHomeIfIdle(SteadyNow())) pacer_.CameraMoved();
  const Pacer::Decision decision = pacer_.Decide(position, SteadyNow());
  if (decision.action != Pacer::Action::kWait) {
    asked_at_ = position;
    tick_at_rest_ = pacer_.Needed(position).tick;
    Post(std::make_shared<Frame>(Frame{decision.action}));
  }
  std::optional<Instant> alarm = camera_input_.home_at();
  if (decision.until) alarm = std::min(*decision.until, alarm.value_or(*decision.until));
  if (std::exchange(alarm_, alarm) != alarm) wake_.notify_all();
}

void View::Post(const FrameRef& frame) {
  const auto begin = [this, frame](ipc::Job& job) {
    const std::lock_guard lock(mutex_);
    if (Bind(*frame)) {
      WriteJob(*frame, job);
      return true;
    }
    pacer_.Abandoned();
    return false;
  };
  const auto on_reply = [this, frame](ipc::Reply& reply, std::string& attachment) {
    const std::lock_guard lock(mutex_);
    if (reply.has_frame() && frame->bound && !frame->drawn) TakeDrawn(frame, reply);
    if (reply.has_channels()) wire::AppendPiece(reply.channels(), frame->channels);
    if (reply.has_encoded()) frame->encoded = reply.encoded();
    frame->data = std::move(attachment);
  };
  const auto on_end = [this, frame](const absl::Status& status) {
    const std::lock_guard lock(mutex_);
    if (!absl::IsUnavailable(status)) {
      ended_.Update(status);
    } else if (!frame->drawn && !closing_) {
      return Post(frame);
    }
    frame->ended = true;
    wake_.notify_all();
  };
  jobs_.Post({pacer_.config().shot->size.pixels(), begin, on_reply, on_end});
}

bool View::Bind(Frame& frame) {
  const ViewConfig& config = pacer_.config();
  // An update that came while this frame waited may ask for a position that is still to come.
  const bool reached = scene_->position().Includes(config.min_position);
  if (config.check_shot_later && config.shot != checked_shot_ && reached) {
    checked_shot_ = config.shot;
    ended_.Update(
        scene::CheckShotAgainst(*config.shot, scene_->lookup(), scene_->services().assets));
  }
  if (!frame.bound && !config.delivery.paused && reached) {
    frame.bound = pacer_.Bind(frame.action, SteadyNow());
    frame.steering = camera_input_.TakeSteering();
  }
  return !closing_ && ended_.ok() && frame.bound;
}

void View::WriteJob(Frame& frame, ipc::Job& job) {
  const ViewConfig& config = frame.bound->config;
  frame.drawn_for = job.view();
  frame.channels.Clear();
  if (std::exchange(sent_to_, job.view()) != job.view()) {
    sent_shot_ = nullptr;
    camera_input_.Resume(config.shot, frame.steering);
  }
  if (std::exchange(sent_shot_, config.shot) != config.shot)
    *job.mutable_shot() = config.shot->authored;

  const scene::Position& least = config.min_position;
  const Instant now = SteadyNow();
  ipc::FrameOrder order{
      .encoder = config.encoder_settings(),
      .options = frame.bound->options,
      .reuse = frame.bound->reuse,
      .afresh = frame.bound->afresh,
      .behind = pacer_.behind(),
      .needed = {0, std::max(asked_at_.revision, least.revision),
                 std::max(asked_at_.tick, least.tick)},
      .tick_at_rest = std::max(tick_at_rest_, least.tick),
      .seconds_since_last = Seconds(now - std::exchange(steered_at_, now)).count(),
      .gesture = frame.steering.gesture,
      .with_channels = scene::WantsAny(config.delivery.channels)};
  // The last picture has the channels that were asked for then, and its own flow.
  order.reuse &= !order.with_channels;
  if (config.delivery.reducible) {
    order.frame_time = std::max<Seconds>(
        std::chrono::microseconds(scene_->services().limits.target_frame_microseconds),
        Seconds(1 / config.delivery.max_fps));
  }
  ipc::DrawFrame& wanted = *job.mutable_frame();
  wanted.set_order(ipc::Pack(order));
  wanted.set_viewer(viewer_);
  *wanted.mutable_channels() = config.delivery.channels;
  if (frame.steering.first_shot == nullptr) return;
  *wanted.mutable_restart()->mutable_controller() =
      frame.steering.first_shot->authored.controller();
  if (frame.steering.reached)
    wanted.mutable_restart()->set_reached(ipc::Pack(*frame.steering.reached));
}

void View::TakeDrawn(const FrameRef& frame, ipc::Reply& reply) {
  frame->render_time = Seconds(reply.drawn_seconds());
  const ipc::DrawnFrame& drawn = frame->drawn.emplace(std::move(*reply.mutable_frame()));
  const scene::Position position = scene::PositionOf(drawn.info().position());
  if (const auto before = std::exchange(shown_revision_, position.revision);
      before && position.revision > *before)
    services_.revisions_skipped += position.revision - *before - 1;
  services_.frames_shared += drawn.shared() ? 1 : 0;
  pacer_.Rendered(position, {drawn.moving(), drawn.unsettled(), drawn.reduced(), drawn.nv12()});
  if (const auto pose = ipc::Unpack<scene::ControllerPose>(drawn.controller()))
    camera_input_.NotePose(*pose);
  if (drawn.controller_moving()) pacer_.CameraMoved();
  mailbox_ = frame;
  wake_.notify_all();
}

void View::Serve() {
  std::unique_lock lock(mutex_);
  const auto over = [&] { return closing_ || !ended_.ok(); };
  while (!over()) {
    Advance();
    if (const FrameRef frame = std::exchange(mailbox_, nullptr)) {
      const uint64_t number = pacer_.Taken();
      Advance();
      while (!frame->ended && !over()) {
        wake_.wait(lock);
        Advance();
      }
      if (over()) break;
      if (!frame->encoded) {
        pacer_.Lost();
        continue;
      }
      pacer_.Encoded(frame->data.size(), SteadyNow());
      lock.unlock();
      const absl::Status sent = SendFrame(*frame, number);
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
  if (!wake_.wait_for(lock, kHangUpAfter, [&] { return closing_; })) client_.hang_up(ended_);
}

absl::Status View::SendFrame(Frame& made, uint64_t number) {
  const ViewConfig& config = made.bound->config;
  const Seconds encode_time(made.encoded->seconds());
  input_->NoteFrame(number, config.shot, *made.drawn, made.drawn_for);
  if (made.encoded->shared()) {
    ++services_.packets_shared;
  } else {
    services_.timings.encode.Add(std::chrono::round<Instant::duration>(encode_time));
  }
  ++services_.frames_sent;
  services_.bytes_sent += made.data.size();

  audio_.NoteFrame(made.drawn->info(), config.shot);

  v1::Frame frame;
  frame.mutable_info()->Swap(made.drawn->mutable_info());
  if (!client_.reads && frame.info().has_lens()) frame.mutable_info()->mutable_lens()->Clear();
  frame.set_input_sequence(config.input_sequence);
  frame.set_keyframe(made.encoded->keyframe());
  frame.set_sharpened(made.bound->options.sharp);
  frame.set_reduced(made.drawn->reduced());
  frame.set_render_microseconds(Microseconds(made.render_time));
  frame.set_encode_microseconds(Microseconds(encode_time));
  frame.set_data(std::move(made.data));
  if (scene::WantsAny(config.delivery.channels)) frame.mutable_channels()->Swap(&made.channels);
  // No other event may come between the pieces of a frame.
  const std::lock_guard lock(send_mutex_);
  const bool sent = wire::ForEachPiece(std::move(frame), [&](v1::Frame& piece, bool last) {
    piece.set_number(number);
    piece.set_more(!last);
    v1::ViewEvent event;
    event.mutable_frame()->Swap(&piece);
    return client_.send(event);
  });
  return sent ? absl::OkStatus() : absl::CancelledError("the client went away");
}

bool View::Send(const v1::ViewEvent& event) {
  const std::lock_guard lock(send_mutex_);
  return !std::exchange(sent_end_, sent_end_ || event.has_ended()) && client_.send(event);
}

}  // namespace scenecast::stream
