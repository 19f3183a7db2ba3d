// A client's shader, through the reader and the loop budget.

#include "server/assets/shaders/shader_code.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  scenecast::assets::ReadShader({reinterpret_cast<const char*>(data), size}).IgnoreError();
  return 0;
}
