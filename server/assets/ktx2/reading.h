// Reading a KTX2 file's bytes and bits within their bounds.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace scenecast::assets::ktx2 {

static_assert(std::endian::native == std::endian::little);

// `part` is such as "its header".
inline absl::Status Damaged(std::string_view part) {
  return absl::InvalidArgumentError("the KTX2 is damaged or cut short (" + std::string(part) + ")");
}

inline absl::StatusOr<std::string_view> Range(std::string_view bytes, uint64_t offset,
                                              uint64_t length, std::string_view part) {
  if (offset > bytes.size() || length > bytes.size() - offset) return Damaged(part);
  return bytes.substr(offset, length);
}

template <typename Struct>
absl::StatusOr<Struct> StructAt(std::string_view bytes, uint64_t offset, std::string_view part) {
  if (offset > bytes.size() || sizeof(Struct) > bytes.size() - offset) return Damaged(part);
  Struct value;
  std::memcpy(&value, bytes.data() + offset, sizeof(value));
  return value;
}

// Reads from the lowest bit of each byte. Past the end it gives zeros and fails, so a loop with a
// bound of its own need only ask ok() afterwards.
class BitReader {
 public:
  explicit BitReader(std::string_view bytes) : bytes_(bytes) {}

  // `count` is at most 24.
  uint32_t Peek(uint32_t count) const {
    const size_t first = position_ / 8;
    uint32_t word = 0;
    if (first + sizeof(word) <= bytes_.size()) {
      std::memcpy(&word, bytes_.data() + first, sizeof(word));
    } else {
      for (size_t i = first; i < bytes_.size(); ++i)
        word |= uint32_t{static_cast<uint8_t>(bytes_[i])} << 8 * (i - first);
    }
    return (word >> position_ % 8) & ((1U << count) - 1);
  }

  void Skip(uint32_t count) { position_ += count; }

  uint32_t Read(uint32_t count) {
    const uint32_t value = Peek(count);
    Skip(count);
    return value;
  }

  void Fail() { failed_ = true; }
  bool ok() const { return !failed_ && position_ <= 8 * bytes_.size(); }

 private:
  std::string_view bytes_;
  size_t position_ = 0;
  bool failed_ = false;
};

}  // namespace scenecast::assets::ktx2
