#include "server/state/scene_links.h"

#include "server/base/time/wall_time.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

bool HasExpired(const LinkTable::value_type& entry) { return entry.second.expires() <= WallTime(); }

absl::Status Revoked() {
  return wire::Error(v1::REASON_UNAUTHENTICATED, "this link has been revoked");
}

}  // namespace

LinkTable SceneLinks::All() const {
  const std::lock_guard lock(mutex_);
  LinkTable links = links_;
  std::erase_if(links, HasExpired);
  return links;
}

void SceneLinks::Set(const std::string& id, const v1::Link& link) {
  const std::lock_guard lock(mutex_);
  links_[id] = link;
  std::erase_if(links_, HasExpired);
  if (link.has_expires()) return;
  for (auto [hold, end] = holds_.equal_range(id); hold != end; ++hold) hold->second(Revoked());
}

absl::StatusOr<std::shared_ptr<void>> SceneLinks::Hold(const std::string& id, EndCall end) {
  const std::lock_guard lock(mutex_);
  if (!links_.contains(id)) return Revoked();
  return std::shared_ptr<void>(nullptr, [this, hold = holds_.emplace(id, std::move(end))](void*) {
    const std::lock_guard lock(mutex_);
    holds_.erase(hold);
  });
}

}  // namespace scenecast::scene
