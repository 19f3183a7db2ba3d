// The pixels of node materials, against formulas.

#include <cmath>

#include <absl/strings/escaping.h>
#include <absl/strings/substitute.h>
#include <glm/gtc/constants.hpp>

#include "tests/support/babylon_file.h"
#include "tests/support/model_test.h"
#include "tests/support/restartable_server.h"

namespace scenecast::test {
namespace {

constexpr glm::dvec3 kFacing(0, 0, 1);

class Graphs : public ModelTest {
 protected:
  // On a card from -4 to 4. `graph` is without its braces.
  Sight Show(const std::string& graph, const std::string& others = R"("unlit": true,)") const {
    Commit(Edit().SetMaterial("m", {}, {"graph", "unlit"}).SetNode("card", Card("m", {}, 8)));
    return SeeWith(R"({"materials": {"m": {)" + others + R"("graph": {)" + graph + "}}}}");
  }
  std::string Uploaded(const std::string& bytes) const {
    return "\"sha256:" + Must(scene.Upload(bytes)).sha256 + "\"";
  }
  Sight ShowFile(const std::string& file, const std::string& more = "") const {
    return Show(more + "\"asset\": " + Uploaded(file), "");
  }
  // It lights a white card that faces it to 1.
  void AddSun(const std::string& toward) const {
    Apply(R"({"nodes": {"sun": {"lookAt": )" + toward +
          R"(, "light": {"type": "directional", "intensity": 3.14159}}}})");
  }
  static glm::dvec3 FromGamma(const glm::dvec3& color) {
    return glm::mix(color / 12.92, glm::pow((color + 0.055) / 1.055, glm::dvec3(2.4)),
                    glm::step(0.04045, color));
  }
};

// One operation, and what it should give for the numbers from -1 to 1 across a card.
struct MathCase {
  std::string node;
  std::function<double(double x, double y)> formula;
};

TEST_F(Graphs, EachOperationFollowsItsFormula) {
  using P = glm::dvec3;
  const auto op = [](const std::string& name, const std::string& args) {
    return R"({"op": ")" + name + R"(", "args": [)" + args + "]}";
  };
  const std::string x = R"("p.x")";
  const std::string xy = R"("p.x", "p.y")";
  const auto smooth = [](double t) { return glm::smoothstep(0.0, 1.0, t); };
  const std::vector<MathCase> cases = {
      {op("add", xy), [](double x, double y) { return x + y; }},
      {op("subtract", xy), [](double x, double y) { return x - y; }},
      {op("multiply", xy), [](double x, double y) { return x * y; }},
      {op("divide", x + ", 0.7"), [](double x, double) { return x / 0.7; }},
      {op("divide", x + R"(, "zero")"), [](double, double) { return 0; }},
      {op("modulo", x + ", 0.5"), [](double x, double) { return glm::mod(x, 0.5); }},
      {op("power", x + ", 3"), [](double x, double) { return std::pow(std::abs(x), 3); }},
      {op("min", xy), [](double x, double y) { return std::min(x, y); }},
      {op("max", xy), [](double x, double y) { return std::max(x, y); }},
      {op("negate", x), [](double x, double) { return -x; }},
      {op("oneMinus", x), [](double x, double) { return 1 - x; }},
      {op("abs", x), [](double x, double) { return std::abs(x); }},
      {op("sign", x), [](double x, double) { return glm::sign(x); }},
      {op("floor", x), [](double x, double) { return std::floor(x); }},
      {op("ceil", x), [](double x, double) { return std::ceil(x); }},
      {op("round", x), [](double x, double) { return std::round(x); }},
      {op("fract", x), [](double x, double) { return glm::fract(x); }},
      {op("sqrt", x), [](double x, double) { return std::sqrt(std::max(x, 0.0)); }},
      {op("exp", x), [](double x, double) { return std::exp(x); }},
      {op("log", x), [](double x, double) { return std::log(std::max(x, 1e-30)); }},
      {op("sin", x), [](double x, double) { return std::sin(x); }},
      {op("cos", x), [](double x, double) { return std::cos(x); }},
      {op("tan", x), [](double x, double) { return std::tan(x); }},
      {op("asin", x), [](double x, double) { return std::asin(x); }},
      {op("acos", x), [](double x, double) { return std::acos(x); }},
      {op("atan2", xy), [](double x, double y) { return std::atan2(x, y); }},
      {op("saturate", x), [](double x, double) { return std::max(x, 0.0); }},
      {op("clamp", x + ", -0.3, 0.6"), [](double x, double) { return std::clamp(x, -0.3, 0.6); }},
      {op("mix", "0.2, " + xy), [](double x, double y) { return 0.2 + (x - 0.2) * y; }},
      {op("step", "0.5, " + x), [](double x, double) { return x < 0.5 ? 0 : 1; }},
      {op("smoothstep", "0.5, -0.5, " + x), [&](double x, double) { return smooth(0.5 - x); }},
      {op("remap", x + ", 0, 2, 1, -2"), [](double x, double) { return 1 - 1.5 * x; }},
      {op("select", xy + ", 0.3"), [](double x, double y) { return x > 0 ? y : 0.3; }},
      {op("dot", R"("p.xy", [0.5, -1])"), [](double x, double y) { return x / 2 - y; }},
      {op("cross", R"("p", [0, 0, 1])"), [](double, double y) { return y; }},
      {op("length", R"("p")"), [](double x, double y) { return std::hypot(x, y); }},
      {op("distance", R"("p.yx", [1, 0])"),
       [](double x, double y) { return std::hypot(y - 1, x); }},
      {op("normalize", R"("p")"), [](double x, double y) { return x / std::hypot(x, y); }},
      {op("reflect", R"("p", [0.6, 0.8, 0])"),
       [](double x, double y) { return glm::reflect(P(x, y, 0), P(0.6, 0.8, 0)).x; }},
      {op("refract", R"("view", [0, 0, -1], 0.5)"),
       [](double x, double y) { return glm::normalize(P(-4 * x, -4 * y, 5)).x / 2; }},
      {op("combine", R"("p.y", "p.xx")"), [](double, double y) { return y; }},
      {op("rotate", R"("p.xy", 1)"),
       [](double x, double y) { return x * std::cos(1) - y * std::sin(1); }},
      {op("fresnel", "0.5"),
       [](double x, double y) { return std::sqrt(1 - glm::normalize(P(4 * x, 4 * y, 5)).z); }},
      {op("ddx", R"("position.x")"), [](double, double) { return 0.1; }},
      {op("ddy", R"("position.y")"), [](double, double) { return 0.1; }},
      {op("luminance", R"("p")"), [](double x, double y) { return 0.2126 * x + 0.7152 * y; }},
      {op("toLinear", R"([0.5, 0, 0])"), [](double, double) { return 0.21404; }},
      {op("toSrgb", R"([0.21404, 0, 0])"), [](double, double) { return 0.5; }},
  };
  // One graph has them all, and an input chooses among them.
  std::string nodes = R"("p": {"op": "multiply", "args": ["position", 0.25]},
                         "sum0": {"op": "abs", "args": [0]},)";
  for (size_t i = 0; i < cases.size(); ++i) {
    nodes += absl::Substitute(R"("case$0": $1, "other$0": {"op": "distance", "args": ["which", $0]},
        "sum$2": {"op": "select", "args": ["other$0", "sum$0", "case$0.x"]},)",
                              i, cases[i].node, i + 1);
  }
  Show(R"("inputs": {"which": 0, "zero": 0}, "outputs": {"color": "shown"}, "nodes": {)" + nodes +
       "\"shown\": " + op("remap", "\"sum" + std::to_string(cases.size()) + "\", -2, 2, 0, 1") +
       "}");
  for (size_t i = 0; i < cases.size(); ++i) {
    const Sight sight = SeeWith(R"({"materials": {"m": {"graph": {"inputs": {"which": )" +
                                std::to_string(i) + "}}}}}");
    EXPECT_TRUE(sight.Follows("card", {}, kFacing, [&](const P& point) {
      return P(std::clamp(cases[i].formula(point.x / 4, point.y / 4) / 4 + 0.5, 0.0, 1.0));
    })) << cases[i].node;
  }
}

