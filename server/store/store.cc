#include "server/store/store.h"

#include <fmt/core.h>

#include "server/store/disk.h"
#include "wire/protocol/digest.h"

namespace scenecast::store {

absl::Status TakePiece(const std::string& where, int64_t number, std::string_view digest,
                       std::string bytes, uint64_t first, Pieces& pieces) {
  const uint64_t next = first + pieces.size();
  pieces.push_back(std::move(bytes));
  if (static_cast<uint64_t>(number) == next && digest == wire::DigestOf(pieces.back()))
    return absl::OkStatus();
  return Damaged(where, fmt::format("piece {} is missing or altered", next));
}

}  // namespace scenecast::store
