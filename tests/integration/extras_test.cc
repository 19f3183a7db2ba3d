// Components in the extras of a glTF file's nodes.

#include <fmt/core.h>

#include "tests/support/optics.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

// Each of the nodes may draw the sample's square as mesh 0.
std::string LevelOf(const std::string& nodes) {
  return SampleGltf()
      .With("/scenes", "null")
      .With("/scene", "null")
      .With("/nodes", "[" + nodes + "]")
      .With("/extensions/KHR_lights_punctual/lights",
            R"([{"type": "point", "intensity": 50000, "color": [1, 0.25, 0]}])")
      .Glb();
}

std::string PartWithExtras(const std::string& extras, const std::string& more = "") {
  return fmt::format(R"({{"name": "crate", "mesh": 0, {} "extras": {{{}}}}})", more, extras);
}

class Extras : public SightTest {
 protected:
  static constexpr char kFalls[] = R"("scenecast": {"collider": {"box": {}}, "body": {"mass": 2}})";

  Extras() { Commit(Edit().SetScene({.clock = ClockMode::kManual})); }

  Edit Level(const std::string& nodes) const {
    return Edit().SetNode("level", {.model = Model{.asset = Must(scene.Upload(LevelOf(nodes)))}});
  }
  std::map<std::string, Node> Nodes() const { return Must(scene.Read()).scene.nodes; }
  glm::dvec3 PlaceOf(const std::string& id) const {
    return *Must(scene.GetPoses({id})).poses.at(0).position;
  }
};

TEST_F(Extras, EachWayThatBlenderWritesThemGivesTheSameNode) {
  for (
      const char* extras :
      {R"("scenecast": {"collider": {"box": {}, "friction": 2}, "castShadows": false, "tint": "red"})",
       R"("scenecast": "{\"collider\": {\"box\": {}, \"friction\": 2}, \"castShadows\": false, \"tint\": [1, 0, 0],}")",
       R"("scenecast.collider": " {\"box\": {}}", "scenecast.collider.friction": 2.0, "scenecast.cast_shadows": 0,
           "scenecast.tint": "#f00", "scenecastle": "is not ours")"}) {
    Commit(Level(PartWithExtras(extras)));
    const Node crate = Nodes().at("level.crate");
    EXPECT_EQ(crate.parent, "level/crate");
    EXPECT_EQ(crate.model->part, "crate");
    EXPECT_EQ(crate.collider->friction, 2);
    EXPECT_EQ(crate.cast_shadows, false);
    EXPECT_EQ(crate.tint->g, 0);
    Commit(Edit().DeleteNode("level"));
    EXPECT_EQ(Nodes().size(), 1);
  }
}

TEST_F(Extras, ALevelLooksTheSameWithItsPartsAsNodesWhateverTheScenesUp) {
  const std::string nodes = R"(
      {"name": "a", "mesh": 0, "translation": [-2, 1, 0], "scale": [1, 0.5, 1], "rotation": [0.3, 0, 0.3, 0.9055],
       "children": [1], "extras": {"scenecast": {"collider": {"box": {}}, "body": {}}}},
      {"name": "b", "mesh": 0, "translation": [3, -4, 1], "scale": [-1, 1, 1]},
      {"name": "c", "mesh": 0, "translation": [2, 2, 0], "rotation": [-0.6, 0, 0, 0.8]})";
  for (const UpAxis up : {UpAxis::kY, UpAxis::kZ}) {
    Commit(Edit().SetScene({.up = up}));
    const Sight split = OnEvent(Level(nodes));
    EXPECT_THAT(Nodes().at("level").model->part_nodes, testing::ElementsAre("a", "b"));
    const Sight whole = OnEvent(Edit().UpdateNode("level", {.model = Model{.extras = false}}));
    EXPECT_EQ(Nodes().size(), 2);
    EXPECT_TRUE(split.image.rgba == whole.image.rgba);
    Commit(Edit().DeleteNode("level"));
  }
}