TEST_F(Graphs, GradientsAndTexturesAreReadInLinearLight) {
  const Sight ramp = Show(R"("gradients": {"g": {"stops": [{"at": 2, "color": "#00f"},
      {"at": -2, "color": "#f00"}, {"at": 2, "color": "#808080"}]}}, "outputs": {"color": "a"},
      "nodes": {"a": {"op": "gradient", "args": ["g", "position.x"]}})");
  EXPECT_TRUE(ramp.Follows("card", {}, kFacing, [](const glm::dvec3& point) {
    const double share = std::max(0.0, point.x / 4 + 0.5);
    return point.x > 2 ? Linear(0x808080) : glm::dvec3(1 - share, 0, share);
  }));

  // Five textures, each with one sampler of the material's.
  std::string textures =
      R"("t0": {"filter": "nearest", "asset": )" + Uploaded(FourColorPng()) + "}";
  std::string nodes = R"("sum0": {"op": "texture", "args": ["t0"]})";
  glm::dvec3 dimmed(1);
  for (uint32_t i = 1; i < 5; ++i) {
    const uint32_t rgb = 0xffffff - 0x080410 * i;
    dimmed *= Linear(rgb);
    textures += absl::Substitute(R"(, "t$0": $1)", i, Uploaded(Png(1, {rgb << 8 | 0xff})));
    nodes += absl::Substitute(R"(, "texel$0": {"op": "texture", "args": ["t$0", "uv"]},
        "sum$0": {"op": "multiply", "args": ["texel$0", "sum$1"]})",
                              i, i - 1);
  }
  const Sight first = Show(R"("outputs": {"color": "sum4"}, "textures": {)" + textures +
                           R"(}, "nodes": {)" + nodes + "}");
  EXPECT_TRUE(first.ShowsAt({-2, 2, 0}, Srgb(dimmed * glm::dvec3(1, 0, 0))));
  EXPECT_TRUE(first.ShowsAt({2, -2, 0}, Srgb(dimmed)));
  const Sight moved = SeeWith(
      R"({"materials": {"m": {"graph": {"textures": {"t0": {"offset": [0.5, 0], "filter": "nearest", "asset": )" +
      Uploaded(FourColorPng()) + "}}}}}}");
  EXPECT_TRUE(moved.ShowsAt({-2, 2, 0}, Srgb(dimmed * glm::dvec3(0, 1, 0))));
}

