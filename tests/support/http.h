#pragma once

#include "tests/support/programs.h"

namespace scenecast::test {

// The whole response, from its status line on, of a server on loopback.
inline std::string HttpGet(const std::string& port, const std::string& path) {
  return Run({{"bash", "-c",
               R"(exec 3<>"/dev/tcp/127.0.0.1/$1"; printf 'GET %s HTTP/1.0\r\n\r\n' "$2" >&3; cat <&3)",
               "bash", port, path}})
      .out;
}

}  // namespace scenecast::test
