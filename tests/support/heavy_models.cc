#include "tests/support/heavy_models.h"

#include <array>
#include <numbers>
#include <random>

#include <nlohmann/json.hpp>

#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

constexpr float kPi = std::numbers::pi_v<float>;

enum Paint { kConcrete, kPlaster, kPipe };
// With the roughness last.
constexpr std::array<glm::vec4, 3> kPaints = {
    {{0.5, 0.5, 0.48, 0.9}, {0.8, 0.72, 0.6, 0.8}, {0.7, 0.12, 0.08, 0.35}}};

struct Part {
  std::vector<glm::vec3> positions;
  std::vector<glm::vec3> normals;
  std::vector<uint32_t> indices;
  std::string name;
  Paint paint = kConcrete;
  glm::vec3 place{0};
  int storey = 0;
};

// The standard's distributions differ between libraries.
float Between(std::mt19937& random, float low, float high) {
  return low + (high - low) * static_cast<float>(random() >> 8) * 0x1p-24F;
}

Part BoxPart(const glm::vec3& size) {
  Part part;
  for (int face = 0; face < 6; ++face) {
    const float side = face % 2 == 0 ? 1 : -1;
    const auto turned = [&](const glm::vec3& v) {
      return glm::vec3(v[face / 2], v[(face / 2 + 1) % 3], v[(face / 2 + 2) % 3]);
    };
    for (const uint32_t corner : {0, 1, 2, 0, 2, 3}) part.indices.push_back(4 * face + corner);
    for (const glm::vec2 corner : {glm::vec2(-1, -1), {1, -1}, {1, 1}, {-1, 1}}) {
      part.positions.push_back(turned({corner.x * side, corner.y, side}) * size / 2.0F);
      part.normals.push_back(turned({0, 0, side}));
    }
  }
  return part;
}

// `vertex` gives a position and a normal for two numbers from 0 to 1.
template <typename Vertex>
Part GridPart(uint32_t rows, uint32_t columns, Vertex vertex) {
  Part part;
  for (uint32_t row = 0; row <= rows; ++row) {
    for (uint32_t column = 0; column <= columns; ++column) {
      const auto [position, normal] = vertex(glm::vec2(row, column) / glm::vec2(rows, columns));
      part.positions.push_back(position);
      part.normals.push_back(normal);
      if (row == rows || column == columns) continue;
      for (const uint32_t corner : {0U, columns + 1, columns + 2, 0U, columns + 2, 1U})
        part.indices.push_back(row * (columns + 1) + column + corner);
    }
  }
  return part;
}

Part PipePart(float radius, float bend) {
  return GridPart(25, 20, [=](const glm::vec2& at) {
    const glm::vec3 centre(std::cos(at.x * bend), std::sin(at.x * bend), 0);
    const glm::vec3 normal =
        centre * std::cos(2 * kPi * at.y) + glm::vec3(0, 0, std::sin(2 * kPi * at.y));
    return std::pair(centre + radius * normal, normal);
  });
}

std::vector<Part> BuildingParts(int storeys) {
  std::vector<Part> parts;
  int storey = 0;
  const auto add = [&](Part part, const char* name, Paint paint, const glm::vec3& place) {
    part.storey = storey;
    part.name = name + std::to_string(parts.size());
    part.paint = paint;
    part.place = place;
    parts.push_back(std::move(part));
  };
  // NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp): the model is to be the same every time.
  std::mt19937 random(1);
  for (; storey < storeys; ++storey) {
    const double y = 3.0 * storey - 1.5 * storeys;
    add(BoxPart({42, 0.3, 42}), "slab-", kConcrete, {0, y, 0});
    for (int i = 0; i < 100; ++i) {
      const int x = 4 * (i % 10) - 18;
      const int z = 4 * (i / 10) - 18;
      add(BoxPart({3, 2.7, 0.2}), "wall-", kPlaster, {x, y + 1.5, z + 2});
      add(BoxPart({0.2, 2.7, 3}), "wall-", kPlaster, {x + 2, y + 1.5, z});
    }
    for (int i = 0; i < 300; ++i) {
      const glm::vec3 place{Between(random, -19, 19), y + 1, Between(random, -19, 19)};
      const float radius = Between(random, 0.05F, 0.2F);
      add(PipePart(radius, Between(random, 1.5F, 3.1F)), "pipe-", kPipe, place);
    }
  }
  return parts;
}

// NOLINTNEXTLINE(bugprone-exception-escape): only running out of memory would throw.
class GlbWriter {
 public:
  using Json = nlohmann::json;

  void Add(const Part& part) {
    Add(part.name, part.place,
        {{"attributes",
          {{"POSITION", Positions(part.positions)},
           {"NORMAL", Accessor(part.normals, "VEC3", kFloat)}}},
         {"indices", Accessor(part.indices, "SCALAR", kUnsignedInt)},
         {"material", static_cast<int>(part.paint)}});
    file_["nodes"].back()["extras"]["storey"] = part.storey;
  }

  void Add(const PointCloud& cloud) {
    const size_t colors = Accessor(cloud.colors, "VEC4", kUnsignedByte);
    file_["accessors"][colors]["normalized"] = true;
    Add("scan", glm::vec3(0),
        {{"attributes", {{"POSITION", Positions(cloud.positions)}, {"COLOR_0", colors}}},
         {"mode", 0}});
  }

