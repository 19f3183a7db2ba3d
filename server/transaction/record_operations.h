// The operations that write and delete records.
#pragma once

#include "scenecast/v1/operation.pb.h"
#include "server/model/services.h"
#include "server/transaction/transaction.h"

namespace scenecast::scene {

// It does nothing for an operation of another kind.
absl::Status WriteRecords(const v1::Operation& operation, Transaction& transaction,
                          const Services& services, std::vector<std::string>& warnings);

}  // namespace scenecast::scene
