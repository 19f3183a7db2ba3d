#include "server/api/handlers/history_calls.h"

#include "server/base/telemetry/log.h"
#include "server/history/revision_log.h"
#include "server/model/field_rules.h"

namespace scenecast::api {

absl::Status ListRevisions(Context& context, const v1::ListRevisionsRequest& request) {
  const access::Grant& grant = *context.caller.grant;
  scene::Scene& scene = *context.scene;
  RETURN_IF_ERROR(grant.RequireHistory());
  RETURN_IF_ERROR(scene::CheckFields(request));
  RETURN_IF_ERROR(scene::CheckStoresHistory(scene.persistence(), scene.services()));
  ASSIGN_OR_RETURN(
      const auto segments,
      scene::SegmentList::Open(scene.persistence(), scene.published(), scene.services()));
  return context.call.Reply(scene::ListRevisions(*segments, request, grant.readable()));
}

absl::Status PurgeHistory(Context& context, const v1::PurgeHistoryRequest& request) {
  RETURN_IF_ERROR(scene::CheckFields(request));
  ASSIGN_OR_RETURN(const uint64_t revision, context.scene->history().Purge());
  telemetry::Log(telemetry::Level::kInfo, "purged a scene's history",
                 {{"scene", request.scene()}, {"by", context.caller.grant->name}});
  v1::PurgeHistoryResponse response;
  response.set_revision(revision);
  return context.call.Reply(response);
}

}  // namespace scenecast::api
