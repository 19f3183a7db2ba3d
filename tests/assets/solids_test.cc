// Solids: their volumes against formulas, their closedness and normals, and how they are kept.

#include <numbers>
#include <random>

#include <fmt/format.h>
#include <scenecast/scene_file.h>

#include "scenecast/v1/stored.pb.h"
#include "tests/support/stored_scenes.h"

namespace scenecast::test {
namespace {

class Solids : public StoredScenesTest {
 protected:
  static constexpr double kHalfTurn = std::numbers::pi;

  struct Measured {
    double volume = 0;
    double area = 0;
    int triangles = 0;
    // Those that have more faces on one side than on the other.
    int open_edges = 0;
    // Of the angle between a triangle and a normal of its corners.
    double least_cosine = 1;
  };

  static Solid Parsed(const std::string& json) {
    const SceneFile file =
        Must(SceneFile::Parse(R"({"nodes": {"a": {"mesh": {"solid": )" + json + "}}}}", "a.json"));
    return std::get<Solid>(file.scene().nodes.at("a").mesh->shape);
  }
  scene::Answer Put(const Solid& solid) {
    return Commit(Edit().SetNode("a", {.mesh = Mesh{solid}}));
  }
  scene::Answer Put(const std::string& json) { return Put(Parsed(json)); }
  Solid Kept() const { return std::get<Solid>(Read().nodes.at("a").mesh->shape); }
  v1::StoredSolid Stored() const {
    v1::StoredSolid stored;
    EXPECT_TRUE(stored.ParseFromString(Must(server->blobs.Find(Kept().result->sha256))->bytes));
    return stored;
  }

  Measured Measure() const {
    const v1::Triangles mesh = Stored().triangles();
    const auto at = [&](const auto& list, int corner) {
      const auto first = static_cast<int>(3 * mesh.indices(corner));
      return glm::dvec3(list[first], list[first + 1], list[first + 2]);
    };
    Measured measured{.triangles = mesh.indices_size() / 3};
    std::map<std::array<double, 6>, int> edges;
    for (int i = 0; i < mesh.indices_size(); i += 3) {
      const glm::dvec3 a = at(mesh.positions(), i);
      const glm::dvec3 across =
          glm::cross(at(mesh.positions(), i + 1) - a, at(mesh.positions(), i + 2) - a);
      measured.volume += glm::dot(a, across) / 6;
      measured.area += glm::length(across) / 2;
      for (int k = 0; k < 3; ++k) {
        const glm::dvec3 from = at(mesh.positions(), i + k);
        const glm::dvec3 to = at(mesh.positions(), i + (k + 1) % 3);
        ++edges[{from.x, from.y, from.z, to.x, to.y, to.z}];
        --edges[{to.x, to.y, to.z, from.x, from.y, from.z}];
        const double cosine = glm::dot(glm::normalize(across), at(mesh.normals(), i + k));
        measured.least_cosine = std::min(measured.least_cosine, std::isnan(cosine) ? -1 : cosine);
      }
    }
    for (const auto& edge : edges) measured.open_edges += edge.second > 0 ? 1 : 0;
    return measured;
  }

  // It must be closed, and its normals within `degrees` of its faces.
  template <typename SolidOrJson>
  Measured Made(const SolidOrJson& solid, double degrees = 0.1) {
    const scene::Answer answer = Put(solid);
    EXPECT_OK(answer);
    if (!answer.ok()) return {};
    const Measured measured = Measure();
    EXPECT_EQ(measured.open_edges, 0);
    EXPECT_GT(measured.least_cosine, std::cos(glm::radians(degrees)));
    return measured;
  }

