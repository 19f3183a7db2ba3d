// What the server and a converter send each other. Each message is a file in memory, of fields that
// each follow their length in eight bytes.
//
// A request has the server's Limits, a file, and then a key and the bytes for each other file. An
// answer has one of the outcomes below, and then the same. After a failure, the file is its cause.
#pragma once

#include <cstring>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <unistd.h>

namespace scenecast::assets {

inline constexpr std::string_view kConverted = "converted";
inline constexpr std::string_view kNotConverted = "invalid";
inline constexpr std::string_view kOverALimit = "limit";
// A converter's exit code.
inline constexpr int kConverterOutOfMemory = 3;

struct ConverterMessage {
  std::string_view head;
  std::string_view file;
  std::map<std::string, std::string_view> files{};

  // False if it does not all fit.
  bool WriteTo(int descriptor) const {
    const auto put = [&](std::string_view bytes) {
      for (ssize_t written = 0; !bytes.empty(); bytes.remove_prefix(written)) {
        written = write(descriptor, bytes.data(), bytes.size());
        if (written <= 0) return false;
      }
      return true;
    };
    const auto put_field = [&](std::string_view bytes) {
      const uint64_t size = bytes.size();
      return put({reinterpret_cast<const char*>(&size), sizeof(size)}) && put(bytes);
    };
    bool fits = put_field(head) && put_field(file);
    for (const auto& [key, bytes] : files) fits = fits && put_field(key) && put_field(bytes);
    return fits;
  }

  // The result lies in `bytes`.
  static std::optional<ConverterMessage> Parse(std::string_view bytes) {
    constexpr size_t kMostFields = 250'000;
    std::vector<std::string_view> fields;
    for (uint64_t size = 0; bytes.size() >= sizeof(size) && fields.size() < kMostFields;
         bytes.remove_prefix(size)) {
      std::memcpy(&size, bytes.data(), sizeof(size));
      bytes.remove_prefix(sizeof(size));
      if (size > bytes.size()) return std::nullopt;
      fields.push_back(bytes.substr(0, size));
    }
    if (!bytes.empty() || fields.empty() || fields.size() % 2 != 0) return std::nullopt;
    ConverterMessage message{fields[0], fields[1]};
    for (size_t i = 2; i < fields.size(); i += 2) message.files.emplace(fields[i], fields[i + 1]);
    return message;
  }
};

}  // namespace scenecast::assets
