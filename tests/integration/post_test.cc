// Post effects, presets, clients' shaders and water.

#include <csignal>
#include <fstream>
#include <future>

#include "tests/support/child_processes.h"
#include "tests/support/optics.h"
#include "tests/support/restartable_server.h"

namespace scenecast::test {
namespace {

class Effects : public SightTest {
 protected:
  void SetUp() override {
    SetStage();
    Apply(
        R"({"clock": "manual", "materials": {"grey": {"baseColor": "#606060", "unlit": true}, "hot": {"baseColor": "#000", "emissive": "#fff"}}})");
  }

  static Shot Through(const Post& post, Quality quality = Quality::kUnspecified) {
    return {.width = 100,
            .height = 100,
            .viewpoint =
                FreeCamera{.position = {0, 0, 5}, .lens = Camera{.fov_degrees = 90, .post = post}},
            .quality = quality};
  }
  Sight With(const Post& post) const { return OnEvent(Edit(), Through(post)); }
  Shader Code(const std::string& text) const { return {Must(scene.Upload(text))}; }
  void AddSlantedCard() const {
    Apply(
        R"({"nodes": {"card": {"rotation": [0, 0, 0.1, 1], "scale": [5, 5, 1], "mesh": {"quad": {}, "material": "green"}}}})");
  }
  // The pixels that are neither black nor fully green.
  static int Mixed(const Image& image) {
    int pixels = 0;
    for (size_t i = 1; i < image.rgba.size(); i += 4)
      pixels += image.rgba[i] > 20 && image.rgba[i] < 240 ? 1 : 0;
    return pixels;
  }
};

TEST_F(Effects, EachKindOfAntiAliasingSmoothsEdgesAndPresetsChoose) {
  AddSlantedCard();
  EXPECT_EQ(Mixed(With({}).image), 0);
  for (const Post& post : {Post{.fxaa = true}, Post{.msaa = 4}, Post{.msaa = 16}, Post{.taa = true},
                           Post{.supersampling = 6}}) {
    const Sight sight = With(post);
    EXPECT_GT(Mixed(sight.image), 90);
    EXPECT_TRUE(sight.ShowsAt({}, 0x00ff00, 5));
    EXPECT_EQ(Mixed(Render(Through(post, Quality::kDraft))), 0);
  }
  EXPECT_TRUE(Render(Through({.msaa = 4}, Quality::kBalanced)) == With({.fxaa = true}).image);
  EXPECT_TRUE(Render(Through({}, Quality::kHigh)) ==
              With({.msaa = 4, .ambient_occlusion = AmbientOcclusion{}}).image);
}

TEST_F(Effects, NoEffectShiftsAFlatColour) {
  Commit(Edit()
             .SetScene({.environment = Environment{Rgb(0xffffff)}})
             .SetMaterial("paint", {.base_color = Rgb(0x0a7fe3), .unlit = true})
             .SetNode("card", Card("paint", {}, 4)));
  for (const Post& post :
       {Post{.fxaa = true}, Post{.fxaa = true, .sharpen = 1}, Post{.msaa = 4},
        Post{.supersampling = 5}, Post{.bloom = Bloom{}}, Post{.depth_of_field = DepthOfField{}}}) {
    EXPECT_TRUE(With(post).ShowsAt({}, 0x0a7fe3, 0));
    EXPECT_TRUE(With(post).ShowsAt({4, 4, 0}, 0xffffff, 0));
  }
}

TEST_F(Effects, AToneMapperLeavesTheBackgroundAlone) {
  for (const uint32_t background : {0xffffff, 0x3070b0}) {
    Commit(Edit().SetScene({.environment = Environment{Rgb(background)}}));
    for (const ToneMapper mapper :
         {ToneMapper::kAces, ToneMapper::kFilmic, ToneMapper::kReinhard, ToneMapper::kNeutral}) {
      EXPECT_TRUE(With({.exposure = -1, .tone_mapper = mapper}).ShowsAt({}, background, 0));
      EXPECT_TRUE(With({.msaa = 4, .bloom = Bloom{}, .exposure = -1, .tone_mapper = mapper})
                      .ShowsAt({}, background));
    }
  }
}

TEST_F(Effects, WhatIsLostInFogIsAsWhiteAsTheBackground) {
  Apply(R"({"environment": {"background": "white", "fog": {"near": 0, "far": 1}}})");
  int materials = 0;
  for (const char* material :
       {R"({})", R"({"unlit": true})", R"({"alphaCutoff": 0.5})", R"({"baseColor": "#0008"})",
        R"({"unlit": true, "alphaCutoff": 0.5})", R"({"transmission": 1, "thickness": 1})"}) {
    const std::string id = "m" + std::to_string(materials++);
    Apply(R"({"materials": {")" + id + "\": " + material + "}}");
    Commit(Edit().SetNode("card", Card(id)));
    const Sight sight = With({.exposure = -1, .tone_mapper = ToneMapper::kNeutral});
    EXPECT_TRUE(sight.ShowsAt({}, 0xffffff, 1)) << material;
    EXPECT_TRUE(sight.ShowsAt({4, 4, 0}, 0xffffff, 0)) << material;
  }
}

TEST_F(Effects, TheNeutralToneMapperFollowsItsSpecification) {
  const auto shown = [&](float intensity) {
    Commit(Edit()
               .SetMaterial("hot", {.emissive = Rgb(0xe08060), .emissive_intensity = intensity})
               .SetNode("card", Card("hot")));
    return With({.tone_mapper = ToneMapper::kNeutral});
  };
  EXPECT_TRUE(shown(1).ShowsAt({}, Srgb(Linear(0xe08060) - 0.04)));
  const glm::dvec3 bright = 4.0 * Linear(0xe08060) - 0.04;
  const double peak = 1 - 0.24 * 0.24 / (bright.r + 0.24 - 0.76);
  EXPECT_TRUE(shown(4).ShowsAt({}, Srgb(glm::mix(bright * peak / bright.r, glm::dvec3(peak),
                                                 1 - 1 / (0.15 * (bright.r - peak) + 1)))));
}

TEST_F(Effects, AViewWithTaaLeavesNoGhostAndSettlesOnTheStill) {
  AddSlantedCard();
  const Shot shot = Through({.taa = true});
  Player player = Play({.shot = shot, .stream = {.codecs = {Codec::kRaw}}});
  Must(player.Next());
  const Image moved =
      Must(player.WaitFor(Commit(Edit().UpdateNode("card", {.position = {2, 0, 0}})))).ToImage();
  EXPECT_PIXEL(moved, 33, 50, 0);
  const Image still = Render(shot);
  EXPECT_FALSE(moved == still);
  EXPECT_TRUE(Must(player.Next()).ToImage() == still);
  EXPECT_FALSE(player.Next(std::chrono::milliseconds(600)).ok());
}

TEST_F(Effects, BloomSpillsWhatIsBrightAndGlowWhatIsEmissive) {
  Commit(Edit()
             .SetNode("lamp", Card("hot", {-2, 0, 0}, 1))
             .SetNode("paint", Card("green", {2, 0, 0}, 1)));
  const Post glow{.glow = Glow{.radius = 0.03}};
  // 2.5 pixels from an edge, with a deviation of 3.
  EXPECT_NEAR(With(glow).LightAt({-1.25, 0, 0}).r, 0.2 * 0.9, 0.03);
  EXPECT_TRUE(With(glow).ShowsAt({1.25, 0, 0}, 0));
  EXPECT_TRUE(With({.bloom = Bloom{}}).ShowsAt({-1.25, 0, 0}, 0, 8));
  Commit(Edit().UpdateMaterial("hot", {.emissive_intensity = 10}));
  EXPECT_GT(With({.bloom = Bloom{}}).LightAt({-1.25, 0, 0}).r, 0.05);
  EXPECT_LT(With({.bloom = Bloom{.strength = 0.02}}).LightAt({-1.25, 0, 0}).r, 0.05);
}

TEST_F(Effects, AmbientOcclusionDarkensCreasesAlone) {
  Apply(
      R"({"environment": {"ambient": {"intensity": 0.8}}, "nodes": {"wall": {"scale": [20, 20, 1], "mesh": {"quad": {}}},
      "floor": {"position": [0, -2, 0], "mesh": {"plane": {"size": [20, 20]}}}}})");
  const Sight sight = With({.ambient_occlusion = AmbientOcclusion{.radius = 1.5}});
  EXPECT_LT(sight.LightAt({0, -1.8, 0}).g, 0.7);
  EXPECT_TRUE(sight.ShowsAt({0, 2, 0}, Grey(0.8), 2));
}

