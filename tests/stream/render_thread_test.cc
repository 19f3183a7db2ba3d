#include "server/stream/render_thread.h"

#include <future>

#include "server/render/failed_renderer.h"
#include "server/render/filament/shader_package.h"
#include "server/stream/view.h"
#include "tests/support/eventually.h"
#include "tests/support/local_scene.h"
#include "wire/errors.h"

namespace scenecast::test {
namespace {

// What the test makes of the device, across all its renderers.
struct FakeDevice {
  std::atomic<int> submitted = 0;
  // Pictures are ready up to this one, counted from 1.
  std::atomic<int> drawn = INT_MAX;
  // How many of the next pictures fail.
  std::atomic<int> failures = 0;
  std::atomic<bool> gone = false;
  std::function<void()> on_ready;
};

class FakePicture final : public render::PendingPicture {
 public:
  FakePicture(FakeDevice& device, absl::Status& status, render::Picture picture)
      : device_(device),
        status_(status),
        picture_(std::make_shared<render::Picture>(std::move(picture))) {}

  std::shared_ptr<const render::Picture> picture() const override { return picture_; }
  bool ready() const override { return number_ <= device_.drawn; }
  absl::Status Finish() override {
    if (device_.failures-- > 0) status_ = wire::Error(v1::REASON_RENDER_FAILED, "it was reset");
    return status_;
  }
  Seconds time() const override { return Seconds(0.001); }

 private:
  FakeDevice& device_;
  absl::Status& status_;
  const std::shared_ptr<render::Picture> picture_;
  const int number_ = ++device_.submitted;
};

class FakeRenderer final : public render::FailedRenderer {
 public:
  explicit FakeRenderer(FakeDevice& device)
      : FailedRenderer(absl::UnimplementedError("it only draws")), device_(device) {}

  absl::Status status() override { return status_; }
  absl::StatusOr<render::PendingRef> Submit(const SceneRef& scene, const ShotRef& shot,
                                            const render::RenderOptions& /*options*/) override {
    return std::make_shared<FakePicture>(
        device_, status_,
        render::Picture{.position = scene->position(),
                        .viewpoints = {{}},
                        .color = {shot->size, std::vector<uint8_t>(shot->size.pixels() * 4)}});
  }

 private:
  FakeDevice& device_;
  absl::Status status_;
};

class RenderThreadTest : public LocalSceneTest {
 protected:
  absl::StatusOr<std::shared_ptr<const render::Picture>> Draw() {
    return thread->Draw(
        "test", [&](render::Renderer& renderer) { return renderer.Submit(subject, shot, {}); });
  }

  // The first event after it has opened.
  v1::ViewEvent Watch() {
    stream::ViewServices shared(*thread, timings, encode::EncoderList({}));
    v1::OpenView request;
    *request.mutable_shot() = shot->authored;
    request.mutable_stream()->add_codecs(v1::CODEC_RAW);
    std::promise<v1::ViewEvent> first;
    const auto send = [&](const v1::ViewEvent& event) {
      if (!event.has_opened()) first.set_value(event);
      return true;
    };
    const auto view = Must(stream::View::Open(
        subject, request, shared, {send, [] {}, [](const v1::Shot&) { return absl::OkStatus(); }}));
    return first.get_future().get();
  }

  FakeDevice device;
  telemetry::Timings timings;
  const std::shared_ptr<const scene::Shot> shot = Compile({8, 8});
  const std::unique_ptr<stream::RenderThread> thread = Must(stream::RenderThread::Start(
      [this](std::function<void()> on_ready) -> absl::StatusOr<std::unique_ptr<render::Renderer>> {
        if (device.gone) return absl::UnavailableError("there is no device");
        device.on_ready = std::move(on_ready);
        return std::make_unique<FakeRenderer>(device);
      },
      timings));
};

TEST_F(RenderThreadTest, StartsOnePictureWhileItWaitsForAnotherButNoMore) {
  device.drawn = 0;
  std::vector<std::future<bool>> callers(3);
  for (auto& caller : callers) caller = std::async(std::launch::async, [&] { return Draw().ok(); });
  EXPECT_TRUE(Eventually([&] { return device.submitted == 2; }));
  EXPECT_EQ(callers[0].wait_for(std::chrono::milliseconds(50)), std::future_status::timeout);
  EXPECT_EQ(device.submitted, 2);
  EXPECT_EQ(thread->StuckSince(SteadyNow()), "test");
  device.drawn = INT_MAX;
  device.on_ready();
  for (auto& caller : callers) EXPECT_TRUE(caller.get());
}

TEST_F(RenderThreadTest, AFailedStillIsDrawnOnceMoreByANewRendererAndIsThenAnError) {
  device.failures = 1;
  EXPECT_NE(Must(Draw()), nullptr);
  EXPECT_EQ(thread->restarts(), 1);
  device.failures = 2;
  EXPECT_FAILS(Draw(), "RENDER_FAILED", "reset");
  EXPECT_NE(Must(Draw()), nullptr);
  EXPECT_EQ(thread->restarts(), 3);
}

TEST_F(RenderThreadTest, GivesErrorsWhileTheDeviceIsGoneAndDrawsWhenItIsBack) {
  device.failures = 1;
  device.gone = true;
  for (int i = 0; i < 2; ++i) EXPECT_FAILS(Draw(), "RENDER_FAILED", "reset");
  device.gone = false;
  EXPECT_NE(Must(Draw()), nullptr);
}

TEST_F(RenderThreadTest, AViewNeverSendsAFailedFrame) {
  device.failures = 1;
  EXPECT_TRUE(Watch().has_frame());
  EXPECT_EQ(device.submitted, 2);
  device.failures = 2;
  EXPECT_EQ(Watch().ended().reason(), v1::REASON_RENDER_FAILED);
}

TEST(ShaderPackage, ALineThatIsNotThereIsAnError) {
  std::string package = Must(render::TailoredPackage("sky_0", 0, nullptr));
  EXPECT_THAT(std::string(render::ReplaceLine("float absent", "", package).message()),
              testing::HasSubstr("no line that starts with float absent"));
}

}  // namespace
}  // namespace scenecast::test
