// Being in a scene with others.
#pragma once

#include <memory>

#include <absl/status/statusor.h>
#include <scenecast/types.h>
#include <scenecast/view.h>

namespace scenecast {

// While it lasts, the client keeps its nodes, locks and undo however idle it is. If the program or
// its network dies, they go within seconds. Thread-safe.
class Presence {
 public:
  class Stream;
  explicit Presence(std::unique_ptr<Stream> stream);
  Presence(Presence&& other) noexcept;
  Presence& operator=(Presence&& other) noexcept;
  ~Presence();

  // This client's number, as in Member, Claim and WatchEvent.
  uint64_t client() const;
  // Neither waits for the server.
  void SetCamera(const FreeCamera& camera);
  void SetAwareness(const Awareness& awareness);

  Roster roster() const;
  // Waits for one that is newer than the last that this returned.
  absl::StatusOr<Roster> Next(Timeout timeout = {});

 private:
  std::unique_ptr<Stream> stream_;
};

}  // namespace scenecast