TEST_F(Effects, DepthOfFieldBlursWhatIsOutOfFocus) {
  AddSlantedCard();
  const auto blurred = [&](float focus) {
    return Mixed(With({.depth_of_field = DepthOfField{focus, 0.01}}).image);
  };
  Apply(R"({"materials": {"black": {"baseColor": "#000", "unlit": true}}})");
  Commit(Edit().SetNode("wall", Card("black", {0, 0, -0.01}, 20)));
  EXPECT_GT(blurred(0.5), 400 + blurred(5));
}

TEST_F(Effects, DepthOfFieldSpreadsANearEdgeAndKeepsASharpOne) {
  Apply(R"({"materials": {"black": {"baseColor": "#000", "unlit": true},
                          "white": {"baseColor": "#fff", "unlit": true}}})");
  Commit(Edit()
             .SetNode("wall", Card("black", {0, 0, -45}, 200))
             .SetNode("card", Card("white", {}, 4)));
  const Sight far = With({.depth_of_field = DepthOfField{50, 0.01}});
  EXPECT_NEAR(far.LightAt({2, 0, 0}).g, 0.5, 0.2);
  EXPECT_NEAR(far.LightAt({1.75, 0, 0}).g + far.LightAt({2.25, 0, 0}).g, 1, 0.25);
  EXPECT_GT(far.LightAt({2.25, 0, 0}).g, 0.05);
  const Sight near = With({.depth_of_field = DepthOfField{5, 0.01}});
  EXPECT_TRUE(near.ShowsAt({1.75, 0, 0}, 0xffffff));
  EXPECT_TRUE(near.ShowsAt({2.25, 0, 0}, 0));
}

