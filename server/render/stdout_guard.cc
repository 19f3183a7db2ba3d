#include "server/render/stdout_guard.h"

#include <unistd.h>

namespace scenecast::render {

std::FILE* TakeStdout() {
  std::fflush(stdout);
  std::FILE* real = fdopen(dup(STDOUT_FILENO), "w");
  dup2(STDERR_FILENO, STDOUT_FILENO);
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return real != nullptr ? real : stderr;
}

}  // namespace scenecast::render
