#include "tests/bench/fidelity.h"

#include <fstream>

#include <absl/strings/str_replace.h>
#include <fmt/core.h>
#include <glm/gtc/type_ptr.hpp>
#include <scenecast/compare.h>
#include <scenecast/decoder.h>
#include <scenecast/scenecast.h>

#include "tests/bench/figures.h"
#include "tests/bench/lacking.h"
#include "tests/bench/local_scene.h"
#include "tests/support/programs.h"
#include "tests/support/samples.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

namespace fs = std::filesystem;
using Json = nlohmann::ordered_json;

constexpr std::array kFidelityModels = {"MetalRoughSpheresNoTextures",
                                        "GlassHurricaneCandleHolder",
                                        "TransmissionRoughnessTest",
                                        "Suzanne",
                                        "Fox",
                                        "IridescenceSuzanne",
                                        "SpecularTest",
                                        "AttenuationTest",
                                        "AnisotropyStrengthTest",
                                        "GlassBrokenWindow"};

fs::path PanoramaIn(const fs::path& corpus) {
  return fs::absolute(corpus / "hdr/studio_small_03_1k.hdr");
}

std::optional<std::string> ThreeFolder() {
  const std::string folder = test::SourcePath("build/peers/node_modules/three");
  return fs::exists(folder) && Lacking({"chromium", "node"}).empty() ? std::optional(folder)
                                                                     : std::nullopt;
}

// Blender 3.4 ignores these, so all three renderers get the model without them. Renaming a key
// keeps a GLB's lengths.
std::string WithoutWhatBlenderIgnores(const std::string& glb) {
  return absl::StrReplaceAll(glb, {{"\"extensionsRequired", "\"_xtensionsRequired"},
                                   {"\"attenuation", "\"_ttenuation"},
                                   {"\"anisotropyStrength", "\"_nisotropyStrength"},
                                   {"\"iridescenceFactor", "\"_ridescenceFactor"}});
}

// In 8-bit levels, over the pixels that have an ID.
double RmsError(const Image& image, const Image& reference, const std::vector<uint32_t>& ids) {
  std::vector<double> squares;
  for (size_t i = 0; i < image.rgba.size(); ++i) {
    if (i % 4 < 3 && ids[i / 4] != 0)
      squares.push_back(std::pow(image.rgba[i] - reference.rgba.at(i), 2));
  }
  return std::sqrt(Mean(squares));
}

// One model, in each renderer.
class ModelTrial {
 public:
  ModelTrial(const FidelityOptions& options, std::string name)
      : options_(options),
        name_(std::move(name)),
        pictures_(fs::absolute(options.pictures.empty() ? scratch_.path()
                                                        : fs::path(options.pictures))) {}

  absl::StatusOr<Json> Measure(const Client& client) {
    const fs::path model = PrepareModel();
    ASSIGN_OR_RETURN(const RemoteScene scene, client.CreateScene(name_));
    ASSIGN_OR_RETURN(const Asset asset, scene.UploadFile(model));
    ASSIGN_OR_RETURN(const Asset panorama, scene.UploadFile(PanoramaIn(options_.corpus)));
    RETURN_IF_ERROR(
        scene
            .Commit(
                Edit()
                    .SetScene({.environment = Environment{.sky = Sky{.kind = Skybox{panorama}}}})
                    .SetNode("model", {.model = Model{.asset = asset, .lights = false}}))
            .status());
    ASSIGN_OR_RETURN(const Still framed,
                     scene.Render({.shot = {options_.side, options_.side}, .ids = true}));

    const glm::dmat4& pose = framed.info.world_from_camera;
    const glm::dmat4& clip = framed.info.clip_from_camera;
    // Four samples, as three.js has.
    const Camera lens{.fov_degrees = glm::degrees(2 * std::atan(1 / clip[1][1])),
                      .near = clip[3][2] / (clip[2][2] - 1),
                      .far = clip[3][2] / (clip[2][2] + 1),
                      .post = Post{.msaa = 4}};
    job_ = {{"model", model},
            {"panorama", PanoramaIn(options_.corpus)},
            {"side", options_.side},
            {"samples", options_.samples},
            {"fovDegrees", *lens.fov_degrees},
            {"near", *lens.near},
            {"far", *lens.far},
            {"worldFromCamera", std::vector(glm::value_ptr(pose), glm::value_ptr(pose) + 16)}};
    ASSIGN_OR_RETURN(const Image reference,
                     PictureOf(fmt::format("cycles-{}", options_.samples),
                               {"PATH=/usr/bin:/bin", "blender", "-b", "--factory-startup", "-P",
                                test::SourcePath("tests/bench/cycles_peer.py"), "--"}));

    Json figures;
    const FreeCamera camera{
        .position = glm::dvec3(pose[3]), .look_at = glm::dvec3(pose[3] - pose[2]), .lens = lens};
    fs::create_directories(pictures_);
    for (const auto& [label, quality] :
         {std::pair{"ours", Quality::kUnspecified}, {"high", Quality::kHigh}}) {
      const Instant start = SteadyNow();
      ASSIGN_OR_RETURN(const Still still, scene.Render({.shot = {.width = options_.side,
                                                                 .height = options_.side,
                                                                 .viewpoint = camera,
                                                                 .quality = quality}}));
      if (quality == Quality::kHigh)
        figures["high_seconds"] = Rounded(MillisecondsSince(start) / 1000);
      RETURN_IF_ERROR(still.Save(PathOf(label)));
      ASSIGN_OR_RETURN(const Image image, DecodeStill(still));
      figures[label] = Rounded(RmsError(image, reference, framed.ids));
    }
    if (const std::optional<std::string> three = ThreeFolder()) {
      ASSIGN_OR_RETURN(
          const Image image,
          PictureOf("three", {"node", test::SourcePath("tests/bench/three_peer.mjs"), *three}));
      const double theirs = RmsError(image, reference, framed.ids);
      figures["three_js"] = Rounded(theirs);
      figures["over_three_js"] = Rounded(figures["ours"].get<double>() / theirs);
      figures["high_over_three_js"] = Rounded(figures["high"].get<double>() / theirs);
    }
    RETURN_IF_ERROR(client.DeleteScene(name_));
    return figures;
  }