  // The area of a circle's polygon.
  static double Disc(double radius, int sides = 32) {
    return sides * radius * radius * std::sin(2 * kHalfTurn / sides) / 2;
  }
  // A right-angled corner with sides of 1.
  static Triangles Tetrahedron() {
    return {.positions = {0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0, 1},
            .indices = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3}};
  }
  static Solid Cut(const Solid& cutter) { return {.subtract = {{.shape = Box{}}, cutter}}; }
};

TEST_F(Solids, ADrilledBlockLosesTheVolumeOfItsHole) {
  // The drill is longer than the block, and then flush with both its faces.
  for (const char* height : {"3", "1"}) {
    const Measured block = Made(fmt::format(R"({{"segments": 256, "subtract": [
          {{"box": {{"size": [2, 1, 3]}}, "position": [0, 0.5, 0]}},
          {{"cylinder": {{"radius": 0.4, "height": {}}}, "position": [0.3, 0.5, -0.7]}}]}})",
                                            height),
                                0.71);
    EXPECT_NEAR(block.volume, 6 - Disc(0.4, 256), 1e-6);
    EXPECT_NEAR(block.volume, 6 - kHalfTurn * 0.16, 1e-4);
    EXPECT_NEAR(block.area, 22 - 2 * kHalfTurn * 0.16 + 2 * kHalfTurn * 0.4, 1e-3);
  }
}

TEST_F(Solids, BallsAndPipesMeetInTheirKnownVolumes) {
  const std::string balls =
      R"([{"sphere": {"radius": 1}}, {"sphere": {"radius": 1}, "position": [0.6, 0.8, 0]}])";
  const double ball = 4 * kHalfTurn / 3;
  const double lens = 5 * kHalfTurn / 12;
  for (const auto& [name, volume] :
       {std::pair("union", 2 * ball - lens), {"subtract", ball - lens}, {"intersect", lens}}) {
    EXPECT_NEAR(Made(fmt::format(R"({{"segments": 64, "{}": {}}})", name, balls), 5).volume, volume,
                0.01 * volume);
  }
  // Steinmetz's solid.
  EXPECT_NEAR(Made(R"({"segments": 128, "intersect": [{"cylinder": {"radius": 1, "height": 3}},
    {"cylinder": {"radius": 1, "height": 3}, "rotation": [1, 0, 0, 1]}]})",
                   1.5)
                  .volume,
              16.0 / 3, 0.005);
}

TEST_F(Solids, FacesThatCoincideLeaveNoWallAndNoLid) {
  const auto expect = [&](const std::string& json, double volume, double area) {
    SCOPED_TRACE(json);
    const Measured measured = Made(json);
    EXPECT_NEAR(measured.volume, volume, 1e-6);
    EXPECT_NEAR(measured.area, area, 1e-5);
  };
  expect(R"({"union": [{"box": {}}, {"box": {}}]})", 1, 6);
  expect(R"({"union": [{"box": {}}, {"box": {}, "position": [1, 0, 0]}]})", 2, 10);
  expect(R"({"subtract": [{"box": {}}, {"box": {}, "position": [1, 0.5, 0]}]})", 1, 6);
  expect(R"({"subtract": [{"box": {}}, {"box": {}}]})", 0, 0);
  expect(R"({"intersect": [{"box": {}}, {"box": {}, "position": [1, 0, 0]}]})", 0, 0);
  expect(
      R"({"segments": 8, "subtract": [{"sphere": {}}, {"sphere": {}, "rotation": [1, 0, 0, 0]}]})",
      0, 0);
  // In doubles, 0.35 + 0.1 falls short of 0.45. When they are turned, no face is exactly flat.
  const std::string pocket = R"("subtract": [{"box": {"size": [1, 0.9, 1]}},
    {"box": {"size": [0.5, 0.2, 0.5]}, "position": [0, 0.35, 0]}])";
  expect("{" + pocket + "}", 0.85, 6);
  expect(R"({"union": [{"rotation": [0.1, 0.2, 0.3, 0.9], )" + pocket + "}]}", 0.85, 6);
}

TEST_F(Solids, ShapesMayTouchAlongAnEdgeOrAtAPoint) {
  for (const char* position : {"[1, 1, 0]", "[1, 1, 1]"}) {
    const Measured pair = Made(fmt::format(
        R"({{"union": [{{"box": {{}}}}, {{"box": {{}}, "position": {}}}]}})", position));
    EXPECT_NEAR(pair.volume, 2, 1e-6);
    EXPECT_NEAR(pair.area, 12, 1e-5);
  }
  EXPECT_NEAR(Made(Cut({.shape = Cylinder{}}), 6).volume, 1 - Disc(0.5), 1e-6);
  const double ball = Made(Solid{.shape = Sphere{}}, 9).volume;
  EXPECT_NEAR(Made(Cut({.shape = Sphere{}}), 9).volume, 1 - ball, 1e-6);
}

