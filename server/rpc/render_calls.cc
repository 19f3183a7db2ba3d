#include "server/rpc/render_calls.h"

#include "server/scene/field_rules.h"
#include "server/stream/still.h"

namespace scenecast::rpc {
namespace {

absl::Status ServeView(Call& call, const SceneRef& scene, v1::ViewRequest message) {
  const Caller& caller = call.caller;
  ASSIGN_OR_RETURN(const auto place, caller.quota->OpenView(caller.grant->limits));
  ASSIGN_OR_RETURN(
      const auto view,
      stream::View::Open(scene, message.open(), *call.backend.views,
                         {call.Sender(), call.Ender(),
                          [&](const v1::Shot& shot) { return caller.CheckAssets(shot, *scene); },
                          caller.grant->name, caller.grant->role >= access::Role::kEditor}));
  while (call.Read(message)) {
    if (message.has_open()) return MustStartWith("open");
    RETURN_IF_ERROR(scene::CheckNoUnknownFields(message));
    if (message.has_update()) view->Update(message.update());
    if (message.has_acknowledge()) view->Acknowledge(message.acknowledge());
    if (message.has_received()) view->Received(message.received());
    if (message.has_input()) view->TakeInput(message.input());
    if (message.has_pick()) view->Pick(message.pick());
  }
  return view->status();
}

}  // namespace

absl::Status Render(Call& call) {
  ASSIGN_OR_RETURN(const auto request, call.First<v1::RenderRequest>());
  if (request.has_commit()) RETURN_IF_ERROR(call.caller.grant->Require(access::Role::kContributor));
  // Giving up a little early lets our reason reach the client before its own deadline does.
  const auto giving_up = [&] {
    return call.context.IsCancelled() ||
           std::chrono::system_clock::now() + std::chrono::milliseconds(50) >
               call.context.deadline();
  };
  return call.WithScene(request.scene(), request, Pace::kSingle, [&](const SceneRef& scene) {
    RETURN_IF_ERROR(call.caller.CheckAssets(request.shot(), *scene));
    return stream::RenderStill(
        scene, request, *call.backend.pool, call.backend.still_memory,
        {call.Sender(), giving_up, call.caller.GuardFor(*scene), call.Ender()});
  });
}

absl::Status View(Call& call) {
  v1::ViewRequest first;
  if (!call.Read(first) || !first.has_open()) return MustStartWith("open");
  return call.WithScene(first.open().scene(), first, Pace::kOpening,
                        [&](const SceneRef& scene) { return ServeView(call, scene, first); });
}

}  // namespace scenecast::rpc
