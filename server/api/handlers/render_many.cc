#include "server/api/handlers/render_many.h"

#include <future>

#include "server/api/dispatch.h"
#include "server/api/handlers/render_calls.h"
#include "server/model/field_rules.h"
#include "wire/status/errors.h"

namespace scenecast::api {
namespace {

constexpr int kMostScenesAtOnce = 4;

// Lets several threads answer one call, whose request has been read.
class SharedCall final : public Call {
 public:
  explicit SharedCall(Call& call) : call_(call) {}

  std::optional<std::string> Header(const char* name) const override { return call_.Header(name); }
  std::string peer() const override { return call_.peer(); }
  std::vector<std::string> certificate_names() const override { return call_.certificate_names(); }
  std::chrono::system_clock::time_point deadline() const override { return call_.deadline(); }
  bool cancelled() const override { return call_.cancelled(); }
  void End(const absl::Status& status) const override { call_.End(status); }
  bool Write(const Message& message, Next next) override {
    const std::lock_guard lock(mutex_);
    return call_.Write(message, next);
  }

 private:
  std::optional<size_t> Receive() override { return std::nullopt; }
  bool Parse(Message& /*message*/) override { return false; }

  Call& call_;
  std::mutex mutex_;
};

absl::Status CheckBatch(const v1::RenderManyRequest& request, const Limits& limits) {
  RETURN_IF_ERROR(scene::CheckNoUnknownFields(request));
  uint64_t stills = 0;
  std::set<std::string_view> names;
  for (const v1::SceneStills& scene : request.scenes()) {
    stills += scene.shots_size();
    if (!names.insert(scene.scene()).second)
      return wire::FieldError(
          v1::REASON_INVALID_VALUE, "scenes",
          fmt::format("has {} twice; give it all its shots at once", wire::Quoted(scene.scene())));
  }
  return CheckLimit(limits, &Limits::max_batch_stills, stills, "stills in the call");
}

}  // namespace

absl::Status RenderMany(Context& context, v1::RenderManyRequest& request) {
  RETURN_IF_ERROR(CheckBatch(request, context.backend.limits));
  const Method one_scene{*google::protobuf::DescriptorPool::generated_pool()->FindMethodByName(
                             "scenecast.v1.Scenecast.RenderMany"),
                         {.routing = Routing::kScene},
                         request,
                         nullptr,
                         [](Context& inner, google::protobuf::Message& share) {
                           return RenderOneScene(inner, static_cast<v1::RenderManyRequest&>(share));
                         },
                         [](const google::protobuf::Message& share) {
                           const v1::SceneStills& stills =
                               static_cast<const v1::RenderManyRequest&>(share).scenes(0);
                           return stills.has_moment() ? &stills.moment() : nullptr;
                         }};
  SharedCall call(context.call);
  std::atomic<int> next = 0;
  const auto take_scenes = [&]() -> absl::Status {
    const CallScope scope(context.caller.call);
    for (int i = next++; i < request.scenes_size(); i = next++) {
      v1::RenderManyRequest share;
      share.add_scenes()->Swap(request.mutable_scenes(i));
      Context inner{context.backend, context.caller, call};
      absl::Status status = RouteToScene(one_scene, inner, share, share.scenes(0).scene());
      if (status.ok()) continue;
      next = request.scenes_size();
      return request.scenes_size() == 1
                 ? status
                 : wire::InContext("scene " + wire::Quoted(share.scenes(0).scene()), status);
    }
    return absl::OkStatus();
  };
  std::vector<std::future<absl::Status>> others;
  while (std::ssize(others) + 1 < std::min(request.scenes_size(), kMostScenesAtOnce))
    others.push_back(std::async(std::launch::async, take_scenes));
  absl::Status status = take_scenes();
  for (std::future<absl::Status>& other : others) status.Update(other.get());
  return status;
}

}  // namespace scenecast::api
