#include "server/history/segment_list.h"

#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

// About what the messages and the records of a piece take, over its bytes.
constexpr uint64_t kGrowthOfAPiece = 4;

}  // namespace

absl::Status CheckStoresHistory(const Persistence& persistence, const Services& services) {
  if (persistence.durable() && services.stores_history) return absl::OkStatus();
  return wire::Error(v1::REASON_NOT_STORED,
                     std::string("the scene has no history, because ") +
                         (services.store == nullptr ? "the server keeps its scenes in memory"
                          : persistence.durable()   ? "the server runs with --no-history"
                                                    : "it is ephemeral"));
}

absl::StatusOr<std::unique_ptr<SegmentList>> SegmentList::Open(const Persistence& persistence,
                                                               const PublishedState& published,
                                                               const Services& services) {
  if (!persistence.durable()) return CheckStoresHistory(persistence, services);
  auto list = std::make_unique<SegmentList>(services, persistence.journal()->write_lease().scene);
  RETURN_IF_ERROR(list->memory_.Resize(published.totals().EstimatedBytes()));
  // First, so that the store has all the durable commits up to here.
  const Position present = published.position();
  ASSIGN_OR_RETURN(list->open_, services.store->Read(list->scene_, /*with_checkpoints=*/false));
  RETURN_IF_ERROR(published.status());
  const store::StoredScene& open = list->open_;
  if (open.snapshot.empty())
    return wire::Error(v1::REASON_SCENE_NOT_FOUND, "the scene was deleted");
  ASSIGN_OR_RETURN(std::optional<v1::StoredHistory> index, IndexIn(open.snapshot));
  list->retains_ = index.has_value();
  if (index) list->index_ = *std::move(index);
  const auto& segments = list->index_.segments();
  ASSIGN_OR_RETURN(const SegmentOutline outline,
                   OutlineOf(open.snapshot, segments.empty() ? PieceSpan(open.log) : PieceSpan()));
  if (list->retains_) list->oldest_ = segments.empty() ? outline.oldest : segments[0].oldest();
  for (const auto& segment : segments) list->starts_.push_back(PositionOf(segment.start()));
  list->starts_.push_back(PositionOf(outline.start.position()));
  list->starts_.push_back(present);
  return list;
}

std::optional<size_t> SegmentList::Find(uint64_t revision, uint64_t tick) const {
  for (size_t i = size(); i-- > 0;) {
    if (std::pair(starts_[i].revision, starts_[i].tick) <= std::pair(revision, tick)) return i;
  }
  return std::nullopt;
}

uint64_t SegmentList::BytesOf(size_t number) const {
  if (number + 1 < size()) return index_.segments(static_cast<int>(number)).bytes();
  uint64_t bytes = 0;
  for (const store::Pieces* run : {&open_.snapshot, &open_.log}) {
    for (const std::string& piece : *run) bytes += piece.size();
  }
  return bytes;
}

int64_t SegmentList::LastTimeOf(size_t number) const {
  return number + 1 < size() ? index_.segments(static_cast<int>(number)).last_time() : INT64_MAX;
}

absl::StatusOr<const store::StoredScene*> SegmentList::Read(size_t number) {
  RETURN_IF_ERROR(memory_.Resize(std::max(memory_.bytes(), kGrowthOfAPiece * BytesOf(number))));
  if (number + 1 == size()) return &open_;
  const auto read =
      services_.store->ReadSegment(scene_, index_.segments(static_cast<int>(number)).digest());
  RETURN_IF_ERROR(
      wire::InContext(fmt::format("the history from revision {} to {}", StartOf(number).revision,
                                  StartOf(number + 1).revision),
                      read.status()));
  const std::optional<std::string>& bytes = *read;
  if (!bytes) {
    return wire::Error(v1::REASON_REVISION_GONE,
                       fmt::format("the history before revision {} has been dropped",
                                   StartOf(number + 1).revision));
  }
  ASSIGN_OR_RETURN(sealed_, DecompressSegment(*bytes));
  return &sealed_;
}

}  // namespace scenecast::scene
