#include "server/worker/worker.h"

#include <csignal>
#include <fstream>
#include <new>

#include <sys/prctl.h>
#include <sys/resource.h>

#include "server/base/telemetry/heap_bytes.h"
#include "server/base/telemetry/log.h"
#include "server/ipc/scene_reader.h"
#include "server/ipc/structs.h"
#include "server/render/filament/gl/stdout_guard.h"
#include "server/worker/queries.h"
#include "server/worker/remote_blobs.h"
#include "server/worker/still_job.h"
#include "server/worker/view_session.h"
#include "wire/status/status_macros.h"

namespace scenecast::worker {
namespace {

void BecomeExpendable() {
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  prctl(PR_SET_NAME, "scenecast-rend");
  const rlimit no_core{0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  // If the machine runs out of memory, the kernel is to kill this and not the server.
  std::ofstream("/proc/self/oom_score_adj") << 1000;
  std::set_new_handler([] { std::_Exit(ipc::kOutOfMemory); });
}

void Write(const render::DeviceInfo& device, ipc::Ready::Device& written) {
  written.set_number(device.number);
  written.set_name(device.name);
  written.set_gpu(device.gpu);
}

// Takes the server's requests, on one thread. It decodes a scene's assets there, while the render
// thread draws earlier jobs.
class RequestReader {
 public:
  RequestReader(const ipc::Channel& channel, const Limits& limits, WorkerServices& services)
      : channel_(channel), limits_(limits), services_(services) {}

  absl::Status Take(ipc::Request& request) {
    if (request.has_update()) RETURN_IF_ERROR(Update(request.update()));
    if (request.has_job()) RETURN_IF_ERROR(Start(std::move(*request.mutable_job())));
    if (request.has_close_view()) views_.erase(request.close_view());
    if (request.has_trim()) Trim(request.trim());
    blobs_.Shed();
    return absl::OkStatus();
  }

 private:
  absl::Status Update(const ipc::SceneUpdate& update) {
    constexpr Seconds kSlow(0.05);
    std::shared_ptr<ipc::SceneReader>& scene = scenes_[update.scene()];
    if (scene == nullptr) {
      scene = std::make_shared<ipc::SceneReader>(scene_services_, limits_);
      is_new_ = true;
    }
    const Instant start = SteadyNow();
    RETURN_IF_ERROR(scene->Take(update, channel_));
    update_time_ += SteadyNow() - start;
    if (!update.has_end()) return absl::OkStatus();
    const Seconds time = std::exchange(update_time_, {});
    if (!std::exchange(is_new_, false) && time < kSlow) return absl::OkStatus();
    ipc::Reply reply;
    reply.mutable_loaded()->set_scene(update.scene());
    reply.mutable_loaded()->set_seconds(time.count());
    services_.replies.Send(std::move(reply));
    return absl::OkStatus();
  }

  absl::Status Start(ipc::Job request) {
    if (request.has_open_encoder()) {
      SessionOf(request.view()).OpenEncoder(request);
      return absl::OkStatus();
    }
    Job job{.scene = scenes_.at(request.scene()), .shot = plain_shot_};
    if (request.has_shot()) {
      ASSIGN_OR_RETURN(
          job.shot, scene::CompileShot(request.shot(), &Limits::max_still_side, scene_services_));
    }
    job.request = std::move(request);
    if (job.request.has_frame()) {
      ViewSession& session = SessionOf(job.request.view());
      session.StartFrame(std::move(job));
    } else if (job.request.has_stills()) {
      std::vector<std::shared_ptr<const scene::Shot>> shots;
      for (const v1::Shot& shot : job.request.stills().wanted().shots()) {
        ASSIGN_OR_RETURN(shots.emplace_back(),
                         scene::CompileShot(shot, &Limits::max_still_side, scene_services_));
      }
      StartStills(std::move(job), std::move(shots), services_);
    } else {
      StartQuery(std::move(job), services_);
    }
    return absl::OkStatus();
  }

  ViewSession& SessionOf(uint64_t view) {
    std::shared_ptr<ViewSession>& session = views_[view];
    if (session == nullptr) session = std::make_shared<ViewSession>(services_);
    return *session;
  }

  void Trim(const ipc::Request::Trim& trim) {
    for (const uint64_t id : trim.closed_scenes()) {
      if (const auto closed = scenes_.extract(id)) closed.mapped()->Close();
    }
    blobs_.Expire();
    assets_.Sweep();
    services_.render_thread.Post([&replies = services_.replies](render::Renderer& renderer) {
      renderer.Trim();
      ipc::Reply reply;
      reply.set_trimmed(HeapBytes());
      reply.set_stats(ipc::Pack(renderer.stats()));
      replies.Send(std::move(reply));
      return RenderThread::Started{};
    });
  }

  const ipc::Channel& channel_;
  const Limits& limits_;
  WorkerServices& services_;
  ipc::Channel blob_channel_{ipc::kBlobSocket};
  const RemoteBlobs remote_blobs_{blob_channel_};
  // The server has accepted all that it sends.
  const Limits no_limits_ = HighestLimits();
  MemoryBudget memory_{no_limits_};
  store::BlobStore blobs_{limits_, memory_, SteadyNow, &remote_blobs_};
  assets::AssetCache assets_{no_limits_, memory_, blobs_, assets::AssetCache::Uploads::kDropped};
  const scene::Services scene_services_{no_limits_, assets_};
  const std::shared_ptr<const scene::Shot> plain_shot_ = std::make_shared<const scene::Shot>();
  std::map<uint64_t, std::shared_ptr<ipc::SceneReader>> scenes_;
  std::map<uint64_t, std::shared_ptr<ViewSession>> views_;
  // Of the update that is being read.
  Seconds update_time_{};
  bool is_new_ = false;
};

}  // namespace

void RunWorker() {
  BecomeExpendable();
  ipc::Channel channel(ipc::kJobSocket);
  Replies replies(channel);
  ipc::Request request;
  if (!channel.Read(request) || !request.has_start()) std::_Exit(2);
  const ipc::Start start = request.start();
  telemetry::ConfigureLog(start.json_log(), start.verbose());
  render::TakeStdout();

  const bool all = start.device() == "all";
  const render::RendererSettings settings{
      all ? "auto" : start.device(), static_cast<render::FramePath>(start.frame_path()),
      static_cast<render::Redraw>(start.redraw()), ipc::Unpack<Limits>(start.limits()).value()};
  const auto render_thread = RenderThread::Start(
      std::bind_front(render::Renderer::Create, settings), [&](render::Renderer& renderer) {
        replies.Fail(renderer.status(), renderer.overrun_shader());
      });
  if (!render_thread.ok()) replies.Fail(render_thread.status());
  const render::DeviceInfo& device = (*render_thread)->device();
  WorkerServices services{
      **render_thread, replies,
      encode::EncoderList::Probe(start.encoder(), {device.render_node, device.cuda_device})};

  ipc::Reply reply;
  ipc::Ready& ready = *reply.mutable_ready();
  Write(device, *ready.mutable_device());
  for (const render::DeviceInfo& gpu : all ? render::ListGpus() : std::vector<render::DeviceInfo>())
    Write(gpu, *ready.add_gpus());
  for (const v1::Codec codec : services.encoders.codecs()) ready.add_codecs(codec);
  for (const std::string& name : services.encoders.NamesFor(v1::CODEC_H264))
    ready.add_h264_encoders(name);
  replies.Send(std::move(reply));

  RequestReader reader(channel, settings.limits, services);
  while (channel.Read(request)) {
    if (const absl::Status taken = reader.Take(request); !taken.ok()) replies.Fail(taken);
  }
  std::_Exit(0);
}

}  // namespace scenecast::worker
