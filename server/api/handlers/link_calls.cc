#include "server/api/handlers/link_calls.h"

#include "server/model/field_rules.h"
#include "wire/status/errors.h"

namespace scenecast::api {

absl::Status CreateLink(Context& context, const v1::CreateLinkRequest& request) {
  constexpr uint64_t kWeek = uint64_t{7} * 24 * 3600;
  RETURN_IF_ERROR(scene::CheckFields(request));
  const access::LinkTokens& tokens = context.backend.authenticator->links();
  RETURN_IF_ERROR(tokens.status());
  const double seconds =
      request.has_expire_after_seconds()
          ? request.expire_after_seconds()
          : static_cast<double>(std::min(kWeek, context.backend.limits.max_link_seconds));
  v1::CreateLinkResponse response;
  v1::Link& link = *response.mutable_link();
  ASSIGN_OR_RETURN(link, context.scene->CreateLink(context.caller.grant->name, seconds));
  ASSIGN_OR_RETURN(*response.mutable_token(),
                   tokens.Sign(request.scene(), link.id(), link.expires().seconds()));
  return context.call.Reply(response);
}

absl::Status ListLinks(Context& context, const v1::ListLinksRequest& /*request*/) {
  v1::ListLinksResponse response;
  for (const auto& [id, link] : context.scene->links().All()) *response.add_links() = link;
  return context.call.Reply(response);
}

absl::Status RevokeLink(Context& context, const v1::RevokeLinkRequest& request) {
  RETURN_IF_ERROR(context.scene->RevokeLink(request.id()));
  return context.call.Reply(v1::RevokeLinkResponse());
}

}  // namespace scenecast::api
