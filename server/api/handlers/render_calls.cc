#include "server/api/handlers/render_calls.h"

#include "server/model/field_rules.h"
#include "server/stream/still.h"

namespace scenecast::api {

absl::Status Render(Context& context, v1::RenderRequest& request) {
  const Caller& caller = context.caller;
  Call& call = context.call;
  if (request.has_commit()) RETURN_IF_ERROR(caller.grant->Require(access::Role::kContributor));
  if (request.depth() || request.ids())
    RETURN_IF_ERROR(caller.grant->Require(access::Role::kViewer));
  RETURN_IF_ERROR(caller.AdmitShot(*request.mutable_shot(), *context.scene));
  // Giving up a little early lets our reason reach the client before its own deadline does.
  const auto giving_up = [&] {
    return call.cancelled() ||
           std::chrono::system_clock::now() + std::chrono::milliseconds(50) > call.deadline();
  };
  return stream::RenderStill(
      context.scene, request, *context.backend.pool, context.backend.still_memory,
      {call.Sender(), giving_up, caller.GuardFor(*context.scene), call.Ender(), caller.reads()});
}

absl::Status View(Context& context, v1::ViewRequest& request) {
  const Caller& caller = context.caller;
  Call& call = context.call;
  RETURN_IF_ERROR(caller.AdmitShot(*request.mutable_open()->mutable_shot(), *context.scene,
                                   request.open().resume()));
  ASSIGN_OR_RETURN(
      const auto view,
      stream::View::Open(
          context.scene, request.open(), *context.backend.views,
          {call.Sender(), call.Ender(),
           [&](v1::Shot& shot) { return caller.AdmitShot(shot, *context.scene); },
           caller.grant->name, caller.grant->role >= access::Role::kEditor, caller.reads()}));
  while (call.Read(request)) {
    if (request.has_open()) return MustStartWith("open");
    RETURN_IF_ERROR(scene::CheckNoUnknownFields(request));
    if (request.has_update()) view->Update(*request.mutable_update());
    if (request.has_acknowledge()) view->Acknowledge(request.acknowledge());
    if (request.has_received()) view->Received(request.received());
    if (request.has_input()) view->TakeInput(request.input());
    if (request.has_pick()) view->Pick(request.pick());
  }
  return view->status();
}

}  // namespace scenecast::api
