#include "wire/protocol/pieces.h"

#include "wire/protocol/conventions.h"

namespace scenecast::wire {
namespace {

using google::protobuf::FieldDescriptor;
using google::protobuf::Message;

// Those that are set.
std::vector<const FieldDescriptor*> BytesFieldsOf(const Message& message) {
  std::vector<const FieldDescriptor*> fields;
  message.GetReflection()->ListFields(message, &fields);
  std::erase_if(fields,
                [](const auto* field) { return field->type() != FieldDescriptor::TYPE_BYTES; });
  return fields;
}

// The message itself, or its field. Without `add`, it is null if that is not set.
v1::ChannelData* ChannelsIn(Message& message, bool add) {
  if (auto* own = dynamic_cast<v1::ChannelData*>(&message)) return own;
  const FieldDescriptor* field = message.GetDescriptor()->FindFieldByName("channels");
  if (!add && !message.GetReflection()->HasField(message, field)) return nullptr;
  return static_cast<v1::ChannelData*>(message.GetReflection()->MutableMessage(&message, field));
}

}  // namespace

bool SplitIntoPieces(Message& whole, absl::FunctionRef<bool(Message& piece, bool last)> take) {
  constexpr int kObjectsInAPiece = 1024;
  if (whole.ByteSizeLong() <= kChunkBytes) return take(whole, /*last=*/true);
  const std::unique_ptr<Message> bulk(whole.New());
  whole.GetReflection()->SwapFields(&whole, bulk.get(), BytesFieldsOf(whole));
  v1::ChannelData channels;
  if (v1::ChannelData* own = ChannelsIn(whole, /*add=*/false)) {
    if (own == &whole) bulk->GetReflection()->Swap(bulk.get(), &channels);
    v1::ChannelData::GetReflection()->SwapFields(own, &channels, BytesFieldsOf(*own));
    own->mutable_objects()->Swap(channels.mutable_objects());
  }
  // Each is given only when the next is known to follow.
  const auto next = [&] {
    const bool taken = take(whole, /*last=*/false);
    whole.Clear();
    return taken;
  };
  for (const Message* source : std::initializer_list<const Message*>{bulk.get(), &channels}) {
    for (const FieldDescriptor* field : BytesFieldsOf(*source)) {
      const std::string& bytes =
          source->GetReflection()->GetStringReference(*source, field, nullptr);
      for (size_t offset = 0; offset < bytes.size(); offset += kChunkBytes) {
        if (!next()) return false;
        Message& holder = source == &channels ? *ChannelsIn(whole, /*add=*/true) : whole;
        holder.GetReflection()->SetString(&holder, field, bytes.substr(offset, kChunkBytes));
      }
    }
  }
  for (int i = 0; i < channels.objects_size(); ++i) {
    if (i % kObjectsInAPiece == 0 && !next()) return false;
    ChannelsIn(whole, /*add=*/true)->add_objects()->Swap(channels.mutable_objects(i));
  }
  return take(whole, /*last=*/true);
}

void AppendPiece(const v1::ChannelData& piece, v1::ChannelData& whole) {
  whole.mutable_depth()->append(piece.depth());
  whole.mutable_ids()->append(piece.ids());
  whole.mutable_normals()->append(piece.normals());
  whole.mutable_flow()->append(piece.flow());
  whole.mutable_objects()->MergeFrom(piece.objects());
  if (piece.has_flow_from()) *whole.mutable_flow_from() = piece.flow_from();
}

}  // namespace scenecast::wire