TEST_F(Extras, ABodyFallsOntoAPartsOwnTrianglesWithThePartsBelowIt) {
  Commit(Level(PartWithExtras(kFalls, R"("translation": [0, 3, 0], "children": [1],)") + R"(,
      {"name": "sign", "mesh": 0, "translation": [3, 0, 0]},
      {"name": "floor", "mesh": 0, "translation": [0, -3, 0], "rotation": [-0.70710678, 0, 0, 0.70710678],
       "extras": {"scenecast.collider.mesh": {}}})"));
  Step(0.5);
  EXPECT_NEAR(PlaceOf("level.crate").y, 3 - 9.81 / 2 * 0.25, 0.05);
  const Sight sight = OnEvent(Edit().Step(3));
  EXPECT_NEAR(PlaceOf("level.crate").y, -2.5, 0.02);
  EXPECT_EQ(sight.NodeAt({0, -2, 0}), "level.crate");
  EXPECT_EQ(sight.NodeAt({3, -2.5, 0}), "level.sign");
  EXPECT_EQ(sight.NodeAt({0, 3, 0}), "");
}

TEST_F(Extras, AnotherVersionChangesOnlyWhatDiffers) {
  const std::string flag = R"(, {"name": "flag", "extras": {"scenecast.spin": {}}})";
  Commit(Level(PartWithExtras(std::string(kFalls) + R"(, "scenecast.opacity": 0.5)") + flag));
  Commit(Edit().UpdateNode("level.crate", {.body = Body{.mass = 7}}).Step(1));
  const double fallen = PlaceOf("level.crate").y;

  Commit(Level(PartWithExtras(kFalls) +
               R"(, {"name": "fire", "extras": {"scenecast.emitter.rate": 9}})"));
  EXPECT_THAT(Nodes(),
              testing::ElementsAre(testing::Key("camera"), testing::Key("level"),
                                   testing::Key("level.crate"), testing::Key("level.fire")));
  EXPECT_EQ(Nodes().at("level.crate").body->mass, 7);
  EXPECT_EQ(Nodes().at("level.crate").opacity, std::nullopt);
  EXPECT_EQ(PlaceOf("level.crate").y, fallen);

  Commit(Edit().Undo());
  EXPECT_TRUE(Nodes().contains("level.flag"));
  Commit(Level(PartWithExtras(kFalls, R"("translation": [1, 2, 0],)")));
  EXPECT_AT(PlaceOf("level.crate"), 1, 2, 0);
  Commit(Edit().UpdateNode("level", {}, {"model"}));
  EXPECT_EQ(Nodes().size(), 2);
}

TEST_F(Extras, ACopyOfTheSceneKeepsWhatWasChangedAndDeleted) {
  Commit(Level(PartWithExtras(kFalls) + R"(, {"name": "flag", "extras": {"scenecast.spin": {}}})"));
  Commit(Edit().DeleteNode("level.flag").UpdateNode("level.crate", {}, {"body"}));
  const std::string text = FormatScene(Must(scene.Read()).scene);
  Must(scene.Apply(Must(SceneFile::Parse(text, "copy.json")), {.replace = true}));
  EXPECT_EQ(FormatScene(Must(scene.Read()).scene), text);
}

TEST_F(Extras, PartsTakeTheModelsMaterialAndNameOneAnother) {
  Commit(Level(
      PartWithExtras(kFalls) +
      R"(, {"name": "pin", "extras": {"scenecast.note": {"target": "crate", "text": "Heavy"}}})"));
  EXPECT_EQ(Nodes().at("level.pin").note->target, "level.crate");
  EXPECT_TRUE(OnEvent(Edit().UpdateNode("level", {.model = Model{.material = "blue"}}))
                  .ShowsAt({-0.5, 0.5, 0}, 0x0000ff));
}

TEST_F(Extras, ALampGainsShadowsAndIsStillDimmedUntilItHasAnIntensityOfItsOwn) {
  Apply(R"({"environment": {"modelLightLimit": 3}, "nodes": {
      "wall": {"position": [0, 0, -2], "scale": [40, 40, 1], "mesh": {"quad": {}}},
      "box": {"position": [3, 0, 0], "mesh": {"box": {}}}}})");
  const auto lit = [&](const std::string& extras) {
    return OnEvent(
        Level(R"({"mesh": 0, "translation": [0, 4, 0]}, {"name": "lamp", "translation": [0, 0, 2],
        "extensions": {"KHR_lights_punctual": {"light": 0}}, "extras": {)" +
              extras + "}}"));
  };
  const Sight plain = lit("");
  const Sight shadowed = lit(R"("scenecast.light.castShadows": 1)");
  const glm::dvec3 light = plain.LightAt({0, 0, -2});
  EXPECT_TRUE(light.r > 0.2 && light.r < 0.99) << light.r;
  EXPECT_TRUE(shadowed.ShowsAt({0, 0, -2}, Srgb(light)));
  EXPECT_GT(plain.LightAt({6.5, 0, -2}).r, 0.03);
  EXPECT_LT(shadowed.LightAt({6.5, 0, -2}).r, 0.005);
  EXPECT_TRUE(lit(R"("scenecast.light.intensity": 16)")
                  .ShowsAt({0, 0, -2}, Srgb(glm::dvec3(1, 0.25, 0) / M_PI)));
}