TEST_F(Solids, FlushFacesAreNotCutIntoEverSmallerPieces) {
  Solid gear{.union_ = {{.shape = Cylinder{1, 0.2}}}};
  for (int i = 0; i < 8; ++i) {
    gear.union_.push_back({.shape = Box{glm::dvec3(2.4, 0.2, 0.1)},
                           .rotation = glm::angleAxis(i * kHalfTurn / 8, glm::dvec3(0, 1, 0))});
  }
  const Measured measured = Made(gear, 6);
  // Each tooth stands on a corner of the disc's polygon.
  const double tooth = 0.2 * 0.1 + 0.05 * 0.05 * std::tan(kHalfTurn / 32);
  EXPECT_NEAR(measured.volume, (Disc(1) + 16 * tooth) * 0.2, 1e-6);
  EXPECT_LT(measured.triangles, 1500);
}

TEST_F(Solids, WhatTouchesItselfCanBeCutFlushAndKeepsItsLooks) {
  // Two red cubes share an edge. The green one only touches them, and the blue slab shares their
  // tops.
  const Measured measured = Made(R"({"subtract": [
    {"union": [{"intersect": [{"box": {}, "position": [1, 0, 0], "color": "lime"},
                              {"union": [{"box": {}}, {"box": {}, "position": [1, 1, 0]}]}]},
               {"color": "red", "union": [{"box": {}}, {"box": {}, "position": [1, 1, 0]}]}]},
    {"box": {"size": [4, 4, 0.25]}, "position": [0, 0, 0.375], "color": "blue"}]})");
  EXPECT_NEAR(measured.volume, 1.5, 1e-6);
  EXPECT_NEAR(measured.area, 10, 1e-5);
  const v1::Triangles mesh = Stored().triangles();
  for (int i = 0; i < mesh.positions_size() / 3; ++i) {
    const bool top = mesh.normals(3 * i + 2) == 1;
    EXPECT_EQ(mesh.colors(4 * i), top ? 0 : 1);
    EXPECT_EQ(mesh.colors(4 * i + 2), top ? 1 : 0);
  }
}

// On a grid, nearly every face, edge and corner coincides with another, and cells can be counted.
TEST_F(Solids, RandomBoxesOnAGridAgreeWithCountingCells) {
  using Cells = std::set<std::array<int, 3>>;
  std::mt19937 random(7);
  constexpr double kCell = 0.3;
  const std::function<Solid(int, Cells&)> draw = [&](int depth, Cells& cells) {
    if (depth == 0) {
      glm::ivec3 low;
      glm::ivec3 size;
      for (int axis = 0; axis < 3; ++axis) {
        low[axis] = static_cast<int>(random() % 3);
        size[axis] = static_cast<int>(1 + random() % 3);
      }
      for (int i = 0; i < size.x * size.y * size.z; ++i)
        cells.insert(
            {low.x + i % size.x, low.y + i / size.x % size.y, low.z + i / size.x / size.y});
      return Solid{.shape = Box{glm::dvec3(size) * kCell},
                   .position = (glm::dvec3(low) + glm::dvec3(size) / 2.0) * kCell};
    }
    Solid solid;
    const auto kind = random() % 7;
    std::vector<Solid>& operands = kind < 4   ? solid.union_
                                   : kind < 6 ? solid.subtract
                                              : solid.intersect;
    operands.push_back(draw(depth - 1, cells));
    for (auto more = 1 + random() % 2; more > 0; --more) {
      Cells other;
      operands.push_back(draw(depth - 1, other));
      if (kind < 4) cells.insert(other.begin(), other.end());
      if (kind >= 4)
        std::erase_if(cells, [&](const auto& cell) { return other.contains(cell) == (kind < 6); });
    }
    return solid;
  };
  for (int round = 0; round < 60; ++round) {
    SCOPED_TRACE(round);
    Cells cells;
    Solid solid = draw(2, cells);
    // Planes that lie across no axis make for long numbers, so are slow.
    if (round % 10 == 3) solid.rotation = glm::dquat(0.9, 0.1, 0.2, 0.01 * round);
    int sides = 0;
    for (const auto& cell : cells) {
      for (int side = 0; side < 6; ++side) {
        std::array<int, 3> beside = cell;
        beside.at(side / 2) += side % 2 * 2 - 1;
        sides += cells.contains(beside) ? 0 : 1;
      }
    }
    const Measured measured = Made(Solid{.union_ = {solid}});
    EXPECT_NEAR(measured.volume, static_cast<double>(cells.size()) * kCell * kCell * kCell, 1e-5);
    EXPECT_NEAR(measured.area, sides * kCell * kCell, 1e-4);
  }
}

