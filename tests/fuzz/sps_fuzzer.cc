#include <cstdint>

#include "server/encode/h264_sps.h"
#include "tests/fuzz/verdict.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  std::string once = std::string("\0\0\1\x67", 4).append(reinterpret_cast<const char*>(data), size);
  scenecast::encode::DeclareNoReordering(once);
  std::string twice = once;
  scenecast::encode::DeclareNoReordering(twice);
  return scenecast::fuzz::Judge({.problem = twice == once ? "" : "the SPS was rewritten again"});
}
