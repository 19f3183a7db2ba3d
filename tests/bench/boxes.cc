#include "tests/bench/boxes.h"

#include "tests/bench/figures.h"
#include "tests/bench/orbiter.h"
#include "wire/status/status_macros.h"

namespace scenecast::bench {

Edit MoveOf(int step) {
  return Edit().UpdateNode("box55",
                           {.position = {2 * std::sin(step * 0.2), 1.5, 2 * std::cos(step * 0.2)}});
}

absl::StatusOr<ServedBoxes> ServedBoxes::Start(const std::string& device, bool full_redraw) {
  std::vector<std::string> flags = {"--device", device};
  if (full_redraw) flags.emplace_back("--full-redraw");
  ASSIGN_OR_RETURN(test::TestServer server, test::StartProcess(flags));
  ASSIGN_OR_RETURN(const Client client, Client::Connect({.address = server.address()}));
  ASSIGN_OR_RETURN(const RemoteScene scene, CreateBoxes(client));
  // A sharpened frame could run during the baseline and slow it, and a frame rate would hold back
  // edits that follow one another closely.
  ASSIGN_OR_RETURN(View view,
                   scene.OpenView({.shot = {kFrameSize.width, kFrameSize.height},
                                   .stream = {.max_fps = 1000, .sharpen = false, .exact = true}}));
  return ServedBoxes{std::move(server), client, scene, Player(std::move(view))};
}

absl::StatusOr<ServedBoxes::Shown> ServedBoxes::Show(const Edit& edit) {
  const Instant start = SteadyNow();
  ASSIGN_OR_RETURN(const CommitResponse committed, scene.Commit(edit));
  const double commit_ms = MillisecondsSince(start);
  ASSIGN_OR_RETURN(Frame frame, player.WaitFor(committed.position));
  return Shown{std::move(frame), commit_ms, MillisecondsSince(start)};
}

absl::Status BareBoxes::Start(const std::string& device) {
  ASSIGN_OR_RETURN(renderer_, render::Renderer::Create({device}));
  ASSIGN_OR_RETURN(const SceneFile file, SceneFile::Parse(kBoxesJson, "boxes.json"));
  return Commit(Edit().SetScene(file.scene()));
}

absl::StatusOr<image::Bitmap> BareBoxes::Render() {
  ASSIGN_OR_RETURN(const auto picture, renderer_->Render(scene_.feed(), scene_.shot()));
  return picture->color;
}

double MeanSquaredError(const std::vector<uint8_t>& a, const std::vector<uint8_t>& b) {
  int64_t sum = 0;
  for (size_t i = 0; i < a.size(); ++i) sum += i % 4 == 3 ? 0 : (a[i] - b[i]) * (a[i] - b[i]);
  return static_cast<double>(sum) / (static_cast<double>(a.size()) * 3 / 4);
}

}  // namespace scenecast::bench
