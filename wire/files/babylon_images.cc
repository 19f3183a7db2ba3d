#include "wire/files/babylon_images.h"

#include <string>

#include <nlohmann/json.hpp>

namespace scenecast::wire {

std::string_view ImageUriOfBlock(const nlohmann::json& block) {
  const auto texture = block.find("texture");
  if (texture == block.end()) return {};
  // The editor has saved it in each of these.
  for (const char* key : {"base64String", "url", "name"}) {
    const auto uri = texture->find(key);
    if (uri != texture->end() && uri->is_string() && !uri->get_ref<const std::string&>().empty())
      return uri->get_ref<const std::string&>();
  }
  return {};
}

}  // namespace scenecast::wire
