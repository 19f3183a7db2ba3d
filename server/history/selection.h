// The nodes that a NodeFilter selects.
#pragma once

#include <absl/container/flat_hash_set.h>

#include "scenecast/v1/catalog.pb.h"
#include "server/model/record.h"

namespace scenecast::scene {

// An error's field starts with "filter".
absl::Status CheckFilter(const v1::NodeFilter& filter);

// It is asked about the nodes of one state of a scene.
class Selection {
 public:
  // With `readable`, it has only that node's subtree and materials, whatever the filter says.
  Selection(const v1::NodeFilter& filter, std::string readable)
      : filter_(filter),
        readable_(std::move(readable)),
        ids_(filter.ids().begin(), filter.ids().end()) {}

  // Whether it needs to be told every record.
  bool by_subtree() const { return !filter_.subtree().empty() || !readable_.empty(); }
  // `record` is null for one that is gone.
  void Note(const Key& key, const RecordRef& record);
  const RecordTable& nodes() const { return nodes_; }
  // Whether there is such a node, and it is readable.
  bool HasNode(const Key& key) const { return nodes_.contains(key) && InSubtree(readable_, key); }

  bool Includes(const Key& key, const Record& record) const;

 private:
  // Every node is in that of the empty ID.
  bool InSubtree(const std::string& root, const Key& key) const;

  const v1::NodeFilter& filter_;
  const std::string readable_;
  const absl::flat_hash_set<std::string> ids_;
  RecordTable nodes_;
};

}  // namespace scenecast::scene
