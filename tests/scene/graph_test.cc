// What a graph is compiled to, and which graphs are refused.

#include <random>

#include <scenecast/scene_file.h>

#include "conversions.h"
#include "server/components/materials/material.h"
#include "server/model/field_rules.h"
#include "tests/support/babylon_file.h"
#include "tests/support/local_scene.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

class GraphCompiler : public LocalSceneTest {
 protected:
  static Edit EditOf(const std::string& json) {
    return Edit().SetScene(Must(SceneFile::Parse(json, "scene.json")).scene());
  }
  absl::StatusOr<scene::Material> Compiled(const std::string& graph,
                                           const std::string& others = "") {
    const std::string json = R"({"materials": {"m": {)" + others + R"("graph": )" + graph + "}}}";
    const auto message = Converted<v1::Material>(
        Must(SceneFile::Parse(json, "scene.json")).scene().materials.at("m"));
    RETURN_IF_ERROR(scene::CheckFields(message));
    return scene::CompileMaterial(message, cache);
  }
  std::string AssetOf(const std::string& bytes) { return "\"sha256:" + Store(bytes) + "\""; }
  // Each node applies `op` to the next.
  static std::string Chain(int count, const std::string& op = "oneMinus") {
    std::string nodes;
    for (int i = 0; i < count; ++i) {
      nodes += "\"n" + std::to_string(i) + R"(": {"op": ")" + op + R"(", "args": [")" +
               (i + 1 == count ? "uv.x" : "n" + std::to_string(i + 1)) + "\"]},";
    }
    return R"({"outputs": {"color": "n0"}, "nodes": {)" + nodes + "}}";
  }
};

TEST_F(GraphCompiler, NamesValuesAndIdleNodesLeaveTheCodeAsItIs) {
  const auto graph = [&](const std::string& name, const std::string& gain, uint32_t texel,
                         const std::string& stop, const std::string& idle) {
    return R"({"inputs": {")" + name + R"(1": )" + gain + R"(}, "textures": {")" + name +
           R"(": {"scale": [)" + gain + R"(, 1], "asset": )" + AssetOf(Png(1, {texel})) +
           R"(}}, "gradients": {")" + name + R"(": {"stops": [{"color": "red"}, )" + stop +
           R"(]}}, "nodes": {)" + idle + "\"" + name + R"(": {"op": "texture", "args": [")" + name +
           R"("]}, "m": {"op": "multiply", "args": [")" + name + R"(.r", ")" + name +
           R"(1"]}, "g": {"op": "gradient", "args": [")" + name +
           R"(", "m"]}}, "outputs": {"color": "g"}})";
  };
  const scene::Material plain =
      Must(Compiled(graph("a", "1", 0xff0000ff, R"({"at": 1, "color": "blue"})", "")));
  const scene::Material other = Must(
      Compiled(graph("z; } void marker() { //", "7", 0x00ff00ff, R"({"at": -3, "color": "tan"})",
                     R"("idle": {"op": "sin", "args": ["time"]},)")));
  EXPECT_EQ(plain.surface->shader.code, other.surface->shader.code);
  EXPECT_NE(plain.surface->shader.values, other.surface->shader.values);
  EXPECT_THAT(other.surface->shader.code->glsl, testing::Not(testing::HasSubstr("marker")));
  EXPECT_FALSE(other.surface->shader.code->animated);
  EXPECT_TRUE(Must(Compiled(R"({"outputs": {"color": "time"}})")).surface->shader.code->animated);
}

