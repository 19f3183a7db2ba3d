#include <cstdint>

#include "tests/fuzz/verdict.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  return scenecast::fuzz::Judge(
      scenecast::fuzz::ExerciseLiveState({reinterpret_cast<const char*>(data), size}));
}
