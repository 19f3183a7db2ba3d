#include "server/api/handlers/render_calls.h"

#include "server/model/field_rules.h"
#include "server/replica/channels.h"
#include "server/scene/history_player.h"
#include "server/stream/still.h"
#include "server/stream/surface_queries.h"
#include "wire/status/errors.h"

namespace scenecast::api {
namespace {

stream::StillCaller StillCallerOf(const Context& context) {
  Call& call = context.call;
  // Giving up a little early lets our reason reach the client before its own deadline does.
  const auto giving_up = [&call] {
    return call.cancelled() ||
           std::chrono::system_clock::now() + std::chrono::milliseconds(50) > call.deadline();
  };
  return {giving_up, context.caller.GuardFor(*context.scene), call.Ender(), context.caller.reads()};
}

absl::Status RequireRoles(const Caller& caller, bool commits, bool senses) {
  if (commits) RETURN_IF_ERROR(caller.grant->Require(access::Role::kContributor));
  return senses ? caller.grant->Require(access::Role::kViewer) : absl::OkStatus();
}

}  // namespace

absl::Status Render(Context& context, v1::RenderRequest& request) {
  RETURN_IF_ERROR(
      RequireRoles(context.caller, request.has_commit(),
                   request.depth() || request.ids() || scene::WantsAny(request.channels())));
  RETURN_IF_ERROR(context.caller.AdmitShot(*request.mutable_shot(), *context.scene));
  return stream::RenderStill(context.scene, request, *context.backend.pool,
                             context.backend.still_memory, StillCallerOf(context),
                             context.call.Sender());
}

absl::Status RenderOneScene(Context& context, v1::RenderManyRequest& request) {
  v1::SceneStills stills = request.scenes(0);
  RETURN_IF_ERROR(
      RequireRoles(context.caller, stills.has_commit(), scene::WantsAny(stills.channels())));
  for (v1::Shot& shot : *stills.mutable_shots())
    RETURN_IF_ERROR(context.caller.AdmitShot(shot, *context.scene));
  return stream::RenderStills(context.scene, std::move(stills), *context.backend.pool,
                              context.backend.still_memory, StillCallerOf(context),
                              [&](v1::RenderManyResponse& response, bool /*last*/) {
                                return context.call.Write(response);
                              });
}

absl::Status TraceRays(Context& context, v1::TraceRaysRequest& request) {
  return stream::TraceRays(context.scene, std::move(request), *context.backend.pool,
                           context.backend.still_memory, StillCallerOf(context),
                           context.call.Sender());
}

absl::Status View(Context& context, v1::ViewRequest& request) {
  const Caller& caller = context.caller;
  Call& call = context.call;
  std::shared_ptr<scene::Scene> shown = context.scene;
  stream::ViewClient client{call.Sender(),
                            call.Ender(),
                            [&](v1::Shot& shot) { return caller.AdmitShot(shot, *shown); },
                            caller.grant->name,
                            caller.grant->role >= access::Role::kEditor,
                            caller.reads()};
  std::unique_ptr<scene::HistoryPlayer> player;
  scene::Subscription closing;
  if (request.open().has_moment()) {
    RETURN_IF_ERROR(caller.grant->RequireHistory());
    if (request.open().min_position().ByteSizeLong() > 0)
      return wire::FieldError(v1::REASON_INVALID_VALUE, "moment",
                              "is set with min_position; the past cannot change");
    // The view ends when the scene is deleted or moves, as one of its present does.
    closing = context.scene->observers().Add([&](const absl::StatusOr<scene::Position>& event) {
      if (!event.ok()) call.End(event.status());
    });
    ASSIGN_OR_RETURN(player, scene::HistoryPlayer::Open(context.scene, request.open().moment()));
    shown = player->scene();
    client.advance = std::bind_front(&scene::HistoryPlayer::AdvanceTo, player.get());
  }
  RETURN_IF_ERROR(
      caller.AdmitShot(*request.mutable_open()->mutable_shot(), *shown, request.open().resume()));
  ASSIGN_OR_RETURN(const auto view, stream::View::Open(shown, request.open(),
                                                       *context.backend.views, std::move(client)));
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
