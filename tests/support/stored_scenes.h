// Scenes in a data directory with no server around them, on a clock that the test moves.
#pragma once

#include <scenecast/color.h>
#include <scenecast/edit.h>

#include "server/scene/scene_registry.h"
#include "server/store/data_directory.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"

namespace scenecast::test {

// One token, and the numbering of its commits.
struct Writer {
  v1::CommitRequest Stamp(const Edit& edit);

  std::string token;
  uint64_t sequence = 0;
};

class StoredScenesTest : public testing::Test {
 protected:
  struct Running {
    Running(const Limits& limits, const TimeSource& clock, const std::filesystem::path& folder);

    const store::DataDirectory data;
    MemoryBudget memory;
    MemoryBudget scene_memory;
    store::BlobStore blobs;
    assets::AssetCache cache;
    scene::SceneRegistry scenes;
  };

  // There is a scene named "test", and `me` is connected to it.
  StoredScenesTest();

  // Drops all that is in memory, as a crash would, and opens the directory again.
  void Crash();
  void Restart();
  // Moves the clock, and sweeps.
  void Wait(double seconds);

  std::shared_ptr<scene::Scene> Subject(const std::string& name = "test") const {
    return Must(server->scenes.Find(name));
  }
  Writer Connect(const std::string& name, const std::string& key = "") const;
  scene::Answer Commit(const Edit& edit, Writer& writer) const {
    return Subject()->Commit(writer.Stamp(edit));
  }
  scene::Answer Commit(const Edit& edit) { return Commit(edit, me); }
  Scene Read(const std::string& name = "test", const NodeFilter& filter = {}) const;
  Asset Upload(const std::string& bytes) const;
  uint64_t DiskBytes() const;

  Limits limits;
  std::atomic<Instant> now = SteadyNow();
  const TimeSource clock = [this] { return now.load(); };
  const Scratch folder{};
  std::unique_ptr<Running> server;
  Writer me;
};

}  // namespace scenecast::test
