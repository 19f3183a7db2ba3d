// The picture of a busy scene after a restart.

#include "tests/support/busy_scene.h"
#include "tests/support/restartable_server.h"

namespace scenecast::test {
namespace {

using ServerLiveState = RestartableServerTest;

TEST_F(ServerLiveState, ThePictureIsTheSameToTheBitAfterAStopOrAKill) {
  const RemoteScene scene = Enter();
  const auto picture = [&](const Edit& edit) {
    return Must(scene.Render({.shot = {200, 200}, .edit = edit})).data;
  };
  ASSERT_OK(scene.Commit(BusyScene()));
  std::string earlier = picture(BusyStart());
  for (const int signal : {SIGKILL, SIGTERM, SIGKILL}) {
    const std::string before = picture(Edit().Step(0.3));
    EXPECT_FALSE(before == std::exchange(earlier, before));
    Restart(signal);
    EXPECT_TRUE(picture(Edit().SetNode("mark", {})) == before) << signal;
  }
}

}  // namespace
}  // namespace scenecast::test