TEST_F(Effects, GradingFollowsItsFormulas) {
  Commit(Edit()
             .SetNode("grey", Card("grey", {-2, 0, 0}))
             .SetNode("red", Card("red", {2, 0, 0}))
             .SetNode("lamp", Card("hot", {0, 3, 0}))
             .UpdateMaterial("hot", {.emissive_intensity = 3}));
  const double grey = Linear(0x606060).g;
  EXPECT_TRUE(With({.exposure = 1}).ShowsAt({-2, 0, 0}, Grey(2 * grey), 4));
  EXPECT_TRUE(With({.exposure = -3}).ShowsAt({0, 3, 0}, Grey(3 / 8.0), 4));
  EXPECT_TRUE(With({.contrast = 2}).ShowsAt({-2, 0, 0}, Grey(grey * grey / 0.25), 4));
  const glm::dvec3 drained = With({.saturation = 0}).LightAt({2, 0, 0});
  EXPECT_NEAR(drained.r, drained.b, 0.02);
  EXPECT_TRUE(With({.tone_mapper = ToneMapper::kReinhard}).ShowsAt({0, 3, 0}, Grey(3 / 4.0), 4));
  for (const ToneMapper mapper : {ToneMapper::kAces, ToneMapper::kFilmic})
    EXPECT_NEAR(With({.tone_mapper = mapper}).LightAt({0, 3, 0}).g, 0.88, 0.1);
  EXPECT_TRUE(With({.curves = Curves{.red = {0, 1, 1, 0}, .all = {0, 0, 96 / 255.0, 0.8, 1, 1}}})
                  .ShowsAt({-2, 0, 0}, 0x33cccc));
}