TEST_F(GraphCompiler, AMistakeIsNamedWithItsPlace) {
  const auto node = [](const std::string& json) {
    return R"({"inputs": {"gain": 1}, "outputs": {"color": 1}, "nodes": {"a": )" + json + "}}";
  };
  const std::pair<std::string, const char*> broken[] = {
      {R"({"outputs": {"color": "a"}, "nodes": {"a": {"op": "sin", "args": ["b.x"]},
           "b": {"op": "add", "args": [1, "c"]}, "c": {"op": "cos", "args": ["b"]}}})",
       R"(graph.nodes["b"] is in a cycle: "b" reads "c", which reads "b")"},
      {node(R"({"op": "sin", "args": ["a"]})"), R"(nodes["a"] is in a cycle: "a" reads "a")"},
      {node(R"({"op": "sin", "args": ["gian"]})"),
       R"(args[0] is "gian", which is no node, input or built-in value; did you mean "gain"?)"},
      {node(R"({"op": "sin", "args": ["skinOrigin"]})"), "which is no node"},
      {node(R"({"op": "sin", "args": ["uv.z"]})"), R"(args[0].name ends with "z")"},
      {node(R"({"op": "sin", "args": ["uv.xxxxx"]})"), "1 to 4 letters of xy or rg"},
      {node(R"({"op": "add", "args": ["normal", "uv"]})"),
       "args[1] has 2 numbers; it must have 1 or 3"},
      {node(R"({"op": "mix", "args": [1, 2]})"), "args has 2; mix takes 3"},
      {node(R"({"op": "voronoi", "args": [1, 2, 3]})"), "voronoi takes 1 to 2"},
      {node(R"({"op": "combine", "args": ["normal", "uv"]})"), "args has 5 numbers in all"},
      {node(R"({"args": [1]})"), R"(nodes["a"].op is missing)"},
      {node(R"({"op": "sin", "args": [[1, 2, 3, 4, 5]]})"), "args[0] must be one of"},
      {node(R"({"op": "texture", "args": ["rock"]})"), "not among the textures"},
      {node(R"({"op": "gradient", "args": [1, 1]})"), "the name of one of the gradients"},
      {R"({"inputs": {"a": 1}, "outputs": {"color": 1}, "nodes": {"a": {"op": "sin", "args": [1]}}})",
       "has the name of an input"},
      {R"({"inputs": {"a": {}}, "outputs": {"color": 1}})", R"(inputs["a"]: it must be one of)"},
      {R"({"gradients": {"g": {}}, "outputs": {"color": 1}})", R"(gradients["g"].stops has 0)"},
      {R"({"gradients": {"g": {"stops": [{}]}}})", "stops[0].color is missing"},
      {R"({"textures": {"t": {"camera": "eye"}}})", R"(textures["t"].camera is set)"},
      {R"({"outputs": {"metallic": "uv"}})", "outputs.metallic has 2 numbers; it must have 1"},
      {R"({"outputs": {"color": "lit"}})", R"(outputs.color depends on "lit")"},
      {R"({"outputs": {"offset": "baseColor"}})", "outputs.offset moves vertices"},
      {"{}", "graph.outputs is missing"}};
  for (const auto& [graph, cause] : broken) EXPECT_FAILS(Compiled(graph), "INVALID_VALUE", cause);
  EXPECT_FAILS(Compiled(Chain(1), R"("water": {},)"), "INVALID_VALUE", "graph is set with water");
  EXPECT_FAILS(Compiled(Chain(1), R"("clearcoat": 1,)"), "INVALID_VALUE", "glTF's extensions");
}

TEST_F(GraphCompiler, ItsSizeAndTheNumberOfGraphsAreLimited) {
  EXPECT_OK(Compiled(Chain(512)));
  EXPECT_FAILS(Compiled(Chain(513)), "LIMIT_EXCEEDED", "max_graph_nodes");
  EXPECT_FAILS(Compiled(Chain(100, "noise")), "LIMIT_EXCEEDED", "max_graph_cost");

  limits.max_shaders = 2;
  const std::string model = AssetOf(SampleGltf().With("/materials/0/name", "\"paint\"").Glb());
  const auto add = [&](const std::string& id, int nodes) {
    return Commit(EditOf(R"({"nodes": {")" + id + R"(": {"model": {"asset": )" + model +
                         R"(, "materials": {"paint": {"graph": )" + Chain(nodes) + "}}}}}}"));
  };
  EXPECT_OK(Commit(EditOf(R"({"materials": {"m": {"graph": )" + Chain(1) + "}}}")));
  EXPECT_OK(add("same", 1));
  EXPECT_OK(add("second", 2));
  EXPECT_FAILS(add("third", 3), "LIMIT_EXCEEDED", "max_shaders");
  EXPECT_OK(Commit(Edit().DeleteNode("second")));
  EXPECT_OK(add("third", 3));
}

TEST_F(GraphCompiler, ItsTexturesTakeThePlaceOfMapsThatItReplaces) {
  const std::string image = AssetOf(FourColorPng());
  std::string own;
  for (const char* map : {"baseColor", "metallicRoughness", "normal", "occlusion", "emissive"})
    own += "\"" + std::string(map) + "Texture\": " + image + ",";
  const auto to = [&](const std::string& output) {
    return Compiled(R"({"textures": {"t": )" + image +
                        R"(}, "nodes": {"a": {"op": "texture", "args": ["t"]}}, "outputs": {")" +
                        output + R"(": "a.r"}})",
                    own);
  };
  EXPECT_EQ(Must(to("emissive")).surface->maps[assets::kEmissiveMap].image, nullptr);
  EXPECT_FAILS(to("metallic"), "LIMIT_EXCEEDED", "the material keeps 5 of its own");
}

