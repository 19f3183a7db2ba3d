#include "server/overlay/bidi.h"

#include <algorithm>

#include <fribidi.h>

namespace scenecast::overlay {

std::vector<TextRun> RunsOf(const std::string& line) {
  std::vector<FriBidiChar> letters(line.size() + 1);
  const int count = fribidi_charset_to_unicode(FRIBIDI_CHAR_SET_UTF8, line.data(),
                                               static_cast<int>(line.size()), letters.data());
  std::vector<FriBidiStrIndex> places(count);
  std::vector<FriBidiLevel> levels(count);
  FriBidiParType direction = FRIBIDI_PAR_ON;
  if (fribidi_log2vis(letters.data(), count, &direction, nullptr, nullptr, places.data(),
                      levels.data()) == 0)
    return {};
  std::vector<TextRun> runs;
  for (int i = 0; i < count; ++i) {
    const FriBidiLevel level = levels[places[i]];
    if (i == 0 || level != levels[places[i - 1]]) runs.push_back({.right_to_left = level % 2 != 0});
    runs.back().letters.push_back(letters[places[i]]);
  }
  for (TextRun& run : runs) {
    if (run.right_to_left) std::ranges::reverse(run.letters);
  }
  return runs;
}

}  // namespace scenecast::overlay
