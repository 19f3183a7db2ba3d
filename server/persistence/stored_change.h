// One record to and from a StoredChange.
#pragma once

#include <set>

#include <absl/functional/function_ref.h>

#include "scenecast/v1/stored.pb.h"
#include "server/model/record.h"
#include "server/model/services.h"

namespace scenecast::scene {

// Either record may be null, but not both.
void WriteStoredChange(const Key& key, const Record* before, const Record* after, Instant now,
                       v1::StoredChange& stored);
// The blobs that `record` uses, but perhaps not those that `known` does. That may be null.
void ForEachBlob(const Record& record, const Record* known,
                 absl::FunctionRef<void(const store::Blob&)> visit);
void AddDigests(const Record& record, const Record* known, std::set<std::string>& digests);

std::set<std::string> DigestsOf(const Records& records);

absl::Status Parse(const std::string& bytes, v1::StoredPiece& piece);
// All that the change says of a record but its components.
void TakeNotes(const v1::StoredChange& stored, Instant now, Record& record);
// It shares the components that did not change. Null if it is deleted.
absl::StatusOr<RecordRef> Changed(const RecordRef& before, const v1::StoredChange& stored,
                                  const Services& services);

}  // namespace scenecast::scene
