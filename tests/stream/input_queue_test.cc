// A view's picks and inputs keep their order, and hold up nothing else.

#include "server/stream/input_queue.h"

#include <future>

#include <gmock/gmock.h>

namespace scenecast::test {
namespace {

TEST(ConcurrencyOfInputs, OneThatWaitsHoldsUpOnlyThoseBehindIt) {
  std::vector<std::string> done;
  std::promise<void> answer;
  const std::future<void> answered = answer.get_future();
  {
    stream::InputQueue queue;
    queue.Post([&] {
      answered.wait();
      done.emplace_back("pick");
    });
    queue.Post([&] { done.emplace_back("move"); });
    done.emplace_back("acknowledgement");
    answer.set_value();
  }
  EXPECT_THAT(done, testing::ElementsAre("acknowledgement", "pick", "move"));
}

}  // namespace
}  // namespace scenecast::test
