// Following a scene's edits. Both kinds go on by themselves after a broken connection.
#pragma once

#include <memory>

#include <absl/status/statusor.h>
#include <scenecast/types.h>
#include <scenecast/view.h>

namespace scenecast {

struct Snapshot {
  Position position;
  Scene scene;
};

// As in watch.proto's WatchRequest.
struct WatchOptions {
  NodeFilter filter{};
  std::optional<double> max_rate{};
  // Not for a mirror.
  Position resume_from{};
  std::string resume_key{};
};

// Use it from one thread at a time.
class Watch {
 public:
  class Stream;
  explicit Watch(std::unique_ptr<Stream> stream);
  Watch(Watch&& other) noexcept;
  Watch& operator=(Watch&& other) noexcept;
  ~Watch();

  // A whole event. After DEADLINE_EXCEEDED it can be called again. A reader that falls far behind
  // gets a snapshot.
  absl::StatusOr<WatchEvent> Next(Timeout timeout = {});

 private:
  std::unique_ptr<Stream> stream_;
};

// A copy of a scene, which a thread of its own keeps in step. Thread-safe. It never has half a
// commit.
class Mirror {
 public:
  class Stream;
  explicit Mirror(std::unique_ptr<Stream> stream);
  Mirror(Mirror&& other) noexcept;
  Mirror& operator=(Mirror&& other) noexcept;
  ~Mirror();

  Snapshot Read() const;
  std::optional<Node> FindNode(const std::string& id) const;
  // Its tick is that of the last edit.
  Position position() const;

  // Returns once it has that revision of that epoch.
  absl::Status WaitFor(const Position& position, Timeout timeout = {}) const;
  // OK until it stops following, and then why it did.
  absl::Status status() const;

 private:
  std::unique_ptr<Stream> stream_;
};

}  // namespace scenecast