TEST_F(Effects, BothKindsOfLutAreApplied) {
  Commit(Edit()
             .SetMaterial("paint", {.base_color = Rgb(0x2060c0), .unlit = true})
             .SetNode("card", Card("paint")));
  // Each moves red to green, green to blue, and blue to red.
  for (const char* file : {"# a comment\r\nTITLE \"turn\"\nLUT_3D_SIZE 2\n0 0 0\n0 1 0\n0 0 1\n0 1 "
                           "1\n1 0 0\n1 1 0\n1 0 1\n1 1 1",
                           "0 1023\n0 0 0\n4095 0 0\n0 0 4095\n4095 0 4095\n0 4095 0\n4095 4095 "
                           "0\n0 4095 4095\n4095 4095 4095\n"})
    EXPECT_TRUE(With({.lut = Must(scene.Upload(file))}).ShowsAt({}, 0xc02060)) << file;
  const std::pair<const char*, const char*> broken[] = {
      {"LUT_3D_SIZE 2\n0 0 0\n1 1", "line 3: it has 2 numbers"},
      {"LUT_3D_SIZE 2\n0 0 0", "has 1 colours; its size needs 8"},
      {"LUT_3D_SIZE 9999", "from 2 to 65"},
      {"LUT_1D_SIZE 2\n0 nan 0", "not a finite number"},
      {"0 0 0\n1 0 0", "gives no size"},
      {"LUT_1D_SIZE 2\rnan 0 0", "line 2: \"nan\" is not a finite"},
      {"", "gives no size"}};
  for (const auto& [file, cause] : broken)
    EXPECT_FAILS(scene.Render({.shot = Through({.lut = Must(scene.Upload(file))})}),
                 "INVALID_ASSET", cause);
}

TEST_F(Effects, ExposureHoldsOverItsWholeRange) {
  Commit(Edit().SetNode("card", Card("hot")));
  for (const float stops : {-10.0F, -6.0F, 6.0F, 10.0F}) {
    Commit(Edit().UpdateMaterial("hot", {.emissive_intensity = 0.25F * std::exp2(-stops)}));
    Commit(Edit().SetScene({.environment = Environment{.ambient = Ambient{.intensity = 0}}}));
    EXPECT_TRUE(With({.exposure = stops}).ShowsAt({}, Grey(0.25), 4)) << stops;
  }
}

TEST_F(Effects, BloomAndBlurKeepAStillTransparent) {
  Commit(Edit().SetNode("card", Card("hot")).UpdateMaterial("hot", {.emissive_intensity = 20}));
  const auto alpha = [&](const Post& post, uint32_t x) {
    return Must(DecodeStill(Must(scene.Render({.shot = Through(post), .transparent = true}))))
        .At(x, 50)
        .a;
  };
  EXPECT_EQ(alpha({.depth_of_field = DepthOfField{}}, 2), 0);
  EXPECT_EQ(alpha({.depth_of_field = DepthOfField{}}, 50), 255);
  EXPECT_EQ(alpha({.fxaa = true}, 36), 0);
  EXPECT_THAT(alpha({.bloom = Bloom{}}, 36), testing::AllOf(testing::Gt(5), testing::Lt(255)));
}

TEST_F(Effects, AProbeMirrorsAHiddenSky) {
  const Sight sight = SeeWith(
      R"({"environment": {"sky": {"gradient": {"top": "#0f0", "horizon": "#0f0", "bottom": "#0f0"}, "visible": false}},
      "materials": {"chrome": {"metallic": 1, "roughness": 0}},
      "nodes": {"ball": {"layers": 2, "mesh": {"sphere": {"radius": 2}, "material": "chrome"}, "probe": {"layerMask": 1}}}})");
  EXPECT_TRUE(sight.ShowsAt({1, 1, 0}, 0x00ff00, 8));
  EXPECT_TRUE(sight.ShowsAt({4, 4, 0}, 0));
}

TEST_F(Effects, BlurLeavesNoBlackPixel) {
  Commit(Edit().SetNode("wall", Card("grey", {0, 0, -500}, 5000)).SetNode("card", Card("grey")));
  Shot shot = Through({.depth_of_field = DepthOfField{.focus_distance = 5, .f_stop = 0.02}});
  shot.width = 320;
  shot.height = 180;
  EXPECT_GT(std::ranges::min(Render(shot).rgba), 0x58);
}

