#include "server/worker/queries.h"

#include "server/ipc/structs.h"
#include "server/model/values.h"
#include "wire/protocol/pieces.h"

namespace scenecast::worker {
namespace {

void Pick(const Job& job, render::Renderer& renderer, ipc::Picked& picked) {
  const ipc::Pick& pick = job.request.pick();
  const std::vector<ipc::Camera> cameras = ipc::UnpackAll<ipc::Camera>(pick.lines());
  std::vector<scene::PickRay> lines;
  for (size_t i = 0; i + 1 < cameras.size(); i += 2)
    lines.push_back({ipc::ViewpointOf(cameras[i]), ipc::ViewpointOf(cameras[i + 1]),
                     pick.snaps(static_cast<int>(i / 2))});
  picked.set_at_moment(pick.has_moment() && pick.drawn_for() == job.request.view());
  // An error is the renderer's, and ends the worker.
  const std::optional<render::PickResult> result =
      renderer
          .Pick(job.scene, job.shot,
                picked.at_moment() ? std::optional(pick.moment()) : std::nullopt, lines)
          .value_or(std::nullopt);
  if (!result) return;
  *picked.mutable_position() = scene::ToProto(result->position);
  for (const scene::PickHit& pick_hit : result->pick_hits) {
    ipc::Picked::PickHit& written = *picked.add_pick_hits();
    *written.mutable_hit() = scene::HitOf(pick_hit);
    written.set_body(pick_hit.body);
    scene::Write(pick_hit.in_body, *written.mutable_in_body());
  }
}

void Measure(const Job& job, render::Renderer& renderer, v1::WorldBounds& written) {
  const auto [position, bounds] = renderer.Measure(job.scene, job.shot, job.request.measure());
  *written.mutable_position() = scene::ToProto(position);
  if (bounds.empty()) return;
  scene::Write(bounds.min, *written.mutable_min());
  scene::Write(bounds.max, *written.mutable_max());
}

void Trace(const Job& job, render::Renderer& renderer, Replies& replies) {
  const Instant start = SteadyNow();
  absl::StatusOr<v1::RayHits> hits =
      renderer.Trace(renderer.Synchronize(job.scene, job.shot), job.request.trace());
  replies.Send(DrawnReply(job.request.id(), renderer, SteadyNow() - start));
  const absl::Status status = hits.status();
  if (status.ok())
    wire::ForEachPiece(*std::move(hits), [&](v1::RayHits& piece, bool /*last*/) {
      ipc::Reply reply;
      reply.set_job(job.request.id());
      reply.mutable_ray_hits()->Swap(&piece);
      replies.Send(std::move(reply));
      return true;
    });
  replies.End(job.request.id(), status);
}

}  // namespace

void StartQuery(Job job, WorkerServices& services) {
  services.render_thread.Post(
      [job = std::move(job), &services](render::Renderer& renderer) -> RenderThread::Started {
        if (job.request.has_trace()) {
          Trace(job, renderer, services.replies);
          return {};
        }
        ipc::Reply answer;
        job.request.has_pick() ? Pick(job, renderer, *answer.mutable_picked())
                               : Measure(job, renderer, *answer.mutable_bounds());
        answer.MergeFrom(DrawnReply(job.request.id(), renderer));
        answer.set_last(true);
        return {nullptr, [answer, &services] { services.replies.Send(answer); }};
      });
}

}  // namespace scenecast::worker