TEST_F(Graphs, NoisesHaveTheirRangesAndCellsTheirDistances) {
  const Sight cells = Show(R"("outputs": {"color": "both"}, "nodes": {
      "flat": {"op": "voronoi", "args": ["position.xy", 0]},
      "deep": {"op": "voronoi", "args": ["position", 0]},
      "both": {"op": "combine", "args": ["flat.xy", "deep.x"]}})");
  EXPECT_TRUE(cells.Follows("card", {}, kFacing, [](const glm::dvec3& point) {
    const glm::dvec2 way = glm::abs(glm::fract(glm::dvec2(point)) - 0.5);
    return glm::dvec3(glm::length(way),
                      std::hypot(1 - std::max(way.x, way.y), std::min(way.x, way.y)),
                      std::hypot(glm::length(way), 0.5));
  }));

  const Sight noises = Show(R"("outputs": {"color": "all"}, "nodes": {
      "a": {"op": "fractalNoise", "args": ["position"]}, "b": {"op": "perlin", "args": ["position"]},
      "c": {"op": "random", "args": ["pixel"]}, "d": {"op": "remap", "args": ["b", -1, 1, 0, 1]},
      "all": {"op": "combine", "args": ["a", "d", "c"]}})");
  glm::dvec3 mean(0);
  glm::dvec3 variance(0);
  glm::dvec3 change(0);
  for (uint32_t i = 0; i < 78 * 78; ++i) {
    const glm::uvec2 pixel(11 + i % 78, 11 + i / 78);
    const glm::dvec3 value = noises.LightIn(pixel);
    mean += value / 6084.0;
    variance += (value - 0.5) * (value - 0.5) / 6084.0;
    change += glm::abs(value - noises.LightIn(pixel - glm::uvec2(1, 0))) / 6084.0;
  }
  EXPECT_LT(glm::distance(mean, glm::dvec3(0.5)), 0.08);
  EXPECT_GT(std::min(variance.r, variance.g), 0.005);
  EXPECT_LT(std::max(change.r, change.g), 0.06);
  // Those of independent, uniform numbers.
  EXPECT_NEAR(variance.b, 1.0 / 12, 0.005);
  EXPECT_NEAR(change.b, 1.0 / 3, 0.015);
}

