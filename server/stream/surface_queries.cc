#include "server/stream/surface_queries.h"

#include "server/components/drawables/part_checks.h"
#include "server/components/parts/part_filter.h"
#include "server/ipc/structs.h"
#include "server/replica/ray_batch.h"
#include "server/scheduler/job_group.h"
#include "server/stream/collider_queries.h"
#include "wire/status/errors.h"
#include "wire/status/status_macros.h"

namespace scenecast::stream {
namespace {

absl::StatusOr<ipc::Reply> Ask(const std::shared_ptr<scene::Scene>& scene, const ipc::Job& job,
                               scheduler::RenderPool& pool) {
  ASSIGN_OR_RETURN(auto answers,
                   scheduler::JobGroup(pool, scene, scheduler::JobGroup::Use::kCall).Run(job));
  return std::move(answers.front().reply);
}

}  // namespace

ipc::Job PickJob(std::span<const scene::PickRay> lines) {
  ipc::Job job;
  std::string& packed = *job.mutable_pick()->mutable_lines();
  for (const scene::PickRay& line : lines) {
    packed += ipc::Pack(ipc::CameraOf(line.camera)) + ipc::Pack(ipc::CameraOf(line.ray));
    job.mutable_pick()->add_snaps(line.snap);
  }
  return job;
}

absl::StatusOr<v1::Hits> CastAtSurfaces(const std::shared_ptr<scene::Scene>& scene,
                                        const v1::CastRaysRequest& request,
                                        scheduler::RenderPool& pool) {
  ASSIGN_OR_RETURN(const std::vector<scene::PickRay> lines, PickRaysOf(request, 64));
  ASSIGN_OR_RETURN(const ipc::Reply reply, Ask(scene, PickJob(lines), pool));
  v1::Hits hits;
  *hits.mutable_position() = reply.picked().position();
  for (const ipc::Picked::PickHit& pick_hit : reply.picked().pick_hits())
    *hits.add_hits() = pick_hit.hit();
  return hits;
}

absl::StatusOr<v1::WorldBounds> GetBounds(const std::shared_ptr<scene::Scene>& scene,
                                          const v1::GetBoundsRequest& request,
                                          scheduler::RenderPool& pool) {
  const scene::Lookup lookup = scene->lookup();
  const scene::NodeOrPart target(request.node());
  if (request.has_where()) {
    ASSIGN_OR_RETURN(const scene::RecordRef node,
                     lookup.Require("node", {scene::Kind::kNode, request.node()}, "model"));
    RETURN_IF_ERROR(
        wire::InField("where", scene::CheckFilter(*scene::BodyOf(*node)->model, request.where())));
  } else if (!request.node().empty()) {
    RETURN_IF_ERROR(
        scene::RequirePlace(lookup, "node", {scene::Kind::kNode, target.node}, target.part, ""));
  }
  ipc::Job job;
  *job.mutable_measure() = request;
  if (request.has_shot()) {
    ASSIGN_OR_RETURN(const auto shot,
                     scene::CompileShot(request.shot(), &Limits::max_still_side, scene->services(),
                                        scene::Origin::kClient));
    RETURN_IF_ERROR(scene::CheckShotAgainst(*shot, lookup, scene->services().assets));
    *job.mutable_shot() = shot->authored;
    job.mutable_measure()->clear_shot();
  }
  ASSIGN_OR_RETURN(const ipc::Reply reply, Ask(scene, job, pool));
  return reply.bounds();
}

absl::Status TraceRays(const std::shared_ptr<scene::Scene>& scene, v1::TraceRaysRequest request,
                       scheduler::RenderPool& pool, MemoryBudget& memory, const StillCaller& caller,
                       const std::function<bool(const v1::RayHits&)>& send) {
  // The rays and all that may be asked of them, in the server and in the worker.
  constexpr uint64_t kBytesOfARay = 128;
  ASSIGN_OR_RETURN(const uint64_t rays, scene::CountRays(request));
  RETURN_IF_ERROR(
      CheckLimit(scene->services().limits, &Limits::max_rays, rays, "rays in the call"));
  RETURN_IF_ERROR(
      scene->published().WaitFor(scene::PositionOf(request.min_position()), caller.giving_up));
  if (const scene::NodeOrPart frame(request.frame()); !request.frame().empty())
    RETURN_IF_ERROR(scene::RequirePlace(scene->lookup(), "frame", {scene::Kind::kNode, frame.node},
                                        frame.part, ""));
  MemoryBudget::Loan loan(memory, caller.end);
  RETURN_IF_ERROR(loan.Resize(rays * kBytesOfARay));
  ipc::Job job;
  *job.mutable_trace() = std::move(request);
  // For the scheduler, a ray costs about what 16 pixels do.
  ASSIGN_OR_RETURN(
      const auto answers,
      scheduler::JobGroup(pool, scene, scheduler::JobGroup::Use::kCall).Run(job, 16 * rays + 1));
  const bool sent = std::ranges::all_of(
      answers, [&](const auto& answer) { return send(answer.reply.ray_hits()); });
  return sent ? absl::OkStatus() : absl::CancelledError("the client went away");
}

}  // namespace scenecast::stream
