// Which servers are alive, and which scenes each of them holds. Times are the database's.
#pragma once

#include <optional>
#include <set>

#include "server/store/postgres/database.h"
#include "server/store/store.h"

namespace scenecast::store {

struct Member {
  // As Database::server.
  std::string id;
  std::string address;
};

// Thread-safe. The errors are those of Store.
class Leases {
 public:
  Leases(Database& database, Seconds length) : database_(database), length_(length) {}

  const std::string& self() const { return database_.server(); }
  Seconds length() const { return length_; }

  struct Renewal {
    // It changes when the lease was ended, and with it all its tenures.
    int64_t term = 0;
    // As in Store::Lineage.
    std::string lineage;
    std::vector<Member> others;
    // Until the first of their leases is due. It may have passed.
    Seconds next_due = Seconds::max();
  };
  // `address` is where the other servers reach this one.
  absl::StatusOr<Renewal> Renew(const std::string& address);
  // Ends the leases that are due. It ends none until the database has been up for a whole lease.
  absl::Status Reap();
  // Ends this server's.
  absl::Status Leave();

  struct Place {
    int64_t scene = 0;
    bool ephemeral = false;
    // Or else the server that it was left to. With no ID if there is neither.
    Member owner;
  };
  absl::StatusOr<std::optional<Place>> Locate(const std::string& name);
  // With a higher fence. SCENE_MOVED if it is gone, or another server holds it.
  absl::StatusOr<WriteLease> Claim(int64_t scene);
  // Takes a name for a scene that is not stored. It is freed with the lease, or by Release.
  absl::StatusOr<WriteLease> Reserve(const std::string& name);
  // The scene was last used `idle` ago. It does nothing to a lease that has ended. With `heir`,
  // Locate names that server until one claims the scene, or its lease ends.
  absl::Status Release(WriteLease write_lease, Seconds idle, const std::string& next_owner = "");

  // What a list says of a scene, so that it need not be loaded.
  struct Summary {
    WriteLease write_lease;
    std::string bytes;
    // With no owner it is deleted after this long, unless that is 0.
    double expire_after_seconds = 0;
  };
  absl::Status Describe(std::vector<Summary> summaries);
  struct Listed {
    std::string name;
    std::string summary;
    std::string owner_address;
  };
  // In order of name.
  absl::StatusOr<std::vector<Listed>> List(const std::string& after, int64_t most);
  // No client can use a scene while the database is away. So once that has been back for `back`, a
  // scene expires only if its clients have had its own time to return, or a minute if that is less.
  static bool MayExpire(Seconds expire_after, Seconds back);
  absl::Status DeleteExpired(Seconds back);

 private:
  absl::StatusOr<WriteLease> TenureFrom(Statement statement);

  Database& database_;

  const Seconds length_;
};

}  // namespace scenecast::store
