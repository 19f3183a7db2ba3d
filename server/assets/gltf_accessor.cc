#include "server/assets/gltf_accessor.h"

#include <cstring>
#include <limits>

namespace scenecast::assets {
namespace {

// Elements in a buffer, all within it.
struct Elements {
  const char* first = nullptr;
  size_t stride = 0;
  int component_type = 0;
  bool normalized = false;

  template <typename T>
  double Load(size_t element, size_t component) const {
    T value;
    std::memcpy(&value, first + element * stride + component * sizeof(T), sizeof(T));
    if (!normalized || std::is_floating_point_v<T>) return value;
    return std::max(-1.0, value / static_cast<double>(std::numeric_limits<T>::max()));
  }

  double At(size_t element, size_t component) const {
    switch (component_type) {
      case TINYGLTF_COMPONENT_TYPE_BYTE:
        return Load<int8_t>(element, component);
      case TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE:
        return Load<uint8_t>(element, component);
      case TINYGLTF_COMPONENT_TYPE_SHORT:
        return Load<int16_t>(element, component);
      case TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT:
        return Load<uint16_t>(element, component);
      case TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT:
        return Load<uint32_t>(element, component);
      default:
        return Load<float>(element, component);
    }
  }
};

struct Layout {
  int view;
  size_t offset;
  size_t count;
  int component_type;
  size_t components;
  bool normalized;
};

bool IsIndexType(int type) {
  return type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_BYTE ||
         type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_SHORT ||
         type == TINYGLTF_COMPONENT_TYPE_UNSIGNED_INT;
}

absl::StatusOr<Elements> Locate(const tinygltf::Model& gltf, const Layout& layout) {
  const int type = layout.component_type;
  if (!IsIndexType(type) && type != TINYGLTF_COMPONENT_TYPE_BYTE &&
      type != TINYGLTF_COMPONENT_TYPE_SHORT && type != TINYGLTF_COMPONENT_TYPE_FLOAT) {
    return absl::InvalidArgumentError(fmt::format("componentType {} is not allowed", type));
  }
  ASSIGN_OR_RETURN(const std::string_view bytes, BufferViewBytes(gltf, layout.view));
  const size_t size = layout.components * tinygltf::GetComponentSizeInBytes(type);
  const size_t stride = std::max(size, gltf.bufferViews[layout.view].byteStride);
  const size_t room = bytes.size() - std::min(bytes.size(), layout.offset);
  if (layout.count > (room < size ? 0 : (room - size) / stride + 1)) {
    return absl::InvalidArgumentError(fmt::format(
        "its {} elements run past the end of bufferViews[{}]", layout.count, layout.view));
  }
  return Elements{bytes.data() + (bytes.size() - room), stride, type, layout.normalized};
}

// Calls `store(element, component, value)` for the dense values, and then for the sparse ones.
template <typename Store>
absl::Status Read(const tinygltf::Model& gltf, const tinygltf::Accessor& accessor,
                  size_t components, const Store& store) {
  Layout layout{accessor.bufferView,    accessor.byteOffset, accessor.count,
                accessor.componentType, components,          accessor.normalized};
  if (accessor.bufferView >= 0) {
    ASSIGN_OR_RETURN(const Elements dense, Locate(gltf, layout));
    for (size_t i = 0; i < accessor.count; ++i) {
      for (size_t c = 0; c < components; ++c) store(i, c, dense.At(i, c));
    }
  }
  const auto& sparse = accessor.sparse;
  if (!sparse.isSparse) return absl::OkStatus();
  if (!IsIndexType(sparse.indices.componentType)) {
    return absl::InvalidArgumentError("its sparse indices must be unsigned integers");
  }
  layout.view = sparse.values.bufferView;
  layout.offset = sparse.values.byteOffset;
  layout.count = sparse.count;
  ASSIGN_OR_RETURN(const Elements values, Locate(gltf, layout));
  ASSIGN_OR_RETURN(
      const Elements places,
      Locate(gltf, {sparse.indices.bufferView, static_cast<size_t>(sparse.indices.byteOffset),
                    layout.count, sparse.indices.componentType, 1, false}));
  for (size_t i = 0; i < layout.count; ++i) {
    const auto place = static_cast<size_t>(places.At(i, 0));
    if (place >= accessor.count) {
      return absl::InvalidArgumentError(fmt::format("its sparse index {} is out of range", place));
    }
    for (size_t c = 0; c < components; ++c) store(place, c, values.At(i, c));
  }
  return absl::OkStatus();
}

absl::Status InAccessor(int index, const absl::Status& status) {
  return wire::InContext(fmt::format("accessors[{}]", index), status);
}

}  // namespace

absl::StatusOr<std::string_view> BufferViewBytes(const tinygltf::Model& gltf, int index) {
  ASSIGN_OR_RETURN(const auto* view, ItemAt(gltf.bufferViews, index, "bufferViews"));
  ASSIGN_OR_RETURN(const auto* buffer, ItemAt(gltf.buffers, view->buffer, "buffers"));
  const size_t size = buffer->data.size();
  if (view->byteOffset > size || view->byteLength > size - view->byteOffset) {
    return absl::InvalidArgumentError(
        fmt::format("bufferViews[{}] runs past the end of its buffer", index));
  }
  return std::string_view(reinterpret_cast<const char*>(buffer->data.data()) + view->byteOffset,
                          view->byteLength);
}

absl::StatusOr<uint64_t> AccessorCount(const tinygltf::Model& gltf, int index) {
  ASSIGN_OR_RETURN(const auto* accessor, ItemAt(gltf.accessors, index, "accessors"));
  if (accessor->count == 0 || accessor->count > UINT32_MAX) {
    return absl::InvalidArgumentError(
        fmt::format("accessors[{}].count is {}, which is out of range", index, accessor->count));
  }
  return accessor->count;
}

template <typename Vector>
absl::StatusOr<std::vector<Vector>> ReadVectors(const tinygltf::Model& gltf, int index) {
  ASSIGN_OR_RETURN(const auto* accessor, ItemAt(gltf.accessors, index, "accessors"));
  constexpr int kLength = Vector::length();
  const int components = tinygltf::GetNumComponentsInType(accessor->type);
  const bool padded = kLength == 4 && components == 3;
  if (components != kLength && !padded) {
    return InAccessor(index, absl::InvalidArgumentError(fmt::format(
                                 "it has {} components; {} are needed", components, kLength)));
  }
  Vector initial(0);
  if (padded) initial[kLength - 1] = 1;
  std::vector<Vector> vectors(accessor->count, initial);
  RETURN_IF_ERROR(
      InAccessor(index, Read(gltf, *accessor, components, [&](size_t i, size_t c, double value) {
                   vectors[i][static_cast<int>(c)] = static_cast<float>(value);
                 })));
  return vectors;
}

template absl::StatusOr<std::vector<glm::vec2>> ReadVectors(const tinygltf::Model&, int);
template absl::StatusOr<std::vector<glm::vec3>> ReadVectors(const tinygltf::Model&, int);
template absl::StatusOr<std::vector<glm::vec4>> ReadVectors(const tinygltf::Model&, int);

absl::StatusOr<std::vector<uint32_t>> ReadIndices(const tinygltf::Model& gltf, int index) {
  ASSIGN_OR_RETURN(const auto* accessor, ItemAt(gltf.accessors, index, "accessors"));
  if (accessor->type != TINYGLTF_TYPE_SCALAR || !IsIndexType(accessor->componentType)) {
    return InAccessor(index, absl::InvalidArgumentError("indices must be unsigned integers"));
  }
  std::vector<uint32_t> indices(accessor->count);
  RETURN_IF_ERROR(InAccessor(index, Read(gltf, *accessor, 1, [&](size_t i, size_t, double value) {
                               indices[i] = static_cast<uint32_t>(value);
                             })));
  return indices;
}

}  // namespace scenecast::assets
