// Lets text files end their lines as any system does.
#pragma once

#include <string>
#include <string_view>

#include <absl/strings/str_replace.h>

namespace scenecast::assets {

inline std::string WithLineFeeds(std::string_view text) {
  return absl::StrReplaceAll({text.data(), text.size()}, {{"\r\n", "\n"}, {"\r", "\n"}});
}

}  // namespace scenecast::assets
