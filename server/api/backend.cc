#include "server/api/backend.h"

namespace scenecast::api {

std::string Backend::address_in_fleet() const {
  return fleet == nullptr ? "" : fleet->membership().address();
}

void Backend::SweepAssets() {
  // Nothing holds the assets of a scene that did not open.
  blobs.Expire(/*files_too=*/scenes->holds_its_blobs());
  assets.Sweep();
}

absl::Status Backend::CheckHealth() {
  absl::Status status = data.scenes != nullptr ? data.scenes->CheckHealth() : absl::OkStatus();
  if (!status.ok() && scenes->holds_its_blobs()) blobs.DeleteReplaced();
  status.Update(pool->status());
  healthy = status.ok();
  return status;
}

}  // namespace scenecast::api
