#include "server/render/filament/gl/stdout_guard.h"

#include <string>

#include <absl/strings/str_split.h>

#include "server/base/telemetry/log.h"

namespace scenecast::render {
namespace {

ssize_t LogLines(void* /*cookie*/, const char* text, size_t size) {
  for (const absl::string_view line :
       absl::StrSplit(absl::string_view(text, size), '\n', absl::SkipEmpty()))
    telemetry::Log(telemetry::Level::kDebug, "Filament says", {{"text", std::string(line)}});
  return static_cast<ssize_t>(size);
}

}  // namespace

std::FILE* TakeStdout() {
  std::FILE* real = stdout;
  stdout = fopencookie(nullptr, "w", {.write = LogLines});
  std::setvbuf(stdout, nullptr, _IOLBF, 0);
  return real;
}

}  // namespace scenecast::render
