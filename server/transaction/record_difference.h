// The difference between two versions of a record, as watch.proto defines it.
#pragma once

#include "scenecast/v1/watch.pb.h"
#include "server/model/record.h"

namespace scenecast::scene {

// Either record may be null, but not both. A lock's end is given by the wall clock, from `now`.
void WriteChange(const Key& key, const Record* before, const Record* after, Instant now,
                 v1::Change& change);

Key KeyOf(const v1::Change& change);
// Null for nobody's.
std::shared_ptr<const Claim> ClaimOf(const v1::Claim& claim, Instant now);

// A v1::Node, v1::Material or v1::Scene.
std::unique_ptr<google::protobuf::Message> NewMessage(Kind kind);

// In presence and in value.
bool SameField(const google::protobuf::Message& a, const google::protobuf::Message& b,
               const google::protobuf::FieldDescriptor* field);
// In all that was authored.
bool SameContent(Kind kind, const Record& a, const Record& b);

}  // namespace scenecast::scene