TEST_F(Solids, RandomShapesSplitIntoTheirDifferenceAndTheirIntersection) {
  std::mt19937 random(11);
  const auto step = [&] { return static_cast<double>(random() % 3) / 2 - 0.5; };
  const auto draw = [&] {
    const std::array<decltype(Solid::shape), 7> shapes = {
        Box{},    Cylinder{}, Cone{}, Extrusion{Contour{.radius = 0.5}, {{.radius = 0.25}}},
        Sphere{}, Capsule{},  Torus{}};
    const size_t kind = random() % shapes.size();
    return Solid{.shape = shapes.at(kind),
                 .position = glm::dvec3{step(), step(), 0},
                 .rotation = glm::dquat{0.5, step(), 0, random() % 4 == 0 ? 0.3 : 0},
                 .bevel = kind < 4 && random() % 2 == 0 ? 0.1 : 0,
                 .segments = 12,
                 .bevel_segments = 1 + random() % 2};
  };
  for (int round = 0; round < 25; ++round) {
    SCOPED_TRACE(round);
    const std::vector pair = {draw(), draw()};
    const double only_first = Made(Solid{.subtract = pair}, 60).volume;
    EXPECT_NEAR(only_first + Made(Solid{.intersect = pair}, 60).volume, Made(pair[0], 60).volume,
                1e-5);
    EXPECT_NEAR(only_first + Made(pair[1], 60).volume, Made(Solid{.union_ = pair}, 60).volume,
                1e-5);
  }
}

TEST_F(Solids, AnExtrusionHasItsAreaTimesItsDepth) {
  // Clockwise, with a repeated point, a point in line, and its first point again.
  const Measured plate = Made(R"({"extrude": {"depth": 0.5,
    "outline": {"points": [[0, 0], [0, 3], [1, 3], [1, 3], [1, 2], [1, 1], [4, 1], [4, 0], [0, 0]]},
    "holes": [{"radius": 0.3, "position": [0.5, 2]},
              {"points": [[0, 0], [1, 0], [0, 0.5]], "position": [2, 0.25]}]}})",
                              6);
  EXPECT_NEAR(plate.volume, (6 - Disc(0.3) - 0.25) * 0.5, 1e-6);
  EXPECT_NEAR(Made(R"({"segments": 6, "extrude": {"outline": {"radius": 1}}})").volume, Disc(1, 6),
              1e-6);
}

TEST_F(Solids, ARevolutionFollowsPappus) {
  // The area is 2 - 0.25, and its moment about the axis 2 * 2 - 0.25 * 1.5.
  for (const double degrees : {360, 180, 90}) {
    const Measured ring = Made(fmt::format(R"({{"revolve": {{"degrees": {},
      "outline": {{"points": [[1, 0], [3, 0], [3, 1], [1, 1]]}},
      "holes": [{{"points": [[1.25, 0.25], [1.75, 0.25], [1.75, 0.75], [1.25, 0.75]]}}]}}}})",
                                           degrees),
                               6);
    EXPECT_NEAR(ring.volume, 3.625 * 2 * Disc(1) * degrees / 360, 1e-5);
  }
  const Measured cone =
      Made(R"({"revolve": {"degrees": 90, "outline": {"points": [[0, 0], [2, 0], [0, 3]]}}})", 6);
  EXPECT_NEAR(cone.volume, Disc(2) / 4, 1e-6);
  const v1::Triangles quarter = Stored().triangles();
  for (int i = 2; i < quarter.positions_size(); i += 3) EXPECT_LE(quarter.positions(i), 0);
}

