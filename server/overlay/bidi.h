// Splits a line of text into the runs that each go one way.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace scenecast::overlay {

struct TextRun {
  // Code points, in the order that they are read.
  std::vector<uint32_t> letters;
  bool right_to_left = false;
};

// From left to right, by Unicode's bidirectional algorithm. `line` is UTF-8.
std::vector<TextRun> RunsOf(const std::string& line);

}  // namespace scenecast::overlay
