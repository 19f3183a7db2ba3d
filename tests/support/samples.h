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

  std::string Glb() const;
  // It names "the square.bin", which holds binary().
  std::string Gltf() const;
  const std::string& binary() const { return binary_; }

 private:
  std::string json_;
  std::string binary_;
};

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