TEST_F(Solids, ABevelFollowsSteiner) {
  const auto rounded = [](const glm::dvec3& size, double r) {
    const glm::dvec3 in = size - 2 * r;
    return in.x * in.y * in.z + 2 * r * (in.x * in.y + in.y * in.z + in.z * in.x) +
           kHalfTurn * r * r * (in.x + in.y + in.z) + 4 * kHalfTurn * r * r * r / 3;
  };
  for (const double r : {0.2, 0.5}) {
    for (const glm::dvec3& size : {glm::dvec3(2, 1, 3), glm::dvec3(1)}) {
      EXPECT_NEAR(Made(Solid{.shape = Box{size}, .bevel = r, .bevel_segments = 16}, 6).volume /
                      rounded(size, r),
                  1, 0.005);
    }
  }
  // A chamfer's faces are flat, so have one normal.
  const Measured chamfered = Made(Solid{.shape = Box{}, .bevel = 0.1, .bevel_segments = 1});
  EXPECT_NEAR(chamfered.volume, 0.512 + 6 * 0.064 + 12 * 0.8 * 0.005 + 8 * 0.001 / 6, 1e-6);
  EXPECT_EQ(chamfered.triangles, 44);
  EXPECT_NEAR(Made(Solid{.shape = Cylinder{}, .bevel = 0.1, .bevel_segments = 1}, 6).volume,
              Disc(0.5) - 2 * 0.005 * (0.5 - 0.1 / 3) * 2 * Disc(1), 1e-6);
  // Each of a tube's four rims loses a triangle, and their mean radius is the wall's.
  EXPECT_NEAR(Made(R"({"bevel": 0.1, "bevelSegments": 1, "segments": 256, "extrude": {
    "outline": {"radius": 1}, "holes": [{"radius": 0.5}]}})",
                   1)
                  .volume,
              Disc(1, 256) - Disc(0.5, 256) - 4 * 0.005 * 2 * kHalfTurn * 0.75, 1e-5);
  // It swallows a side that is too short for it.
  EXPECT_NEAR(Made(R"({"bevel": 0.2, "bevelSegments": 32, "extrude": {"outline": {"points":
    [[0, 0], [2, 0], [2, 0.99], [1.99, 1], [0, 1]]}}})",
                   3)
                  .volume,
              rounded({2, 1, 1}, 0.2), 1e-3);
}

TEST_F(Solids, ACutFaceHasTheLookOfItsCutter) {
  Made(
      R"({"color": "red", "roughness": 0.5, "boxUvs": true, "scale": [2, 1, 1], "position": [0, 0, 9],
    "subtract": [{"box": {}}, {"box": {"size": [0.5, 2, 0.5]}, "color": "blue"}]})");
  const v1::Triangles mesh = Stored().triangles();
  for (int i = 0; i < mesh.roughness_size(); ++i) {
    const bool wall = std::abs(mesh.positions(3 * i)) < 0.6 && mesh.normals(3 * i + 1) == 0 &&
                      std::abs(mesh.positions(3 * i + 2) - 9) < 0.3;
    EXPECT_EQ(mesh.colors(4 * i + 2), wall ? 1 : 0);
    EXPECT_EQ(mesh.roughness(i), 0.5);
    if (mesh.normals(3 * i + 1) == 1) {
      EXPECT_NEAR(mesh.uvs(2 * i + 1), mesh.positions(3 * i + 2), 1e-5);
    }
  }
  EXPECT_EQ(mesh.roughness_size(), mesh.positions_size() / 3);
  EXPECT_NEAR(Measure().volume, 1.5, 1e-5);
}

TEST_F(Solids, RawDataAndModelsCanBeCut) {
  EXPECT_NEAR(Made(Cut({.shape = Tetrahedron()})).volume, 1 - (1.0 / 6 - 3 * 0.125 / 6), 1e-6);
  // A format that needs the other converter first.
  const Asset model = Upload(
      "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\n"
      "property float z\nelement face 4\nproperty list uchar int vertex_indices\nend_header\n"
      "0 0 0\n1 0 0\n0 1 0\n0 0 1\n3 0 2 1\n3 0 1 3\n3 0 3 2\n3 1 2 3\n");
  EXPECT_NEAR(Made(Solid{.subtract = {{.shape = model}, {.shape = Box{}}}}).volume, 3 * 0.125 / 6,
              1e-6);
  const Solid before = Kept();
  Restart();
  EXPECT_TRUE(Kept() == before);
}

