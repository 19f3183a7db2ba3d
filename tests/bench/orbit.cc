#include "tests/bench/orbit.h"

#include <scenecast/decoder.h>

#include "tests/bench/boxes.h"
#include "tests/bench/exact_peers.h"
#include "tests/bench/figures.h"
#include "tests/bench/orbiter.h"
#include "tests/bench/studio_orbit.h"
#include "tests/support/heavy_models.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

using Json = nlohmann::ordered_json;

constexpr int kRounds = 3;
// Of each round, which are not timed.
constexpr int kLeadFrames = 3;

struct Subject {
  std::string name;
  Orbit orbit;
  std::function<std::string()> glb;
  std::vector<glm::dvec3> places = {{0, 0, 0}};
};

std::vector<Subject> Subjects(double size) {
  const auto building = [=] { return test::BuildingGlb(static_cast<int>(std::ceil(10 * size))); };
  std::vector<glm::dvec3> estate;
  estate.reserve(10);
  for (int i = 0; i < 10; ++i) estate.emplace_back(50 * (i % 5) - 100, 0, i < 5 ? -25 : 25);
  return {
      {"building", kRoundBuilding, building},
      {"ten_buildings", {190, 70}, building, estate},
      {"sphere", {2.6, 0.8}, [=] { return test::BumpySphereGlb(static_cast<int>(1.3e6 * size)); }},
      {"points", kRoundBuilding,
       [=] { return test::PointsGlb(test::SampleBuilding(static_cast<size_t>(5e6 * size))); }}};
}

// One H.264 view. Packets are decoded between the rounds, so that decoding slows no frame.
class OrbitingView {
 public:
  static absl::StatusOr<OrbitingView> Open(const RemoteScene& scene, const Orbit& orbit) {
    ASSIGN_OR_RETURN(View view, scene.OpenView({.shot = orbit.ShotAt(0),
                                                .stream = {.max_fps = 1000, .sharpen = false}}));
    return OrbitingView(scene, orbit, std::move(view));
  }

  // Moves until the server has built what levels of detail it wants.
  absl::Status WarmUp(const Client& client) {
    for (int calm = 0; calm < 2 * kLeadFrames;) {
      RETURN_IF_ERROR(Move().status());
      ASSIGN_OR_RETURN(const auto stats, client.Stats());
      calm = stats.at("pending_lods") == 0 ? calm + 1 : 0;
    }
    RETURN_IF_ERROR(Rest().status());
    return Decode({});
  }

  absl::Status Round(int frames) {
    std::map<uint64_t, int> compared;
    for (int i = -kLeadFrames; i < frames; ++i) {
      const Instant start = SteadyNow();
      ASSIGN_OR_RETURN(const Packet packet, Move());
      if (i < 0) continue;
      milliseconds_.push_back(MillisecondsSince(start));
      reduced_ += packet.reduced ? 1 : 0;
      if (i % 5 == 0) compared[packet.number] = step_;
    }
    ASSIGN_OR_RETURN(const double rest, Rest());
    rests_.push_back(rest);
    return Decode(compared);
  }

  double median() const { return Median(milliseconds_); }

  Json Figures() const {
    return {{"move_to_frame_ms_p50", Rounded(median())},
            {"move_to_frame_ms_mean", Rounded(Mean(milliseconds_))},
            {"share_reduced", Rounded(reduced_ / static_cast<double>(milliseconds_.size()))},
            {"worst_psnr_db", Rounded(Decibels({Percentile(errors_, 1)}))},
            {"exact_starts_after_ms", Rounded(Median(rests_))},
            {"exact_still_ms", Rounded(Median(stills_))}};
  }

 private:
  OrbitingView(RemoteScene scene, const Orbit& orbit, View view)
      : scene_(std::move(scene)), orbit_(orbit), view_(std::move(view)) {}

  absl::StatusOr<Packet> Move() {
    moved_at_ = SteadyNow();
    return MoveCamera(view_, orbit_.ShotAt(++step_),
                      [&](const Packet& packet) { packets_.push_back(packet); });
  }

