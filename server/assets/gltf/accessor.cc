#include "server/assets/gltf/accessor.h"

#include <cstring>
#include <limits>

#include "wire/status/errors.h"

namespace scenecast::assets::gltf {
namespace {

template <typename T>
double Load(const Elements& elements, size_t element, size_t component) {
  T value;
  std::memcpy(&value, elements.first + element * elements.stride + component * sizeof(T),
              sizeof(T));
  if (!elements.normalized || std::is_floating_point_v<T>) return value;
  return std::max(-1.0, value / static_cast<double>(std::numeric_limits<T>::max()));
}

bool IsUnsigned(uint64_t type) {
  return type == kUnsignedByte || type == kUnsignedShort || type == kUnsignedInt;
}

size_t BytesOf(const Item& component_type) {
  const uint64_t type = component_type.Count();
  if (type == kByte || type == kUnsignedByte) return 1;
  if (type == kShort || type == kUnsignedShort) return 2;
  if (type != kUnsignedInt && type != kFloat)
    component_type.Fail(fmt::format(" is {}, which is not allowed", type));
  return 4;
}

size_t ComponentsOf(const Item& type) {
  static const std::map<std::string_view, size_t> kComponents = {
      {"SCALAR", 1}, {"VEC2", 2}, {"VEC3", 3}, {"VEC4", 4}, {"MAT4", 16}};
  const auto found = kComponents.find(type.Text());
  if (found == kComponents.end())
    type.Fail(fmt::format(" is {}, which is not allowed here", wire::Quoted(type.Text())));
  return found->second;
}

}  // namespace

double Elements::At(size_t element, size_t component) const {
  switch (component_type) {
    case kByte:
      return Load<int8_t>(*this, element, component);
    case kUnsignedByte:
      return Load<uint8_t>(*this, element, component);
    case kShort:
      return Load<int16_t>(*this, element, component);
    case kUnsignedShort:
      return Load<uint16_t>(*this, element, component);
    case kUnsignedInt:
      return Load<uint32_t>(*this, element, component);
    default:
      return Load<float>(*this, element, component);
  }
}

Accessor::Accessor(Document& document, const Item& index)
    : item_(document.Find("accessors", index)),
      count_(item_["count"].Count()),
      components_(ComponentsOf(item_["type"])) {
  if (count_ == 0) item_["count"].Fail(" is 0; it must be at least 1");
  if (item_["bufferView"]) dense_ = Locate(document, item_, item_, count_, components_);
  const Item sparse = item_["sparse"];
  if (!sparse) return;
  sparse_count_ = sparse["count"].Count();
  sparse_places_ = Locate(document, sparse["indices"], sparse["indices"], sparse_count_, 1);
  sparse_values_ = Locate(document, sparse["values"], item_, sparse_count_, components_);
  if (!IsUnsigned(sparse_places_.component_type))
    item_.Fail(": its sparse indices must be unsigned integers");
}

void Accessor::Replace(const Elements& decoded, size_t count) {
  dense_ = decoded;
  dense_->normalized = item_["normalized"].Flag();
  count_ = count;
}

Elements Accessor::Locate(Document& document, const Item& place, const Item& typed, size_t count,
                          size_t components) const {
  const std::string_view bytes = document.ViewBytes(place["bufferView"]);
  const Item view = document.Find("bufferViews", place["bufferView"]);
  const size_t size = components * BytesOf(typed["componentType"]);
  const size_t stride = std::max(size, view["byteStride"].Count(0));
  const size_t room = bytes.size() - std::min(bytes.size(), place["byteOffset"].Count(0));
  if (count > (room < size ? 0 : (room - size) / stride + 1))
    item_.Fail(fmt::format(": its {} elements run past the end of {}", count, view.path()));
  return {bytes.data() + (bytes.size() - room), stride, typed["componentType"].Count(),
          typed["normalized"].Flag()};
}

size_t Accessor::SparsePlace(size_t index) const {
  const auto place = static_cast<size_t>(sparse_places_.At(index, 0));
  if (place >= count_) item_.Fail(fmt::format(": its sparse index {} is out of range", place));
  return place;
}

bool Accessor::unsigned_integers() const {
  return IsUnsigned(item_["componentType"].Count()) && !item_["normalized"].Flag() &&
         (!dense_ || IsUnsigned(dense_->component_type));
}

void Accessor::Require(size_t components) const {
  if (components_ != components)
    item_.Fail(fmt::format(": it has {} components; {} are needed", components_, components));
}

void Accessor::RequireData() const {
  if (!dense_ && count_ > sparse_count_ + 256)
    item_.Fail(fmt::format(": it declares {} elements, and has no data for them", count_));
}

std::vector<uint32_t> Accessor::Indices() const {
  if (!unsigned_integers()) item_.Fail(": it must hold unsigned integers");
  std::vector<uint32_t> indices(count_ * components_);
  Read([&](size_t i, size_t c, double value) {
    indices[i * components_ + c] = static_cast<uint32_t>(value);
  });
  return indices;
}

std::vector<double> Accessor::Numbers() const {
  std::vector<double> numbers(count_ * components_);
  Read([&](size_t i, size_t c, double value) {
    if (!std::isfinite(value))
      item_.Fail(fmt::format(": element {} has {}; it must be finite", i, value));
    numbers[i * components_ + c] = value;
  });
  return numbers;
}

}  // namespace scenecast::assets::gltf