TEST_F(Effects, VignetteGrainSharpeningAndAberrationShow) {
  Commit(Edit().SetNode("wall", Card("grey", {0, 0, -0.01}, 20)));
  const Sight framed = With({.vignette = Vignette{.color = Rgb(0xff0000)}});
  EXPECT_TRUE(framed.ShowsAt({}, 0x606060, 4));
  EXPECT_TRUE(framed.ShowsAt({4.9, 4.9, 0}, 0x600000, 8));
  const Image grainy = With({.grain = 0.1}).image;
  std::set<int> levels;
  for (size_t i = 0; i < grainy.rgba.size(); i += 4) levels.insert(grainy.rgba[i]);
  EXPECT_NEAR(*levels.rbegin() - *levels.begin(), 51, 2);
  EXPECT_TRUE(With({.grain = 0.1}).image == grainy);
  Commit(Edit().Step(1));
  EXPECT_FALSE(With({.grain = 0.1}).image == grainy);

  Commit(Edit().SetNode("spot", Card("hot", {3, 0, 0})));
  EXPECT_LT(With({.sharpen = 1}).LightAt({1.95, 0, 0}).g, 0.01);
  const Sight parted = With({.chromatic_aberration = 0.1});
  EXPECT_TRUE(parted.ShowsAt({4.05, 0, 0}, 0xff6060));
  EXPECT_TRUE(parted.ShowsAt({1.95, 0, 0}, 0x6060ff));
}

TEST_F(Effects, FullScreenShadersRunInOrderWithDepthAndTheClock) {
  Commit(Edit().SetNode("card", Card("red", {0, 2, 0})).Step(0.5));
  Shader mark = Code(
      "uniform vec2 share; vec4 effect(vec2 uv) { return vec4(picture(uv).r, uv.y < 0.5 ? "
      "sceneDepth(uv) * share.y : 0.0, cycle(2.0), 1.0); }");
  mark.parameters["share"] = {{0, 0.1}};
  const Sight sight = With(
      {.effects = {mark,
                   Code("vec4 effect(vec2 uv) { return picture(vec2(uv.x, 1.0 - uv.y)).bgra; }")}});
  EXPECT_TRUE(sight.ShowsAt({0, -2, 0}, Srgb({0.25, 0.5, 1})));
  EXPECT_TRUE(sight.ShowsAt({0, 2, 0}, Srgb({0.25, 0, 0})));
}

TEST_F(Effects, AShadersTimeRunsOnPastAnHour) {
  for (int minute = 0; minute < 61; ++minute) Commit(Edit().Step(60));
  EXPECT_TRUE(With({.effects = {Code("vec4 effect(vec2 uv) { return vec4(time - 3659.5); }")}})
                  .ShowsAt({}, Srgb({0.5, 0.5, 0.5})));
}

TEST_F(Effects, ASurfaceShaderTakesTypedParametersAndFogsAndBatches) {
  const Asset code = Must(scene.Upload(R"(uniform color paint = color(0, 0, 1); // Or /* this */
      uniform bool on = true; uniform int halves; uniform vec3 more = vec3(0.0); uniform float gain = 1.;
      void shadeSurface(inout Surface s) { s.color.rgb = on ? paint.rgb * gain / exp2(float(halves)) + more : vec3(0.0); })"));

  const auto material = [&](const std::string& parameters) {
    return R"({"unlit": true, "shader": {"asset": "sha256:)" + code.sha256 +
           R"(", "parameters": {)" + parameters + "}}}";
  };
  Apply(R"({"materials": {"a": )" + material("") + R"(, "b": )" +
        material(R"("paint": "#f00", "halves": 2, "gain": 2, "more": [0, 0.25, 0])") +
        R"(, "c": )" + material(R"("on": false)") + "}}");
  const Sight sight = OnEvent(Edit()
                                  .SetNode("a", Card("a", {-3, 0, 0}))
                                  .SetNode("b", Card("b"))
                                  .SetNode("c", Card("c", {3, 0, 0})));
  EXPECT_TRUE(sight.ShowsAt({-3, 0, 0}, 0x0000ff));
  EXPECT_TRUE(sight.ShowsAt({}, Srgb({0.5, 0.25, 0})));
  EXPECT_TRUE(sight.ShowsAt({3, 0, 0}, 0));
  EXPECT_EQ(Stat("last_frame_draws"), 1);
  EXPECT_TRUE(SeeWith(R"({"environment": {"fog": {"near": 0, "far": 10, "color": "#00f"}}})")
                  .ShowsAt({}, Srgb({0.25, 0.125, 0.5})));
  const auto set = [&](const char* name, const ShaderValue& value) {
    return scene.Commit(
        Edit().UpdateMaterial("a", {.shader = Shader{.parameters = {{name, value}}}}));
  };
  EXPECT_FAILS(set("paint", {{1}}), "INVALID_VALUE",
               "parameters[\"paint\"] has the wrong type; the shader's color takes a colour");
  EXPECT_FAILS(set("halves", {{0.5}}), "INVALID_VALUE", "one whole number");
  EXPECT_FAILS(set("gian", {{1}}), "INVALID_VALUE", "did you mean \"gain\"");
}

TEST_F(Effects, HooksMoveVerticesInEveryPassAndSeeTheLitColour) {
  Shader shader = Code(R"(void moveVertex(inout MeshVertex v) { v.offset.x -= 20.0; v.data = 0.5; }
      void shadeSurface(inout Surface s) { if (s.uv.y < 0.25) discard; s.color.rgb *= fwidth(s.data) + s.data; }
      void finishColor(Surface s, inout vec3 color) { color = vec3(color.r, 1.0, 0.0); })");
  shader.reach = 20;
  Commit(
      Edit().SetMaterial("moved", {.shader = shader}).SetNode("card", Card("moved", {18, 0, 1})));
  const Sight sight = SeeWith(R"({"nodes": {"wall": {"scale": [20, 20, 1], "mesh": {"quad": {}}},
      "sun": {"lookAt": [3, 0, -1], "light": {"type": "directional", "intensity": 9.9346, "castShadows": true}}}})");
  EXPECT_TRUE(sight.ShowsAt({-2, 0, 1}, Srgb({0.5, 1, 0})));
  EXPECT_EQ(sight.NodeAt({-2, 0, 1}) + sight.NodeAt({-2, 0.8, 1}), "cardwall");
  EXPECT_TRUE(sight.ShowsAt({1, 0, 0}, 0));
  EXPECT_TRUE(sight.ShowsAt({1, 0.8, 0}, 0xffffff));
}

