// Views, stills and commits at once while workers are killed, all in one program, so that
// ThreadSanitizer sees both ends.

#include <csignal>

#include <unistd.h>

#include "server/stream/still.h"
#include "server/stream/view.h"
#include "tests/support/child_processes.h"
#include "tests/support/eventually.h"
#include "tests/support/local_scene.h"

namespace scenecast::test {
namespace {

using ConcurrencyOfWorkers = LocalSceneTest;

TEST_F(ConcurrencyOfWorkers, ViewsAndStillsGoOnWhileWorkersAreKilled) {
  telemetry::Timings timings;
  const auto pool = Must(scheduler::RenderPool::Start({.limits = limits}, "x264", blobs, timings));
  stream::ViewServices shared(*pool, timings, limits);
  MemoryBudget still_memory(limits, &Limits::max_still_memory_bytes);
  Must(Commit(Edit()
                  .SetScene({.clock = ClockMode::kManual})
                  .SetNode("fire", {.effect = PlayEffect{"fire"}})));

  std::array<std::atomic<uint64_t>, 3> done{};
  std::vector<std::jthread> threads;
  for (const size_t i : {0, 1}) {
    threads.emplace_back([&, i](const std::stop_token& stop) {
      v1::OpenView request;
      *request.mutable_shot() = Compile({32, 32})->authored;
      std::atomic<uint64_t> latest = 0;
      const auto send = [&](const v1::ViewEvent& event) {
        EXPECT_FALSE(event.has_ended()) << event.DebugString();
        if (event.has_frame()) {
          EXPECT_EQ(event.frame().number(), ++latest);
        }
        return true;
      };
      const auto view = Must(stream::View::Open(
          subject, request, shared,
          {send, [](const absl::Status&) {}, [](const v1::Shot&) { return absl::OkStatus(); }}));
      while (!stop.stop_requested()) {
        view->Acknowledge(done.at(i) = latest.load());
        view->Pick({});
      }
    });
  }
  threads.emplace_back([&](const std::stop_token& stop) {
    v1::RenderRequest request;
    *request.mutable_shot() = Compile({24, 24})->authored;
    request.set_ids(true);
    for (; !stop.stop_requested(); ++done[2]) {
      Must(Commit(Edit()
                      .SetNode("box", {.position = {done[2] % 3, 0, 0}, .mesh = Mesh{Box{}}})
                      .Step(0.02)));
      EXPECT_OK(stream::RenderStill(subject, request, *pool, still_memory, {[] { return false; }},
                                    [](const auto&) { return true; }));
    }
  });

  for (int round = 0; round <= 3; ++round) {
    for (const std::atomic<uint64_t>& count : done)
      ASSERT_TRUE(
          Eventually([&, before = count.load()] { return count > before + 5 || HasFailure(); }));
    for (const int worker : round < 3 ? WorkersOf(getpid()) : std::vector<int>())
      kill(worker, SIGKILL);
  }
  threads.clear();
  EXPECT_GE(pool->stats().workers_lost, 3);
}

}  // namespace
}  // namespace scenecast::test
