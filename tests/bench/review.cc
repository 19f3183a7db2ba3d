#include "tests/bench/review.h"

#include "tests/bench/figures.h"
#include "tests/bench/orbiter.h"
#include "tests/support/heavy_models.h"
#include "tests/support/programs.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

using ChangeOfFrame = std::function<ViewChange(int frame)>;

Shot ReviewShot(Shot shot = {}) {
  shot.width = kFrameSize.width;
  shot.height = kFrameSize.height;
  shot.controller = Controller{.target = {0, 0, 0}};
  return shot;
}

absl::StatusOr<RemoteScene> CreateReviewed(const Client& client, const std::string& name,
                                           const std::string& model) {
  ASSIGN_OR_RETURN(RemoteScene scene, client.CreateScene(name));
  ASSIGN_OR_RETURN(const Asset asset, scene.Upload(model));
  const glm::dvec3 eye(0, 20, 60);
  const glm::dquat down = glm::quatLookAt(glm::normalize(-eye), glm::dvec3(0, 1, 0));
  RETURN_IF_ERROR(
      scene
          .Commit(Edit()
                      .SetNode("m", {.model = Model{asset}})
                      .SetNode("camera", {.position = eye, .rotation = down, .camera = Camera{}})
                      .SetNode("sun",
                               {.rotation = down, .light = Light{.type = LightType::kDirectional}}))
          .status());
  return scene;
}

// The median time from a change to its frame. Exact frames are never reduced.
absl::StatusOr<double> TimeChanges(const RemoteScene& scene, const Shot& shot, int frames,
                                   const ChangeOfFrame& change, bool exact) {
  constexpr int kUntimed = 4;
  ASSIGN_OR_RETURN(
      View view,
      scene.OpenView(
          {.shot = shot, .stream = {.max_fps = 1000, .sharpen = false, .on_request = exact}}));
  std::vector<double> times;
  for (int frame = 0; frame < frames + kUntimed; ++frame) {
    const ViewChange next = change(frame);
    const Instant start = SteadyNow();
    ASSIGN_OR_RETURN(const uint64_t input, view.Update(next));
    for (uint64_t shown = 0; shown < input;) {
      ASSIGN_OR_RETURN(const Packet packet, view.Next());
      shown = packet.input_sequence;
    }
    if (frame >= kUntimed) times.push_back(MillisecondsSince(start));
  }
  return Median(times);
}

ViewChange TurnALittle(int /*frame*/) { return {.input = CameraInput{.turn = {0.011, 0}}}; }

// Each frame turns the camera too, so that all of it is drawn.
ChangeOfFrame Tinting(const std::vector<std::string>& names) {
  return [=](int frame) {
    const NodeOverride tint{.tint = Rgb(frame % 2 == 0 ? 0xff8000 : 0x0080ff)};
    return ViewChange{.shot = ReviewShot({.parts = {{"m", PartFilter{names}, tint}}}),
                      .input = TurnALittle(frame).input};
  };
}

// The server's median time for a frame. All of the model is out of sight, so that only the override
// is timed.
absl::StatusOr<double> TimeOnePart(const RemoteScene& scene, int frames) {
  Shot shot{.width = 16, .height = 16, .viewpoint = FreeCamera{.position = glm::dvec3(0, 0, -500)}};
  ASSIGN_OR_RETURN(
      View view,
      scene.OpenView({.shot = shot,
                      .stream = {.codecs = {Codec::kRaw}, .max_fps = 1000, .on_request = true}}));
  RETURN_IF_ERROR(view.Next().status());
  std::vector<double> times;
  for (int frame = 0; frame < 5 * frames; ++frame) {
    shot.nodes["m/slab-0"].tint = Rgb(frame);
    RETURN_IF_ERROR(view.Update({.shot = shot}).status());
    ASSIGN_OR_RETURN(const Packet packet, view.Next());
    times.push_back(Seconds(packet.render_time).count() * 1000);
  }
  return Median(times);
}

