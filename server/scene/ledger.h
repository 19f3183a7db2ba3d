// What follows from a scene's records: who refers to what, and how much of each limit is used.
#pragma once

#include <absl/container/flat_hash_set.h>

#include "server/scene/record.h"

namespace scenecast::scene {

struct Totals {
  uint64_t nodes = 0;
  uint64_t materials = 0;
  uint64_t engine_objects = 0;
  uint64_t triangles = 0;
  uint64_t directional_lights = 0;
  uint64_t local_lights = 0;
};

class Ledger {
 public:
  // Either record may be null. Swapping the two undoes it.
  void Replace(const Key& key, const Record* before, const Record* after);

  const Totals& totals() const { return totals_; }

  // The records that refer to `target`, whether or not it exists.
  const absl::flat_hash_set<Key>& UsersOf(const Key& target) const;

 private:
  // `sign` is 1 or -1.
  void Count(const Key& key, const Record& record, int sign);

  Totals totals_;
  absl::flat_hash_map<const assets::Model*, int64_t> model_users_;
  absl::flat_hash_map<Key, absl::flat_hash_set<Key>> users_;
};

}  // namespace scenecast::scene
