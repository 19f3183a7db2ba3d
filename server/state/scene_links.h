// The links to a scene, and the calls that are open through them.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <mutex>

#include <absl/status/statusor.h>

#include "scenecast/v1/link.pb.h"

namespace scenecast::scene {

// By ID.
using LinkTable = std::map<std::string, v1::Link>;

// Thread-safe. It outlives its holds.
class SceneLinks {
 public:
  // Those that have not expired.
  LinkTable All() const;
  // Adds or replaces one. An empty link ends the one that has the ID, with its calls.
  void Set(const std::string& id, const v1::Link& link);

  // It must not wait.
  using EndCall = std::function<void(const absl::Status&)>;
  // While the result is held, revoking the link calls `end`. UNAUTHENTICATED if there is no such
  // link.
  absl::StatusOr<std::shared_ptr<void>> Hold(const std::string& id, EndCall end);

 private:
  mutable std::mutex mutex_;
  LinkTable links_;
  std::multimap<std::string, EndCall> holds_;
};

}  // namespace scenecast::scene
