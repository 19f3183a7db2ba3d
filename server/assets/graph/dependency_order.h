// Puts the nodes of a graph in an order in which each comes after those that it reads.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

namespace scenecast::assets::graph {

struct DependencyOrder {
  // Those that the roots depend on, and the roots. It follows from the links alone, and not from
  // how the nodes are numbered.
  std::vector<size_t> nodes;
  // Empty if there is none. Each reads the next, and the last reads the first.
  std::vector<size_t> cycle;

  // Such as `"a" reads "b", which reads "a"`.
  std::string DescribeCycle(const std::function<std::string(size_t)>& name) const;
};

// `reads` has what each node reads.
DependencyOrder OrderByDependency(std::span<const std::vector<size_t>> reads,
                                  std::span<const size_t> roots);

}  // namespace scenecast::assets::graph
