#include "server/assets/graph/dependency_order.h"

#include <algorithm>
#include <cstdint>

namespace scenecast::assets::graph {

std::string DependencyOrder::DescribeCycle(const std::function<std::string(size_t)>& name) const {
  constexpr size_t kMostNamed = 8;
  std::string text = name(cycle[0]) + " reads ";
  for (size_t i = 1; i < std::min(cycle.size(), kMostNamed); ++i)
    text += name(cycle[i]) + ", which reads ";
  if (cycle.size() > kMostNamed)
    text += std::to_string(cycle.size() - kMostNamed) + " more in turn, and then ";
  return text + name(cycle[0]);
}

DependencyOrder OrderByDependency(std::span<const std::vector<size_t>> reads,
                                  std::span<const size_t> roots) {
  DependencyOrder order;
  enum class State : uint8_t { kNew, kOpen, kDone };
  std::vector<State> states(reads.size());
  // How many of its links each has followed.
  std::vector<size_t> followed(reads.size());
  std::vector<size_t> path;
  for (const size_t root : roots) {
    if (states[root] == State::kNew) path.push_back(root);
    while (!path.empty()) {
      const size_t node = path.back();
      states[node] = State::kOpen;
      if (followed[node] == reads[node].size()) {
        states[node] = State::kDone;
        order.nodes.push_back(node);
        path.pop_back();
        continue;
      }
      const size_t next = reads[node][followed[node]++];
      if (states[next] == State::kOpen) {
        order.cycle.assign(std::ranges::find(path, next), path.end());
        return order;
      }
      if (states[next] == State::kNew) path.push_back(next);
    }
  }
  return order;
}

}  // namespace scenecast::assets::graph
