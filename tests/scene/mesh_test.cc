// What the server accepts as a mesh, and rewriting its vertices.

#include "server/transaction/record_difference.h"
#include "tests/support/stored_scenes.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;

class MeshData : public StoredScenesTest {
 protected:
  static Triangles Three() { return {.positions = {0, 0, 0, 1, 0, 0, 0, 1, 0}}; }
  scene::Answer Put(const Mesh& mesh) {
    return Commit(Edit().SetNode("a", {.mesh = mesh}, {"mesh"}));
  }
  Triangles Kept() const { return std::get<Triangles>(Read().nodes.at("a").mesh->shape); }
};

TEST_F(MeshData, BadDataIsRefusedByField) {
  const auto refused = [&](void (*spoil)(Triangles&), const char* reason, const char* text) {
    Triangles triangles = Three();
    spoil(triangles);
    EXPECT_FAILS(Put({triangles}), reason, text);
  };
  refused(
      [](Triangles& t) {
        t.uvs2 = {0, 0};
      },
      "INVALID_VALUE", "triangles.uvs2 covers 1 vertices");
  refused([](Triangles& t) { t.grain = {0, 0}; }, "INVALID_VALUE", "triangles.grain has 2 numbers");
  refused([](Triangles& t) { t.tangents = {NAN, 0, 0, 1}; }, "NOT_FINITE", "tangents[0]");
  refused([](Triangles& t) { t.joints = {0, 0}; }, "INVALID_VALUE", "from 1 to 8 for each");
  refused([](Triangles& t) { t.joints.resize(27); }, "INVALID_VALUE", "from 1 to 8 for each");
  refused(
      [](Triangles& t) {
        t.weights = {1, 1, 1};
      },
      "INVALID_VALUE", "weights is set; it needs joints");
  refused([](Triangles& t) { t.joints = {0, 0, 4}; }, "OUT_OF_RANGE", "joint 4 is out of range");
  refused([](Triangles& t) { t.topology = Topology::kLines; }, "INVALID_VALUE",
          "each line needs 2");
  refused([](Triangles& t) { t.width = 2; }, "INVALID_VALUE", "only lines and points");
  refused([](Triangles& t) { t.emissives.assign(12, 2); }, "OUT_OF_RANGE", "emissives[0]");
  refused(
      [](Triangles& t) {
        t.morph_targets = {{"m", {0, 0, 0}}};
      },
      "INVALID_VALUE", "morph_targets[0].positions covers 1");
  EXPECT_FAILS(Put({.shape = Three(), .skeleton = {{"a", "b"}, {"b"}}}), "INVALID_VALUE",
               "skeleton[0].parent");
  EXPECT_FAILS(Put({.shape = Three(), .skeleton = {{"a"}, {"a"}}}), "INVALID_VALUE",
               "skeleton[1].name");
  EXPECT_FAILS(Put({.shape = Box{}, .skeleton = {{"a"}}}), "INVALID_VALUE",
               "needs triangles or merged");
  EXPECT_FAILS(Put({Merged{{Shape{}}}}), "INVALID_VALUE", "merged.shapes[0].kind is missing");
  EXPECT_FAILS(Put({Merged{std::vector(5000, Shape{.kind = Sphere{}, .segments = 256})}}),
               "LIMIT_EXCEEDED", "max_triangles");
}

TEST_F(MeshData, ARewriteChangesItsRunAlone) {
  ASSERT_OK(Put({Three()}));
  const uint64_t revision =
      Must(Commit(Edit().WriteVertices(
               "a", {.first = 1, .positions = {5, 6, 7}, .colors = {1, 0, 0, 1}})))
          .position()
          .revision();
  const scene::RecordChange altered =
      Subject()->history().RevisionsAfter(revision - 1, 1, {})->at(0)->changes.at(0);
  v1::Change change;
  scene::WriteChange(altered.key, altered.before.get(), altered.after.get(), {}, change);
  EXPECT_THAT(change.written_vertices().positions(), ElementsAre(5, 6, 7));
  EXPECT_FALSE(change.node().has_mesh());
  ASSERT_OK(Commit(Edit().WriteVertices("a", {.positions = {9, 9, 9}})));
  ASSERT_OK(Commit(Edit().Undo()));
  ASSERT_OK(Commit(Edit().WriteVertices("a", {.first = 2, .positions = {0, 2, 0}})));
  Crash();
  EXPECT_THAT(Kept().positions, ElementsAre(0, 0, 0, 5, 6, 7, 0, 2, 0));
  EXPECT_THAT(Kept().colors, ElementsAre(1, 1, 1, 1, 1, 0, 0, 1, 1, 1, 1, 1));
}

TEST_F(MeshData, ABadRewriteIsRefused) {
  ASSERT_OK(Put({Three()}));
  const auto write = [&](const VertexRange& range) {
    return Commit(Edit().WriteVertices("a", range));
  };
  EXPECT_FAILS(write({.first = UINT32_MAX, .positions = {0, 0, 0}}), "OUT_OF_RANGE",
               "within the mesh's 3");
  EXPECT_FAILS(write({.normals = {0, 0, 1}}), "INVALID_VALUE", "must cover all 3");
  EXPECT_FAILS(write({.positions = {0, 0, 0, 0, 0, 0}, .colors = {1, 1, 1, 1}}), "INVALID_VALUE",
               "range.colors has 4 numbers");
  EXPECT_FAILS(write({}), "INVALID_VALUE", "is empty");
  EXPECT_EQ(Kept(), Three());
  ASSERT_OK(Put({Box{}}));
  EXPECT_FAILS(write({.positions = {0, 0, 0}}), "MISSING_COMPONENT", "only triangles");
}

TEST_F(MeshData, AFeedOfVerticesGrowsNeitherTheStoreNorTheHistory) {
  limits.max_history_bytes = 1 << 20;
  limits.snapshot_after_bytes = 100'000;
  std::vector<float> positions(9000);
  ASSERT_OK(Put({Triangles{positions}}));
  const auto feed = [&](int frames) {
    for (int frame = 0; frame < frames; ++frame) {
      positions[0] += 1;
      ASSERT_OK(Commit(Edit().WriteVertices("a", {.positions = positions}).Volatile()));
      Wait(1);
    }
  };
  feed(400);
  const uint64_t disk = DiskBytes();
  const uint64_t held = server->memory.used();
  feed(400);
  EXPECT_LT(DiskBytes(), disk * 5 / 4);
  EXPECT_LT(server->memory.used(), held * 5 / 4);
  Restart();
  EXPECT_EQ(Kept().positions[0], 800);
}

}  // namespace
}  // namespace scenecast::test
