// What must hold for the scene that a transaction leaves.
#pragma once

#include "server/transaction/transaction.h"

namespace scenecast::scene {

// A scene that was stored under higher limits can still be edited, and shrink.
absl::Status CheckTotals(const Transaction& transaction, const Limits& limits);
// For one record that the transaction wrote or deleted.
absl::Status CheckRecord(const Transaction& transaction, const Limits& limits, const Key& key,
                         const Transaction::Staged& staged);

}  // namespace scenecast::scene
