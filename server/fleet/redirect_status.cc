#include "server/fleet/redirect_status.h"

#include <absl/strings/cord.h>

#include "wire/status/errors.h"

namespace scenecast::fleet {
namespace {

constexpr char kOwnerPayload[] = "scenecast/owner";

}  // namespace

absl::Status Moved(const std::string& scene, const char* fate) {
  return wire::Error(v1::REASON_SCENE_MOVED, fmt::format("scene {} {}", wire::Quoted(scene), fate));
}

bool IsMoved(const absl::Status& status) {
  return absl::IsUnavailable(status) && wire::ToError(status).reason() == v1::REASON_SCENE_MOVED;
}

absl::Status Elsewhere(const std::string& scene, const store::Member& owner) {
  absl::Status status = Moved(scene, "is on another server");
  status.SetPayload(kOwnerPayload, absl::Cord(owner.id + " " + owner.address));
  return status;
}

std::optional<store::Member> OwnerIn(const absl::Status& status) {
  const auto payload = status.GetPayload(kOwnerPayload);
  if (!payload) return std::nullopt;
  const std::string text(*payload);
  const size_t space = text.find(' ');
  return store::Member{text.substr(0, space), text.substr(space + 1)};
}

}  // namespace scenecast::fleet
