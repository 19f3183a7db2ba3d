#include "server/assets/gltf/document.h"

#include <meshoptimizer.h>
#include <nlohmann/json.hpp>

#include "server/assets/conversion/extensions.h"
#include "server/assets/gltf/meshopt_codec.h"
#include "wire/files/gltf_container.h"
#include "wire/status/errors.h"

namespace scenecast::assets::gltf {
namespace {

// The second has all that the first has.
Item MeshoptOf(const Item& item) {
  const Item older = item.Extension("EXT_meshopt_compression");
  return older ? older : item.Extension("KHR_meshopt_compression");
}

bool IsSupported(std::string_view extension) {
  static const std::set<std::string_view> kSupported = {"EXT_mesh_gpu_instancing",
                                                        "EXT_meshopt_compression",
                                                        "EXT_texture_avif",
                                                        "EXT_texture_webp",
                                                        "KHR_animation_pointer",
                                                        "KHR_draco_mesh_compression",
                                                        "KHR_lights_punctual",
                                                        "KHR_materials_anisotropy",
                                                        "KHR_materials_clearcoat",
                                                        "KHR_materials_diffuse_transmission",
                                                        "KHR_materials_dispersion",
                                                        "KHR_materials_emissive_strength",
                                                        "KHR_materials_ior",
                                                        "KHR_materials_iridescence",
                                                        "KHR_materials_pbrSpecularGlossiness",
                                                        "KHR_materials_sheen",
                                                        "KHR_materials_specular",
                                                        "KHR_materials_transmission",
                                                        "KHR_materials_unlit",
                                                        "KHR_materials_variants",
                                                        "KHR_materials_volume",
                                                        "KHR_mesh_quantization",
                                                        "KHR_meshopt_compression",
                                                        "KHR_node_visibility",
                                                        "KHR_texture_basisu",
                                                        "KHR_texture_transform",
                                                        kJointExtension,
                                                        kSourceExtension};
  return kSupported.contains(extension);
}

// The library asserts what this checks.
bool SuitsMeshopt(std::string_view mode, std::string_view filter, size_t count, size_t stride) {
  const bool unfiltered = filter.empty() || filter == "NONE";
  if (mode == "TRIANGLES" || mode == "INDICES")
    return unfiltered && (stride == 2 || stride == 4) && (mode == "INDICES" || count % 3 == 0);
  if (mode != "ATTRIBUTES" || stride == 0 || stride > 256 || stride % 4 != 0) return false;
  return unfiltered || filter == "EXPONENTIAL" ||
         ((filter == "OCTAHEDRAL" || filter == "COLOR") && stride <= 8) ||
         (filter == "QUATERNION" && stride == 8);
}

}  // namespace

Document::Document(const ModelSource& source, const ImportServices& import_services)
    : services(import_services), source_(source) {
  const wire::GltfChunks chunks = root_.Take(wire::SplitGltf(source.bytes));
  // Parsed JSON takes many times the room of its text.
  Charge(root_, chunks.json.size() * 8);
  json_ = std::make_shared<const nlohmann::json>(root_.Take(wire::ParseGltfJson(chunks.json)));
  root_ = {json_.get(), ""};
  if (const Item version = root_["asset"]["version"]; !version.Text().starts_with("2."))
    version.Fail(fmt::format(" is {}; only glTF 2 is supported", wire::Quoted(version.Text())));
  if (const std::string least = root_["asset"]["minVersion"].Name();
      std::strtod(least.c_str(), nullptr) > 2)
    model.refusal =
        fmt::format("asset.minVersion is {}; only glTF 2.0 is supported", wire::Quoted(least));
  CheckExtensions();
  for (const Item& buffer : root_["buffers"].All()) {
    if (MeshoptOf(buffer)["fallback"].Flag()) {
      buffers_.emplace_back();
      continue;
    }
    const std::string_view bytes =
        buffer["uri"] ? Fetch(buffer) : chunks.binary.substr(0, buffers_.empty() ? SIZE_MAX : 0);
    const uint64_t declared = buffer["byteLength"].Count();
    if (declared > bytes.size())
      buffer.Fail(
          fmt::format(": it is cut short: it has {} of its {} bytes", bytes.size(), declared));
    buffers_.push_back(bytes.substr(0, declared));
  }
}

void Document::CheckExtensions() {
  for (const Item& name : root_["extensionsRequired"].All()) {
    if (!IsSupported(name.Text()))
      root_.Fail(fmt::format("it requires the extension {}, which is not supported",
                             wire::Quoted(name.Text())));
  }
  for (const Item& name : root_["extensionsUsed"].All()) {
    if (!IsSupported(name.Text()))
      Warn(model, fmt::format("the extension {} is not supported and has no effect",
                              wire::Quoted(name.Text())));
  }
}

Item Document::Find(const Item& list, const Item& index) {
  Item item = list.At(index.Count());
  if (!item)
    index.Fail(fmt::format(": {} is out of range; the file has {}", item.path(), list.size()));
  return item;
}

bool Document::Has(const Item& owner) const {
  const std::string_view uri = owner["uri"].Text();
  return wire::IsDataUri(uri) || source_.files.contains(wire::DecodeUri(uri));
}

std::string_view Document::Fetch(const Item& owner) {
  const std::string_view uri = owner["uri"].Text();
  if (wire::IsDataUri(uri)) return owned_.emplace_back(owner.Take(wire::DecodeDataUri(uri)));
  const std::string name = wire::DecodeUri(uri);

  const auto found = source_.files.find(name);
  if (found == source_.files.end()) {
    owner.Check(
        wire::Error(v1::REASON_ASSET_NOT_FOUND,
                    fmt::format("it names {}, which is not among its files", wire::Quoted(name))));
  }
  return found->second;
}

std::string_view Document::Slice(const Item& view, const Item& range) const {
  Find("buffers", range["buffer"]);
  const std::string_view buffer = buffers_[range["buffer"].Count()];
  const uint64_t offset = range["byteOffset"].Count(0);
  const uint64_t length = range["byteLength"].Count();
  if (offset + length > buffer.size()) view.Fail(" runs past the end of its buffer");
  return buffer.substr(offset, length);
}

std::string_view Document::ViewBytes(const Item& index) {
  const Item view = Find("bufferViews", index);
  if (const auto found = views_.find(index.Count()); found != views_.end()) return found->second;
  const Item meshopt = MeshoptOf(view);
  const std::string_view bytes = meshopt ? Decompress(view, meshopt) : Slice(view, view);
  return views_[index.Count()] = bytes;
}

std::string_view Document::Decompress(const Item& view, const Item& meshopt) {
  // None of its codecs packs anything tighter.
  constexpr size_t kMostExpansion = 1024;
  const std::string_view packed = Slice(view, meshopt);
  const std::string_view mode = meshopt["mode"].Text();
  const std::string_view filter = meshopt["filter"].Text();
  const size_t count = meshopt["count"].Count();
  const size_t stride = meshopt["byteStride"].Count();
  if (!SuitsMeshopt(mode, filter, count, stride))
    meshopt.Fail(": its mode, filter, count and byteStride do not agree");
  if (count * stride > packed.size() * kMostExpansion)
    meshopt.Fail(fmt::format(": {} bytes cannot hold {} elements", packed.size(), count));
  Charge(view, count * stride);
  std::string& bytes = owned_.emplace_back(count * stride, '\0');
  using Decoder = int (*)(void*, size_t, size_t, const unsigned char*, size_t);
  Decoder decode = meshopt_decodeVertexBuffer;
  if (mode == "TRIANGLES") decode = meshopt_decodeIndexBuffer;
  if (mode == "INDICES") decode = meshopt_decodeIndexSequence;
  const bool version_1 = mode == "ATTRIBUTES" && packed.starts_with('\xa1');
  if (version_1 ? !DecodeAttributesV1(packed, count, stride, bytes)
                : decode(bytes.data(), count, stride,
                         reinterpret_cast<const unsigned char*>(packed.data()), packed.size()) != 0)
    meshopt.Fail(": its data is damaged");
  if (filter == "COLOR") DecodeColorFilter(bytes, stride);
  if (filter == "OCTAHEDRAL") meshopt_decodeFilterOct(bytes.data(), count, stride);
  if (filter == "QUATERNION") meshopt_decodeFilterQuat(bytes.data(), count, stride);
  if (filter == "EXPONENTIAL") meshopt_decodeFilterExp(bytes.data(), count, stride);
  return bytes;
}

bool Document::Tolerate(const char* outcome, const std::function<void()>& read) {
  try {
    read();
    return true;
  } catch (const Failure& failure) {
    if (!absl::IsInvalidArgument(failure.status)) throw;
    Warn(model, fmt::format("{}, so {}", std::string(failure.status.message()), outcome));
    return false;
  }
}

void Document::Charge(const Item& cause, uint64_t bytes) {
  leases_.push_back(cause.Take(services.memory.Reserve(bytes)));
}

void Document::ChargeModel(const Item& cause, uint64_t bytes) {
  model.leases.push_back(cause.Take(services.memory.Reserve(bytes)));
}

}  // namespace scenecast::assets::gltf
