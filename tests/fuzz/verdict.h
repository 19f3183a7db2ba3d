// How a fuzzer reports what it found.
#pragma once

#include <cstdio>
#include <cstdlib>

#include "tests/fuzz/exercise.h"

namespace scenecast::fuzz {

inline int Judge(const Outcome& outcome) {
  if (outcome.problem.empty()) return 0;
  std::fputs(outcome.problem.c_str(), stderr);
  std::abort();
}

}  // namespace scenecast::fuzz
