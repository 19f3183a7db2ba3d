#include "tests/bench/effects.h"

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <scenecast/scenecast.h>

#include "tests/bench/boxes.h"
#include "tests/bench/figures.h"
#include "tests/support/programs.h"
#include "tests/support/samples.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

struct Case {
  std::string name;
  // A scene file that is merged into the boxes. It may name the assets that Open uploads.
  std::string patch;
  Quality quality = Quality::kUnspecified;
  // From frame to frame. If none does, the camera moves.
  int boxes_moving = 1;
  // What the frame that it is compared with has, and its own too.
  std::string common = "{}";
};

std::string Nodes(const std::string& nodes) { return R"({"nodes": {)" + nodes + "}}"; }
std::string Sun(const std::string& light) { return Nodes(R"("sun": {"light": {)" + light + "}}"); }
std::string Post(const std::string& post) {
  return Nodes(R"("camera": {"camera": {"post": {)" + post + "}}}");
}
std::string Sky(const std::string& sky) { return R"({"environment": {"sky": {)" + sky + "}}}"; }
std::string Lamp(const std::string& light) {
  return Nodes(
      R"("lamp": {"position": [0, 6, 0], "lookAt": [0, 0, 0], "light": {"intensity": 50, )" +
      light + "}}");
}
std::string Sheet(const std::string& material) {
  return R"({"materials": {"sheet": {)" + material +
         R"(}}, "nodes": {"sheet": {"position": [0, 0.3, 0], "mesh": {"plane": {"size": [20, 20]}, "material": "sheet"}}}})";
}

std::string ManyLights() {
  std::string nodes;
  for (int i = 0; i < 200; ++i) {
    nodes += fmt::format(R"({}"lamp{}": {{"position": [{}, 1, {}], "light": {{"range": 1.5}}}})",
                         i == 0 ? "" : ",", i, i % 20 - 10, i / 20 * 2 - 10);
  }
  return Nodes(nodes);
}

std::string SunAndFourSpots(const std::string& light) {
  std::string nodes = R"("sun": {"light": {)" + light + "}}";
  for (int i = 0; i < 4; ++i) {
    nodes +=
        fmt::format(R"(, "spot{0}": {{"position": [{1}, 6, {2}], "lookAt": [{1}, 0, 0], "light":
                             {{"type": "spot", "intensity": 200, "outerConeDegrees": 25, {3}}}}})",
                    i, 3 * i - 4.5, i % 2 * 6 - 3, light);
  }
  return Nodes(nodes);
}

std::string Silhouettes(const std::string& shadow) {
  std::string nodes;
  for (int i = 0; i < 100; ++i) {
    nodes += fmt::format(R"({}"box{}": {{"groundShadow": {{"shape": "silhouette"{}}}}})",
                         i == 0 ? "" : ",", i, shadow);
  }
  return Nodes(nodes);
}

std::vector<Case> Cases() {
  const std::string lit_fog =
      Nodes(R"("camera": {"camera": {"fog": {"density": 0.03, "scattering": 1}}})");
  const std::string spots = SunAndFourSpots(R"("castShadows": false)");
  return {
      {"200_point_lights", ManyLights()},
      {"second_sun", Lamp(R"("type": "directional")")},
      {"spot_texture", Lamp(R"("type": "spot", "texture": "IMAGE")")},
      {"ies_light", Lamp(R"("ies": "PROFILE")")},
      {"rectangle_light", Lamp(R"("type": "rectangle", "size": [4, 2])")},
      {"sun_shadow", Sun(R"("castShadows": true)")},
      {"kept_sun_shadow", Sun(R"("castShadows": true)"), Quality::kUnspecified, 0},
      {"four_cascades", Sun(R"("shadow": {"cascades": 4})")},
      {"soft_shadow", Sun(R"("shadow": {"filter": "soft"})")},
      {"contact_shadow", Sun(R"("shadow": {"contact": 0.3})")},
      {"spot_shadow", Lamp(R"("type": "spot", "castShadows": true)")},
      {"point_shadow", Lamp(R"("castShadows": true)")},
      {"four_spots", spots},
      {"lit_fog_sun", lit_fog},
      {.name = "lit_fog_sun_and_four_spots", .patch = lit_fog, .common = spots},
      {.name = "lit_fog_with_their_shadows",
       .patch = lit_fog,
       .common = SunAndFourSpots(R"("castShadows": true)")},
      {"fog_volume",
       Nodes(R"("mist": {"fogVolume": {"size": [20, 3, 20], "density": 0.2, "noise": {}}})")},
      {"100_silhouettes", Silhouettes(R"(, "groundY": 0, "light": "sun")"), Quality::kUnspecified,
       5},
      {"100_draped_silhouettes", Silhouettes(R"(, "light": "sun")"), Quality::kUnspecified, 5},
      {"wet_decal", R"({"materials": {"wet": {"roughness": 0.1}}, "nodes": {"puddle": {"decal":
           {"size": [8, 0.1, 8], "material": "wet", "color": false, "roughness": true}}}})"},
      {"skybox", Sky(R"("box": {"asset": "IMAGE"})")},
      {"gradient_sky", Sky("")},
      {"atmosphere", Sky(R"("atmosphere": {})")},
      {"probe_once", Nodes(R"("probe": {"position": [0, 3, 0], "probe": {"refresh": "once"}})")},
      {"probe_always", Nodes(R"("probe": {"position": [0, 3, 0], "probe": {}})")},
      {"fxaa", Post(R"("fxaa": true)")},
      {"fxaa_and_tone_mapper", Post(R"("fxaa": true, "toneMapper": "aces")")},
      {"msaa", Post(R"("msaa": 4)")},
      {"taa", Post(R"("taa": true)")},
      {"ambient_occlusion", Post(R"("ambientOcclusion": {})")},
      {"depth_of_field", Post(R"("depthOfField": {"fStop": 0.1})")},
      {"bloom", Post(R"("bloom": {})")},
      {"tone_mapper_and_vignette", Post(R"("toneMapper": "aces", "exposure": 1, "vignette": {})")},
      {"glow", Post(R"("glow": {})")},
      {"curves_and_lut", Post(R"("curves": {"all": [0, 0, 1, 0.9]}, "lut": "LUT")")},
      {"sharpen_grain_aberration",
       Post(R"("sharpen": 1, "grain": 0.1, "chromaticAberration": 0.01)")},
      {"full_screen_shader", Post(R"("effects": ["EFFECT"])")},
      {"surface_shader", Sheet(R"("shader": "SURFACE")")},
      {"water", Sheet(R"("water": {})")},
      {"thin_glass", Sheet(R"("transmission": 1, "roughness": 0)")},
      {"frosted_glass", Sheet(R"("transmission": 1, "roughness": 0.4, "thickness": 0.1)")},
      {"camera_texture", Sheet(R"("unlit": true, "baseColorTexture": {"camera": "camera"})")},
      {"label_and_overlay", Nodes(R"("text": {"position": [0, 2, 0], "label": {"text": "A label"},
                                          "overlay": {"size": [400, 100], "background": "#0008", "text": "An overlay"}})")},
      {"balanced", "{}", Quality::kBalanced},
      {"high", "{}", Quality::kHigh}};
}