  std::string Finish() {
    for (const glm::vec4& paint : kPaints) {
      Json& material = file_["materials"].emplace_back()["pbrMetallicRoughness"];
      material = {{"baseColorFactor", {paint.r, paint.g, paint.b, 1}},
                  {"metallicFactor", 0},
                  {"roughnessFactor", paint.a}};
    }
    file_["asset"]["version"] = "2.0";
    file_["buffers"][0]["byteLength"] = binary_.size();
    std::string text = file_.dump();
    text.resize((text.size() + 3) / 4 * 4, ' ');
    const auto word = [](size_t value) { return Bytes<uint32_t>({static_cast<uint32_t>(value)}); };
    return "glTF" + word(2) + word(28 + text.size() + binary_.size()) + word(text.size()) + "JSON" +
           text + word(binary_.size()) + std::string("BIN\0", 4) + binary_;
  }

 private:
  static constexpr int kUnsignedByte = 5121;
  static constexpr int kUnsignedInt = 5125;
  static constexpr int kFloat = 5126;

  void Add(const std::string& name, const glm::vec3& place, Json primitive) {
    const size_t number = file_["nodes"].size();
    file_["meshes"][number]["primitives"][0] = std::move(primitive);
    file_["nodes"][number] = {
        {"name", name}, {"mesh", number}, {"translation", {place.x, place.y, place.z}}};
    file_["scenes"][0]["nodes"][number] = number;
  }

  template <typename T>
  size_t Accessor(const std::vector<T>& values, const char* type, int component) {
    const size_t number = file_["accessors"].size();
    file_["bufferViews"][number] = {
        {"buffer", 0}, {"byteOffset", binary_.size()}, {"byteLength", values.size() * sizeof(T)}};
    file_["accessors"][number] = {{"bufferView", number},
                                  {"componentType", component},
                                  {"count", values.size()},
                                  {"type", type}};
    binary_ += Bytes(values);
    return number;
  }

  size_t Positions(const std::vector<glm::vec3>& positions) {
    glm::vec3 min(HUGE_VALF);
    glm::vec3 max(-HUGE_VALF);
    for (const glm::vec3& position : positions) {
      min = glm::min(min, position);
      max = glm::max(max, position);
    }
    const size_t number = Accessor(positions, "VEC3", kFloat);
    file_["accessors"][number].update(
        {{"min", {min.x, min.y, min.z}}, {"max", {max.x, max.y, max.z}}});
    return number;
  }

  Json file_;
  std::string binary_;
};

glm::vec3 OnBumpySphere(const glm::vec2& at) {
  const glm::vec3 way(std::sin(kPi * at.x) * std::sin(2 * kPi * at.y), std::cos(kPi * at.x),
                      std::sin(kPi * at.x) * std::cos(2 * kPi * at.y));
  const auto waves = [&](float frequency) {
    const glm::vec3 sines = glm::sin(way * frequency);
    return sines.x * sines.y * sines.z;
  };
  return way * (1 + 0.05F * waves(9) + 0.008F * waves(41));
}

}  // namespace

std::string BuildingGlb(int storeys) {
  GlbWriter writer;
  for (const Part& part : BuildingParts(storeys)) writer.Add(part);
  return writer.Finish();
}

std::string BumpySphereGlb(int triangles) {
  const auto rows = static_cast<uint32_t>(std::sqrt(triangles / 4.0));
  Part sphere = GridPart(rows, 2 * rows, [](const glm::vec2& at) {
    constexpr float kStep = 1e-3F;
    // At a pole there is no step along the parallel.
    const glm::vec2 near(std::clamp(at.x, kStep, 1 - 2 * kStep), at.y);
    const glm::vec3 from = OnBumpySphere(near);
    return std::pair(OnBumpySphere(at),
                     glm::normalize(glm::cross(OnBumpySphere(near + glm::vec2(kStep, 0)) - from,
                                               OnBumpySphere(near + glm::vec2(0, kStep)) - from)));
  });
  sphere.name = "sphere";
  sphere.paint = kPlaster;
  GlbWriter writer;
  writer.Add(sphere);
  return writer.Finish();
}

PointCloud SampleBuilding(size_t points, int storeys) {
  struct Face {
    const Part* part;
    const uint32_t* corners;
  };
  const std::vector<Part> parts = BuildingParts(storeys);
  std::vector<Face> faces;
  std::vector<double> area_so_far = {0};
  for (const Part& part : parts) {
    for (size_t first = 0; first < part.indices.size(); first += 3) {
      const auto corner = [&](size_t i) { return part.positions[part.indices[first + i]]; };
      faces.push_back({&part, &part.indices[first]});
      area_so_far.push_back(area_so_far.back() +
                            glm::length(glm::cross(corner(1) - corner(0), corner(2) - corner(0))));
    }
  }
  const glm::vec3 to_light = glm::normalize(glm::vec3(5, 10, 4));
  // NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp): the model is to be the same every time.
  std::mt19937 random(2);
  PointCloud cloud;
  while (cloud.positions.size() < points) {
    const double area = area_so_far.back() * static_cast<double>(random()) * 0x1p-32;
    const auto [part, corners] =
        faces[std::ranges::upper_bound(area_so_far, area) - area_so_far.begin() - 1];
    glm::vec2 at{Between(random, 0, 1), Between(random, 0, 1)};
    if (at.x + at.y > 1) at = 1.0F - at;
    cloud.positions.push_back(part->place + part->positions[corners[0]] * (1 - at.x - at.y) +
                              part->positions[corners[1]] * at.x +
                              part->positions[corners[2]] * at.y);
    const float light = 0.3F + 0.7F * std::abs(glm::dot(part->normals[corners[0]], to_light));
    cloud.colors.emplace_back(glm::vec3(kPaints.at(part->paint)) * light * 255.0F, 255);
  }
  return cloud;
}

std::string PointsGlb(const PointCloud& cloud) {
  GlbWriter writer;
  writer.Add(cloud);
  return writer.Finish();
}

}  // namespace scenecast::test
