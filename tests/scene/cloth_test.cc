// Cloth, as a reader's replica shows it.

#include "server/replica/replica.h"
#include "tests/support/body_scene.h"

namespace scenecast::test {
namespace {

class Cloths : public Bodies {
 protected:
  // Level, and two metres wide.
  static Node Sheet(const glm::dvec3& position, const Cloth& cloth = {}) {
    return {.position = position, .mesh = Mesh{Plane{{2, 2}, kCells}}, .cloth = cloth};
  }
  static Cloth PinnedAlongAnEdge() { return {.pins = {{{-1, 0, -1}, {-1, 0, 1}}}}; }

  // In the world, row by row along X.
  std::vector<glm::dvec3> Vertices(const std::string& id = "cloth") {
    replica.Update(take(), Compile({16, 16}));
    const scene::Replica::Node& node = *replica.Find(id);
    const scene::Drawable& mesh = *scene::BodyOf(*node.record);
    const std::vector<glm::vec3>& positions = mesh.model->primitives[0].geometry->positions;
    std::vector<glm::dvec3> vertices;
    // The rest are its back.
    for (size_t i = 0; i < positions.size() / 2; ++i)
      vertices.push_back(node.world_from_node *
                         (mesh.NodeFromModel(*node.record) * glm::dvec4(positions[i], 1)));
    return vertices;
  }
  glm::dvec3 Vertex(int column, int row) { return Vertices().at(row * (kCells + 1) + column); }
  bool IsAsleep() {
    take();
    Do(Edit().Step(0.1));
    const scene::Records changes = take().changes;
    return std::ranges::none_of(changes,
                                [](const auto& change) { return change.first.id == "cloth"; });
  }

