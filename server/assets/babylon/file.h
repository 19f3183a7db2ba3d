// A file of Babylon's Node Material Editor, with its links followed and its images decoded.
#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include <absl/status/statusor.h>

#include "server/assets/gltf/item.h"
#include "server/assets/importing.h"

namespace scenecast::assets::babylon {

struct Link {
  // An index into File::blocks.
  size_t block = 0;
  std::string output;
};

struct Block {
  // Such as "AddBlock".
  std::string type;
  std::string name;
  uint64_t id = 0;
  // Its path is the block's description.
  gltf::Item json{nullptr, ""};
  // By the name of the input, without the space that some end with.
  std::map<std::string, Link, std::less<>> inputs{};
  // A material may give another, so an error counts only if it does not.
  absl::StatusOr<ImageRef> image = absl::InvalidArgumentError("it has no image");
};

struct File {
  std::shared_ptr<const nlohmann::json> json;
  MemoryBudget::Lease lease;
  // Only those that lead to an output. Each comes after those that it reads.
  std::vector<Block> blocks;
};

// It refuses cycles, and names all the blocks that it needs and that are not supported.
absl::StatusOr<File> ReadFile(const ModelSource& source, const ImportServices& services);

}  // namespace scenecast::assets::babylon
