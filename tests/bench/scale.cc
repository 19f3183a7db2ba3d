#include "tests/bench/scale.h"

#include <list>
#include <random>

#include <fmt/core.h>

#include "server/base/telemetry/heap_bytes.h"
#include "server/render/renderer.h"
#include "tests/bench/figures.h"
#include "tests/bench/local_scene.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {
namespace {

constexpr int kEdits = 2000;
constexpr int kFrames = 5;

// A square of boxes two metres apart, all of them in view. They are nodes, or one node's instances.
class Field {
 public:
  Field(render::Renderer& renderer, int count, bool instanced)
      : renderer_(renderer),
        count_(count),
        side_(static_cast<int>(std::ceil(std::sqrt(count)))),
        instanced_(instanced) {}

  absl::Status Build() {
    const auto before = static_cast<double>(HeapBytes());
    ASSIGN_OR_RETURN(const Timing built, Apply(Content()));
    figures_["build_commit_ms"] = Rounded(built.commit);
    figures_["build_sync_ms"] = Rounded(built.sync);
    RETURN_IF_ERROR(MoveAll());
    // This waits for the uploads, whose copies then go.
    renderer_.Trim();
    // Before any frame, whose scratch memory in the driver belongs to no scene.
    figures_["bytes_each"] = std::llround((static_cast<double>(HeapBytes()) - before) / count_);
    return absl::OkStatus();
  }

  absl::Status MoveOne(std::mt19937& random) {
    const int which = static_cast<int>(random() % count_);
    // Anywhere in the field, so it nearly always lands in another chunk.
    const glm::vec3 to = PlaceOf(static_cast<int>(random() % count_)) +
                         glm::vec3(0, static_cast<float>(random() % 1000 + 1) / 1000, 0);
    Edit edit;
    if (instanced_) {
      edit.WriteInstances("boxes",
                          {.first = static_cast<uint32_t>(which), .positions = {to.x, to.y, to.z}});
    } else {
      edit.UpdateNode(IdOf(which), {.position = glm::dvec3(to)});
    }
    const uint64_t before = renderer_.stats().uploaded_bytes;
    ASSIGN_OR_RETURN(const Timing timing, Apply(edit));
    commits_.push_back(timing.commit);
    syncs_.push_back(timing.sync);
    totals_.push_back(timing.commit + timing.sync);
    uploads_.push_back(static_cast<double>(renderer_.stats().uploaded_bytes - before));
    return absl::OkStatus();
  }

  // The nodes by one packed operation, or the instances by their node.
  absl::Status MoveAll() {
    Poses poses;
    for (int i = 0; i < (instanced_ ? 1 : count_); ++i) {
      poses.ids.push_back(instanced_ ? "boxes" : IdOf(i));
      const glm::dvec3 to = instanced_ ? glm::vec3(0) : PlaceOf(i);
      poses.positions.insert(poses.positions.end(), {to.x, -0.5, to.z});
    }
    ASSIGN_OR_RETURN(const Timing timing, Apply(Edit().MoveNodes(poses)));
    figures_["move_all_commit_ms"] = Rounded(timing.commit);
    figures_["move_all_sync_ms"] = Rounded(timing.sync);
    return absl::OkStatus();
  }

  absl::StatusOr<double> Render() {
    const Instant start = SteadyNow();
    RETURN_IF_ERROR(renderer_.Render(local_.feed(), local_.shot()).status());
    figures_["draws"] = renderer_.stats().draws;
    return MillisecondsSince(start);
  }

  absl::Status TimeFrames() {
    // The first also uploads the list of what to draw.
    RETURN_IF_ERROR(Render().status());
    std::vector<double> frames(kFrames);
    for (double& frame : frames) {
      ASSIGN_OR_RETURN(frame, Render());
    }
    figures_["render_ms"] = Rounded(Median(frames));
    return absl::OkStatus();
  }

  double edit_milliseconds() const { return Median(totals_); }
  std::string name() const {
    return fmt::format("{}_{}", instanced_ ? "instances" : "nodes", count_);
  }

