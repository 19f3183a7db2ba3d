// The text of a file, however an editor saved it.
#pragma once

#include <string>
#include <string_view>

#include <absl/status/statusor.h>

namespace scenecast::wire {

enum class Decoding {
  // Broken UTF-16 or UTF-32 is an error. Anything else is taken for UTF-8, and is not checked.
  kUnicode,
  // What is no Unicode is Latin-1, and a broken character becomes U+FFFD.
  kUnicodeOrLatin1,
};

// UTF-8 with no byte order mark, from UTF-8, UTF-16 or UTF-32 in either byte order, with or without
// one. The result lies in `bytes` or in `storage`.
absl::StatusOr<std::string_view> ToUtf8(std::string_view bytes, Decoding decoding,
                                        std::string& storage);

}  // namespace scenecast::wire
