#include "tests/fuzz/worker_copy.h"

#include <future>

#include <sys/socket.h>

#include "server/render/renderer.h"

namespace scenecast::fuzz {
namespace {

bool ListsEveryPixel(const v1::ChannelData& channels) {
  size_t unlisted = 0;
  for (size_t at = 0; at < channels.ids().size(); at += 4)
    unlisted += channels.ids().find_first_not_of('\0', at) < at + 4 ? 1 : 0;
  for (const v1::SeenObject& object : channels.objects()) unlisted -= object.pixels();
  return unlisted == 0;
}

}  // namespace

WorkerCopy::WorkerCopy(const std::shared_ptr<scene::Scene>& scene)
    : services_(scene->services()),
      writer_(scene, 1),
      reader_(std::make_shared<ipc::SceneReader>(services_, services_.limits)) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0) std::abort();
  near_.emplace(ends[0]);
  far_.emplace(ends[1]);
}

absl::Status WorkerCopy::CatchUp() {
  // An empty request stands for the job.
  const auto written = std::async(
      std::launch::async, [this] { return writer_.Write(*near_) && near_->Write(ipc::Request()); });
  absl::Status status;
  for (ipc::Request request; status.ok() && far_->Read(request) && request.has_update();)
    status = reader_->Take(request.update(), *far_);
  if (!status.ok()) far_->Shutdown();
  return status;
}

std::string WorkerCopy::Draw() const {
  // It is never destroyed, as the driver may have gone by then.
  static render::Renderer* const kRenderer = render::Renderer::Create({}).value().release();
  v1::Shot wanted;
  wanted.set_width(24);
  wanted.set_height(16);
  const auto shot = scene::CompileShot(wanted, &Limits::max_still_side, services_).value();
  v1::Channels channels;
  channels.set_depth(true);
  channels.set_ids(true);
  channels.set_part_ids(true);
  channels.set_instance_ids(true);
  channels.set_normals(true);
  std::string problem;
  {
    const absl::StatusOr<render::PendingRef> pending =
        kRenderer->Submit(reader_, shot, {.channels = channels});
    if (const absl::Status drawn = pending.ok() ? (*pending)->Finish() : pending.status();
        !drawn.ok()) {
      problem = drawn.ToString();
    } else if (!ListsEveryPixel((*pending)->picture()->channels)) {
      problem = "the objects do not add up to the pixels that have an ID";
    }
  }
  reader_->Close();
  kRenderer->Trim();
  return problem;
}

}  // namespace scenecast::fuzz