TEST_F(Effects, AShaderThatDoesNotCompileIsRefusedWithItsLine) {
  const std::pair<std::string, const char*> broken[] = {
      {"/* one\ntwo */\nvoid shadeSurface(inout Surface s) {\n  s.color = nothing;\n}",
       "line 4: `nothing'"},
      {"\nuniform mat4 m;", "line 2: a uniform is"},
      {"uniform vec2 v = vec2(1, 2, 3);", "line 1: \"v\" may be followed"},
      {"\n\n#version 100", "line 3: a shader has no preprocessor"},
      {"void moveVertex(inout MeshVertex v) {", "line 1: what starts here lacks"},
      {"uvec4 heapTexel(uint t);", "a function needs its body"},
      {"void moveVertex(inout MeshVertex v) { v.data = materialParams_heap; }", "is reserved"},
      {"void shadeSurface(Surface s) {}",
       "line 1: this hook must be declared as void shadeSurface(inout"},
      {"void moveVertex(inout MeshVertex v) {}\rvoid finishColour() {}",
       "line 2: nothing calls finishColour"},
      {"in vec3 stray;", "no inputs or outputs"},
      {"uniform float time;", "line 1: \"time\" is built in"},
      {"\nconst int BLEND_MODE_OPAQUE = 0; void moveVertex(inout MeshVertex v) {}",
       "line 2: \"BLEND_MODE_OPAQUE\" is reserved"},
      {"float idle() { return 1.0; }", "it must define either effect"}};
  for (const auto& [text, cause] : broken)
    EXPECT_FAILS(scene.Commit(Edit().SetMaterial("m", {.shader = Code(text)})), "INVALID_ASSET",
                 cause);
  EXPECT_FAILS(scene.Commit(Edit().SetMaterial("m", {.shader = Code(std::string(70'000, ' '))})),
               "LIMIT_EXCEEDED", "max_shader_bytes");
  EXPECT_FAILS(scene.Commit(Edit().SetMaterial(
                   "m", {.shader = Code("vec4 effect(vec2 uv) { return vec4(0.0); }")})),
               "INVALID_VALUE", "is a full-screen effect");
}

// Inlining it doubles the work 40 times over.
Edit EndlessShader(const RemoteScene& scene) {
  std::string text = "float f0(float x) { return sin(x); }\n";
  for (int i = 0; i < 40; ++i)
    text += "float f" + std::to_string(i + 1) + "(float x) { return f" + std::to_string(i) + "(f" +
            std::to_string(i) + "(x)); }\n";
  text += "void shadeSurface(inout Surface s) { s.color.r = f40(s.uv.x); }";
  return Edit().SetMaterial("m", {.shader = Shader{Must(scene.Upload(text))}});
}

TEST(ShaderCompiler, NeitherAHangNorACrashHarmsTheServer) {
  for (const bool crash : {false, true}) {
    const TestServer server =
        Must(StartProcess({"--max-shader-milliseconds", crash ? "20000" : "500"}));
    const RemoteScene scene =
        Must(Must(Client::Connect({.address = server.address()})).OpenScene("test"));
    auto commit =
        std::async(std::launch::async, [&] { return scene.Commit(EndlessShader(scene)); });
    std::vector<int> compilers;
    const auto started = [&] {
      return !(compilers = ChildrenOf(server.pid(), "--compile-shader")).empty();
    };
    if (crash && Eventually(started)) kill(compilers.front(), SIGABRT);
    EXPECT_FAILS(commit.get(), crash ? "INVALID_ASSET" : "LIMIT_EXCEEDED",
                 crash ? "the compiler crashed" : "max_shader_milliseconds");
    EXPECT_OK(scene.Render({.shot = {8, 8}}));
  }
}

TEST_F(Effects, WaterHasItsColoursByDepthWithFoamAndMovingWaves) {
  Commit(LookFrom({0, 20, 0}).UpdateNode("camera", {.camera = Camera{.orthographic_height = 10}}));
  // The bed falls by a metre for each metre along X, from the shore at -4.
  const Sight sight = SeeWith(
      R"({"materials": {"sea": {"unlit": true, "water": {"shallowColor": "#0f0", "deepColor": "#00f", "depth": 6, "waveHeight": 0, "foam": 0.5}}},
      "nodes": {"sea": {"mesh": {"plane": {"size": [12, 12], "segments": 64}, "material": "sea"}},
                "bed": {"position": [-4, 0, 0], "basis": {"up": [1, 1, 0], "forward": [0, 0, -1]}, "mesh": {"plane": {"size": [40, 40]}, "material": "red"}}}})");
  EXPECT_TRUE(sight.ShowsAt({-4.5, 0, 0}, 0xff0000));
  EXPECT_TRUE(sight.ShowsAt({-3.95, 0, 0}, 0xffffff, 30));
  EXPECT_GT(sight.LightAt({-3.35, 0, 0}).g, 0.7);
  EXPECT_TRUE(sight.ShowsAt({3, 0, 0}, 0x0000ff));
  const Sight wavy = OnEvent(Edit().UpdateMaterial("sea", {.water = Water{.wave_height = 1}}));
  const auto [crest, trough] =
      std::minmax_element(wavy.still.depth.begin() + 5030, wavy.still.depth.begin() + 5100);
  EXPECT_NEAR(*trough - *crest, 0.65, 0.35);
  EXPECT_NE(OnEvent(Edit().Step(0.5)).still.depth, wavy.still.depth);
}

TEST_F(Effects, EveryExampleRendersAndDependsOnNoEarlierFrame) {
  std::vector<std::pair<std::string, Shot>> shots;
  for (const char* name :
       {"lights", "shadows", "sunset", "water", "mirrors", "shaders", "lanterns", "cameras"})
    shots.push_back({name, {160, 90}});
  for (const char* camera : {"film", "neon", "sepia", "diver"})
    shots.push_back({"post", {160, 90, camera}});
  shots.push_back({"cameras", {160, 90, "plan"}});
  std::vector<Image> images;
  for (size_t i = 0; i < 2 * shots.size(); ++i) {
    // The second time they come backwards, and after another camera.
    const size_t number = std::min(i, 2 * shots.size() - 1 - i);
    Commit(Edit().ClearScene());
    Load(SourcePath("client-sdk/examples/scenes/" + shots[number].first + ".json"));
    if (i != number) Render({40, 70, FreeCamera{.position = {3, 900, 2}, .look_at = {0, 0, 0}}});
    images.push_back(Render(shots[number].second));
    EXPECT_GT(std::set(images[i].rgba.begin(), images[i].rgba.end()).size(), 100)
        << shots[number].first;
    EXPECT_TRUE(images[i] == images[number]) << shots[number].first;
  }
}

}  // namespace

}  // namespace scenecast::test
