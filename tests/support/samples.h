// Input files that the tests make for themselves.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace scenecast::test {

// From 0xRRGGBBAA, in rows from the top.
std::string Png(uint32_t width, const std::vector<uint32_t>& pixels);
// Red and green over blue and white.
std::string FourColorPng();

// A square from -1 to 1 in XY that faces +Z, with the four colours as an unlit texture.
class SampleGltf {
 public:
  SampleGltf();

  // Puts JSON at a pointer such as "/accessors/0/count", or removes what is there for "null".
  SampleGltf& With(const std::string& pointer, const std::string& json);

  // These add to the buffer, and put the index of the new view or accessor at the pointer. `type`
  // is such as "VEC3".
  SampleGltf& WithView(const std::string& pointer, const std::string& bytes);
  SampleGltf& WithFloats(const std::string& pointer, const std::string& type,
                         const std::vector<float>& values);
  SampleGltf& WithIntegers(const std::string& pointer, const std::string& type,
                           const std::vector<uint32_t>& values);
  // It adds an image and a texture, and puts a reference to them there.
  SampleGltf& WithTexture(const std::string& pointer, const std::string& png);

  std::string Glb() const;
  // It names "the square.bin", which holds binary().
  std::string Gltf() const;
  const std::string& binary() const { return binary_; }

 private:
  size_t CountOf(const char* list) const;
  SampleGltf& WithAccessor(const std::string& pointer, const std::string& type, int component_type,
                           const std::string& bytes);

  std::string json_;
  std::string binary_;
};

// The square, with the joints "hip" at the origin and "knee" at (0, 1, 0). Its top follows the
// knee. The clip "slide" takes the knee 2 along X in a second, and "lift" takes it 2 up.
SampleGltf RiggedGltf();

// A gently rolling grid from -1 to 1 in XZ, with normals and texture coordinates, of 2 * side *
// side triangles. `seed` shapes it.
SampleGltf GridGltf(uint32_t side, int seed = 0);

template <typename T>
std::string Bytes(const std::vector<T>& values) {
  return {reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T)};
}

// An empty folder that is removed afterwards.
class Scratch {
 public:
  Scratch();
  Scratch(const Scratch&) = delete;
  ~Scratch();

  const std::filesystem::path& path() const { return path_; }
  // Returns the file's path.
  std::string Write(const std::string& name, const std::string& bytes) const;
  std::string Read(const std::string& name) const;

 private:
  std::filesystem::path path_;
};

// A file of the project, from its root.
std::string SourcePath(const std::string& name);
std::string ReadSource(const std::string& name);

}  // namespace scenecast::test