TEST_F(GraphCompiler, AFilesMistakesAndUnsupportedBlocksAreNamed) {
  const auto made = [&](const std::function<BabylonFile::Port(BabylonFile&)>& color,
                        const std::string& more = "") {
    BabylonFile file;
    file.Add("Loop");
    const BabylonFile::Port port = color(file);
    return Compiled("{" + more + "\"asset\": " + AssetOf(file.Saved({{"rgb", port}})) + "}");
  };
  const auto plain = [](BabylonFile& f) { return f.Input("Paint", 32, "[1, 0, 0]"); };
  EXPECT_OK(made(plain)) << "a block that leads to no output may be of any type";
  EXPECT_FAILS(made([](BabylonFile& f) {
                 return f.Add("Curve", {{"input", f.Add("SceneDepth", {}, R"({"name": "Bed"})")}});
               }),
               "INVALID_ASSET",
               R"(not supported: SceneDepthBlock "Bed" (#2), CurveBlock "Curve" (#3))");
  EXPECT_FAILS(
      made([](BabylonFile& f) {
        return f.Add("Negate", {{"value", f.Add("Length", {{"value", {3}}})}});
      }),
      "INVALID_ASSET",
      R"(a cycle: NegateBlock "Negate" (#3) reads LengthBlock "Length" (#2), which reads)");
  EXPECT_FAILS(made([](BabylonFile& f) {
                 return f.Add("Negate", {{"value", {99}}});
               }),
               "INVALID_ASSET", "targetBlockId is 99, which no block has");
  EXPECT_FAILS(made([](BabylonFile& f) {
                 return f.Add("Add", {{"left", f.Number(1)}});
               }),
               "INVALID_ASSET", R"(AddBlock "Add" (#3): its input right is not connected)");
  EXPECT_FAILS(made([](BabylonFile& f) { return f.Attribute("uv5"); }), "INVALID_ASSET",
               R"(InputBlock "uv5" (#2): that attribute)");
  EXPECT_FAILS(made([](BabylonFile& f) { return f.Number(1)["shadow"]; }), "INVALID_ASSET",
               R"(its output "shadow" is not supported)");
  EXPECT_FAILS(made([](BabylonFile& f) {
                 return f.Add("Texture", {{"uv", f.Attribute("uv")}},
                              R"({"texture": {"url": "rock.png"}})")["rgb"];
               }),
               "INVALID_ASSET", R"(it names "rock.png", which is not among its files)");
  EXPECT_FAILS(
      made(plain, R"("inputs": {"Pain": "red"},)"), "INVALID_VALUE",
      R"(inputs["Pain"] is not among the inputs that the file uses; did you mean "Paint"?)");
  EXPECT_FAILS(made(plain, R"("inputs": {"#2": 1},)"), "INVALID_VALUE", "takes a colour");
  EXPECT_FAILS(made(plain, R"("outputs": {"color": 1},)"), "INVALID_VALUE", "give only one");
  EXPECT_FAILS(Compiled(AssetOf("{\n\"blocks\": [\n{")), "INVALID_ASSET", "cut short at line 3");
  EXPECT_FAILS(Compiled(AssetOf("[1e999]")), "INVALID_ASSET", "a number is too large");
  EXPECT_FAILS(Compiled(AssetOf(R"({"mode": 2, "blocks": [], "outputNodes": []})")),
               "INVALID_ASSET", "mode is 2");
  limits.max_graph_file_bytes = 100;
  EXPECT_FAILS(made(plain), "LIMIT_EXCEEDED", "max_graph_file_bytes");
}

TEST_F(GraphCompiler, AFileIsTheSameWithAByteOrderMarkAndCarriageReturns) {
  const std::string clean = ReadSource("client-sdk/examples/scenes/graphs/shield.json");
  std::string saved = "\xef\xbb\xbf";
  for (const char c : clean) saved += c == '\n' ? "\r\n" : std::string(1, c);
  const scene::Material first = Must(Compiled(AssetOf(clean)));
  EXPECT_EQ(Must(Compiled(AssetOf(saved))).surface->shader.code, first.surface->shader.code);
}

TEST_F(GraphCompiler, AFileWithOtherLinksTypesAndSettingsIsCompiledOrRefused) {
  const auto whole =
      nlohmann::json::parse(ReadSource("client-sdk/examples/scenes/graphs/shield.json"));
  const std::vector<std::string> types = {
      "Light", "Texture",      "Transform",   "PerturbNormal", "Gradient", "VectorMerger",
      "Cloud", "Trigonometry", "Conditional", "TriPlanar",     "Elbow",    "PBRMetallicRoughness"};
  const auto values =
      nlohmann::json::parse(R"([null, 0, 1, 2, 8, -1, 1e30, "x", [], [1], {}, true])");
  std::mt19937 random(1);
  int accepted = 0;
  for (int round = 0; round < 400; ++round) {
    nlohmann::json file = whole;
    nlohmann::json& block = file["blocks"][random() % whole["blocks"].size()];
    if (round % 3 == 0 && !block["inputs"].empty()) {
      block["inputs"][random() % block["inputs"].size()]["targetBlockId"] = 1 + random() % 20;
    } else if (round % 3 == 1) {
      block["customType"] = "BABYLON." + types[random() % types.size()] + "Block";
    } else {
      std::next(block.begin(), static_cast<int>(random() % block.size())).value() =
          values[random() % values.size()];
    }
    const absl::Status status = Compiled(AssetOf(file.dump())).status();
    accepted += status.ok() ? 1 : 0;
    ASSERT_TRUE(status.ok() || ErrorReason(status) == "INVALID_ASSET") << round << status;
  }
  EXPECT_GT(accepted, 40) << "too few were valid to show much";
}

}  // namespace
}  // namespace scenecast::test
