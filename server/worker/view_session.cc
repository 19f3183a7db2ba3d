#include "server/worker/view_session.h"

#include "server/model/scene_clock.h"
#include "server/worker/frame_info.h"
#include "wire/protocol/pieces.h"
#include "wire/status/status_macros.h"

namespace scenecast::worker {
namespace {

// After this many pictures that were too coarse, a frame is drawn exactly.
constexpr int kMostRejected = 2;
// In seconds, of a controller between two frames.
constexpr double kLongestStep = 0.5;

void Describe(const Drawn& drawn, v1::Codec codec, ipc::DrawnFrame& frame) {
  const render::Picture& picture = *drawn.picture;
  *frame.mutable_info() = FrameInfoOf(picture, *drawn.shot, codec);
  frame.set_moving(picture.moving);
  frame.set_unsettled(picture.unsettled);
  frame.set_reduced(picture.reduced);
  frame.set_nv12(!picture.nv12.empty());
  frame.set_moment(picture.moment);
  frame.set_cameras(ipc::PackCameras(picture.viewpoints));
  if (picture.controller) frame.set_controller(ipc::Pack(*picture.controller));
  for (const overlay::Button& button : picture.buttons) {
    ipc::DrawnFrame::Button& written = *frame.add_buttons();
    written.set_name(button.name);
    written.set_x(button.corner.x);
    written.set_y(button.corner.y);
    written.set_width(button.size.width);
    written.set_height(button.size.height);
  }
}

}  // namespace

void ViewSession::OpenEncoder(const ipc::Job& request) {
  PostToEncoder([this, request] {
    const absl::StatusOr<std::string> name =
        encoder_.Open(ipc::Unpack<encode::EncoderSettings>(request.open_encoder()).value());
    if (!name.ok()) return services_.replies.End(request.id(), name.status());
    ipc::Reply reply;
    reply.set_job(request.id());
    reply.set_last(true);
    reply.set_encoder(*name);
    services_.replies.Send(std::move(reply));
  });
}

void ViewSession::StartFrame(Job job) {
  if (job.request.has_shot()) shot_ = job.shot;
  job.shot = shot_;
  const ipc::FrameOrder order = ipc::Unpack<ipc::FrameOrder>(job.request.frame().order()).value();
  const auto frame = std::make_shared<Frame>(Frame{std::move(job), order});
  services_.render_thread.Post(
      [self = shared_from_this(), frame](render::Renderer& renderer) -> RenderThread::Started {
        if (frame->order.reuse && self->last_picture_ != nullptr) {
          self->Finish(renderer, frame, self->last_picture_, /*shared=*/false);
        } else if (const absl::Status steered = self->Steer(*frame); !steered.ok()) {
          self->Finish(renderer, frame, steered, /*shared=*/false);
        } else {
          return self->Attempt(renderer, frame);
        }
        return {};
      });
}

absl::Status ViewSession::Steer(const Frame& frame) {
  if (const ipc::DrawFrame& wanted = frame.job.request.frame(); wanted.has_restart()) {
    scene::Shot first;
    ASSIGN_OR_RETURN(first.controller, scene::CompileController(wanted.restart().controller()));
    controller_.emplace(std::make_shared<const scene::Shot>(std::move(first)),
                        ipc::Unpack<scene::ControllerPose>(wanted.restart().reached()));
  }
  if (!frame.job.shot->controller) controller_.reset();
  if (!controller_) return absl::OkStatus();
  // A camera at rest has no time to make up, and one that was held up makes up little.
  controller_->Elapse(std::min(frame.order.seconds_since_last, controller_->moving()
                                                                   ? kLongestStep
                                                                   : 1.0 / scene::kTicksPerSecond));
  controller_->Configure(frame.job.shot);
  if (frame.order.gesture) controller_->Feed(*frame.order.gesture);
  return absl::OkStatus();
}

void ViewSession::PostAttempt(const FrameRef& frame) {
  services_.render_thread.Post([self = shared_from_this(), frame](render::Renderer& renderer) {
    return self->Attempt(renderer, frame);
  });
}

render::RenderOptions ViewSession::OptionsOf(Frame& frame) {
  return {.channels = frame.job.request.frame().channels(),
          .progress = &frame.progress,
          .view = key_,
          .afresh = frame.order.afresh,
          .frame_time = frame.rejected < kMostRejected ? frame.order.frame_time : std::nullopt,
          .behind = frame.order.behind,
          .video = encode::IsVideo(frame.order.encoder.codec),
          .viewer = frame.job.request.frame().viewer(),
          .flow_origin = last_picture_ == nullptr ? nullptr : last_picture_->picture->flow_origin};
}

RenderThread::Started ViewSession::Attempt(render::Renderer& renderer, const FrameRef& frame) {
  const Job& job = frame->job;
  const render::RenderOptions options = OptionsOf(*frame);
  // Another view's reduced picture will do only if this one is in motion too.
  render::RenderOptions alike = options;
  if (last_picture_ == nullptr ||
      (last_shot_ == job.shot && !last_picture_->picture->moving && !options.behind))
    alike.frame_time.reset();
  absl::StatusOr<SharedPictures::Found> found = services_.pictures.Find(
      *job.scene, *job.shot, frame->order.needed, frame->order.tick_at_rest, alike);
  const bool shared = found->drawn != nullptr;
  if (!shared)
    found = services_.pictures.Draw(renderer, job.scene, job.shot, options,
                                    controller_ ? &*controller_ : nullptr);
  return {found.ok() ? found->pending : nullptr,
          [self = shared_from_this(), &renderer, frame, found, shared] {
            if (!found.ok()) return self->Finish(renderer, frame, found.status(), shared);
            if (found->pending != nullptr) found->drawn->render_time = found->pending->time();
            self->Finish(renderer, frame, found->drawn, shared);
          }};
}

void ViewSession::Finish(const render::Renderer& renderer, const FrameRef& frame,
                         const absl::StatusOr<std::shared_ptr<Drawn>>& drawn, bool shared) {
  const uint64_t job = frame->job.request.id();
  if (!drawn.ok()) return services_.replies.End(job, drawn.status());
  if (*drawn == nullptr || (*drawn)->picture->too_coarse) {
    frame->rejected += *drawn == nullptr ? 0 : 1;
    return PostAttempt(frame);
  }
  const bool reused = frame->order.reuse && last_picture_ != nullptr;
  last_picture_ = *drawn;
  last_shot_ = frame->job.shot;
  ipc::Reply reply = DrawnReply(job, renderer, reused ? Seconds(0) : last_picture_->render_time);
  Describe(*last_picture_, frame->order.encoder.codec, *reply.mutable_frame());
  reply.mutable_frame()->set_controller_moving(controller_ && controller_->moving());
  reply.mutable_frame()->set_shared(shared);
  services_.replies.Send(std::move(reply));
  PostToEncoder(
      [this, job, order = frame->order, picture = last_picture_] { Encode(job, order, *picture); });
}

void ViewSession::Encode(uint64_t job, const ipc::FrameOrder& order, const Drawn& drawn) {
  const Instant start = SteadyNow();
  const absl::StatusOr<encode::StreamEncoder::Result> encoded = encoder_.Encode(
      {drawn.picture->color, drawn.picture->nv12}, drawn.packets, order.encoder, order.options);
  if (!encoded.ok()) return services_.replies.End(job, encoded.status());
  if (order.with_channels)
    wire::ForEachPiece(drawn.picture->channels, [&](v1::ChannelData& piece, bool /*last*/) {
      ipc::Reply reply;
      reply.set_job(job);
      reply.mutable_channels()->Swap(&piece);
      services_.replies.Send(std::move(reply));
      return true;
    });
  ipc::Reply reply;
  reply.set_job(job);
  reply.set_last(true);
  reply.mutable_encoded()->set_keyframe(encoded->packet->keyframe);
  reply.mutable_encoded()->set_shared(encoded->shared);
  reply.mutable_encoded()->set_seconds(Seconds(SteadyNow() - start).count());
  services_.replies.Send(std::move(reply), std::as_bytes(std::span(encoded->packet->data)));
}

void ViewSession::PostToEncoder(std::function<void()> task) {
  {
    const std::lock_guard lock(mutex_);
    tasks_.push_back(std::move(task));
  }
  wake_.notify_one();
}

void ViewSession::ServeEncoder(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (wake_.wait(lock, stop, [&] { return !tasks_.empty(); })) {
    std::function<void()> task = std::move(tasks_.front());
    tasks_.pop_front();
    lock.unlock();
    std::exchange(task, nullptr)();
    lock.lock();
  }
}

}  // namespace scenecast::worker
