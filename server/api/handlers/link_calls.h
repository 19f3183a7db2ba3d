// The handlers that make, list and revoke links.
#pragma once

#include "scenecast/v1/link.pb.h"
#include "server/api/context.h"

namespace scenecast::api {

absl::Status CreateLink(Context& context, const v1::CreateLinkRequest& request);
absl::Status ListLinks(Context& context, const v1::ListLinksRequest& request);
absl::Status RevokeLink(Context& context, const v1::RevokeLinkRequest& request);

}  // namespace scenecast::api
