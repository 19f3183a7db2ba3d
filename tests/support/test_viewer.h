// A pointer in a view of the scene "test".
#pragma once

#include <scenecast/must.h>
#include <scenecast/scenecast.h>

namespace scenecast::test {

// A viewer with a client of its own. On the stage, the pixel (50, 50) is the origin, and 10 more
// are a metre.
struct TestViewer {
  explicit TestViewer(const ClientOptions& options, uint32_t replica = 0)
      : scene(Must(Must(Client::Connect(options)).GetScene("test"))),
        view(Must(scene.OpenView(
            {.shot = {100, 100}, .stream = {.codecs = {Codec::kRaw}}, .replica = replica}))),
        frame(Must(view.Next())) {}

  void Send(PointerPhase phase, const glm::dvec2& pixel, double seconds, uint32_t id = 0) {
    Must(view.Send({PointerInput{
        .phase = phase, .id = id, .pixel = pixel, .frame = frame.number, .seconds = seconds}}));
    // Its answer comes after the input has been taken.
    view.Pick(0, {0, 0}).IgnoreError();
  }
  Touch Press(const glm::dvec2& pixel, uint32_t id = 0) {
    Send(PointerPhase::kDown, pixel, 0, id);
    return Must(view.NextTouch());
  }
  void CatchUp() {
    Must(view.WaitFor(Must(scene.Info()).position, [&](Packet packet) {
      frame = std::move(packet);
      return absl::OkStatus();
    }));
  }

  RemoteScene scene;
  View view;
  Packet frame;
};

}  // namespace scenecast::test
