// Which worker gets a job, and which are paused or killed, with no process behind them.

#include "server/scheduler/placement.h"

#include "server/scheduler/supervision.h"
#include "tests/support/local_scene.h"

namespace scenecast::test {
namespace {

using scheduler::JobRef;
using scheduler::Worker;

class Scheduling : public LocalSceneTest {
 protected:
  Worker& AddWorker(const std::string& kind = "card") {
    Worker& worker = workers.emplace_back();
    worker.device.set_name(kind);
    worker.device.set_number(static_cast<int>(workers.size()));
    worker.ready = true;
    return worker;
  }

  JobRef JobOf(const std::string& name, bool is_view, const std::string& client = "",
               uint64_t pixels = 100) {
    scheduler::SceneRef& scene = scenes[name];
    if (scene == nullptr) scene = std::make_shared<scene::Scene>(name, 0, services);
    const std::shared_ptr<scheduler::JobGroupState> group(
        new scheduler::JobGroupState{scene, is_view, "card", {client}});
    return std::make_shared<scheduler::Job>(scheduler::Job{group, {pixels}});
  }

  // It is on the worker, with nothing to draw.
  JobRef ViewOn(Worker& worker, const std::string& name, double frame_seconds = 0.005,
                const std::string& client = "") {
    JobRef job = JobOf(name, true, client);
    job->group->worker = &worker;
    job->group->last_frame = Seconds(frame_seconds);
    worker.views.push_back(job->group);
    worker.copies[job->group->scene].load_time = Seconds(0);
    return job;
  }

  void Run(const JobRef& job, Worker& worker, double seconds_ago) {
    job->start = After(now, -seconds_ago);
    worker.jobs.push_back(job);
    worker.copies.try_emplace(job->group->scene, Worker::Copy{now, Seconds(0)});
  }

  scheduler::Placement Place(const JobRef& job) {
    return scheduler::Place(*job, workers, room, now);
  }
  std::optional<scheduler::KillDecision> Judge(const Worker& worker, bool awaited = false) const {
    return scheduler::Judge(
        worker, limits, [&](const auto&) { return awaited; }, now);
  }

