// One run of a converter: what it is given, and what it answers.
//
// Nearly every step of a conversion can fail, and its libraries throw. So in this folder a failure
// is thrown too, and ends the job.
#pragma once

#include <functional>
#include <map>
#include <stdexcept>
#include <string>
#include <string_view>

#include "server/base/limits/limits.h"

namespace scenecast::convert {

struct Input {
  const Limits& limits;
  std::string_view file;
  // As in Asset.files.
  std::map<std::string, std::string_view> files{};

  // The entry of the file that the one with the key `from` calls `name`, or null. A library may
  // have rewritten the name, so a file of the same name in another folder will do.
  const std::pair<const std::string, std::string_view>* Find(const std::string& from,
                                                             std::string_view name) const;
};

struct Output {
  std::string file;
  std::map<std::string, std::string> files{};
};

// Any other exception says that the file is invalid.
struct LimitExceeded : std::runtime_error {
  using std::runtime_error::runtime_error;
};

// As CheckLimit.
void RequireWithin(const Limits& limits, LimitField field, uint64_t amount, std::string_view what);

// UTF-8, however the text was saved. It lies in `file` or in `storage`.
std::string_view TextOf(std::string_view file, std::string& storage);

// All that a converter's main does. It reads the request from standard input, enters the sandbox,
// and writes the answer to standard output.
[[noreturn]] void RunJob(const std::function<Output(const Input&)>& convert);

}  // namespace scenecast::convert
