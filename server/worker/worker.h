// A render worker: a child of the server that keeps copies of scenes, draws them and encodes the
// pictures. It holds nothing that cannot be made again, so it may be killed at any time.
#pragma once

namespace scenecast::worker {

// For a program that was started with ipc::kWorkerFlag. It ends the process when the server does.
[[noreturn]] void RunWorker();

}  // namespace scenecast::worker
