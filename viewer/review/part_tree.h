// The parts of models in the tree of nodes. It reads only the rows that are on the screen.
#pragma once

#include <scenecast/scenecast.h>

#include "viewer/worker.h"

namespace scenecast::viewer {

// Call it while the Gui draws. It must outlive the sequels that the worker runs.
class PartTree {
 public:
  explicit PartTree(Worker& worker) : worker_(worker) {}

  // `version` changes with the model. With a `search`, it lists what that finds, and not the tree.
  void Draw(const RemoteScene& scene, const std::string& node, uint64_t version,
            const std::string& search, std::string& selected);
  void Clear() { lists_.clear(); }

 private:
  static constexpr uint32_t kPage = 200;

  // A node, its version, a parent part and a search.
  using Key = std::tuple<std::string, uint64_t, std::string, std::string>;
  struct List {
    uint32_t count = 0;
    // By number. One that has been asked for is empty.
    std::map<uint32_t, std::vector<PartInfo>> pages;
    // The rows that are unfolded.
    std::set<uint32_t> open;
  };

  // Null until it has been read.
  const PartInfo* RowOf(const RemoteScene& scene, const Key& key, uint32_t row);
  void DrawList(const RemoteScene& scene, const Key& key, std::string& selected);
  void DrawRow(const RemoteScene& scene, const Key& key, uint32_t row, std::string& selected);
  // Unfolds the parts above one, and scrolls to it.
  void Reveal(const RemoteScene& scene, const Key& root, const std::string& part);

  Worker& worker_;
  std::map<Key, List> lists_;
  std::string revealed_;
  std::optional<std::pair<Key, uint32_t>> scroll_to_;
};

}  // namespace scenecast::viewer
