// The processes that a server has started.
#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <vector>

namespace scenecast::test {

// Those that live, and have `flag` in their command line.
inline std::vector<int> ChildrenOf(int parent, const std::string& flag) {
  std::vector<int> children;
  std::error_code gone;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", gone)) {
    int pid = 0;
    int its_parent = 0;
    std::string word;
    if (!(std::ifstream(entry.path() / "stat") >> pid >> word >> word >> its_parent) ||
        its_parent != parent)
      continue;
    std::getline(std::ifstream(entry.path() / "cmdline"), word);
    if (word.find(flag) != std::string::npos) children.push_back(pid);
  }
  return children;
}

inline std::vector<int> WorkersOf(int server) { return ChildrenOf(server, "--render-worker"); }

}  // namespace scenecast::test