TEST_F(Solids, BadInputNamesThePlaceAndChangesNothing) {
  Made(Solid{.shape = Box{}});
  const Solid before = Kept();
  Triangles open = Tetrahedron();
  open.indices.resize(9);
  const scene::Answer answer = Put(Cut({.shape = open}));
  EXPECT_FAILS(answer, "INVALID_VALUE",
               "mesh.solid.subtract[1].triangles is open: the edge from (0, 1, 0) to (1, 0, 0)");
  EXPECT_EQ(ErrorField(answer.status()), "node.mesh.solid.subtract[1].triangles");
  const auto raw = [&](const auto& spoil, const char* text) {
    Triangles triangles = Tetrahedron();
    spoil(triangles);
    EXPECT_FAILS(Put(Cut({.shape = triangles})), "INVALID_VALUE", text);
  };
  const auto second = [](float scale, float shift) {
    return [=](Triangles& t) {
      for (int i = 0; i < 12; ++i) {
        t.positions.push_back(t.positions[i] * scale + shift);
        t.indices.push_back(t.indices[i] + 4);
      }
    };
  };
  raw([](Triangles& t) { std::ranges::reverse(t.indices); }, "triangles is inside out");
  raw([](Triangles& t) { std::swap(t.indices[0], t.indices[1]); }, "wind in opposite ways");
  raw([](Triangles& t) { t.indices[5] = 4; }, "triangles.indices[5] is 4");
  raw([](Triangles& t) { t.uvs.resize(2); }, "triangles.uvs covers 1 vertices");
  raw([](Triangles& t) { t.grain.resize(4); }, "triangles.grain is set");
  raw(second(1, 0.1F), "triangles crosses or touches itself, at a triangle that has the corner (");
  raw(second(1, 0), "has more than two faces");
  // The second has its right angle at a corner of the first.
  raw(
      [&](Triangles& t) {
        second(1, 0)(t);
        for (int i = 12; i < 24; i += 3) t.positions[i] += 1;
      },
      "at a triangle that has the corner (1, 0, 0)");
  const Asset cloud = Upload(
      "ply\nformat ascii 1.0\nelement vertex 1\nproperty float x\nproperty float y\n"
      "property float z\nend_header\n0 0 0\n");
  EXPECT_FAILS(Put(Cut({.shape = cloud})), "INVALID_VALUE", "subtract[1].model has no triangles");
  raw(second(0.1F, 0.1F), "triangles has a shell");
  EXPECT_FAILS(Put(Cut({.shape = Upload(SampleGltf().Glb())})), "INVALID_VALUE",
               "subtract[1].model is open");
  const std::vector<std::pair<std::string, std::string>> cases = {
      {R"({"union": [{"box": {}}, {"intersect": [{"plane": {}}]}]})",
       "union[1].intersect[0].plane is open"},
      {R"({"union": [{"position": [1, 0, 0]}]})", "solid.union[0] is empty"},
      {R"({"union": [{"box": {}}], "box": {}})", "solid is several things"},
      {R"({"union": [{"box": {}}], "bevel": 0.1})", "solid.bevel is set on a boolean"},
      {R"({"sphere": {}, "bevel": 0.1})", "solid.bevel is set"},
      {R"({"box": {}, "bevel": 0.51})", "solid.bevel is 0.51"},
      {R"({"cylinder": {"height": 0.1}, "bevel": 0.1})", "solid.bevel is 0.1"},
      {R"({"bevel": 0.1, "extrude": {"outline": {"radius": 1}, "holes": [{"radius": 0.9}]}})",
       "solid.bevel is 0.1"},
      {R"({"torus": {"tubeRadius": 0.5}})", "solid.torus.tube_radius must be below"},
      {R"({"extrude": {}})", "solid.extrude.outline needs either"},
      {R"({"extrude": {"outline": {"points": [0, 0, 1, 1, 2, 2]}}})", "outline encloses nothing"},
      {R"({"extrude": {"outline": {"points": [0, 0, 2, 2, 2, 0, 0, 1]}}})",
       "outline crosses or touches itself"},
      {R"({"extrude": {"outline": {"radius": 1}, "holes": [{"radius": 0.5, "position": [0.7, 0]}]}})",
       "holes[0] crosses"},
      {R"({"extrude": {"outline": {"radius": 1}, "holes": [{"radius": 0.5}, {"radius": 0.2}]}})",
       "holes[1] lies outside"},
      {R"({"revolve": {"outline": {"radius": 1}}})", "revolve.outline has the point"},
      {R"({"revolve": {"outline": {"points": [0, 0, 1, -1, 1, 1]}}})", "only along a side"},
      {R"({"box": {"size": [1e8, 1e8, 1e8]}, "scale": [1e6, 1, 1]})", "solid reaches more than"}};
  for (const auto& [json, text] : cases) EXPECT_FAILS(Put(json), "INVALID_VALUE", text);
  EXPECT_TRUE(Kept() == before);
}

