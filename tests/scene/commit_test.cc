#include <random>

#include "tests/support/local_scene.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;
using testing::Key;

using Patch = LocalSceneTest;
using Refusal = LocalSceneTest;
using Hierarchy = LocalSceneTest;

TEST_F(Patch, ReplacesVectorsAndListsWhole) {
  ASSERT_OK(
      Commit(Edit().SetNode("a", {.position = {5, 5, 5}, .scale = {2, 2, 2}, .tags = {"x", "y"}})));
  ASSERT_OK(Commit(Edit().UpdateNode("a", {.position = {0, 1, 0}, .tags = {"z"}})));
  EXPECT_EQ(Read().nodes.at("a"), (Node{.position = {0, 1, 0}, .scale = {2, 2, 2}, .tags = {"z"}}));
}

TEST_F(Patch, MergesIntoMessagesAndMaps) {
  ASSERT_OK(
      Commit(Edit().SetNode("a", {.data = {{"k", "1"}, {"l", "2"}},
                                  .light = Light{.color = Rgb(0xff0000, 1), .intensity = 4}})));
  ASSERT_OK(Commit(Edit().UpdateNode("a", {.data = {{"l", "3"}}, .light = Light{.intensity = 0}})));
  EXPECT_EQ(Read().nodes.at("a"), (Node{.data = {{"k", "1"}, {"l", "3"}},
                                        .light = Light{.color = Rgb(0xff0000), .intensity = 0}}));
}

TEST_F(Patch, ReplacesAOneofOnlyWhenItsCaseChanges) {
  ASSERT_OK(Commit(Edit().SetMaterial("m", {}).SetNode("a", {.mesh = Mesh{Sphere{2}, "m"}})));
  ASSERT_OK(Commit(Edit().UpdateNode("a", {.mesh = Mesh{Sphere{}}})));
  EXPECT_EQ(Read().nodes.at("a").mesh, (Mesh{Sphere{2}, "m"}));
  ASSERT_OK(Commit(
      Edit().UpdateNode("a", {.mesh = Mesh{Box{}}}).UpdateNode("a", {.mesh = Mesh{Sphere{}}})));
  EXPECT_EQ(Read().nodes.at("a").mesh, (Mesh{Sphere{}, "m"}));
}

TEST_F(Patch, ClearsFieldsComponentsAndKeys) {
  ASSERT_OK(Commit(Edit().SetMaterial("m", {}).SetNode("a", {.position = {1, 2, 3},
                                                             .data = {{"k.1", "1"}, {"l", "2"}},
                                                             .mesh = Mesh{Box{}, "m"},
                                                             .light = Light{}})));
  ASSERT_OK(Commit(Edit().UpdateNode(
      "a", {}, {"position", "data.k.1", "mesh.material", "light", "camera.fovDegrees"})));
  EXPECT_EQ(Read().nodes.at("a"), (Node{.data = {{"l", "2"}}, .mesh = Mesh{Box{}}}));
  EXPECT_FAILS(Commit(Edit().UpdateNode("a", {}, {"mesh.materal"})), "UNKNOWN_FIELD",
               "did you mean \"material\"");
  EXPECT_FAILS(Commit(Edit().UpdateNode("a", {}, {"position.x"})), "INVALID_VALUE", "one value");
  EXPECT_FAILS(Commit(Edit().SetScene({}, {"nodes"})), "INVALID_VALUE", "their own operations");
}

TEST_F(Patch, MovingANodeSharesItsMesh) {
  ASSERT_OK(Commit(Edit().SetNode("a", {.mesh = Mesh{Triangles{{0, 0, 0, 1, 0, 0, 0, 1, 0}}}})));
  const scene::RecordRef before = subject->lookup().find({scene::Kind::kNode, "a"});
  ASSERT_OK(Commit(Edit().UpdateNode("a", {.position = {1, 0, 0}})));
  EXPECT_EQ(subject->lookup().find({scene::Kind::kNode, "a"})->components.at(1),
            before->components.at(1));
}