  static constexpr int kCells = 16;
  const std::function<scene::Delta()> take = subject->Follow();
  scene::Replica replica{cache};
};

TEST_F(Cloths, AFlatSheetFallsAtItsTerminalSpeed) {
  for (const double density : {0.1, 0.8}) {
    Do(Stage().SetNode("cloth", Sheet({0, 100, 0}, {.density = density, .damping = 0})).Step(3));
    const double before = Vertex(8, 8).y;
    Do(Edit().Step(1));
    // Air weighs 1.2 kg a cubic metre, and a plate's drag coefficient is 1.2.
    EXPECT_NEAR((before - Vertex(8, 8).y) / std::sqrt(2 * density * 9.81 / (1.2 * 1.2)), 1, 0.015);
  }
}

TEST_F(Cloths, OneThatHangsKeepsItsLengthAndFallsAsleep) {
  Cloth cloth = PinnedAlongAnEdge();
  cloth.damping = 3;
  Do(Edit().SetNode("cloth", Sheet({0, 5, 0}, cloth)).Step(12));
  for (int row = 0; row <= kCells; row += 4) {
    EXPECT_NEAR(glm::distance(Vertex(0, row), {-1, 5, row / 8.0 - 1}), 0, 1e-5);
    EXPECT_NEAR(glm::distance(Vertex(kCells, row), {-1, 3, row / 8.0 - 1}), 0, 0.03);
  }
  EXPECT_TRUE(IsAsleep());
}

TEST_F(Cloths, ARibbonBetweenTwoPinsHangsAsACatenary) {
  // It is laid out as a V, whose sides come to a length of 2 sinh(1).
  const double half = std::sinh(1.0);
  Triangles ribbon;
  for (uint32_t i = 0; i <= 24; ++i) {
    const float x = static_cast<float>(i) / 12 - 1;
    const auto y = static_cast<float>((std::abs(x) - 1) * std::sqrt(half * half - 1));
    ribbon.positions.insert(ribbon.positions.end(), {x, y, 0, x, y, 0.1F});
    if (i > 0)
      ribbon.indices.insert(ribbon.indices.end(),
                            {2 * i - 2, 2 * i - 1, 2 * i, 2 * i, 2 * i - 1, 2 * i + 1});
  }
  Do(Edit()
         .SetNode("cloth",
                  {.position = {0, 5, 0},
                   .mesh = Mesh{ribbon},
                   .cloth = Cloth{.pins = {{{-1, 0, 0}, {-1, 0, 1}}, {{1, 0, 0}, {1, 0, 1}}},
                                  .stiffness = 0,
                                  .damping = 3}})
         .Step(8));
  for (const glm::dvec3& vertex : Vertices())
    EXPECT_NEAR(vertex.y, 5 + std::cosh(vertex.x) - std::cosh(1.0), 0.015);
}

TEST_F(Cloths, ASteadyWindHoldsItOutAtTheAngleOfItsDrag) {
  Cloth cloth = PinnedAlongAnEdge();
  cloth.density = 1;
  cloth.damping = 5;
  Do(Edit()
         .SetScene({.physics = Physics{.wind = {3, 0, 0}, .gusts = 0}})
         .SetNode("cloth", Sheet({0, 5, 0}, cloth))
         .Step(20));
  const glm::dvec3 hem = Vertex(kCells, 8) - Vertex(0, 8);
  EXPECT_NEAR(hem.x / -hem.y, 0.72 * 9 / 9.81, 0.03);
  Do(Edit().SetScene({.physics = Physics{.gusts = 0.5}}).Step(5));
  EXPECT_FALSE(IsAsleep());
  Do(Edit().UpdateNode("cloth", {.cloth = Cloth{.wind = {0, 0, 0}}}).Step(20));
  EXPECT_NEAR(Vertex(kCells, 8).x, -1, 0.03);
}

TEST_F(Cloths, ItLiesOverEachKindOfColliderAndPassesThroughNone) {
  const std::array<Node, 4> tables = {
      Block({0, 1.5, 0}, {1, 1, 1}), Node{.position = {0, 1.5, 0}, .collider = Collider{Sphere{}}},
      Node{.position = {0, 1.5, 0}, .mesh = Mesh{Cylinder{}}, .collider = Collider{Convex{}}},
      Node{.position = {0, 2, 0}, .mesh = Mesh{Plane{{1, 1}, 3}}, .collider = Collider{Shell{}}}};
  for (const Node& table : tables) {
    Do(Stage()
           .SetNode("table", table)
           .SetNode("cloth", Sheet({0, 4, 0}, {.density = 5, .thickness = 0.04, .friction = 2}))
           .Step(4));
    EXPECT_NEAR(Vertex(8, 8).y, 2.04, 0.005);
    EXPECT_LT(Vertex(0, 0).y, 1.6);
  }
  Do(Edit().Step(20).DeleteNode("table"));
  Do(Edit().Step(3));
  for (const glm::dvec3& vertex : Vertices())
    EXPECT_THAT(vertex.y, testing::AllOf(testing::Gt(0.039), testing::Lt(0.5)));
  Do(Edit().UpdateNode("cloth", {.cloth = Cloth{.layer_mask = 2}}).Step(1));
  EXPECT_LT(Vertex(8, 8).y, -1);
}

TEST_F(Cloths, ABodyWakesItAndPushesItAside) {
  Cloth cloth = PinnedAlongAnEdge();
  cloth.damping = 3;
  Do(Edit()
         .SetNode("cloth", Sheet({0, 5, 0}, cloth))
         .SetNode("ball", Ball({-16, 4, 0}, {.gravity = {0, 0, 0}, .velocity = {1, 0, 0}}))
         .Step(12));
  ASSERT_TRUE(IsAsleep());
  Do(Edit().Step(3.2));
  double nearest = 1;
  for (const glm::dvec3& vertex : Vertices())
    nearest = std::min(nearest, glm::distance(vertex, At()));
  EXPECT_NEAR(nearest, 0.5 + 0.125 / 2, 0.005);
  EXPECT_GT(Vertex(8, 8).x, At().x);
}

TEST_F(Cloths, ItsPinsFollowItsNodeAndAJumpTakesAllOfItAlong) {
  Do(Edit()
         .SetNode("pole", {.position = {0, 5, 0}})
         .SetNode("cloth", Sheet({}, PinnedAlongAnEdge()))
         .UpdateNode("cloth", {.parent = "pole"})
         .Step(15));
  Do(Edit().MoveNodes({.ids = {"pole"}, .positions = {6, 5, 0}, .in_seconds = 2}).Step(1));
  EXPECT_NEAR(Vertex(0, 8).x, 2, 1e-5);
  EXPECT_LT(Vertex(kCells, 8).x, 1.5) << "it trails behind";
  Do(Edit().Step(1));
  const glm::dvec3 hem = Vertex(kCells, 8);
  Do(Edit().UpdateNode("pole", {.position = {1006, 5, 0}}));
  EXPECT_NEAR(glm::distance(Vertex(kCells, 8), hem + glm::dvec3(1000, 0, 0)), 0, 1e-4);

  Do(Stage().SetNode("cloth", Sheet({0, 3, 0})).Step(1));
  Do(Edit().UpdateNode("cloth", {.tint = Color{1, 0, 0}}));
  EXPECT_LT(Vertex(8, 8).y, 2);
  Do(Edit().UpdateNode("cloth", {.position = {0, 3, 0}}));
  EXPECT_EQ(Vertex(8, 8), glm::dvec3(0, 3, 0)) << "one with no pins starts again";
}

TEST_F(Cloths, ItIsTheSameFarAwayAndHoweverItIsStepped) {
  const auto run = [&](const glm::dvec3& place, int pieces) {
    Do(Stage()
           .SetNode("table", Block(place + glm::dvec3(0, 1.5, 0), {1, 1, 1}))
           .SetNode("cloth", Sheet(place + glm::dvec3(0, 2.5, 0))));
    for (int i = 0; i < pieces; ++i) Do(Edit().Step(1.0 / pieces));
    std::vector<glm::dvec3> vertices = Vertices();
    for (glm::dvec3& vertex : vertices) vertex -= place;
    return vertices;
  };
  const std::vector<glm::dvec3> near = run({}, 1);
  EXPECT_TRUE(run({}, 20) == near);
  const std::vector<glm::dvec3> far = run({1e7, 1e7, -1e7}, 1);
  for (size_t i = 0; i < near.size(); ++i) EXPECT_NEAR(glm::distance(far[i], near[i]), 0, 1e-4);
}

TEST_F(Cloths, BadInputIsRefusedWithItsPlace) {
  const std::tuple<Node, const char*, const char*> bad[] = {
      {{.cloth = Cloth{}}, "MISSING_COMPONENT", "node.cloth"},
      {{.mesh = Mesh{Plane{}}, .collider = Collider{Box{}}, .cloth = Cloth{}},
       "INVALID_VALUE",
       "with collider"},
      {{.mesh = Mesh{Triangles{{0, 0, 0, 1, 0, 0, 2, 0, 0}}}, .cloth = Cloth{}},
       "INVALID_VALUE",
       "no triangle with an area"},
      {{.mesh = Mesh{Plane{{1e5, 1}}}, .cloth = Cloth{}}, "OUT_OF_RANGE", "node.cloth"},
      {{.mesh = Mesh{Plane{.segments = 200}}, .cloth = Cloth{}},
       "LIMIT_EXCEEDED",
       "max_cloth_vertices"}};
  for (const auto& [node, reason, cause] : bad)
    EXPECT_FAILS(Commit(Edit().SetNode("bad", node)), reason, cause);

  Do(Edit().SetNode("cloth", Sheet({0, 0.07, 0})));
  const std::vector<glm::dvec3> before = Vertices();
  limits.max_cloth_work = 40 * before.size();
  EXPECT_FAILS(Commit(Edit().Step(1)), "LIMIT_EXCEEDED", "max_cloth_work");
  EXPECT_FAILS(Commit(Edit().Step(0.5)), "LIMIT_EXCEEDED", "colliders near them");
  Edit crowd;
  for (int i = 0; i < 20; ++i) crowd.SetNode(std::to_string(i), Block({}, {9, 0.01, 9}));
  EXPECT_THAT(Must(Commit(crowd.Step(1.0 / 60))).warnings(),
              testing::ElementsAre(testing::HasSubstr("held still")));
  EXPECT_TRUE(Vertices() == before);
}

TEST_F(Cloths, OneThatMeetsTooManyTrianglesIsHeldStill) {
  const Edit edit = Edit()
                        .SetNode("fine", {.position = {0, 5, 0},
                                          .mesh = Mesh{Plane{{2, 2}, 48}},
                                          .collider = Collider{Shell{}}})
                        .SetNode("cloth", Sheet({0, 5.5, 0}, {.thickness = 0.5}))
                        .Step(1);
  EXPECT_THAT(Must(Commit(edit)).warnings(),
              testing::ElementsAre(testing::HasSubstr("128 triangles")));
}

}  // namespace
}  // namespace scenecast::test
