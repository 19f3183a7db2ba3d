#include "server/assets/gltf/item.h"

#include <nlohmann/json.hpp>

#include "server/assets/model.h"
#include "wire/status/errors.h"

namespace scenecast::assets::gltf {

Item Item::operator[](const std::string& key) const {
  const nlohmann::json* member = nullptr;
  if (json_ != nullptr) {
    if (const auto found = json_->find(key); found != json_->end() && !found->is_null())
      member = &*found;
  }
  return {member, path_.empty() ? key : path_ + "." + key};
}

size_t Item::size() const {
  if (json_ != nullptr && !json_->is_array()) Fail(" must be a list");
  return json_ == nullptr ? 0 : json_->size();
}

Item Item::At(size_t index) const {
  return {index < size() ? &(*json_)[index] : nullptr, fmt::format("{}[{}]", path_, index)};
}

std::vector<Item> Item::All() const {
  std::vector<Item> items;
  for (size_t i = 0; i < size(); ++i) items.push_back(At(i));
  return items;
}

uint64_t Item::Count(std::optional<uint64_t> fallback) const {
  if (json_ == nullptr && fallback) return *fallback;
  const double number = Number();
  if (number < 0 || number > UINT32_MAX || number != std::floor(number))
    Fail(fmt::format(" is {}; it must be a whole number from 0 to {}", number, UINT32_MAX));
  return static_cast<uint64_t>(number);
}

double Item::Number(std::optional<double> fallback) const {
  if (json_ == nullptr && fallback) return *fallback;
  if (json_ == nullptr) Fail(" is missing");
  if (!json_->is_number()) Fail(" must be a number");
  const auto number = json_->get<double>();
  if (!(std::abs(number) <= std::numeric_limits<float>::max()))
    Fail(fmt::format(" is {}, which is too large", number));
  return number;
}

float Item::Clamped(double fallback, double least, double most) const {
  return static_cast<float>(std::clamp(Number(fallback), least, most));
}

bool Item::Flag() const {
  if (json_ != nullptr && !json_->is_boolean()) Fail(" must be true or false");
  return json_ != nullptr && json_->get<bool>();
}

std::string_view Item::Text() const {
  if (json_ == nullptr) return {};
  if (!json_->is_string()) Fail(" must be a string");
  return json_->get_ref<const std::string&>();
}

std::string Item::Name() const {
  return json_ != nullptr && json_->is_string() ? wire::Shortened(Text(), kLongestName) : "";
}

Item Item::IfList() const {
  return {json_ != nullptr && json_->is_array() ? json_ : nullptr, path_};
}

std::vector<double> Item::Numbers(size_t count) const {
  if (json_ != nullptr && size() != count)
    Fail(fmt::format(" has the wrong number of values; it needs {}", count));
  std::vector<double> numbers;
  for (const Item& item : All()) numbers.push_back(item.Number());
  return numbers;
}

void Item::Fail(const std::string& problem) const {
  throw Failure(absl::InvalidArgumentError(path_ + problem));
}

void Item::Check(const absl::Status& status) const {
  if (!status.ok()) throw Failure(path_.empty() ? status : wire::InContext(path_, status));
}

}  // namespace scenecast::assets::gltf
