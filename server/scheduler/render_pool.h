// The render workers of a server. It starts them, watches them, replaces them, and stops those that
// are not needed. The server itself makes no call to a driver.
#pragma once

#include <condition_variable>
#include <future>
#include <thread>

#include "server/render/settings.h"
#include "server/scheduler/dispatcher.h"
#include "server/scheduler/pool_stats.h"
#include "server/scheduler/supervision.h"

namespace scenecast::scheduler {

// Thread-safe. Work comes to it through a JobGroup, and it outlives them all.
class RenderPool {
 public:
  // Returns once a worker is ready. `settings.device` may also be "all", and `encoder` is as for
  // EncoderList::Probe.
  static absl::StatusOr<std::unique_ptr<RenderPool>> Start(const render::RendererSettings& settings,
                                                           const std::string& encoder,
                                                           store::BlobStore& blobs,
                                                           telemetry::Timings& timings);

  RenderPool(const render::RendererSettings& settings, const std::string& encoder,
             store::BlobStore& blobs, telemetry::Timings& timings);
  RenderPool(const RenderPool&) = delete;
  ~RenderPool();

  // As its first worker told them.
  const ipc::Ready& abilities() const { return abilities_; }
  const std::vector<ipc::Ready::Device>& devices() const { return devices_; }
  // An error while it has no worker, and none will start.
  absl::Status status() const;
  PoolStats stats() const;

 private:
  friend class JobGroup;
  using Lock = std::unique_lock<std::mutex>;

  void Post(const JobRef& job);
  void Close(JobGroupState& group);
  void OnReply(Worker& worker, ipc::Reply& reply, std::string& attachment);
  // For one that has left the pool, on a thread of its own.
  void TearDown(Worker& worker, std::optional<KillDecision> decision);

  // The rest need `mutex_`, and all but the first four run on the supervisor's thread.
  void Dispatch();
  void NoteReady(Worker& worker, const ipc::Ready& ready);
  bool MayStartWorker() const;
  void NoteFailedStart(const ipc::Ready::Device& device, const absl::Status& cause);
  void Supervise();
  void Measure(Seconds elapsed);
  void RemoveFaulty();
  void TrimWorkers();
  void StartSpares();
  void StartWorker(const ipc::Ready::Device& device);
  // With no verdict, it has gone by itself.
  void Remove(Worker& worker, std::optional<KillDecision> decision);

  const Limits limits_;
  ipc::Start start_;
  store::BlobStore& blobs_;
  // These two are set once, before Start returns.
  ipc::Ready abilities_;
  std::vector<ipc::Ready::Device> devices_;

  mutable std::mutex mutex_;
  std::condition_variable wake_;
  // For Start.
  std::condition_variable started_;
  Workers workers_;
  Dispatcher dispatcher_;
  // The kinds of device that jobs wait for another worker of.
  std::set<std::string> wanted_;
  // Why the last worker did not start, and when the next may.
  absl::Status start_failure_;
  Instant next_start_;
  // Nothing while each kind of device has a spare.
  std::optional<Instant> lacks_spare_since_;
  bool short_of_memory_ = false;
  // The supervisor sleeps until its next trim.
  bool dozing_ = false;
  bool stopping_ = false;
  // Of the workers that have gone, and of the latest frame.
  PoolStats past_;
  std::list<std::future<void>> teardowns_;
  std::thread supervisor_;
};

}  // namespace scenecast::scheduler
