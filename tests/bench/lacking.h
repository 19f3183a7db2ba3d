// Whether the programs that a benchmark compares with are installed.
#pragma once

#include <string>

#include "client-sdk/testing/src/process.h"

namespace scenecast::bench {

// Why the benchmark is skipped. Empty if they are all there.
inline std::string Lacking(std::initializer_list<std::string> programs) {
  for (const std::string& program : programs) {
    if (test::Run({{"/bin/sh", "-c", "command -v " + program}}).exit_code != 0)
      return "there is no " + program + "; ./run install peers";
  }
  return "";
}

}  // namespace scenecast::bench
