// A PostgreSQL of one's own, from Debian's package, on a private port.
#pragma once

#include "tests/support/programs.h"
#include "tests/support/reserved_port.h"
#include "tests/support/samples.h"

namespace scenecast::test {

// It dies with the thread that last started it.
class Postgres {
 public:
  static constexpr char kPassword[] = "hunter2secret";

  // NOT_FOUND if it is not installed.
  static absl::StatusOr<std::unique_ptr<Postgres>> Create();
  Postgres() = default;
  Postgres(const Postgres&) = delete;
  ~Postgres() { Crash(); }

  std::string address() const { return port_.address(); }
  // For a role that owns an empty database, and is no superuser. `through` is a proxy's address.
  std::string url(const std::string& through = "") const;
  // What psql prints, with no headings or last newline.
  absl::StatusOr<std::string> Sql(const std::string& sql) const;

  // With no checkpoint, so the next start recovers from its log.
  void Crash();
  absl::Status Start();
  // A standby that has all that was written so far, and gets nothing more.
  absl::Status MakeStandby() const;
  // Crashes the primary, and promotes that standby at the same address.
  absl::Status FailOver();

 private:
  Command AsOwner(const std::string& program, const std::vector<std::string>& arguments) const;

  const Scratch folder_{};
  const ReservedPort port_{};
  std::filesystem::path programs_;
  std::string data_ = "data";
  std::optional<Process> process_;
};

}  // namespace scenecast::test
