// The unit tests. A RenderPool starts its own program as its workers, so this can be one too.

#include <gmock/gmock.h>

#include "server/ipc/channel.h"
#include "server/worker/worker.h"

// NOLINTNEXTLINE(bugprone-exception-escape): a worker that throws is to end.
int main(int argc, char** argv) {
  if (argc == 2 && std::string_view(argv[1]) == scenecast::ipc::kWorkerFlag)
    scenecast::worker::RunWorker();
  testing::InitGoogleMock(&argc, argv);
  return RUN_ALL_TESTS();
}
