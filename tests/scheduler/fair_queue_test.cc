// Whose job goes next.

#include "server/scheduler/fair_queue.h"

#include <gtest/gtest.h>

namespace scenecast::test {
namespace {

struct Asker {
  scheduler::Share share;
  double seconds_a_job = 0;
  double served = 0;
};

// One job runs at a time for a minute, and each asks again at once.
void Serve(std::vector<Asker>& askers) {
  scheduler::FairQueue<Asker*> queue;
  for (Asker& asker : askers) queue.Push(asker.share, &asker);
  for (double now = 0; now < 60;) {
    Asker* next = nullptr;
    queue.Offer([&](Asker* asker) { return next == nullptr && (next = asker) != nullptr; });
    queue.Charge(next->share, Seconds(next->seconds_a_job));
    next->served += next->seconds_a_job;
    now += next->seconds_a_job;
    queue.Push(next->share, next);
  }
}

TEST(FairQueue, TimeIsSharedAmongClientsAndThenAmongTheirViews) {
  std::vector<Asker> askers = {
      {{"many"}, 0.01}, {{"many"}, 0.05}, {{"many"}, 0.2}, {{"one"}, 0.02}};
  Serve(askers);
  for (const size_t i : {0, 1, 2}) EXPECT_NEAR(askers[i].served, 10, 0.5) << i;
  EXPECT_NEAR(askers[3].served, 30, 0.5);
}

TEST(FairQueue, TimeThatWasNotAskedForIsNotSavedUp) {
  scheduler::FairQueue<char> queue;
  scheduler::Share early{"early"};
  scheduler::Share late{"late"};
  std::string order;
  queue.Charge(early, Seconds(100));
  queue.Push(early, 'e');
  queue.Offer([](char) { return true; });
  queue.Push(late, 'l');
  queue.Charge(late, Seconds(1));
  queue.Push(early, 'e');
  queue.Offer([&](char job) { return !(order += job).empty(); });
  EXPECT_EQ(order, "el");
}

}  // namespace
}  // namespace scenecast::test