TEST_F(Patch, LookAtBecomesARotationOnce) {
  for (const glm::dvec3 direction :
       {glm::dvec3(3, -4, 12), glm::dvec3(0, 1, 0), glm::dvec3(0, -1, 0), glm::dvec3(0, 0, 1)}) {
    ASSERT_OK(Commit(Edit()
                         .SetNode("a", {.position = {1, 2, 3}})
                         .UpdateNode("a", {.look_at = glm::dvec3(1, 2, 3) + direction})));
    ASSERT_OK(Commit(Edit().UpdateNode("a", {.position = {9, 9, 9}})));
    const Node node = Read().nodes.at("a");
    EXPECT_FALSE(node.look_at.has_value());
    EXPECT_LT(glm::distance(*node.rotation * glm::dvec3(0, 0, -1), glm::normalize(direction)),
              1e-12);
    EXPECT_NEAR((*node.rotation * glm::dvec3(1, 0, 0)).y, 0, 1e-12) << "it rolled";
  }
}

TEST_F(Refusal, NamesTheOperationTheFieldAndTheValue) {
  struct Case {
    Node node;
    const char* reason;
    const char* text;
  };
  const std::vector<float> triangle = {0, 0, 0, 1, 0, 0, 0, 1, 0};
  const std::vector<Case> cases = {
      {{.position = {0, NAN, 0}}, "NOT_FINITE", "node.position.y is nan; it must be finite"},
      {{.scale = {INFINITY, 1, 1}}, "NOT_FINITE", "node.scale.x is inf"},
      {{.position = {1e300, 0, 0}},
       "OUT_OF_RANGE",
       "node.position.x is 1e+300; it must be at least"},
      {{.rotation = glm::dquat(0, 0, 0, 0)},
       "INVALID_VALUE",
       "node.rotation is the zero quaternion"},
      {{.look_at = {0, 0, 0}}, "INVALID_VALUE", "node.look_at equals the position"},
      {{.rotation = glm::dquat(1, 0, 0, 0), .look_at = {1, 0, 0}},
       "INVALID_VALUE",
       "node.look_at is set with rotation"},
      {{.parent = "god"},
       "NODE_NOT_FOUND",
       R"(node.parent is "god", but there is no such node; did you mean "good"?)"},
      {{.parent = "bad"}, "PARENT_CYCLE", "node.parent is \"bad\""},
      {{.mesh = Mesh{}}, "INVALID_VALUE", "node.mesh.shape is missing"},
      {{.mesh = Mesh{Box{}, "gold"}}, "MATERIAL_NOT_FOUND", "node.mesh.material is \"gold\""},
      {{.mesh = Mesh{Box{{1, 0, 1}}}},
       "OUT_OF_RANGE",
       "node.mesh.box.size.y is 0; it must be above 0"},
      {{.mesh = Mesh{Triangles{}}}, "INVALID_VALUE", "node.mesh.triangles.positions is empty"},
      {{.mesh = Mesh{Triangles{{0, 0}}}},
       "INVALID_VALUE",
       "node.mesh.triangles.positions has 2 numbers"},
      {{.mesh = Mesh{Triangles{{0, 0, 0}}}},
       "INVALID_VALUE",
       "node.mesh.triangles.positions gives 1 corners"},
      {{.mesh = Mesh{Triangles{triangle, {0, 0, NAN}}}},
       "NOT_FINITE",
       "node.mesh.triangles.normals[2] is nan"},
      {{.mesh = Mesh{Triangles{triangle, {0, 0, 1}}}},
       "INVALID_VALUE",
       "node.mesh.triangles.normals covers 1 vertices"},
      {{.mesh = Mesh{Triangles{.positions = triangle, .indices = {0, 1, 3}}}},
       "OUT_OF_RANGE",
       "node.mesh.triangles.indices[2] is 3"},
      {{.model = Model{}}, "INVALID_VALUE", "node.model.asset is missing"},
      {{.model = Model{Asset{"/etc/hostname"}}},
       "INVALID_VALUE",
       "node.model.asset.sha256 is \"/etc/hostname\""},
      {{.model = Model{Asset{std::string(64, 'a')}}},
       "ASSET_NOT_FOUND",
       "node.model.asset.sha256 is aaaa"},
      {{.light = Light{.type = static_cast<LightType>(9)}},
       "INVALID_VALUE",
       "node.light.type is 9; it must be one of"},
      {{.light = Light{.color = Color{2, 0, 0}}}, "OUT_OF_RANGE", "node.light.color.r is 2"},
      {{.light = Light{.color = Rgb(0, 0.5)}},
       "INVALID_VALUE",
       "node.light.color has an alpha of 0.5"},
      {{.light = Light{.inner_cone_degrees = 50}},
       "OUT_OF_RANGE",
       "node.light.inner_cone_degrees is 50"},
      {{.camera = Camera{.near = 5, .far = 1}},
       "OUT_OF_RANGE",
       "node.camera.far is 1; it must be above near, 5"},
  };
  for (const Case& bad : cases) {
    EXPECT_FAILS(Commit(Edit().SetNode("good", {}).SetNode("bad", bad.node)), bad.reason,
                 std::string("operations[1] upsert_node \"bad\": ") + bad.text);
  }
  EXPECT_EQ(Read(), Scene{});
  EXPECT_EQ(subject->position().revision, 0);
}

