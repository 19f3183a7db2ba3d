#include "server/fleet/leading.h"

#include "server/model/values.h"
#include "server/replication/step_codec.h"
#include "server/scene/grabbing.h"

namespace scenecast::fleet {
namespace {

using Pipe = scenecast::Pipe<v1::FollowRequest, v1::FollowEvent>;

// Sends the steps and the answers, from a thread of its own.
class Sender {
 public:
  Sender(scene::Scene& scene, scene::ReplicationStream& stream, const Pipe& pipe)
      : scene_(scene), stream_(stream), pipe_(pipe) {}
  Sender(const Sender&) = delete;
  ~Sender() {
    thread_.request_stop();
    pipe_.hang_up();
    stream_.Wake();
  }

  // Each has a thread waiting at the follower, which bounds them.
  void Answer(uint64_t ticket, uint64_t grip) {
    const std::lock_guard lock(mutex_);
    v1::FollowEvent::Answer& answer = *answers_.emplace_back().mutable_answer();
    answer.set_ticket(ticket);
    answer.set_grip(grip);
    stream_.Wake();
  }

 private:
  void Run(const std::stop_token& stop) {
    // Nothing signals a realtime tick.
    while (!stop.stop_requested() && SendNews())
      stream_.Wait(Seconds(1.0 / scene::kTicksPerSecond));
    pipe_.hang_up();
  }

  bool SendNews() {
    // In this order, so that the steps include all that came before each.
    std::unique_lock lock(mutex_);
    const std::vector<v1::FollowEvent> answers = std::exchange(answers_, {});
    lock.unlock();
    const bool open = scene_.status().ok();
    const scene::Position now = scene_.position();
    std::optional<std::vector<scene::ReplicationStep>> steps = stream_.Take();
    if (!steps) return false;
    if (!steps->empty()) sent_ = steps->back().reached;
    if (now.revision == sent_.revision && now.tick > sent_.tick) {
      sent_ = now;
      steps->push_back({.start = now.tick, .reached = now});
    }
    const auto send = [&](const v1::FollowEvent& event) { return pipe_.write(event, false); };
    return std::ranges::all_of(*steps,
                               [&](const scene::ReplicationStep& step) {
                                 return writer_.Write(step, scene_.services().now(), send);
                               }) &&
           open && std::ranges::all_of(answers, send);
  }

  scene::Scene& scene_;
  scene::ReplicationStream& stream_;
  const Pipe& pipe_;
  scene::StepWriter writer_;
  scene::Position sent_;
  std::mutex mutex_;
  std::vector<v1::FollowEvent> answers_;
  std::jthread thread_{[this](const std::stop_token& stop) { Run(stop); }};
};

// The follower's viewers. They let go and leave when this does.
class RemoteViewers {
 public:
  explicit RemoteViewers(scene::Scene& scene) : scene_(scene) {}
  RemoteViewers(const RemoteViewers&) = delete;
  ~RemoteViewers() {
    for (const auto& [serial, body] : grips_)
      scene::ReleaseBody(scene_, {body, serial}, glm::dvec3(0));
    for (const auto& [id, name] : present_) scene_.inputs().Leave({id, name});
  }

  // Returns the serial number of a grip that it made, or 0.
  uint64_t Take(const v1::FollowRequest& request) {
    for (const v1::InputEvent& event : request.inputs().events()) Pass(event);
    if (request.has_hold()) Hold(request.hold());
    if (!request.has_grab()) return 0;
    const v1::FollowRequest::Grab& grab = request.grab();
    const std::optional<scene::Grip> grip =
        scene::GrabBody(scene_, grab.body(), grab.viewer(), scene::ToGlm(grab.anchor()));
    if (!grip) return 0;
    grips_[grip->serial] = grip->body;
    return grip->serial;
  }

 private:
  void Pass(const v1::InputEvent& event) {
    const scene::Viewer viewer{event.viewer(), event.name()};
    if (event.kind() == v1::INPUT_EVENT_KIND_JOINED) {
      if (present_.emplace(viewer.id, viewer.name).second) scene_.inputs().Join(viewer);
    } else if (event.kind() == v1::INPUT_EVENT_KIND_LEFT) {
      if (present_.erase(viewer.id) > 0) scene_.inputs().Leave(viewer);
    } else {
      scene_.inputs().Send(viewer, event);
    }
  }

  void Hold(const v1::FollowRequest::Hold& hold) {
    const scene::Grip grip{hold.body(), hold.grip()};
    if (hold.has_target()) return scene::DragBody(scene_, grip, scene::ToGlm(hold.target()));
    grips_.erase(grip.serial);
    scene::ReleaseBody(
        scene_, grip,
        hold.has_velocity() ? std::optional(scene::ToGlm(hold.velocity())) : std::nullopt);
  }

  scene::Scene& scene_;
  std::map<std::string, std::string> present_;
  std::map<uint64_t, std::string> grips_;
};

}  // namespace

absl::Status Lead(const std::shared_ptr<scene::Scene>& scene, const Pipe& pipe) {
  ASSIGN_OR_RETURN(const std::shared_ptr<scene::ReplicationStream> stream,
                   scene->replication_source().Open());
  const scene::Subscription viewing = scene->Observe([](const auto&) {});
  const scene::Subscription ticking = scene->ticker().Run();
  RemoteViewers viewers(*scene);
  Sender sender(*scene, *stream, pipe);
  for (v1::FollowRequest request; pipe.read(request);) {
    const uint64_t grip = viewers.Take(request);
    if (request.ticket() != 0) sender.Answer(request.ticket(), grip);
  }
  return absl::OkStatus();
}

}  // namespace scenecast::fleet