TEST_F(Graphs, TheLightsShadeItsOutputsAndItSeesTheResult) {
  AddSun("[-3, 0, -4]");
  const glm::dvec3 sun(0.6, 0, 0.8);
  const Sight bumps = Show(R"("inputs": {"paint": "#ff8000"}, "nodes": {
      "height": {"op": "multiply", "args": ["position.x", -0.5]}, "n": {"op": "bump", "args": ["height"]}},
      "outputs": {"color": "paint", "normal": "n", "emissive": [0, 0, 0.25]})",
                           "");
  const double cosine = glm::dot(sun, glm::normalize(glm::dvec3(0.5, 0, 1)));
  EXPECT_TRUE(bumps.ShowsAt({}, Srgb(Linear(0xff8000) * cosine + glm::dvec3(0, 0, 0.25)), 2));

  AddSun("[-2, -1, -2]");
  const Sight mapped = Show(R"("textures": {"t": {"colorSpace": "linear", "asset": )" +
                                Uploaded(Png(1, {0x33ccffff})) + R"(}}, "nodes": {
      "texel": {"op": "texture", "args": ["t"]}, "n": {"op": "normalMap", "args": ["texel"]}},
      "outputs": {"normal": "n"})",
                            "");
  EXPECT_TRUE(mapped.ShowsAt(
      {}, Grey(glm::dot(glm::dvec3(2, 1, 2) / 3.0, glm::normalize(glm::dvec3(-0.6, 0.6, 1)))), 2));

  const Sight after = Show(R"("outputs": {"color": 0.5, "finalColor": "all"}, "nodes": {
      "all": {"op": "combine", "args": ["lit.r", "sunDirection.y", "sunColor.b"]}})",
                           "");
  EXPECT_TRUE(after.ShowsAt({}, Srgb({1.0 / 3, 1.0 / 3, 1}), 2));

  Apply(R"({"nodes": {"sun": {"visible": false}}, "environment": {"ambient": {"intensity": 1}}})");
  EXPECT_TRUE(Show(R"("outputs": {"occlusion": 0.25})", "").ShowsAt({}, Grey(0.25), 2));
}

TEST_F(Graphs, TheNeutralToneMapperLeavesItADarkColour) {
  Apply(R"({"nodes": {"camera": {"camera": {"post": {"toneMapper": "neutral"}}}}})");
  EXPECT_TRUE(Show(R"("outputs": {"color": "#403028"})").ShowsAt({}, 0x403028));
}

TEST_F(Graphs, ItMovesCutsAndBlendsASurfaceOnTheScenesClock) {
  Show(R"("reach": 2, "nodes": {"phase": {"op": "cycle", "args": [4]},
      "lift": {"op": "combine", "args": ["time", 0, 0]}},
      "outputs": {"offset": "lift", "discard": "position.y", "alpha": "phase"})");
  const Sight sight = OnEvent(Edit().Step(1).UpdateNode("card", {.tint = Rgb(0xffff00)}));
  EXPECT_TRUE(sight.ShowsAt({4.5, -1, 0}, Srgb({0.25, 0.25, 0})));
  EXPECT_EQ(sight.NodeAt({4.5, -1, 0}), "card");
  EXPECT_EQ(sight.NodeAt({-3.5, -1, 0}) + sight.NodeAt({0, 1, 0}), "");
}

TEST_F(Graphs, ItKnowsTheObjectsPlaceAndTakesItsTint) {
  Show(R"("outputs": {"color": "all"}, "nodes": {"axis": {"op": "toWorld", "args": [[0.05, 0, 0]]},
      "seen": {"op": "toView", "args": ["axis"]}, "place": {"op": "multiply", "args": ["origin", -0.5]},
      "all": {"op": "combine", "args": ["seen.y", "place.x", "meshNormal.z"]}})");
  const Sight sight =
      SeeWith(R"({"nodes": {"card": {"position": [-1, 0, 0], "rotation": [0, 0, 1, 1],
      "scale": [6, 6, 6], "tint": "#ffff80", "mesh": {"box": {}}}}})");
  EXPECT_TRUE(sight.ShowsAt({-1, 0, 3}, Srgb({0.3, 0.5, Linear(0x80).b})));
}