TEST_F(Refusal, OfBadIds) {
  for (const std::string& id :
       {std::string(), std::string("a/b"), std::string("a\n"), std::string(257, 'a')}) {
    EXPECT_FAILS(Commit(Edit().SetNode(id, {})), "INVALID_NAME", "1 to 256 bytes");
    EXPECT_FAILS(Commit(Edit().SetMaterial(id, {})), "INVALID_NAME", "1 to 256 bytes");
  }
  EXPECT_OK(Commit(Edit().SetNode("箱 №1", {})));
}

TEST_F(Refusal, OfUnknownFieldsAtAnyDepth) {
  using Place = google::protobuf::Message* (*)(v1::CommitRequest&);
  for (const Place place :
       std::vector<Place>{[](v1::CommitRequest& r) -> google::protobuf::Message* { return &r; },
                          [](v1::CommitRequest& r) -> google::protobuf::Message* {
                            return r.mutable_operations(0);
                          },
                          [](v1::CommitRequest& r) -> google::protobuf::Message* {
                            return r.mutable_preconditions(0);
                          },
                          [](v1::CommitRequest& r) -> google::protobuf::Message* {
                            return r.mutable_operations(0)
                                ->mutable_upsert_node()
                                ->mutable_node()
                                ->mutable_position();
                          }}) {
    v1::CommitRequest request = Stamp(Edit().RequireExists({}).SetNode("a", {}));
    place(request)->GetReflection()->MutableUnknownFields(place(request))->AddVarint(99, 1);
    EXPECT_FAILS(subject->Commit(request), "UNKNOWN_FIELD", "#99");
  }
}

TEST_F(Refusal, OfWhatExistsOrDoesNot) {
  ASSERT_OK(Commit(Edit().CreateNode("crate", {}).CreateMaterial("red", {})));
  EXPECT_FAILS(Commit(Edit().CreateNode("crate", {})), "ALREADY_EXISTS", "crate");
  EXPECT_FAILS(Commit(Edit().CreateMaterial("red", {})), "ALREADY_EXISTS", "red");
  EXPECT_FAILS(Commit(Edit().UpdateNode("crat", {})), "NODE_NOT_FOUND", "did you mean \"crate\"");
  EXPECT_FAILS(Commit(Edit().DeleteNode("crate").UpdateNode("crate", {})), "NODE_NOT_FOUND",
               "operations[1]");
  EXPECT_FAILS(Commit(Edit().UpdateMaterial("x", {})), "MATERIAL_NOT_FOUND", "x");
  EXPECT_FAILS(Commit(Edit().DeleteMaterial("x")), "MATERIAL_NOT_FOUND", "x");
}