 private:
  fs::path PrepareModel() const {
    const fs::path folder = fs::absolute(fs::path(options_.corpus) / "gltf" / name_);
    std::ifstream glb(folder / "glTF-Binary" / (name_ + ".glb"), std::ios::binary);
    if (!glb) return folder / "glTF" / (name_ + ".gltf");
    return scratch_.Write("model.glb",
                          WithoutWhatBlenderIgnores({std::istreambuf_iterator(glb), {}}));
  }

  fs::path PathOf(const std::string& renderer) const {
    return pictures_ / fmt::format("{}-{}-{}.png", name_, options_.side, renderer);
  }

  // The job follows `command`.
  absl::StatusOr<Image> PictureOf(const std::string& peer, std::vector<std::string> command) {
    if (!fs::exists(PathOf(peer))) {
      job_["output"] = PathOf(peer);
      command.insert(command.begin(), "/usr/bin/env");
      command.push_back(job_.dump());
      const test::Outcome outcome = test::Process({command}).Wait(std::chrono::hours(1));
      if (!fs::exists(PathOf(peer)))
        return absl::UnavailableError(
            fmt::format("{} made no picture of {}: {}", peer, name_, outcome.err));
    }
    ASSIGN_OR_RETURN(ImageFile file, LoadImage(PathOf(peer)));
    return std::move(file.image);
  }

  const FidelityOptions& options_;
  const std::string name_;
  const test::Scratch scratch_;
  const fs::path pictures_;
  Json job_;
};

}  // namespace

absl::StatusOr<Json> MeasureFidelity(const FidelityOptions& options) {
  if (!fs::exists(PanoramaIn(options.corpus)))
    return Json{{"skipped", "there are no models; name their folder with --corpus"}};
  if (const std::string lacking = Lacking({"blender"}); !lacking.empty())
    return Json{{"skipped", lacking}};
  ASSIGN_OR_RETURN(const test::TestServer server, test::StartProcess({"--device", options.device}));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = server.address(),
                                                         .timeout = std::chrono::minutes(5)}));
  Json figures = {{"device", client.info().device}};
  if (!ThreeFolder()) figures["three_js"] = "skipped: there is none; ./run install peers";
  std::map<std::string, std::vector<double>> ratios;
  for (const std::string name : kFidelityModels) {
    if (name.find(options.only) == std::string::npos) continue;
    ASSIGN_OR_RETURN(figures[name], ModelTrial(options, name).Measure(client));
    for (const char* ratio : {"over_three_js", "high_over_three_js"}) {
      if (figures[name].contains(ratio)) ratios[ratio].push_back(figures[name][ratio]);
    }
  }
  for (const auto& [name, values] : ratios) {
    figures["mean_" + name] = Rounded(Mean(values));
    figures["worst_" + name] = Percentile(values, 1);
  }
  return figures;
}

}  // namespace scenecast::bench
