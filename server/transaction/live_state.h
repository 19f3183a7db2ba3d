// Putting a scene's live state back: that of a live checkpoint or of a live export.
#pragma once

#include <set>

#include "scenecast/v1/stored.pb.h"
#include "server/transaction/transaction.h"

namespace scenecast::scene {

// The digests of the uploads that saved particles need.
std::set<std::string> AssetsOf(const v1::StoredPiece& simulation);

// For bytes from a client. It checks all but the particles, which their system does.
absl::StatusOr<v1::StoredLiveState> ParseLiveState(const std::string& bytes, const Limits& limits);

// As if it had been taken at that revision, and at that tick if that is the later.
void Rebase(const Position& position, v1::StoredLiveState& state);

// The node with the playback and the glide of a live state, as far as they suit its components.
RecordRef WithMotion(const Record& node, const v1::StoredChange& motion);

// After the commit's edits. It stages the nodes' motions, and leaves the rest with the transaction.
void StageLiveState(v1::StoredLiveState state, Transaction& transaction);

}  // namespace scenecast::scene
