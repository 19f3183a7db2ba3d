#include "tests/support/samples.h"

#include <nlohmann/json.hpp>

#include "client-sdk/src/files.h"
#include "image/png.h"

namespace scenecast::test {
namespace {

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

size_t SampleGltf::CountOf(const char* list) const {
  return nlohmann::json::parse(json_)[list].size();
}

SampleGltf& SampleGltf::WithView(const std::string& pointer, const std::string& bytes) {
  binary_.resize((binary_.size() + 3) / 4 * 4);
  With(pointer, std::to_string(CountOf("bufferViews")));
  With("/bufferViews/-",
       nlohmann::json{{"buffer", 0}, {"byteOffset", binary_.size()}, {"byteLength", bytes.size()}}
           .dump());
  binary_ += bytes;
  return With("/buffers/0/byteLength", std::to_string(binary_.size()));
}

SampleGltf& SampleGltf::WithAccessor(const std::string& pointer, const std::string& type,
                                     int component_type, const std::string& bytes) {
  const size_t components = std::map<std::string, size_t>{
      {"SCALAR", 1},
      {"VEC2", 2},
      {"VEC3", 3},
      {"VEC4", 4},
      {"MAT4", 16}}.at(type);
  const std::string index = std::to_string(CountOf("accessors"));
  With(pointer, index);
  With("/accessors/-", nlohmann::json{{"componentType", component_type},
                                      {"type", type},
                                      {"count", bytes.size() / 4 / components}}
                           .dump());
  return WithView("/accessors/" + index + "/bufferView", bytes);
}

SampleGltf& SampleGltf::WithFloats(const std::string& pointer, const std::string& type,
                                   const std::vector<float>& values) {
  return WithAccessor(pointer, type, 5126, Bytes(values));
}

SampleGltf& SampleGltf::WithIntegers(const std::string& pointer, const std::string& type,
                                     const std::vector<uint32_t>& values) {
  return WithAccessor(pointer, type, 5125, Bytes(values));
}

SampleGltf& SampleGltf::WithTexture(const std::string& pointer, const std::string& png) {
  const std::string image = std::to_string(CountOf("images"));
  With(pointer + "/index", std::to_string(CountOf("textures")));
  With("/textures/-", R"({"sampler": 0, "source": )" + image + "}");
  return WithView("/images/" + image + "/bufferView", png);
}

SampleGltf RiggedGltf() {
  return SampleGltf()
      .With("/nodes", R"([{"name": "skin", "mesh": 0, "skin": 0}, {"name": "hip", "children": [2]},
                          {"name": "knee", "translation": [0, 1, 0]}])")
      .With("/scenes/0/nodes", "[0, 1]")
      .With("/skins", R"([{"joints": [1, 2]}])")
      .WithFloats("/skins/0/inverseBindMatrices", "MAT4",
                  {1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0,  0, 1,
                   1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1})
      .WithIntegers("/meshes/0/primitives/0/attributes/JOINTS_0", "VEC4",
                    {1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 1, 0, 0, 0})
      .WithFloats("/meshes/0/primitives/0/attributes/WEIGHTS_0", "VEC4",
                  {3, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 0.5, 0, 0, 0})
      .With(
          "/animations",
          R"([{"name": "slide", "channels": [{"sampler": 0, "target": {"node": 2, "path": "translation"}}]},
                               {"name": "lift", "channels": [{"sampler": 0, "target": {"node": 2, "path": "translation"}}]}])")
      .WithFloats("/animations/0/samplers/0/input", "SCALAR", {0, 1})
      .WithFloats("/animations/0/samplers/0/output", "VEC3", {0, 1, 0, 2, 1, 0})
      .WithFloats("/animations/1/samplers/0/input", "SCALAR", {0, 1})
      .WithFloats("/animations/1/samplers/0/output", "VEC3", {0, 1, 0, 0, 3, 0});
}

SampleGltf GridGltf(uint32_t side, int seed) {
  std::vector<float> positions;
  std::vector<float> normals;
  std::vector<float> uvs;
  std::vector<uint32_t> indices;
  for (uint32_t i = 0; i < (side + 1) * (side + 1); ++i) {
    const uint32_t row = i / (side + 1);
    const float u = static_cast<float>(i % (side + 1)) / static_cast<float>(side);
    const float v = static_cast<float>(row) / static_cast<float>(side);
    positions.insert(positions.end(),
                     {2 * u - 1, std::sin(9 * u + static_cast<float>(seed)) / 50, 2 * v - 1});
    normals.insert(normals.end(), {0, 1, 0});
    uvs.insert(uvs.end(), {u, v});
    if (u < 1 && v < 1)
      indices.insert(indices.end(), {i, i + side + 1, i + 1, i + 1, i + side + 1, i + side + 2});
  }
  SampleGltf grid;
  grid.WithFloats("/meshes/0/primitives/0/attributes/POSITION", "VEC3", positions)
      .WithFloats("/meshes/0/primitives/0/attributes/NORMAL", "VEC3", normals)
      .WithFloats("/meshes/0/primitives/0/attributes/TEXCOORD_0", "VEC2", uvs)
      .WithIntegers("/meshes/0/primitives/0/indices", "SCALAR", indices);
  return grid;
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
  // The bundle has its own copy of some.
  const char* root = std::getenv("SCENECAST_SOURCE_DIR");
  return std::filesystem::path(root != nullptr ? root : SCENECAST_SOURCE_DIR) / name;
}
std::string ReadSource(const std::string& name) { return ReadFile(SourcePath(name)).value(); }

}  // namespace scenecast::test
