#include "server/store/blob_files.h"

#include "server/store/disk.h"
#include "wire/protocol/digest.h"
#include "wire/status/status_macros.h"

namespace scenecast::store {

std::vector<std::string> BlobFiles::Scan() const {
  std::vector<std::string> digests;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder_, ignored)) {
    const std::string name = entry.path().filename();
    if (wire::IsDigest(name)) digests.push_back(name);
    if (name.ends_with(kPartial)) std::filesystem::remove(entry.path(), ignored);
  }
  return digests;
}

absl::Status BlobFiles::Write(const std::string& digest, std::string_view bytes) const {
  return WriteAtomically(folder_ / digest, bytes);
}

absl::StatusOr<std::optional<std::string>> BlobFiles::Read(const std::string& digest) const {
  ASSIGN_OR_RETURN(std::string bytes, ReadWhole(folder_ / digest));
  if (wire::DigestOf(bytes) == digest) return bytes;
  return Damaged(folder_ / digest, "its bytes do not have that digest");
}

void BlobFiles::Remove(const std::string& digest) const {
  std::error_code ignored;
  std::filesystem::remove(folder_ / digest, ignored);
}

}  // namespace scenecast::store
