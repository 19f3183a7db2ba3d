#include "server/scheduler/job_group.h"

#include "server/base/call/call_scope.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"
#include "wire/status/status_macros.h"

namespace scenecast::scheduler {
namespace {

// By its name, so that a scene's pixels stay the same after a restart.
const std::string& KindFor(const scene::Scene& scene,
                           const std::vector<ipc::Ready::Device>& devices) {
  return devices[std::stoul(wire::DigestOf(scene.name()).substr(0, 8), nullptr, 16) %
                 devices.size()]
      .name();
}

}  // namespace

JobGroup::JobGroup(RenderPool& pool, const SceneRef& scene, Use use)
    : pool_(pool),
      state_(new JobGroupState{
          scene, use == Use::kView, KindFor(*scene, pool.devices()), {CurrentCall().client}}) {}

void JobGroup::Post(Task task) { pool_.Post(std::make_shared<Job>(Job{state_, std::move(task)})); }

absl::StatusOr<std::vector<JobGroup::Answer>> JobGroup::Run(const ipc::Job& request,
                                                            uint64_t pixels) {
  struct Attempt {
    ipc::Job request;
    std::vector<Answer> answers{};
    std::promise<absl::Status> end{};
  };
  while (true) {
    // It may outlive this call.
    const auto attempt = std::make_shared<Attempt>(Attempt{request});
    std::future<absl::Status> end = attempt->end.get_future();
    Post({pixels,
          [attempt](ipc::Job& job) {
            job.MergeFrom(attempt->request);
            return true;
          },
          [attempt](ipc::Reply& reply, std::string& attachment) {
            attempt->answers.push_back({std::move(reply), std::move(attachment)});
          },
          [attempt](const absl::Status& status) { attempt->end.set_value(status); }});
    // Not CheckCancelled, which may wait for its turn.
    const CallInfo& call = CurrentCall();
    while (end.wait_for(std::chrono::milliseconds(25)) != std::future_status::ready) {
      if (call.cancelled) RETURN_IF_ERROR(call.cancelled());
    }
    const absl::Status status = end.get();
    if (absl::IsUnavailable(status)) continue;
    RETURN_IF_ERROR(status);
    if (attempt->answers.empty())
      return wire::Error(v1::REASON_RENDER_FAILED, "the render worker gave no answer");
    return std::move(attempt->answers);
  }
}

void JobGroup::Close() {
  {
    const std::lock_guard lock(state_->callback_mutex);
    if (!std::exchange(state_->listening, false)) return;
  }
  pool_.Close(*state_);
}

}  // namespace scenecast::scheduler