  std::map<std::string, scheduler::SceneRef> scenes;
  scheduler::Workers workers;
  scheduler::PoolRoom room{true, 8, 2};
};

TEST_F(Scheduling, AViewedSceneHasItsWorkerToItselfWhileThereAreEnough) {
  Worker& viewed = AddWorker();
  ViewOn(viewed, "a");
  EXPECT_EQ(Place(JobOf("a", true)).worker, &viewed);
  EXPECT_EQ(Place(JobOf("a", false)).worker, &viewed);
  for (const JobRef& other :
       {JobOf("b", true), JobOf("b", false), JobOf("a", false, "", uint64_t{8192} * 8192)})
    EXPECT_TRUE(Place(other).needs_new_worker);
  room.can_grow = false;
  EXPECT_EQ(Place(JobOf("b", true)).worker, &viewed);
}

TEST_F(Scheduling, ASceneStaysOnItsKindOfDevice) {
  AddWorker("another card");
  EXPECT_TRUE(Place(JobOf("a", true)).needs_new_worker);
  const Worker& fitting = AddWorker();
  EXPECT_EQ(Place(JobOf("a", true)).worker, &fitting);
}

TEST_F(Scheduling, AViewThatIsHeldUpMovesOnceItHasWaitedAsLongAsThatTakes) {
  Worker& shared = AddWorker();
  const Worker& spare = AddWorker();
  const JobRef light = ViewOn(shared, "a");
  Run(ViewOn(shared, "b"), shared, 0.05);
  EXPECT_EQ(Place(light).worker, nullptr);
  Wait(0.1);
  EXPECT_EQ(Place(light).worker, &spare);
  shared.copies[scenes["a"]].load_time = Seconds(4);
  EXPECT_EQ(Place(light).worker, nullptr);
}

TEST_F(Scheduling, AViewLeavesAHeavyViewOfItsOwnSceneButNotOneThatMetASurprise) {
  Worker& shared = AddWorker();
  const Worker& spare = AddWorker();
  const JobRef light = ViewOn(shared, "a");
  const JobRef other = ViewOn(shared, "a");
  Run(other, shared, 2);
  EXPECT_EQ(Place(light).worker, nullptr);
  other->group->last_frame = Seconds(3);
  EXPECT_EQ(Place(light).worker, &spare);
}

TEST_F(Scheduling, AHeavyViewRestsWhileALightOneIsBusy) {
  Worker& shared = AddWorker();
  const JobRef heavy = ViewOn(shared, "a", 0.08);
  heavy->group->last_end = now;
  EXPECT_EQ(Place(heavy).worker, &shared);
  ViewOn(shared, "a")->group->last_end = now;
  EXPECT_EQ(Place(heavy).worker, nullptr);
  Wait(0.09);
  EXPECT_EQ(Place(heavy).worker, &shared);
}

TEST_F(Scheduling, OneClientCannotTakeUpEveryWorker) {
  room.workers_per_client = 2;
  for (const char* name : {"a", "b"}) Run(JobOf(name, false, "greedy"), AddWorker(), 30);
  const Worker& spare = AddWorker();
  EXPECT_EQ(Place(JobOf("c", false, "greedy")).worker, nullptr);
  EXPECT_EQ(Place(JobOf("c", false, "modest")).worker, &spare);
}

TEST_F(Scheduling, StillsWaitForOneAnotherAndLeaveAWorkerToViews) {
  room = {.workers_per_client = 2, .most_workers = 3};
  for (const char* name : {"a", "b"}) Run(JobOf(name, false, name), AddWorker(), 30);
  Worker& last = AddWorker();
  EXPECT_EQ(Place(JobOf("c", false, "c")).worker, nullptr);
  EXPECT_EQ(Place(JobOf("viewed", true, "a")).worker, &last);
  ViewOn(last, "viewed", 0.005, "a");
  for (const char* client : {"a", "c"}) EXPECT_EQ(Place(JobOf("c", false, client)).worker, nullptr);
}

TEST_F(Scheduling, AHungEncoderIsFoundThoughItsWorkerIsBusy) {
  Worker& worker = AddWorker();
  const JobRef frame = ViewOn(worker, "a");
  Run(frame, worker, 30);
  EXPECT_FALSE(Judge(worker)) << "a picture may take that long";
  frame->drawn = true;
  frame->group->last_end = After(now, -1);
  EXPECT_FALSE(Judge(worker));
  Wait(25);
  EXPECT_THAT(Judge(worker).value().cause.message(), testing::HasSubstr("encoder"));
}

TEST_F(Scheduling, EachClientHasOneLongJobRunningWhileAnotherNeedsTheMachine) {
  Worker& older = AddWorker();
  Run(JobOf("a", false, "greedy"), older, 9);
  Run(JobOf("b", false, "greedy"), AddWorker(), 3);
  EXPECT_THAT(scheduler::ChoosePaused(workers, now), testing::IsEmpty());
  Run(JobOf("c", false, "modest"), AddWorker(), 20);
  EXPECT_THAT(scheduler::ChoosePaused(workers, now), testing::ElementsAre(&older));
}

TEST_F(Scheduling, ACancelledJobEndsItsWorkerUnlessThatWouldCostMore) {
  Worker& worker = AddWorker();
  const JobRef job = JobOf("a", false);
  Run(job, worker, 2);
  EXPECT_FALSE(Judge(worker));
  job->group->closed_at = now;
  EXPECT_FALSE(Judge(worker));
  Wait(0.6);
  EXPECT_TRUE(Judge(worker));
  worker.copies[scenes["a"]].load_time.reset();
  EXPECT_FALSE(Judge(worker, /*awaited=*/true)) << "the retry needs what it is loading";
  ViewOn(worker, "a");
  worker.copies[scenes["a"]].load_time = Seconds(10);
  EXPECT_FALSE(Judge(worker));
}

}  // namespace
}  // namespace scenecast::test
