// Lets a watcher who may not read history resume from where it has already been.
// A key is REVISION.SIGNATURE, and says that its holder has been watching since that revision.
#pragma once

#include <string>

#include "scenecast/v1/watch.pb.h"
#include "server/access/link_tokens.h"
#include "server/model/position.h"

namespace scenecast::api {

// Empty if the server cannot sign.
std::string ResumeKeyOf(const access::LinkTokens& signer, const access::Grant& grant,
                        const std::string& scene, const scene::Position& since);
bool HasResumeKey(const access::LinkTokens& signer, const access::Grant& grant,
                  const v1::WatchRequest& request);

}  // namespace scenecast::api
