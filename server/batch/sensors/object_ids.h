// Names the objects that pixels or rays show.
#pragma once

#include <bit>

#include "scenecast/v1/channels.pb.h"
#include "server/batch/items/batcher.h"

namespace scenecast::batch {

// `pixels` has each one's slot plus 1, or 0, in rows of `width`. Fills in `ids` and `objects`.
void WriteObjectIds(std::span<const Slot> pixels, size_t width, const Batcher& batcher,
                    const v1::Channels& channels, v1::ChannelData& data);

// Sizes a field of bytes for that many values, all zero.
template <typename Value>
std::span<Value> ValuesIn(std::string& bytes, size_t count) {
  static_assert(std::endian::native == std::endian::little,
                "channels are sent as they lie in memory");
  bytes.assign(count * sizeof(Value), '\0');
  return {reinterpret_cast<Value*>(bytes.data()), count};
}

}  // namespace scenecast::batch
