// ZIP files, through libzip.
#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "server/convert/job.h"

struct zip;

namespace scenecast::convert {

class Zip {
 public:
  // It throws if its entries together declare more than an asset may have. `input` outlives it.
  explicit Zip(const Input& input);

  // With "/" between their names, and without those that archivers hide.
  const std::vector<std::string>& paths() const { return paths_; }
  // In any letter case. Nothing if there is no such entry.
  std::optional<std::string> Read(const std::string& path) const;

 private:
  std::shared_ptr<zip> archive_;
  std::vector<std::string> paths_;
  // Each path as it is, and in lower case.
  std::map<std::string, uint64_t> entries_;
};

// The one model in it, with the files that this names.
Output Unpack(const Input& input, const Zip& outer);

}  // namespace scenecast::convert
