// A scene with no server around it, on a clock that the test moves.
#pragma once

#include <scenecast/color.h>
#include <scenecast/edit.h>

#include "server/scene/scene.h"
#include "tests/support/matchers.h"

namespace scenecast::scene {
struct Shot;
}  // namespace scenecast::scene

namespace scenecast::test {

class LocalSceneTest : public testing::Test {
 protected:
  std::shared_ptr<const scene::Shot> Compile(const Shot& shot) const;
  void Wait(double seconds) { now = After(now, seconds); }

  // With the next sequence number.
  v1::CommitRequest Stamp(const Edit& edit);
  scene::Answer Commit(const Edit& edit) { return subject->Commit(Stamp(edit)); }
  Scene Read(const NodeFilter& filter = {}) const;

  // Returns the digest.
  std::string Store(const std::string& bytes);

  Limits limits;
  Instant now = SteadyNow();
  const TimeSource clock = [this] { return now; };
  MemoryBudget memory{limits};
  store::BlobStore blobs{limits, memory, clock};
  assets::AssetCache cache{limits, memory, blobs};
  const scene::Services services{limits, cache, clock};
  std::shared_ptr<scene::Scene> subject = std::make_shared<scene::Scene>("test", 0, services);
  std::string token = Must(subject->connections().Open("tester"));
  uint64_t sequence = 0;
};

}  // namespace scenecast::test