TEST_F(Refusal, ToDeleteWhatIsInUse) {
  ASSERT_OK(Commit(Edit().SetScene(
      {.active_camera = "eye",
       .materials = {{"m", {}}},
       .nodes = {{"a", {.mesh = Mesh{Box{}, "m"}}}, {"eye", {.camera = Camera{}}}}})));
  EXPECT_FAILS(Commit(Edit().DeleteMaterial("m")), "IN_USE", "mesh.material of node \"a\"");
  EXPECT_FAILS(Commit(Edit().DeleteNode("eye")), "IN_USE", "active_camera");
  EXPECT_FAILS(Commit(Edit().UpdateNode("eye", {}, {"camera"})), "IN_USE", "active_camera");
  EXPECT_FAILS(Commit(Edit().SetScene({.active_camera = "a"})), "MISSING_COMPONENT",
               "has no camera");
  EXPECT_OK(Commit(Edit().DeleteMaterial("m").DeleteNode("a").DeleteNode("eye").SetScene(
      {}, {"active_camera"})));
}

TEST_F(Refusal, PastEachLimit) {
  limits.max_nodes = 3;
  limits.max_operations = 4;
  limits.max_triangles = 23;
  limits.max_local_lights = 1;
  limits.max_directional_lights = 1;
  limits.max_node_data_bytes = 50;
  const Node sun{.light = Light{LightType::kDirectional}};
  const auto copies = [](int count, const Node& node) {
    Edit edit;
    for (int i = 0; i < count; ++i) edit.SetNode(std::to_string(i), node);
    return edit;
  };
  EXPECT_FAILS(Commit(copies(4, {})), "LIMIT_EXCEEDED",
               "4 nodes in the scene is over the limit max_nodes of 3");
  EXPECT_FAILS(Commit(copies(5, {})), "LIMIT_EXCEEDED", "max_operations");
  EXPECT_FAILS(Commit(copies(2, {.mesh = Mesh{Box{}}})), "LIMIT_EXCEEDED", "max_triangles");
  EXPECT_FAILS(Commit(copies(2, {.light = Light{}})), "LIMIT_EXCEEDED", "max_local_lights");
  EXPECT_FAILS(Commit(copies(2, sun)), "LIMIT_EXCEEDED", "max_directional_lights");
  EXPECT_FAILS(Commit(copies(1, {.tags = {std::string(50, 'x')}})), "LIMIT_EXCEEDED",
               "max_node_data_bytes");
  EXPECT_OK(Commit(copies(3, {})));
}

TEST_F(Refusal, CountsSharedGeometryOnce) {
  const auto mesh = [](float x) {
    return Node{.mesh = Mesh{Triangles{{x, 0, 0, 1, 0, 0, 0, 1, 0}}}};
  };
  limits.max_geometry_bytes = 3 * 48 + 16;
  ASSERT_OK(Commit(Edit().SetNode("a", mesh(0)).SetNode("b", mesh(0))));
  EXPECT_FAILS(Commit(Edit().SetNode("c", mesh(-1))), "LIMIT_EXCEEDED", "max_geometry_bytes");
  EXPECT_OK(Commit(Edit().SetNode("c", mesh(0))));
  EXPECT_OK(Commit(Edit().ClearScene().SetNode("c", mesh(-1))));
}

TEST_F(Hierarchy, AChildMayComeBeforeItsParentButNotBelowItself) {
  ASSERT_OK(
      Commit(Edit().SetNode("c", {.parent = "b"}).SetNode("b", {.parent = "a"}).SetNode("a", {})));
  EXPECT_FAILS(Commit(Edit().UpdateNode("a", {.parent = "c"})), "PARENT_CYCLE", "below itself");
  EXPECT_FAILS(Commit(Edit().SetNode("d", {.parent = "c"}).UpdateNode("a", {.parent = "b"})),
               "PARENT_CYCLE", "cycle");
  EXPECT_OK(Commit(Edit().UpdateNode("a", {.parent = "c"}).UpdateNode("c", {.parent = ""})));
}

TEST_F(Hierarchy, DeletingChildrenNeedsCascade) {
  ASSERT_OK(Commit(Edit()
                       .SetNode("a", {})
                       .SetNode("b", {.parent = "a"})
                       .SetNode("c", {.parent = "b"})
                       .SetNode("d", {})));
  EXPECT_FAILS(Commit(Edit().DeleteNode("a")), "HAS_CHILDREN", "such as \"b\"");
  ASSERT_OK(Commit(Edit().DeleteSubtree("a")));
  EXPECT_THAT(Read().nodes, ElementsAre(Key("d")));
}

