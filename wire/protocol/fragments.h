// Messages that are too large for a stock gRPC client. Such a one travels as several of its own
// type, each with only a `fragment` of its bytes.
#pragma once

#include <string>

#include "wire/protocol/conventions.h"

namespace scenecast::wire {

inline constexpr size_t kStockMessageBytes = 4 << 20;

template <typename Message, typename Write>
bool WriteInFragments(const Message& message, const Write& write) {
  if (message.ByteSizeLong() <= kStockMessageBytes) return write(message);
  const std::string bytes = message.SerializeAsString();
  Message piece;
  for (size_t offset = 0; offset < bytes.size(); offset += kChunkBytes) {
    piece.mutable_fragment()->assign(bytes, offset, kChunkBytes);
    piece.set_more_fragments(offset + kChunkBytes < bytes.size());
    if (!write(piece)) return false;
  }
  return true;
}

// The next whole message of a gRPC reader. False at the end of its stream.
template <typename Reader, typename Message>
bool ReadWhole(Reader& reader, Message& message) {
  for (std::string bytes; reader.Read(&message);) {
    if (message.fragment().empty()) return true;
    bytes += message.fragment();
    if (!message.more_fragments()) return message.ParseFromString(bytes);
  }
  return false;
}

}  // namespace scenecast::wire