TEST_F(Solids, AnEmptySolidGivesAWarning) {
  EXPECT_THAT(Must(Put(Cut({.shape = Sphere{2}}))).warnings(),
              testing::ElementsAre(testing::HasSubstr("its solid is empty")));
}

TEST_F(Solids, TheirWorkIsLimited) {
  Solid deep{.shape = Box{}};
  for (uint64_t depth = 1; depth < limits.max_solid_depth; ++depth) deep = {.union_ = {deep}};
  EXPECT_OK(Put(deep));
  Restart();
  EXPECT_FAILS(Put(Solid{.union_ = {deep}}), "LIMIT_EXCEEDED", "max_solid_depth");
  limits.max_solid_triangles = 140;
  EXPECT_FAILS(Put(Cut({.shape = Sphere{}})), "LIMIT_EXCEEDED",
               "in its shapes is over the limit max_solid_triangles");
  const Solid drilled = Cut({.shape = Cylinder{0.2, 2}});
  EXPECT_FAILS(Put(drilled), "LIMIT_EXCEEDED", "in the result of a boolean");
  limits.max_solid_triangles = 100'000;
  limits.max_conversion_memory_bytes = 1 << 20;
  EXPECT_FAILS(Put(Cut({.shape = Sphere{0.6}})), "LIMIT_EXCEEDED", "max_conversion_memory_bytes");
}

TEST_F(Solids, AResultIsKeptUntilItsSolidChanges) {
  const Solid drilled = Cut({.shape = Cylinder{0.2, 2}});
  Made(drilled, 6);
  const Solid kept = Kept();
  // None of these may start a converter.
  const uint64_t seconds = std::exchange(limits.max_conversion_seconds, 0);
  EXPECT_OK(Put(drilled));
  Wait(2.0 * static_cast<double>(limits.asset_retention_seconds));
  Crash();
  me = Connect("test");
  EXPECT_OK(Commit(Edit().UpdateNode("a", {.mesh = Mesh{.fog = false}})));
  EXPECT_OK(Put(kept));
  EXPECT_TRUE(Kept() == kept);
  EXPECT_NEAR(Measure().volume, 1 - Disc(0.2), 1e-6);

  Solid edited = kept;
  edited.subtract[1].shape = Cylinder{0.3, 2};
  EXPECT_FAILS(Put(edited), "LIMIT_EXCEEDED", "max_conversion_seconds");
  limits.max_conversion_seconds = seconds;
  EXPECT_NEAR(Made(edited, 6).volume, 1 - Disc(0.3), 1e-6);
  ASSERT_OK(Commit(Edit().Undo()));
  EXPECT_TRUE(Kept() == kept);
  // A patch replaces all of it, and a solid that is put inside another loses its result.
  Made(Solid{.union_ = {kept}}, 6);
  EXPECT_TRUE(Kept().subtract.empty() && Kept().union_.at(0) == drilled);
  // Making it again gives the same bytes.
  Restart();
  Made(drilled, 6);
  EXPECT_TRUE(Kept() == kept);
}

TEST_F(Solids, AClientsOwnResultIsCheckedAndGoesNoFurther) {
  Solid box{.shape = Box{}};
  Made(box);
  v1::StoredSolid stored = Stored();
  stored.mutable_triangles()->set_indices(0, 99);
  box.result = Upload(stored.SerializeAsString());
  EXPECT_FAILS(Put(box), "OUT_OF_RANGE", "solid.result.indices[0] is 99");
  stored.clear_triangles();
  box.result = Upload(stored.SerializeAsString());
  EXPECT_EQ(Made(box).volume, 0);
  for (const Asset& useless : {Upload("junk"), Asset{std::string(64, 'a')}, Asset{"x"}}) {
    box.result = useless;
    EXPECT_NEAR(Made(box).volume, 1, 1e-6);
  }
}

}  // namespace
}  // namespace scenecast::test
