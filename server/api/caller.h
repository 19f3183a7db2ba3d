// Who is making a call, and the checks that follow from that.
#pragma once

#include "scenecast/v1/shot.pb.h"
#include "server/access/grant.h"
#include "server/access/quotas.h"
#include "server/scene/catalog.h"

namespace scenecast::api {

struct Caller {
  std::shared_ptr<const access::Grant> grant;
  std::shared_ptr<access::Quota> quota;
  CallInfo call{};
  // As in Call, for a call that was forwarded too.
  std::vector<std::string> certificate_names{};

  // These two last as long as the caller and `scene` do.
  scene::Scope scope() const;
  scene::CommitGuard GuardFor(const scene::Scene& scene) const;

  // Whether it may read the scene's data, and not only see its pictures.
  bool reads() const { return grant->role >= access::Role::kViewer; }
  // Checks that it may use all that the shot names and asks for, and marks a visitor's shot as one.
  // `resume` is as in OpenView.
  absl::Status AdmitShot(v1::Shot& shot, const scene::Scene& scene, bool resume = false) const;

  // To one who may read only a subtree, any other node is as good as missing. The error is on
  // `field`, and suggests no other.
  absl::Status CheckReadable(const char* field, const std::string& node,
                             const scene::Scene& scene) const;

  // To one who is limited to some scenes, another scene's asset is as good as missing.
  bool MayUse(const std::string& digest, const scene::Scene& scene) const;
  // ASSET_NOT_FOUND unless it may use each that `message` names, and PERMISSION_DENIED for a new
  // shader that it may not bring.
  absl::Status CheckAssets(const google::protobuf::Message& message,
                           const scene::Scene& scene) const;
};

}  // namespace scenecast::api