TEST_F(Graphs, OneReplacesAModelsMaterialByNameAndAViewCanSetItsInputs) {
  const std::string model =
      Uploaded(SampleGltf()
                   .With("/materials/0/name", "\"paint\"")
                   .With("/materials/0/extensions/KHR_materials_clearcoat/clearcoatFactor", "1")
                   .Glb());
  const Sight sight = SeeWith(R"({"nodes": {"m": {"model": {"asset": )" + model + R"(, "materials":
      {"paint": {"graph": {"inputs": {"gain": 0.5}, "outputs": {"color": "a"},
                 "nodes": {"a": {"op": "multiply", "args": ["baseColor.bgr", "gain"]}}}}}}}}})");
  EXPECT_TRUE(sight.ShowsAt({-0.9, 0.9, 0}, Srgb({0, 0, 0.5}), 3));
  const Material dimmer{.graph = MaterialGraph{.inputs = {{"gain", {{0.25}}}}}};
  const Shot shot{
      .width = 100, .height = 100, .nodes = {{"m", {.materials = {{"paint", dimmer}}}}}};
  EXPECT_TRUE(OnEvent(Edit(), shot).ShowsAt({-0.9, 0.9, 0}, Srgb({0, 0, 0.25}), 3));
  EXPECT_TRUE(OnEvent().ShowsAt({-0.9, 0.9, 0}, Srgb({0, 0, 0.5}), 3));
}

TEST_F(Graphs, AFilesMathsIsDoneInGammaSpace) {
  BabylonFile f;
  const auto uv = f.Add("VectorSplitter", {{"xy ", f.Attribute("uv")}});
  const auto angle = f.Add("Scale", {{"input", uv["x"]}, {"factor", f.Input("Turns", 1, "3")}});
  const auto red = f.Add("Trigonometry", {{"input", angle}}, R"({"operation": 1})");
  const auto green =
      f.Add("Remap", {{"input", f.Add("Wave", {{"input", uv["y"]}}, R"({"kind": 2})")}},
            R"({"sourceRange": [-1, 1], "targetRange": [0.2, 0.8]})");
  const auto ramp = f.Add("Gradient", {{"gradient", uv["y"]}}, R"({"name": "Ramp", "colorSteps": [
      {"step": 0, "color": {"r": 0, "g": 0, "b": 1}}, {"step": 1, "color": {"r": 0, "g": 0, "b": 0}}]})");
  const auto blue = f.Add("Conditional",
                          {{"a", uv["x"]},
                           {"b", f.Number(0.5)},
                           {"true", f.Add("ColorSplitter", {{"rgb ", ramp}})["b"]}},
                          R"({"condition": 3})");
  const std::string file =
      f.Saved({{"rgb", f.Add("ColorMerger", {{"r", red}, {"g", green}, {"b", blue}})["rgb"]}});
  const auto formula = [](double turns, double top, double bottom) {
    return [=](const glm::dvec3& point) {
      const glm::dvec2 at(0.5 + point.x / 8, 0.5 - point.y / 8);
      return FromGamma({std::sin(turns * at.x), 0.8 - 1.2 * std::abs(at.y - 0.5),
                        at.x > 0.5 ? glm::mix(top, bottom, at.y) : 0});
    };
  };
  EXPECT_TRUE(ShowFile(file).Follows("card", {}, kFacing, formula(3, 1, 0)));
  EXPECT_TRUE(ShowFile(file, R"("inputs": {"Turns": 1.5}, "gradients": {"Ramp": {"stops":
                  [{"color": "#000033"}, {"at": 1, "color": "#00f"}]}},)")
                  .Follows("card", {}, kFacing, formula(1.5, 0.2, 1)));
}