  nlohmann::ordered_json Figures() {
    figures_["move_one_commit_us"] = Rounded(1000 * Median(commits_));
    figures_["move_one_sync_us"] = Rounded(1000 * Median(syncs_));
    figures_["move_one_upload_bytes"] = std::llround(Median(uploads_));
    return figures_;
  }

  // The renderer must let go of the scene before its services go.
  ~Field() {
    local_.scene()->Close(absl::CancelledError()).IgnoreError();
    renderer_.Trim();
  }

 private:
  struct Timing {
    double commit = 0;
    double sync = 0;
  };

  static std::string IdOf(int index) { return fmt::format("box{}", index); }
  glm::vec3 PlaceOf(int index) const {
    return {index % side_ * 2 - side_, 0, index / side_ * 2 - side_};
  }

  Edit Content() const {
    Edit edit;
    edit.SetMaterial("paint", {.roughness = 0.6});
    edit.SetNode("camera", {.position = {0, 2 * side_, 2 * side_},
                            .look_at = {0, 0, 0},
                            .camera = Camera{.far = 10 * side_}});
    Instances instances;
    for (int i = 0; i < count_; ++i) {
      const glm::vec3 at = PlaceOf(i);
      if (instanced_) {
        instances.positions.insert(instances.positions.end(), {at.x, at.y, at.z});
      } else {
        edit.SetNode(IdOf(i), {.position = glm::dvec3(at), .mesh = Mesh{Box{}, "paint"}});
      }
    }
    if (instanced_) edit.SetNode("boxes", {.mesh = Mesh{Box{}, "paint"}, .instances = instances});
    return edit;
  }

  absl::StatusOr<Timing> Apply(const Edit& edit) {
    const v1::CommitRequest request = local_.Stamp(edit);
    Timing timing;
    Instant start = SteadyNow();
    RETURN_IF_ERROR(local_.Commit(request));
    timing.commit = MillisecondsSince(start);
    start = SteadyNow();
    renderer_.UploadItems(renderer_.Synchronize(local_.feed(), local_.shot()));
    timing.sync = MillisecondsSince(start);
    return timing;
  }

  render::Renderer& renderer_;
  const int count_{};
  const int side_{};
  const bool instanced_{};
  LocalScene local_;
  nlohmann::ordered_json figures_;
  std::vector<double> commits_;
  std::vector<double> syncs_;
  std::vector<double> totals_;
  std::vector<double> uploads_;
};

}  // namespace

absl::StatusOr<nlohmann::ordered_json> MeasureScale(const ScaleOptions& options) {
  ASSIGN_OR_RETURN(const auto renderer, render::Renderer::Create({options.device}));
  // It pays for the shaders and the render target, which belong to no one scene.
  Field warm_up(*renderer, 1000, false);
  RETURN_IF_ERROR(warm_up.Build());
  RETURN_IF_ERROR(warm_up.Render().status());

  std::list<Field> fields;
  const Field& smallest = fields.emplace_back(*renderer, options.nodes / 100, false);
  fields.emplace_back(*renderer, options.nodes / 10, false);
  const Field& largest = fields.emplace_back(*renderer, options.nodes, false);
  fields.emplace_back(*renderer, options.nodes * 10, true);
  for (Field& field : fields) RETURN_IF_ERROR(field.Build());
  // In turn, so that a noisy machine slows them alike.
  std::mt19937 random(1);
  for (int i = 0; i < kEdits; ++i) {
    for (Field& field : fields) RETURN_IF_ERROR(field.MoveOne(random));
  }

  nlohmann::ordered_json figures = {
      {"device", renderer->device().name},
      {"move_one_largest_over_smallest",
       Rounded(largest.edit_milliseconds() / smallest.edit_milliseconds())}};
  for (Field& field : fields) {
    RETURN_IF_ERROR(field.TimeFrames());

    figures[field.name()] = field.Figures();
  }
  return figures;
}

}  // namespace scenecast::bench