// The median time for 200 of the root parts, which is what a tree asks for.
absl::StatusOr<double> TimeTreePage(const Client& client, uint32_t parts) {
  nlohmann::json file = {{"asset", {{"version", "2.0"}}}};
  for (uint32_t i = 0; i < parts; ++i) {
    file["nodes"][i]["name"] = "bolt " + std::to_string(i);
    file["scenes"][0]["nodes"][i] = i;
  }
  ASSIGN_OR_RETURN(const RemoteScene scene,
                   CreateReviewed(client, std::to_string(parts), file.dump()));
  std::vector<double> times;
  for (uint32_t page = 0; page < 10; ++page) {
    const Instant start = SteadyNow();
    RETURN_IF_ERROR(
        scene.DescribeModel("m", {.parent = "", .first_part = page * parts / 10, .max_parts = 200})
            .status());
    times.push_back(MillisecondsSince(start));
  }
  return Median(times);
}

}  // namespace

absl::StatusOr<nlohmann::ordered_json> MeasureReview(const ReviewOptions& options) {
  ASSIGN_OR_RETURN(const test::TestServer server, test::StartProcess({"--device", options.device}));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = server.address(),
                                                         .timeout = std::chrono::minutes(5)}));
  ASSIGN_OR_RETURN(const RemoteScene scene,
                   CreateReviewed(client, "building", test::BuildingGlb(options.storeys)));
  ASSIGN_OR_RETURN(const RemoteScene storey,
                   CreateReviewed(client, "storey", test::BuildingGlb(1)));
  ASSIGN_OR_RETURN(const ModelInfo model, scene.DescribeModel("m"));
  std::vector<std::string> names;
  for (const PartInfo& part : model.parts) names.push_back(part.name);
  const PartFilter top{.properties = {{"storey", std::to_string(options.storeys - 1)}}};
  const Shot reviewed = ReviewShot({.parts = {{"m", top, NodeOverride{.ghost = true}}},
                                    .sections = {{glm::dvec3(0, 0, 10), glm::dvec3(0, 0, 1)}}});
  std::map<std::string, std::vector<double>> times;
  for (int turn = 0; turn < 3; ++turn) {
    const int frames = options.frames;
    for (const bool exact : {false, true}) {
      const auto time = [&](const std::string& name, const Shot& shot,
                            const ChangeOfFrame& change) {
        const absl::StatusOr<double> median =
            TimeChanges(scene, shot, exact ? (frames + 5) / 6 : frames, change, exact);
        times[exact ? "exact_" + name : name].push_back(median.value_or(0));
        return median.status();
      };
      RETURN_IF_ERROR(time("plain", ReviewShot(), TurnALittle));
      RETURN_IF_ERROR(time("reviewed", reviewed, TurnALittle));
      RETURN_IF_ERROR(time("all", ReviewShot(), Tinting(names)));
    }
    ASSIGN_OR_RETURN(times["one"].emplace_back(), TimeOnePart(scene, frames));
    ASSIGN_OR_RETURN(times["one_of_few"].emplace_back(), TimeOnePart(storey, frames));
  }
  const auto ms = [&](const char* name) { return Median(times[name]); };
  ASSIGN_OR_RETURN(const double page, TimeTreePage(client, 10'000 * options.storeys));
  return nlohmann::ordered_json{
      {"device", client.info().device},
      {"parts", names.size()},
      {"plain_orbit_ms", Rounded(ms("plain"))},
      {"section_and_ghost_over_plain", Rounded(ms("reviewed") / ms("plain"))},
      {"override_all_over_plain", Rounded(ms("all") / ms("plain"))},
      {"exact",
       {{"plain_orbit_ms", Rounded(ms("exact_plain"))},
        {"section_and_ghost_over_plain", Rounded(ms("exact_reviewed") / ms("exact_plain"))},
        {"override_all_over_plain", Rounded(ms("exact_all") / ms("exact_plain"))}}},
      {"override_one_ms", Rounded(ms("one"))},
      {"override_one_building_over_storey", Rounded(ms("one") / ms("one_of_few"))},
      {"tree_page_ms", Rounded(page)}};
}

}  // namespace scenecast::bench
