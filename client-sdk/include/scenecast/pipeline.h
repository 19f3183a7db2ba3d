// Commits that apply in order, with no wait for each answer.
#pragma once

#include <functional>
#include <memory>

#include <absl/status/statusor.h>
#include <scenecast/edit.h>

namespace scenecast {

struct SendOptions {
  // Try this commit even if an earlier one failed. Otherwise it is CANCELLED.
  bool despite_failure = false;
  // Gets the answer, on the pipeline's own thread. It must not call the pipeline.
  std::function<void(const absl::StatusOr<CommitResponse>&)> on_answer{};
};

// Use it from one thread at a time. Destroying it flushes it. After a broken connection it sends
// the unanswered commits again, and each applies once.
class Pipeline {
 public:
  class Stream;
  explicit Pipeline(std::unique_ptr<Stream> stream);
  Pipeline(Pipeline&& other) noexcept;
  Pipeline& operator=(Pipeline&& other) noexcept;
  ~Pipeline();

  // Waits only while 256 commits are unanswered. An error means that the pipeline has ended.
  absl::Status Send(const Edit& edit, SendOptions options = {});

  // Waits for every answer. Returns the first failure since the last flush, or else the last
  // answer.
  absl::StatusOr<CommitResponse> Flush();

 private:
  std::unique_ptr<Stream> stream_;
};

}  // namespace scenecast