  // Returns the milliseconds from the last move to the start of the exact frame.
  absl::StatusOr<double> Rest() {
    if (!packets_.back().reduced) return 0;
    ASSIGN_OR_RETURN(const Packet exact, view_.Next());
    packets_.push_back(exact);
    if (exact.reduced) return absl::InternalError("a view came to rest on a reduced frame");
    return MillisecondsSince(moved_at_) -
           Seconds(exact.render_time + exact.encode_time).count() * 1000;
  }

  // `compared` has the steps of those that are set against a still, by their numbers.
  absl::Status Decode(const std::map<uint64_t, int>& compared) {
    for (Packet& packet : std::exchange(packets_, {})) {
      const auto step = compared.find(packet.number);
      ASSIGN_OR_RETURN(const Frame frame, decoder_.Decode(std::move(packet)));
      if (step == compared.end()) continue;
      const Instant start = SteadyNow();
      ASSIGN_OR_RETURN(const Still still,
                       scene_.Render({.shot = orbit_.ShotAt(step->second), .codec = Codec::kRaw}));
      stills_.push_back(MillisecondsSince(start));
      errors_.push_back(
          MeanSquaredError(frame.ToImage().rgba, {still.data.begin(), still.data.end()}));
    }
    return absl::OkStatus();
  }

  RemoteScene scene_;
  Orbit orbit_;
  View view_;
  Decoder decoder_;
  int step_ = 0;
  Instant moved_at_;
  std::vector<Packet> packets_;
  std::vector<double> milliseconds_, errors_, rests_, stills_;
  double reduced_ = 0;
};

absl::StatusOr<Json> MeasureSubject(const Client& client, const RemoteScene& boxes,
                                    const Subject& subject, int frames) {
  const std::string glb = subject.glb();
  const Instant start = SteadyNow();
  ASSIGN_OR_RETURN(const RemoteScene scene,
                   CreateWithModel(client, subject.name, glb, subject.places));
  ASSIGN_OR_RETURN(OrbitingView heavy, OrbitingView::Open(scene, subject.orbit));
  RETURN_IF_ERROR(heavy.WarmUp(client));
  const double ready_seconds = MillisecondsSince(start) / 1000;
  ASSIGN_OR_RETURN(OrbitingView light, OrbitingView::Open(boxes, kRoundBoxes));
  RETURN_IF_ERROR(light.WarmUp(client));
  // In turn, so that a noisy machine slows both alike.
  for (int round = 0; round < kRounds; ++round) {
    RETURN_IF_ERROR(light.Round((frames + kRounds - 1) / kRounds));
    RETURN_IF_ERROR(heavy.Round((frames + kRounds - 1) / kRounds));
  }
  Json figures = heavy.Figures();
  figures["ready_seconds"] = Rounded(ready_seconds);
  figures["boxes"] = light.Figures();
  figures["over_boxes"] = Rounded(heavy.median() / light.median());
  RETURN_IF_ERROR(client.DeleteScene(subject.name));
  return figures;
}

}  // namespace

absl::StatusOr<Json> MeasureOrbit(const OrbitOptions& options) {
  ASSIGN_OR_RETURN(const test::TestServer server, test::StartProcess({"--device", options.device}));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = server.address(),
                                                         .timeout = std::chrono::minutes(5)}));
  ASSIGN_OR_RETURN(const RemoteScene boxes, CreateBoxes(client));
  const auto wanted = [&](const std::string& name) {
    return name.find(options.only) != std::string::npos;
  };
  Json figures = {{"device", client.info().device}};
  for (const Subject& subject : Subjects(options.size)) {
    if (!wanted(subject.name)) continue;
    ASSIGN_OR_RETURN(figures[subject.name], MeasureSubject(client, boxes, subject, options.frames));
  }
  if (wanted("studio")) {
    ASSIGN_OR_RETURN(figures["studio"], MeasureStudioOrbit(client, options.frames));
  }
  if (wanted("still")) {
    ASSIGN_OR_RETURN(figures["still"], CompareWithMujoco(boxes, options.frames));
  }
  if (wanted("exact_cloud")) {
    ASSIGN_OR_RETURN(
        figures["exact_cloud"],
        CompareWithGlPoints(client, options.device, static_cast<size_t>(1e6 * options.size),
                            (options.frames + 4) / 5));
  }
  if (figures.size() == 1)
    return absl::InvalidArgumentError("no figure has " + options.only + " in its name");
  return figures;
}

}  // namespace scenecast::bench
