#include "tests/support/samples.h"

#include <nlohmann/json.hpp>

#include "client-sdk/src/files.h"
#include "image/png.h"

namespace scenecast::test {
namespace {

template <typename T>
std::string Bytes(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

std::string Chunk(const std::string& type, std::string data, char padding) {
  data.resize((data.size() + 3) / 4 * 4, padding);
  return Bytes<uint32_t>({static_cast<uint32_t>(data.size())}) + type + data;
}

}  // namespace

std::string Png(uint32_t width, const std::vector<uint32_t>& pixels) {
  image::Bitmap bitmap{{width, static_cast<uint32_t>(pixels.size() / width)}};
  for (const uint32_t pixel : pixels) {
    for (const int shift : {24, 16, 8, 0})
      bitmap.rgba.push_back(static_cast<uint8_t>(pixel >> shift));
  }
  return image::EncodePng(bitmap).value();
}

std::string FourColorPng() { return Png(2, {0xff0000ff, 0x00ff00ff, 0x0000ffff, 0xffffffff}); }

SampleGltf::SampleGltf()
    : json_(R"({
        "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0, "TEXCOORD_0": 1}, "indices": 2, "material": 0}]}],
        "materials": [{"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}},
                       "extensions": {"KHR_materials_unlit": {}}}],
        "textures": [{"source": 0, "sampler": 0}], "samplers": [{"magFilter": 9728}],
        "images": [{"bufferView": 3, "mimeType": "image/png"}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 4, "type": "VEC3"},
                      {"bufferView": 1, "componentType": 5126, "count": 4, "type": "VEC2"},
                      {"bufferView": 2, "componentType": 5123, "count": 6, "type": "SCALAR"}],
        "bufferViews": [{"buffer": 0, "byteLength": 48}, {"buffer": 0, "byteOffset": 48, "byteLength": 32},
                        {"buffer": 0, "byteOffset": 80, "byteLength": 12}, {"buffer": 0, "byteOffset": 92}],
        "buffers": [{}]})"),
      binary_(Bytes<float>({-1, 1, 0, -1, -1, 0, 1, -1, 0, 1, 1, 0}) +
              Bytes<float>({0, 0, 0, 1, 1, 1, 1, 0}) + Bytes<uint16_t>({0, 1, 2, 0, 2, 3}) +
              FourColorPng()) {
  With("/bufferViews/3/byteLength", std::to_string(binary_.size() - 92));
  With("/buffers/0/byteLength", std::to_string(binary_.size()));
}

SampleGltf& SampleGltf::With(const std::string& pointer, const std::string& json) {
  nlohmann::json root = nlohmann::json::parse(json_);
  const nlohmann::json::json_pointer place(pointer);
  if (json == "null") {
    root[place.parent_pointer()].erase(place.back());
  } else {
    root[place] = nlohmann::json::parse(json);
  }
  json_ = root.dump();
  return *this;
}

std::string SampleGltf::Glb() const {
  const std::string chunks = Chunk("JSON", json_, ' ') + Chunk({"BIN\0", 4}, binary_, '\0');
  return "glTF" + Bytes<uint32_t>({2, static_cast<uint32_t>(12 + chunks.size())}) + chunks;
}

std::string SampleGltf::Gltf() const {
  return SampleGltf(*this).With("/buffers/0/uri", R"("the%20square.bin")").json_;
}

Scratch::Scratch() {
  std::string pattern = std::filesystem::temp_directory_path() / "scenecast-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error("cannot make " + pattern);
  path_ = pattern;
}

Scratch::~Scratch() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::string Scratch::Write(const std::string& name, const std::string& bytes) const {
  std::filesystem::create_directories((path_ / name).parent_path());
  if (const absl::Status written = WriteFile(path_ / name, bytes); !written.ok())
    throw std::runtime_error(written.ToString());
  return path_ / name;
}

std::string Scratch::Read(const std::string& name) const { return ReadFile(path_ / name).value(); }

std::string SourcePath(const std::string& name) {
  return std::filesystem::path(SCENECAST_SOURCE_DIR) / name;
}
std::string ReadSource(const std::string& name) { return ReadFile(SourcePath(name)).value(); }

}  // namespace scenecast::test
