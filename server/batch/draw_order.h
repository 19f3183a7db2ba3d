// Orders the blended items of a frame, within a budget of draws.
#pragma once

#include "server/batch/gather.h"

namespace scenecast::batch {

// Neighbours in one state share a draw, so this many are needed for the order that `items` are in.
size_t CountRuns(std::span<const SortedItem> items);

// Sorts them exactly if that takes at most `budget` runs, and returns false. Otherwise it cuts that
// order into as many bands as the budget allows, and puts each band in order of state. Groups and
// roles stay in order, so there is at least one run for each state.
bool SortCoarselyIfNeeded(std::vector<SortedItem>& items, size_t budget);

}  // namespace scenecast::batch
