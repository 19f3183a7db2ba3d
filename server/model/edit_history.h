// When each field of a record was last written, for conditional commits.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace scenecast::scene {

// Paths are field names joined by dots, as in "mesh.box.size". The empty path is the whole record.
class EditHistory {
 public:
  struct Write {
    std::string path;
    uint64_t revision;
  };

  explicit EditHistory(uint64_t created = 0) : created_(created) {}

  uint64_t created() const { return created_; }
  // Oldest first.
  const std::vector<Write>& writes() const { return writes_; }

  void NoteWrite(const std::string& path, uint64_t revision);

  // The last revision that wrote the field, something inside it, or something that holds it.
  uint64_t LastWrite(const std::string& path) const;

 private:
  uint64_t created_;
  std::vector<Write> writes_;
};

}  // namespace scenecast::scene
