// What one commit did, for watches and undo.
#pragma once

#include "scenecast/v1/commit.pb.h"
#include "server/model/record.h"

namespace scenecast::scene {

struct RecordChange {
  Key key;
  // Null where the record is absent.
  RecordRef before;
  RecordRef after;
};

struct Revision {
  // With no warnings.
  v1::CommitResponse commit;
  uint64_t client = 0;
  Instant made;
  std::vector<RecordChange> changes;
  // An estimate of what keeping it keeps alive.
  uint64_t bytes = 0;

  uint64_t number() const { return commit.position().revision(); }
};

using RevisionRef = std::shared_ptr<const Revision>;

// Each record once, as it was before the first and after the last.
std::vector<RecordChange> Merged(const std::vector<RevisionRef>& revisions);

uint64_t BytesOf(const std::vector<RecordChange>& changes);
// What it keeps alive besides, once a later commit has replaced what it wrote. Assets have their
// own limit.
uint64_t BytesWrittenBy(const std::vector<RecordChange>& changes);

}  // namespace scenecast::scene