struct Watched {
  RemoteScene scene;
  View view;
};

absl::StatusOr<Watched> Open(const Client& client, const Case& subject) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.CreateScene(subject.name));
  const std::pair<const char*, std::string> assets[] = {
      {"IMAGE", test::FourColorPng()},
      {"PROFILE", "TILT=NONE\n1 -1 1 2 1 1 2 0 0 0\n1 1 1\n0 90\n0\n1 0"},
      {"LUT", "LUT_1D_SIZE 2\n1 1 1\n0 0 0"},
      {"EFFECT", "vec4 effect(vec2 uv) { return picture(uv).bgra; }"},
      {"SURFACE", "void shadeSurface(inout Surface s) { s.color.rg = fract(s.position.xz); }"}};
  std::string patch = subject.patch;
  for (const auto& [name, bytes] : assets) {
    ASSIGN_OR_RETURN(const Asset asset, scene.Upload(bytes));
    absl::StrReplaceAll({{name, "sha256:" + asset.sha256}}, &patch);
  }
  for (const std::string& text : {std::string(kBoxesJson), subject.common, patch}) {
    ASSIGN_OR_RETURN(const SceneFile file, SceneFile::Parse(text, subject.name));
    RETURN_IF_ERROR(scene.Apply(file).status());
  }
  ASSIGN_OR_RETURN(
      View view, scene.OpenView({.shot = {.width = 1280, .height = 720, .quality = subject.quality},
                                 .stream = {.codecs = {Codec::kRaw}, .on_request = true}}));
  RETURN_IF_ERROR(view.Next().status());
  return Watched{scene, std::move(view)};
}

absl::Status AddFrame(Watched& watched, int boxes_moving, std::vector<double>& milliseconds) {
  const double height = 1.5 + 0.1 * static_cast<double>(milliseconds.size());
  Edit move;
  if (boxes_moving == 0) move.UpdateNode("camera", {.position = {height - 1.5, 5, 12}});
  for (int i = 0; i < boxes_moving; ++i)
    move.UpdateNode(fmt::format("box{}", 55 + i), {.position = {1.2 * i, height, 0}});
  ASSIGN_OR_RETURN(const CommitResponse moved, watched.scene.Commit(move));
  return watched.view.WaitFor(moved.position, [&](const Packet& packet) {
    milliseconds.push_back(Seconds(packet.render_time).count() * 1000);
    return absl::OkStatus();
  });
}

}  // namespace

absl::StatusOr<nlohmann::ordered_json> MeasureEffects(const EffectOptions& options) {
  ASSIGN_OR_RETURN(const test::TestServer server,
                   test::StartProcess({"--device", options.device, "--full-redraw"}));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = server.address()}));
  nlohmann::ordered_json figures = {{"device", client.info().device}, {"plain_ms", 0}};
  std::vector<double> all_plain;
  for (const Case& subject : Cases()) {
    if (subject.name.find(options.only) == std::string::npos) continue;
    ASSIGN_OR_RETURN(Watched watched, Open(client, subject));
    ASSIGN_OR_RETURN(Watched plain, Open(client, {.name = "plain", .patch = subject.common}));
    std::vector<double> with;
    std::vector<double> without;
    // In turn, so that a noisy machine slows both alike.
    for (int i = 0; i < options.frames; ++i) {
      RETURN_IF_ERROR(AddFrame(watched, subject.boxes_moving, with));
      RETURN_IF_ERROR(AddFrame(plain, subject.boxes_moving, without));
    }
    figures["over_plain"][subject.name] = Rounded(Median(with) / Median(without));
    all_plain.push_back(Median(without));
    RETURN_IF_ERROR(client.DeleteScene("plain"));
    RETURN_IF_ERROR(client.DeleteScene(subject.name));
  }
  if (all_plain.empty())
    return absl::InvalidArgumentError("no effect has " + options.only + " in its name");
  figures["plain_ms"] = Rounded(Median(all_plain));
  return figures;
}

}  // namespace scenecast::bench
