// Splits a message whose bulk is in fields of bytes, and in its `channels`, and joins the pieces
// again.
#pragma once

#include <absl/functional/function_ref.h>
#include <google/protobuf/message.h>

#include "scenecast/v1/channels.pb.h"

namespace scenecast::wire {

// Gives `take` messages of its type, each of about a chunk at most, until that returns false. The
// first has all the other fields. `whole` is spoiled.
bool SplitIntoPieces(google::protobuf::Message& whole,
                     absl::FunctionRef<bool(google::protobuf::Message& piece, bool last)> take);

template <typename Whole, typename Take>
bool ForEachPiece(Whole whole, const Take& take) {
  return SplitIntoPieces(whole, [&](google::protobuf::Message& piece, bool last) {
    return take(static_cast<Whole&>(piece), last);
  });
}

void AppendPiece(const v1::ChannelData& piece, v1::ChannelData& whole);

}  // namespace scenecast::wire
