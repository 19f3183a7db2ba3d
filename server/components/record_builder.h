// Makes the next version of a record from a patch.
#pragma once

#include "server/model/field_path.h"
#include "server/model/record.h"

namespace scenecast::scene {

struct RecordEdit {
  // A v1::Node, v1::Material or v1::Scene that has passed CheckFields.
  const google::protobuf::Message& patch;
  std::vector<FieldPath> clear;
  uint64_t revision = 0;
};

// `base` is null for a new record. Only the components that the edit touches are compiled again.
absl::StatusOr<RecordRef> BuildRecord(const Record* base, const RecordEdit& edit,
                                      assets::AssetCache& cache);

}  // namespace scenecast::scene
