#include "server/stream/still.h"

#include "server/model/field_rules.h"
#include "wire/protocol/conventions.h"
#include "wire/protocol/pieces.h"
#include "wire/status/errors.h"

namespace scenecast::stream {
namespace {

using Send = std::function<bool(const v1::RenderResponse&)>;

absl::StatusOr<v1::SceneStills> StillsOf(v1::RenderRequest request) {
  RETURN_IF_ERROR(scene::CheckNoUnknownFields(request));
  if (request.part_ids() && !request.ids())
    return wire::FieldError(v1::REASON_INVALID_VALUE, "part_ids", "is set; it needs ids");
  if (request.has_channels() && (request.depth() || request.ids()))
    return wire::FieldError(v1::REASON_INVALID_VALUE, "channels",
                            "is set with depth or ids; ask for those in it");
  v1::SceneStills stills;
  stills.set_scene(request.scene());
  stills.add_shots()->Swap(request.mutable_shot());
  stills.set_codec(request.codec());
  *stills.mutable_min_position() = request.min_position();
  stills.set_allocated_commit(request.release_commit());
  stills.set_transparent(request.transparent());
  stills.set_allocated_moment(request.release_moment());
  v1::Channels& channels = *stills.mutable_channels();
  channels.set_depth(request.depth());
  channels.set_ids(request.ids());
  channels.set_part_ids(request.part_ids());
  channels.MergeFrom(request.channels());
  return stills;
}

// Sends the IDs as places in a table of the names.
bool SendNumbered(v1::ChannelData& channels, const Send& send) {
  constexpr int kNamesInAPiece = 4096;
  std::map<std::string, uint32_t> names;
  for (const v1::SeenObject& object : channels.objects())
    names[object.part().empty() ? object.node() : object.node() + "/" + object.part()] =
        object.id();
  absl::flat_hash_map<uint32_t, uint32_t> numbers;
  for (const auto& [name, id] : names) numbers.try_emplace(id, numbers.size() + 1);
  std::string& bytes = *channels.mutable_ids();
  std::pair<uint32_t, uint32_t> last;
  for (uint32_t& id : std::span(reinterpret_cast<uint32_t*>(bytes.data()), bytes.size() / 4)) {
    if (id != last.first) last = {id, numbers[id]};
    id = last.second;
  }
  v1::RenderResponse response;
  for (size_t offset = 0; offset < bytes.size(); offset += wire::kChunkBytes) {
    response.set_ids(bytes.substr(offset, wire::kChunkBytes));
    if (!send(response)) return false;
  }
  for (auto name = names.begin(); name != names.end();) {
    response.mutable_table()->add_ids(name++->first);
    if ((name == names.end() || response.table().ids_size() == kNamesInAPiece) &&
        !send(std::exchange(response, {})))
      return false;
  }
  return true;
}

}  // namespace

absl::Status RenderStill(const std::shared_ptr<scene::Scene>& scene, v1::RenderRequest request,
                         scheduler::RenderPool& pool, MemoryBudget& memory,
                         const StillCaller& caller, const Send& send) {
  const bool own_channels = request.has_channels();
  ASSIGN_OR_RETURN(v1::SceneStills stills, StillsOf(std::move(request)));
  v1::ChannelData kept;
  const auto send_piece = [&](v1::StillPiece& piece) {
    std::vector<v1::RenderResponse> responses;
    if (piece.has_committed())
      responses.emplace_back().mutable_committed()->Swap(piece.mutable_committed());
    if (piece.has_info()) responses.emplace_back().mutable_info()->Swap(piece.mutable_info());
    if (!piece.color().empty())
      responses.emplace_back().set_color(std::move(*piece.mutable_color()));
    if (piece.has_channels() && own_channels)
      responses.emplace_back().mutable_channels()->Swap(piece.mutable_channels());
    if (!piece.channels().depth().empty())
      responses.emplace_back().mutable_depth()->swap(*piece.mutable_channels()->mutable_depth());
    wire::AppendPiece(piece.channels(), kept);
    return std::ranges::all_of(responses, send);
  };
  return RenderStills(scene, std::move(stills), pool, memory, caller,
                      [&](v1::RenderManyResponse& response, bool last) {
                        return std::ranges::all_of(*response.mutable_pieces(), send_piece) &&
                               (!last || SendNumbered(kept, send));
                      });
}

}  // namespace scenecast::stream
