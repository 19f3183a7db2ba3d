#include "client-sdk/src/files.h"

#include <cstdio>
#include <memory>

#include <absl/strings/ascii.h>

#include "wire/protocol/conventions.h"
#include "wire/status/status_macros.h"

namespace scenecast {
namespace {

using File = std::unique_ptr<std::FILE, int (*)(std::FILE*)>;

absl::Status Failed(const char* verb, const std::filesystem::path& path) {
  const int error = errno;
  return absl::ErrnoToStatus(error, std::string("cannot ") + verb + " " + path.string());
}

}  // namespace

absl::Status ReadInPieces(const std::filesystem::path& path, const TakeBytes& take) {
  const File file(std::fopen(path.c_str(), "rb"), std::fclose);
  if (file == nullptr) return Failed("read", path);
  std::string buffer(wire::kChunkBytes, '\0');
  while (const size_t size = std::fread(buffer.data(), 1, buffer.size(), file.get())) {
    RETURN_IF_ERROR(take({buffer.data(), size}));
  }
  return std::ferror(file.get()) != 0 ? Failed("read", path) : absl::OkStatus();
}

absl::StatusOr<std::string> ReadFile(const std::filesystem::path& path) {
  std::string bytes;
  RETURN_IF_ERROR(ReadInPieces(path, [&](std::string_view piece) {
    bytes.append(piece);
    return absl::OkStatus();
  }));
  return bytes;
}

absl::Status WriteFile(const std::filesystem::path& path, std::string_view bytes) {
  const File file(std::fopen(path.c_str(), "wb"), std::fclose);
  if (file == nullptr || std::fwrite(bytes.data(), 1, bytes.size(), file.get()) != bytes.size() ||
      std::fflush(file.get()) != 0) {
    return Failed("write", path);
  }
  return absl::OkStatus();
}

std::string ExtensionOf(const std::filesystem::path& path) {
  return absl::AsciiStrToLower(path.extension().string());
}

}  // namespace scenecast