TEST_F(Graphs, AFileCanConvertColoursAndReadItsPlaceInThePicture) {
  BabylonFile f;
  const auto share =
      f.Add("Divide", {{"left", f.Add("FragCoord")["xy"]}, {"right", f.Add("ScreenSize")["xy"]}});
  const auto panned =
      f.Add("Panner",
            {{"uv", share}, {"speed", f.Input("Speed", 4, "[0.1, 0]")}, {"time", f.Number(0.5)}});
  const auto place = f.Add("VectorSplitter", {{"xy ", panned}});
  const auto hsl =
      f.Add("ColorMerger", {{"r", place["x"]}, {"g", f.Number(0.8)}, {"b", place["y"]}})["rgb"];
  const auto rgb = f.Add("ColorConverter", {{"hsl ", hsl}})["rgb"];
  const auto again = f.Add("ColorConverter", {{"rgb ", rgb}})["hsl"];
  f.json["outputNodes"].push_back(f.Add("NodeMaterialDebug", {{"debug", rgb}}).block);
  const auto both = f.Add("Lerp", {{"left", rgb}, {"right", again}, {"gradient", f.Number(0.5)}});
  const Sight sight = ShowFile(f.Saved({{"rgb", both}}));
  EXPECT_TRUE(sight.Follows("card", {}, kFacing, [](const glm::dvec3& point) {
    const glm::dvec3 given(0.55 + point.x / 10, 0.8, 0.5 + point.y / 10);
    const glm::dvec3 k = glm::mod(glm::dvec3(0, 8, 4) + 12 * given.x, 12.0);
    const glm::dvec3 color = given.z - given.y * std::min(given.z, 1 - given.z) *
                                           glm::clamp(glm::min(k - 3.0, 9.0 - k), -1.0, 1.0);
    return FromGamma((color + given) / 2.0);
  }));
}

TEST_F(Graphs, AFilesNormalMapHasRedPointingLeftUnlessItHasATangent) {
  BabylonFile f;
  const auto tilt = [&](const std::string& input, const BabylonFile::Port& frame) {
    const auto normal =
        f.Add("PerturbNormal", {{"worldNormal", f.InWorld(f.Attribute("normal"), 0)},
                                {"uv", f.Attribute("uv")},
                                {"normalMapColor", f.Input("Map", 8, "[0.8, 0.5, 0.9]")},
                                {input, frame}});
    return f.Add("Remap", {{"input", f.Add("VectorSplitter", {{"xyzw", normal}})["x"]}});
  };
  const auto both = f.Add("ColorMerger", {{"r", tilt("worldTangent", f.Attribute("tangent"))},
                                          {"g", tilt("TBN", f.Add("TBN")["TBN"])}});
  EXPECT_TRUE(ShowFile(f.Saved({{"rgb", both["rgb"]}})).ShowsAt({}, 0xcc3300));
}

TEST_F(Graphs, AFilesImagesComeFromItBesideItOrFromTheMaterial) {
  const auto with = [](const std::string& texture) {
    BabylonFile f;
    const auto texel = f.Add("Texture", {{"uv", f.Attribute("uv")}},
                             R"({"texture": {"samplingMode": 1, )" + texture + "}}");
    return f.Saved({{"rgb", texel["rgb"]}});
  };
  const std::string embedded =
      R"("base64String": "data:image/png;base64,)" + absl::Base64Escape(FourColorPng()) + "\"";
  EXPECT_TRUE(ShowFile(with(embedded)).ShowsAt({-2, 2, 0}, 0xff0000));
  EXPECT_TRUE(ShowFile(with(R"("invertY": true, "level": 0.5, )" + embedded))
                  .ShowsAt({-2, 2, 0}, 0x000080));
  EXPECT_TRUE(ShowFile(with(R"("uOffset": 0.5, )" + embedded)).ShowsAt({-2, 2, 0}, 0x00ff00));
  EXPECT_TRUE(ShowFile(with(R"("url": "https://example.invalid/a.png")"),
                       R"("textures": {"Texture": )" + Uploaded(Png(1, {0x336699ff})) + "},")
                  .ShowsAt({}, 0x336699));

  const Scratch folder;
  folder.Write("my rock.png", Png(1, {0x996633ff}));
  const Asset asset =
      Must(scene.UploadFile(folder.Write("rock.json", with(R"("url": "my%20rock.png")"))));
  EXPECT_TRUE(OnEvent(Edit()
                          .SetMaterial("beside", {.graph = MaterialGraph{.asset = asset}})
                          .SetNode("card", Card("beside")))
                  .ShowsAt({}, 0x996633));
}

