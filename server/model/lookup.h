// A scene's records by key, whether published or staged in a transaction.
#pragma once

#include <functional>

#include "server/model/record.h"

namespace scenecast::scene {

struct Lookup {
  Finder find;
  // At least the keys that `find` has. It costs as much as the scene is large.
  std::function<std::vector<Key>()> keys;

  // The record that `field` names, or an error with the nearest ID. `component` may be empty, or
  // one that the node must have.
  absl::StatusOr<RecordRef> Require(const std::string& field, const Key& key,
                                    const std::string& component = "") const;
};

}  // namespace scenecast::scene