TEST_F(Extras, AMistakeNamesItsPartAndChangesNothing) {
  const Position before = Commit(Level(PartWithExtras(kFalls)).SetNode("level.door", {}));
  const auto with = [&](const std::string& extras) {
    return scene.Commit(Level(PartWithExtras(extras)));
  };
  EXPECT_FAILS(
      with(R"("scenecast.colider": {})"), "INVALID_ASSET",
      R"(the extras of part "crate": scenecast.colider:1:1: scenecast has no field "colider"; did you mean "collider"?)");
  EXPECT_FAILS(with(R"("scenecast": "{\"body\": {}")"), "INVALID_ASSET",
               R"(part "crate": scenecast:1:)");
  EXPECT_FAILS(with(R"("scenecast.opacity": 3)"), "INVALID_ASSET", R"(part "crate": opacity is 3)");
  EXPECT_FAILS(with(R"("scenecast.parent": "camera")"), "INVALID_ASSET", "a parent or a transform");
  EXPECT_FAILS(with(R"("scenecast.body": {})"), "MISSING_COMPONENT",
               R"(the part's node "level.crate": node.body is set)");
  EXPECT_FAILS(with(R"("scenecast.light.ies": "lamp.ies")"), "INVALID_ASSET",
               "extras cannot name files");
  EXPECT_FAILS(with(R"("scenecast.effect.name": "fyre")"), "EFFECT_NOT_FOUND",
               R"(the part's node "level.crate": node.effect.name is "fyre")");
  EXPECT_FAILS(with(R"("scenecast.mesh.solid.union": [{"box": {}}, {"sphere": {}}])"),
               "INVALID_ASSET", "they give mesh.solid");
  EXPECT_FAILS(scene.Commit(Level(R"({"name": "door", "extras": {"scenecast": {}}})")),
               "ALREADY_EXISTS", R"("level.door")");
  EXPECT_EQ(Must(scene.Read()).position.revision, before.revision);
}

TEST_F(Extras, TheExampleFromBlenderArrivesWithItsComponents) {
  Load(SourcePath("client-sdk/examples/scenes/level.json"));
  const std::map<std::string, Node> nodes = Nodes();
  EXPECT_TRUE(nodes.at("level.flames").emitter && nodes.at("level.ball").probe);
  EXPECT_TRUE(nodes.at("level.firelight").light->shadow);
  EXPECT_EQ(nodes.at("level.firelight").light->color->r, 1);
  Step(2);
  EXPECT_NEAR(PlaceOf("level.crate 2").y, 1.2, 0.02);
}

TEST(ExtrasAndRights, AModelCanDoNoMoreThanItsTokenOrTheLimitsAllow) {
  const Scratch folder;
  const TestServer server =
      Must(StartProcess({"--max-nodes", "6", "--tokens", folder.Write("tokens", R"([
      {"name": "admin", "token": "admin-0123456789abcdef", "role": "admin"},
      {"name": "guest", "token": "guest-0123456789abcdef", "role": "editor", "subtree": "plot", "reads": "subtree"}])")}));
  const auto as = [&](const std::string& name) {
    return Must(
        Client::Connect({.address = server.address(), .token = name + "-0123456789abcdef"}));
  };
  const RemoteScene admin = Must(as("admin").CreateScene("test"));
  Must(admin.Commit(Edit().SetNode("plot", {}).SetNode("safe", {}).SetNode("mine.crate", {})));
  const RemoteScene guest = Must(as("guest").GetScene("test"));
  const auto import = [&](const std::string& id, const std::string& nodes) {
    return guest.Commit(Edit().SetNode(
        id, {.parent = "plot", .model = Model{.asset = Must(guest.Upload(LevelOf(nodes)))}}));
  };
  const std::string shader = Must(guest.Upload("void effect(inout Screen screen) {}")).sha256;
  EXPECT_FAILS(import("level", PartWithExtras(R"("scenecast.camera.post.effects": ["sha256:)" +
                                              shader + R"("])")),
               "INVALID_ASSET", "extras cannot name files");
  EXPECT_FAILS(
      import("level", PartWithExtras(R"("scenecast.note": {"target": "safe", "text": "Mine"})")),
      "PERMISSION_DENIED", "");
  EXPECT_FAILS(import("mine", PartWithExtras(R"("scenecast": {})")), "ALREADY_EXISTS", "");
  // A list that a client wrote gives it no hold on a node that has such an ID.
  const Model claim{.asset = Must(guest.Upload(LevelOf(PartWithExtras("")))),
                    .part_nodes = {"crate"}};
  Must(guest.Commit(Edit().SetNode("mine", {.parent = "plot", .model = claim})));
  EXPECT_FAILS(import("mine", PartWithExtras(R"("scenecast": {})")), "PERMISSION_DENIED", "");
  EXPECT_FAILS(guest.Commit(Edit().DeleteNode("mine")), "PERMISSION_DENIED", "");

  const std::string part = PartWithExtras(R"("scenecast": {})");
  EXPECT_FAILS(import("level", part + "," + part), "LIMIT_EXCEEDED", "max_nodes");
  EXPECT_OK(import("level", part));
  Must(admin.Commit(Edit().LockNode("level.crate", 100)));
  EXPECT_FAILS(import("level", PartWithExtras(R"("scenecast.opacity": 0)")), "NODE_CLAIMED", "");
}

}  // namespace
}  // namespace scenecast::test
