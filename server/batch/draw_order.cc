#include "server/batch/draw_order.h"

#include <absl/container/flat_hash_set.h>

namespace scenecast::batch {

size_t CountRuns(std::span<const SortedItem> items) {
  size_t runs = 0;
  for (size_t i = 0; i < items.size(); ++i)
    runs += i == 0 || items[i].item.state != items[i - 1].item.state ? 1 : 0;
  return runs;
}

bool SortCoarselyIfNeeded(std::vector<SortedItem>& items, size_t budget) {
  std::ranges::sort(items, {}, [](const SortedItem& item) {
    return std::tie(item.stage, item.place, item.rank, item.on_top);
  });
  if (CountRuns(items) <= budget) return false;
  absl::flat_hash_set<uint32_t> states;
  for (const SortedItem& item : items) states.insert(item.item.state);
  const size_t bands = std::max<size_t>(1, budget / states.size());
  for (size_t band = 0; band < bands; ++band) {
    std::ranges::stable_sort(items.data() + items.size() * band / bands,
                             items.data() + items.size() * (band + 1) / bands, {},
                             [](const SortedItem& item) {
                               return std::pair<uint16_t, uint32_t>(item.stage, item.item.state);
                             });
  }
  return true;
}

}  // namespace scenecast::batch
