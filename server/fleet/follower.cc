#include "server/fleet/follower.h"

#include "scenecast/v1/fleet.grpc.pb.h"
#include "server/base/telemetry/log.h"
#include "server/fleet/redirect_status.h"
#include "server/model/values.h"
#include "server/replication/step_codec.h"

namespace scenecast::fleet {

// The stream to the owner. One thread reads and finishes it, and any may write.
class LeaderConnection final : public scene::Leader {
 public:
  LeaderConnection(std::shared_ptr<const PeerCall> call, Seconds patience)
      : call_(std::move(call)),
        patience_(patience),
        stream_(v1::Fleet::NewStub(call_->channel)->Follow(call_->context.get())) {}

  const PeerCall& call() const { return *call_; }
  bool Read(v1::FollowEvent& event) { return stream_->Read(&event); }

  void Send(const v1::FollowRequest& request) {
    const std::lock_guard lock(write_mutex_);
    if (!finished_) stream_->Write(request);
  }

  // The answer's grip, or nothing if none comes.
  std::optional<uint64_t> Ask(v1::FollowRequest request) {
    std::unique_lock lock(mutex_);
    const auto entry = answers_.emplace(++last_ticket_, std::nullopt).first;
    request.set_ticket(entry->first);
    lock.unlock();
    Send(request);
    lock.lock();
    answered_.wait_for(lock, patience_, [&] { return finished_ || entry->second; });
    return answers_.extract(entry).mapped();
  }

  void TakeAnswer(const v1::FollowEvent::Answer& answer) {
    const std::lock_guard lock(mutex_);
    if (const auto found = answers_.find(answer.ticket()); found != answers_.end())
      found->second = answer.grip();
    answered_.notify_all();
  }

  // `cause` is why we stop reading, or OK if the stream has ended.
  absl::Status Finish(absl::Status cause) {
    if (!cause.ok()) call_->context->TryCancel();
    const std::scoped_lock lock(write_mutex_, mutex_);
    finished_ = true;
    answered_.notify_all();
    cause.Update(call_->StatusOf(stream_->Finish()));
    return cause.ok() ? absl::UnavailableError("the scene's server ended the stream") : cause;
  }

  std::optional<scene::Grip> Grab(const std::string& id, const std::string& viewer,
                                  const glm::dvec3& anchor) override {
    v1::FollowRequest request;
    request.mutable_grab()->set_body(id);
    request.mutable_grab()->set_viewer(viewer);
    scene::Write(anchor, *request.mutable_grab()->mutable_anchor());
    const uint64_t serial = Ask(std::move(request)).value_or(0);
    return serial == 0 ? std::nullopt : std::optional(scene::Grip{id, serial});
  }

  void Drag(const scene::Grip& grip, const glm::dvec3& target) override {
    v1::FollowRequest request = Holding(grip);
    scene::Write(target, *request.mutable_hold()->mutable_target());
    Send(request);
  }

  void Release(const scene::Grip& grip, const std::optional<glm::dvec3>& velocity) override {
    v1::FollowRequest request = Holding(grip);
    if (velocity) scene::Write(*velocity, *request.mutable_hold()->mutable_velocity());
    Send(request);
  }

 private:
  static v1::FollowRequest Holding(const scene::Grip& grip) {
    v1::FollowRequest request;
    request.mutable_hold()->set_body(grip.body);
    request.mutable_hold()->set_grip(grip.serial);
    return request;
  }

  const std::shared_ptr<const PeerCall> call_;
  const Seconds patience_;
  const std::unique_ptr<grpc::ClientReaderWriter<v1::FollowRequest, v1::FollowEvent>> stream_;
  std::mutex write_mutex_;
  std::mutex mutex_;
  std::condition_variable answered_;
  uint64_t last_ticket_ = 0;
  std::map<uint64_t, std::optional<uint64_t>> answers_;
  // Written under both locks.
  bool finished_ = false;
};

namespace {

// Takes the scene through the next step. After a failure the stream is finished.
absl::Status TakeStep(LeaderConnection& leader, scene::StepReader& steps) {
  for (v1::FollowEvent event; leader.Read(event);) {
    if (event.has_answer()) leader.TakeAnswer(event.answer());
    if (absl::Status taken = steps.Take(event); !taken.ok()) return leader.Finish(std::move(taken));
    if (event.has_step()) return absl::OkStatus();
  }
  return leader.Finish({});
}

}  // namespace

absl::StatusOr<std::shared_ptr<Follower>> Follower::Start(const std::string& name,
                                                          std::shared_ptr<const PeerCall> call,
                                                          const scene::Services& services,
                                                          Seconds patience) {
  const auto scene = std::make_shared<scene::Scene>(name, 0, services);
  const auto leader = std::make_shared<LeaderConnection>(std::move(call), patience);
  v1::FollowRequest request;
  request.set_scene(name);
  leader->Send(request);
  scene::StepReader steps(scene->replication_sink(), leader);
  RETURN_IF_ERROR(TakeStep(*leader, steps));

  auto follower = std::make_shared<Follower>(scene, leader);
  follower->reader_ = std::jthread([steps = std::move(steps), leader, scene]() mutable {
    absl::Status status;
    while (status.ok()) status = TakeStep(*leader, steps);
    telemetry::Log(
        absl::IsUnavailable(status) ? telemetry::Level::kDebug : telemetry::Level::kWarning,
        "stopped following a scene",
        {{"scene", scene->name()}, {"error", std::string(status.message())}});
    scene->Close(Moved(scene->name(), "is no longer followed here")).IgnoreError();
  });
  follower->inputs_ =
      std::jthread([self = follower.get(),
                    inputs = scene->inputs().Watch({}, services.limits.max_waiting_events)](
                       const std::stop_token& stop) { self->PassInputs(*inputs, stop); });
  return follower;
}

Follower::Follower(std::shared_ptr<scene::Scene> scene, std::shared_ptr<LeaderConnection> leader)
    : scene_(std::move(scene)), leader_(std::move(leader)) {}

Follower::~Follower() { leader_->call().context->TryCancel(); }

const std::string& Follower::owner() const { return leader_->call().peer.id; }

bool Follower::CatchUp() { return leader_->Ask({}).has_value(); }

void Follower::PassInputs(scene::InputHub::Queue& inputs, const std::stop_token& stop) {
  while (!stop.stop_requested()) {
    if (!inputs.Wait(Seconds(0.05))) continue;
    v1::FollowRequest request;
    *request.mutable_inputs() = inputs.Take();
    leader_->Send(request);
  }
}

}  // namespace scenecast::fleet
