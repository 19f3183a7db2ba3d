// A commit as the messages of a stream.
#pragma once

#include "scenecast/v1/commit.pb.h"
#include "wire/protocol/conventions.h"

namespace scenecast {

// Passes `send` the conditions and operations of `content`, each message a copy of `header` with
// about a chunk of them. It stops, and returns false, when `send` does.
template <typename Send>
bool SendInPieces(const v1::CommitRequest& header, const v1::CommitRequest& content,
                  const Send& send) {
  v1::CommitRequest piece = header;
  *piece.mutable_preconditions() = content.preconditions();
  piece.set_is_volatile(content.is_volatile());
  piece.set_merge_undo(content.merge_undo());
  if (content.has_timestamp()) *piece.mutable_timestamp() = content.timestamp();
  size_t bytes = 0;
  for (const v1::Operation& operation : content.operations()) {
    const size_t size = operation.ByteSizeLong();
    if (bytes > 0 && bytes + size > wire::kChunkBytes) {
      piece.set_more(true);
      if (!send(std::exchange(piece, header))) return false;
      bytes = 0;
    }
    *piece.add_operations() = operation;
    bytes += size;
  }
  return send(std::move(piece));
}

}  // namespace scenecast
