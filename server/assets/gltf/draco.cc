#include "server/assets/gltf/draco.h"

#include <draco/compression/decode.h>
#include <draco/compression/point_cloud/point_cloud_decoder.h>
#include <draco/core/varint_decoding.h>
#include <draco/metadata/metadata_decoder.h>
#include <fmt/core.h>

namespace scenecast::assets::gltf {
namespace {

// The library allocates what the data declares, so that is read first.
bool DeclaresAtMost(draco::DecoderBuffer buffer, size_t vertices, size_t faces) {
  draco::DracoHeader header{};
  if (!draco::PointCloudDecoder::DecodeHeader(&buffer, &header).ok() || header.version_major != 2 ||
      header.version_minor != 2 || header.encoder_type != draco::TRIANGULAR_MESH)
    return false;
  buffer.set_bitstream_version(DRACO_BITSTREAM_VERSION(2, 2));
  if (draco::GeometryMetadata metadata;
      (header.flags & METADATA_FLAG_MASK) != 0 &&
      !draco::MetadataDecoder().DecodeGeometryMetadata(&buffer, &metadata))
    return false;
  const bool sequential = header.encoder_method == draco::MESH_SEQUENTIAL_ENCODING;
  uint8_t traversal = 0;
  uint32_t first = 0;
  uint32_t second = 0;
  if ((!sequential && !buffer.Decode(&traversal)) || !draco::DecodeVarint(&first, &buffer) ||
      !draco::DecodeVarint(&second, &buffer))
    return false;
  return (sequential ? first : second) <= faces &&
         (sequential ? second : first) <= std::max(vertices, 3 * faces);
}

std::optional<ComponentType> TypeOf(draco::DataType type) {
  static const std::map<draco::DataType, ComponentType> kTypes = {
      {draco::DT_INT8, kByte},          {draco::DT_UINT8, kUnsignedByte},
      {draco::DT_INT16, kShort},        {draco::DT_UINT16, kUnsignedShort},
      {draco::DT_UINT32, kUnsignedInt}, {draco::DT_FLOAT32, kFloat}};
  const auto found = kTypes.find(type);
  return found == kTypes.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace

DracoData::DracoData(Document& document, const Item& extension, size_t vertices, size_t corners)
    : extension_(extension) {
  const std::string_view bytes = document.ViewBytes(extension["bufferView"]);
  draco::DecoderBuffer buffer;
  buffer.Init(bytes.data(), bytes.size());
  if (!DeclaresAtMost(buffer, vertices, corners / 3))
    extension.Fail(": its data is not a Draco 2.2 mesh of the size that the accessors declare");
  try {
    if (auto mesh = draco::Decoder().DecodeMeshFromBuffer(&buffer); mesh.ok())
      mesh_ = std::move(mesh).value();
  } catch (const std::exception&) {
    // A damaged count has asked for more memory than there is.
    mesh_ = nullptr;
  }
  if (mesh_ == nullptr || mesh_->num_faces() == 0) extension.Fail(": its data is damaged");
}

size_t DracoData::vertices() const { return mesh_->num_points(); }

std::vector<uint32_t> DracoData::Indices() const {
  std::vector<uint32_t> indices;
  indices.reserve(size_t{3} * mesh_->num_faces());
  for (draco::FaceIndex face(0); face < mesh_->num_faces(); ++face) {
    for (const draco::PointIndex& point : mesh_->face(face)) indices.push_back(point.value());
  }
  return indices;
}

std::optional<Elements> DracoData::Attribute(const std::string& name, size_t components) {
  const Item id = extension_["attributes"][name];
  if (!id) return std::nullopt;
  const draco::PointAttribute* attribute = mesh_->GetAttributeByUniqueId(id.Count());
  const std::optional<ComponentType> type =
      attribute == nullptr ? std::nullopt : TypeOf(attribute->data_type());
  if (!type || attribute->num_components() != components || attribute->buffer() == nullptr)
    id.Fail(fmt::format(" names no attribute of {} components in the data", components));
  const size_t stride = components * draco::DataTypeLength(attribute->data_type());
  const size_t stored = attribute->buffer()->data_size() / stride;
  bytes_.clear();
  for (draco::PointIndex point(0); point < mesh_->num_points(); ++point) {
    const bool mapped =
        attribute->is_mapping_identity() || point.value() < attribute->indices_map_size();
    const size_t value = mapped ? attribute->mapped_index(point).value() : stored;
    if (value >= stored) id.Fail(": its data is damaged");
    bytes_.append(reinterpret_cast<const char*>(attribute->buffer()->data()) + value * stride,
                  stride);
  }
  return Elements{bytes_.data(), stride, *type};
}

}  // namespace scenecast::assets::gltf
