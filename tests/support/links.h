// Commits that show whether one was lost or applied twice.
#pragma once

#include <scenecast/edit.h>

namespace scenecast::test {

// Each needs the one before it, and fails if it is applied twice.
inline Edit Link(int writer, uint64_t number) {
  const auto id = [&](uint64_t n) { return std::to_string(writer) + "-" + std::to_string(n); };
  Edit edit;
  if (number > 0) edit.DeleteNode(id(number - 1));
  return edit.CreateNode(id(number), {});
}

}  // namespace scenecast::test
