#include "server/history/seek.h"

#include "server/base/call/call_scope.h"
#include "server/persistence/piece_reader.h"
#include "server/persistence/stored_change.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

// Takes a segment's snapshot through as much of its log as comes before a moment.
class Seeker {
 public:
  Seeker(const v1::Moment& moment, Instant now)
      : moment_(moment), tick_(moment.has_tick() ? moment.tick() : UINT64_MAX), reader_(now) {}

  // `following` is where the next segment starts, or where the scene is now.
  absl::Status Run(const store::StoredScene& segment, const Position& following) {
    RETURN_IF_ERROR(reader_.Read(segment.snapshot));
    Reach(reader_.last.head());
    std::vector<v1::StoredPiece> entry;
    for (const std::string& bytes : segment.log) {
      RETURN_IF_ERROR(CheckCancelled());
      RETURN_IF_ERROR(Parse(bytes, entry.emplace_back()));
      if (!entry.back().has_head()) continue;
      const v1::StoredHead& end = entry.back().head();
      if (!Precedes(PositionOf(end.position()))) {
        TakeStartOf(entry);
        return absl::OkStatus();
      }
      Reach(end);
      for (v1::StoredPiece& piece : entry) Take(piece, piece.changes_size());
      entry.clear();
    }
    NoteLater(following);
    return absl::OkStatus();
  }

  const v1::StoredHead& head() const { return head_; }
  // As far as it has read.
  uint64_t last_tick() const { return last_tick_; }
  // Whether a state of the same revision is stored at that tick.
  bool stored_at_last_tick() const { return stored_at_last_tick_; }
  PieceReader& reader() { return reader_; }

 private:
  bool Precedes(const Position& position) const {
    if (position.revision != moment_.revision()) return position.revision < moment_.revision();
    // A revision that a new epoch began with is in both.
    const bool leaves_epoch = head_.position().revision() == position.revision &&
                              head_.position().epoch() == moment_.epoch() &&
                              position.epoch != moment_.epoch();
    return position.tick <= tick_ && !leaves_epoch;
  }

  void Reach(const v1::StoredHead& head) {
    head_ = head;
    last_tick_ = head.position().tick();
  }

  void NoteLater(const Position& position) {
    if (position.revision != moment_.revision() || position.tick <= last_tick_) return;
    last_tick_ = position.tick;
    stored_at_last_tick_ = true;
  }

  void Take(v1::StoredPiece& piece, int changes) {
    for (int i = 0; i < changes; ++i) reader_.Apply(piece.changes(i));
    piece.clear_connections();
    reader_.TakeExtras(piece);
  }

  // For the entry that goes past the moment. If it has several commits, none of them changed what
  // it has of the simulation, so that goes with each.
  void TakeStartOf(std::vector<v1::StoredPiece>& entry) {
    const Position end_of_entry = PositionOf(entry.back().head().position());
    std::optional<std::pair<size_t, int>> place;
    for (size_t i = 0; i < entry.size(); ++i) {
      for (const v1::StoredRevision& end : entry[i].revisions()) {
        if (!end.has_commit()) continue;
        const uint64_t revision = end.commit().position().revision();
        if (revision == moment_.revision()) {
          place = {i, end.changes()};
          *head_.mutable_position() = end.commit().position();
          *head_.mutable_last_edit() = end.commit();
          head_.set_last_edit_volatile(end.is_volatile());
          last_tick_ = end.commit().position().tick();
        }
        if (revision == moment_.revision() + 1) last_tick_ = std::max(last_tick_, end.start_tick());
      }
    }
    NoteLater(end_of_entry);
    for (size_t i = 0; place && i < entry.size(); ++i)
      Take(entry[i], i < place->first    ? entry[i].changes_size()
                     : i == place->first ? place->second
                                         : 0);
  }

  const v1::Moment& moment_;
  const uint64_t tick_;
  PieceReader reader_;
  v1::StoredHead head_;
  uint64_t last_tick_ = 0;
  bool stored_at_last_tick_ = false;
};

absl::StatusOr<std::unique_ptr<Seeker>> SeekIn(SegmentList& segments, size_t number,
                                               const v1::Moment& moment, const Services& services) {
  ASSIGN_OR_RETURN(const store::StoredScene* segment, segments.Read(number));
  auto seeker = std::make_unique<Seeker>(moment, services.now());
  RETURN_IF_ERROR(seeker->Run(*segment, segments.StartOf(number + 1)));
  return seeker;
}

absl::Status NotRetained(const SegmentList& segments, uint64_t revision) {
  const std::optional<uint64_t> oldest = segments.oldest();
  const char* cause = oldest && revision > *oldest
                          ? "a volatile commit made, and history does not retain those"
                          : "history no longer retains";
  return wire::FieldError(
      v1::REASON_REVISION_GONE, "moment.revision",
      fmt::format("is {}, which {}; {}", revision, cause,
                  oldest ? fmt::format("the oldest revision left is {}", *oldest)
                         : "it has no revision left"));
}

}  // namespace

absl::StatusOr<FoundMoment> Seek(SegmentList& segments, const v1::Moment& moment,
                                 const Services& services) {
  const uint64_t revision = moment.revision();
  if (!segments.oldest() || revision < *segments.oldest()) return NotRetained(segments, revision);
  size_t number =
      segments.Find(revision, moment.has_tick() ? moment.tick() : UINT64_MAX).value_or(0);
  ASSIGN_OR_RETURN(std::unique_ptr<Seeker> found_in, SeekIn(segments, number, moment, services));
  // A revision that a new epoch began with may have its earlier epoch in an earlier segment.
  while (moment.epoch() != 0 && found_in->head().position().epoch() != moment.epoch() &&
         number > 0 && segments.StartOf(number).revision == revision) {
    ASSIGN_OR_RETURN(found_in, SeekIn(segments, --number, moment, services));
  }
  Seeker& seeker = *found_in;
  const Position stored = PositionOf(seeker.head().position());
  if (stored.revision != revision || seeker.head().last_edit_volatile())
    return NotRetained(segments, revision);
  if (moment.epoch() != 0 && moment.epoch() != stored.epoch) {
    return wire::FieldError(
        v1::REASON_REVISION_GONE, "moment.epoch",
        fmt::format("is {:016x}, but the revision {} that history retains is of epoch {:016x}",
                    moment.epoch(), revision, stored.epoch));
  }
  const uint64_t tick = moment.has_tick() ? moment.tick() : seeker.last_tick();
  if (tick < stored.tick || tick > seeker.last_tick()) {
    const bool early = tick < stored.tick;
    return wire::FieldError(
        v1::REASON_REVISION_GONE, "moment.tick",
        fmt::format("is {}, but the {} tick of revision {} that history retains is {}", tick,
                    early ? "first" : "last", revision, early ? stored.tick : seeker.last_tick()));
  }
  FoundMoment found{
      {.head = seeker.head()}, tick, seeker.last_tick() - (seeker.stored_at_last_tick() ? 1 : 0)};
  found.state.head.set_loose(false);
  const assets::AssetCache::Accepted accepted;
  ASSIGN_OR_RETURN(found.state.records, seeker.reader().CompileAll(services.assets));
  found.state.extras.simulation = std::move(seeker.reader().extras.simulation);
  return found;
}

}  // namespace scenecast::scene
