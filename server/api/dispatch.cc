#include "server/api/dispatch.h"

#include "server/fleet/forwarding.h"
#include "server/scene/past_scene.h"
#include "wire/protocol/conventions.h"
#include "wire/status/errors.h"

namespace scenecast::api {
namespace {

using google::protobuf::Message;

// Too little to draw on the memory that large messages share, even from a revoked link.
constexpr size_t kPixelsRoleRequestBytes = 64 << 10;

bool OpensMoment(const Message& first) {
  const auto* view = dynamic_cast<const v1::ViewRequest*>(&first);
  return view != nullptr && view->open().has_moment();
}

absl::Status RunHandler(const Method& method, Context& context, Message& first) {
  std::shared_ptr<void> view;
  std::optional<MemoryBudget::Loan> watch;
  if (method.policy.quota == Quota::kView) {
    ASSIGN_OR_RETURN(view, context.caller.quota->OpenView(context.caller.grant->limits));
  } else if (method.policy.quota == Quota::kWatch) {
    RETURN_IF_ERROR(watch.emplace(context.backend.watches, context.call.Ender()).Resize(1));
  }
  std::unique_ptr<scene::PastScene> past;
  if (const v1::Moment* moment = method.moment != nullptr ? method.moment(first) : nullptr) {
    RETURN_IF_ERROR(context.caller.grant->RequireHistory());
    ASSIGN_OR_RETURN(past, scene::PastScene::Load(*context.scene, *moment));
    context.scene = past->scene();
  }
  return method.handler(context, first);
}

absl::Status ReadAndRoute(const Method& method, Context& context) {
  const std::unique_ptr<Message> first(method.prototype.New());
  const bool read = context.call.Read(*first);
  if (!read && method.policy.shape == StreamShape::kSingle)
    return wire::Error(v1::REASON_INVALID_VALUE, "the call has no request");
  ASSIGN_OR_RETURN(const std::string name, method.scene_name(*first));
  if (!read) return absl::OkStatus();
  return method.policy.routing == Routing::kLocal ? RunHandler(method, context, *first)
                                                  : RouteToScene(method, context, *first, name);
}

}  // namespace

absl::Status RouteToScene(const Method& method, Context& context, Message& first,
                          const std::string& name) {
  if (const std::optional<std::string> header = context.call.Header(wire::kSceneHeader);
      header && *header != name) {
    return wire::FieldError(v1::REASON_INVALID_NAME, "scene",
                            fmt::format("is {}, but the metadata {} says {}", wire::Quoted(name),
                                        wire::kSceneHeader, wire::Quoted(*header)));
  }
  RETURN_IF_ERROR(context.caller.grant->Require(name));
  const Policy& policy = method.policy;
  const std::string& link = context.caller.grant->link;
  // A follower knows nothing of the scene's links, or of its history.
  fleet::ForwardableCall call{
      context.call, method.descriptor, first, policy.shape,
      policy.routing == Routing::kSceneOrFollower && link.empty() && !OpensMoment(first)};
  call.certificate_names = context.caller.certificate_names;
  const auto attempt = [&](const scene::RoutingContext& routing) {
    context.routing = routing;
    if (policy.routing != Routing::kSceneName || !link.empty()) {
      ASSIGN_OR_RETURN(context.scene, context.backend.scenes->Find(name, routing));
      call.begun = true;
    }
    std::shared_ptr<void> through_link;
    if (!link.empty()) {
      ASSIGN_OR_RETURN(through_link, context.scene->links().Hold(link, context.call.Ender()));
    }
    return RunHandler(method, context, first);
  };
  fleet::Fleet* fleet = context.backend.fleet;
  return fleet == nullptr ? attempt({context.caller.scope()})
                          : fleet::Route(*fleet, call, context.caller.scope(), attempt);
}

absl::Status Dispatch(Backend& backend, const Method& method, Call& call) {
  ASSIGN_OR_RETURN(const std::shared_ptr<const Caller> caller,
                   backend.authenticator->Enter(call, method.policy.span));
  RETURN_IF_ERROR(caller->grant->Require(method.policy.role));
  if (method.reach == Reach::kWholeScene) RETURN_IF_ERROR(caller->grant->RequireWholeScene());
  const CallScope scope(caller->call);
  call.CountRequestsIn(backend.request_memory);
  if (!caller->reads()) call.LimitRequestsTo(kPixelsRoleRequestBytes);
  Context context{backend, *caller, call};
  const absl::Status status = ReadAndRoute(method, context);
  call.StopCounting();
  return call.refusal().ok() ? status : call.refusal();
}

}  // namespace scenecast::api