TEST_F(Graphs, AFilesLightingIsTheRenderersAndItsVerticesMove) {
  AddSun("[-3, 0, -4]");
  BabylonFile f;
  const auto normal = f.InWorld(f.Attribute("normal"), 0);
  BabylonFile pbr = f;
  const auto light = f.Add("Light", {{"worldNormal", normal}});
  const auto painted = f.Add("Multiply", {{"left", light["diffuseOutput"]},
                                          {"right", f.Input("Paint", 32, "[1, 0.5, 0]")}});
  const auto moved = f.Add(
      "Add", {{"left", f.Attribute("position")}, {"right", f.Input("Shift", 8, "[0.25, 0, 0]")}});
  const Sight sight = ShowFile(f.Saved({{"rgb", painted}}, moved), R"("reach": 2,)");
  // 0.8 is 0.9063 in sRGB.
  EXPECT_TRUE(sight.ShowsAt({}, Srgb(FromGamma({0.9063, 0.4532, 0})), 2));
  EXPECT_EQ(sight.NodeAt({4.5, 0, 0}) + "," + sight.NodeAt({-2.5, 0, 0}), "card,");

  const auto lit =
      pbr.Add("PBRMetallicRoughness", {{"worldNormal", normal},
                                       {"baseColor", pbr.Input("Paint", 32, "[1, 0, 1]")},
                                       {"metallic", pbr.Number(0.75)},
                                       {"roughness", pbr.Number(0.5)},
                                       {"reflection", pbr.Add("Reflection")["reflection"]}});
  BabylonFile parts = pbr;
  const Sight from_file = ShowFile(pbr.Saved({{"rgb", lit["lighting"]}}));
  const auto sum = parts.Add("Add", {{"left", lit["diffuseDir"]}, {"right", lit["specularDir"]}});
  const auto shown =
      parts.Add("ImageProcessing", {{"color", sum}}, R"({"convertInputToLinearSpace": false})");
  const Sight from_parts = ShowFile(parts.Saved({{"rgb", shown["rgb"]}}));
  const Sight plain = OnEvent(
      Edit()
          .SetMaterial("plain", {.base_color = Rgb(0xff00ff), .metallic = 0.75, .roughness = 0.5})
          .SetNode("card", Card("plain", {}, 8)));
  for (const double x : {-3.0, 0.0, 3.5}) {
    EXPECT_TRUE(from_file.ShowsAt({x, 0, 0}, Srgb(plain.LightAt({x, 0, 0}))));
    EXPECT_TRUE(from_parts.ShowsAt({x, 0, 0}, Srgb(plain.LightAt({x, 0, 0}))));
  }
}

using StoredGraphs = RestartableServerTest;

TEST_F(StoredGraphs, TheExampleLooksTheSameAfterARestart) {
  const RemoteScene scene = Enter();
  ASSERT_OK(
      scene.Apply(Must(SceneFile::Load(SourcePath("client-sdk/examples/scenes/graphs.json")))));
  const RenderOptions options{.shot = {.width = 64, .height = 36, .quality = Quality::kDraft}};
  const Image before = Must(DecodeStill(Must(scene.Render(options))));
  Restart(SIGKILL);
  EXPECT_EQ(Must(DecodeStill(Must(Enter().Render(options)))).rgba, before.rgba);
}

}  // namespace
}  // namespace scenecast::test