TEST_F(Hierarchy, DepthCountsTheSubtreeThatMoves) {
  limits.max_hierarchy_depth = 3;
  ASSERT_OK(Commit(Edit()
                       .SetNode("a", {})
                       .SetNode("b", {.parent = "a"})
                       .SetNode("x", {})
                       .SetNode("y", {.parent = "x"})));
  EXPECT_FAILS(Commit(Edit().UpdateNode("x", {.parent = "b"})), "LIMIT_EXCEEDED", "4 levels");
  EXPECT_OK(Commit(Edit().UpdateNode("x", {.parent = "a"})));
  EXPECT_FAILS(Commit(Edit().SetNode("z", {.parent = "y"})), "LIMIT_EXCEEDED",
               "max_hierarchy_depth");
}

TEST_F(Hierarchy, ReadsFilterBySubtreeTagComponentAndId) {
  ASSERT_OK(Commit(Edit()
                       .SetNode("a", {.tags = {"t"}})
                       .SetNode("b", {.parent = "a", .light = Light{}})
                       .SetNode("c", {.tags = {"u", "t"}, .light = Light{}})));
  EXPECT_THAT(Read({.subtree = "a"}).nodes, ElementsAre(Key("a"), Key("b")));
  EXPECT_THAT(Read({.tag = "t"}).nodes, ElementsAre(Key("a"), Key("c")));
  EXPECT_THAT(Read({.tag = "t", .component = "light"}).nodes, ElementsAre(Key("c")));
  EXPECT_THAT(Read({.ids = {"b", "none"}}).nodes, ElementsAre(Key("b")));
}

// The rules of the hierarchy, written plainly: each node's parent, by ID.
struct HierarchyModel {
  std::map<std::string, std::string> parents;

  bool Delete(const std::string& id, bool cascade) {
    const std::map before = parents;
    if (parents.erase(id) == 0) return false;
    for (const auto& [child, parent] : before) {
      if (parent != id) continue;
      if (!cascade) return false;
      Delete(child, true);
    }
    return true;
  }

  bool IsValid(size_t max_depth) const {
    return std::ranges::all_of(parents, [&](const auto& entry) {
      std::string id = entry.first;
      for (size_t depth = 0; depth < max_depth && parents.contains(id); ++depth)
        id = parents.at(id);
      return id.empty();
    });
  }
};

TEST_F(Hierarchy, RandomCommitsMatchAPlainModel) {
  limits.max_hierarchy_depth = 4;
  std::mt19937 random(1);
  const auto any_id = [&] { return std::string(1, static_cast<char>('a' + random() % 7)); };
  HierarchyModel model;
  int accepted = 0;
  for (int round = 0; round < 4000; ++round) {
    HierarchyModel next = model;
    Edit edit;
    bool valid = true;
    for (size_t left = 1 + random() % 4; left > 0; --left) {
      const std::string id = any_id();
      if (const size_t choice = random() % 10; choice < 8) {
        edit.SetNode(id, {.parent = next.parents[id] = choice < 2 ? "" : any_id()});
      } else {
        choice == 8 ? edit.DeleteNode(id) : edit.DeleteSubtree(id);
        valid = next.Delete(id, choice == 9) && valid;
      }
    }
    valid = valid && next.IsValid(4);
    ASSERT_EQ(Commit(edit).ok(), valid) << round;
    if (valid) model = next;
    accepted += valid ? 1 : 0;
    std::map<std::string, std::string> parents;
    for (const auto& [id, node] : Read().nodes) parents[id] = *node.parent;
    ASSERT_EQ(parents, model.parents) << round;
    ASSERT_EQ(subject->Info().nodes(), parents.size());
  }
  EXPECT_GT(accepted, 500);
  EXPECT_EQ(subject->position().revision, accepted);
}

}  // namespace
}  // namespace scenecast::test
