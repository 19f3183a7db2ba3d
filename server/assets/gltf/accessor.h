// Reads a glTF file's arrays, checking every offset against its buffer.
#pragma once

#include "server/assets/gltf/document.h"

namespace scenecast::assets::gltf {

// Numbers of one type that lie in memory.
struct Elements {
  const char* first = nullptr;
  size_t stride = 0;
  uint64_t component_type = 0;
  bool normalized = false;

  double At(size_t element, size_t component) const;
};

// Making one checks it and allocates nothing. See that its count fits before reading it.
class Accessor {
 public:
  Accessor(Document& document, const Item& index);

  // Reads these in place of its buffer view.
  void Replace(const Elements& decoded, size_t count);

  const Item& item() const { return item_; }
  size_t count() const { return count_; }
  size_t components() const { return components_; }

  // For glm's float vectors. A vec4 may be read from three components, and then ends in 1.
  template <typename Vector>
  std::vector<Vector> Vectors() const {
    constexpr int kLength = Vector::length();
    if (kLength != 4 || components_ != 3) Require(kLength);
    Vector initial(0);
    if (components_ != kLength) initial[kLength - 1] = 1;
    std::vector<Vector> vectors(count_, initial);
    Read([&](size_t i, size_t c, double value) {
      vectors[i][static_cast<int>(c)] = static_cast<float>(value);
    });
    return vectors;
  }

  std::vector<uint32_t> Indices() const;
  // All of them in a row. They are finite.
  std::vector<double> Numbers() const;
  void Require(size_t components) const;
  // For one whose count nothing else bounds. With no data behind it, a large count is only a claim.
  void RequireData() const;

 private:
  // Calls `store(element, component, value)` for the dense values, and then for the sparse ones.
  template <typename Store>
  void Read(const Store& store) const {
    for (size_t i = 0; dense_ && i < count_; ++i) {
      for (size_t c = 0; c < components_; ++c) store(i, c, dense_->At(i, c));
    }
    for (size_t i = 0; i < sparse_count_; ++i) {
      const size_t place = SparsePlace(i);
      for (size_t c = 0; c < components_; ++c) store(place, c, sparse_values_.At(i, c));
    }
  }

  bool unsigned_integers() const;
  size_t SparsePlace(size_t index) const;
  // `place` names a buffer view and an offset in it, and `typed` a type.
  Elements Locate(Document& document, const Item& place, const Item& typed, size_t count,
                  size_t components) const;

  Item item_;
  size_t count_;
  size_t components_;
  std::optional<Elements> dense_;
  size_t sparse_count_ = 0;
  Elements sparse_places_;
  Elements sparse_values_;
};

// glTF's numbers for the types of components.
enum ComponentType {
  kByte = 5120,
  kUnsignedByte,
  kShort,
  kUnsignedShort,
  kUnsignedInt = 5125,
  kFloat
};

}  // namespace scenecast::assets::gltf
