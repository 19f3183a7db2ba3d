// Keeps this server's lease, and ends those of servers that have fallen silent.
#pragma once

#include <thread>

#include "server/fleet/peers.h"

namespace scenecast::fleet {

// Thread-safe. A term lasts while the lease is unbroken, and what was claimed in one is lost with
// it. The fence alone keeps the store right. This keeps a server from showing a scene, or taking
// volatile commits, when another may have it.
class Membership {
 public:
  Membership(store::Leases& leases, Peers& peers) : leases_(leases), peers_(peers) {}
  Membership(const Membership&) = delete;
  // It gives the lease up.
  ~Membership();

  // Call it once. `address` is where the others reach this server.
  absl::Status Join(const std::string& address);
  std::string address() const;

  // The present one, or STORE_UNAVAILABLE while the lease may have run out.
  absl::StatusOr<uint64_t> Term() const;
  // If that fails, it first waits a moment for a renewal.
  absl::StatusOr<uint64_t> AwaitTerm() const;
  // Whether that term is known to be over.
  bool Ended(uint64_t term) const;
  // It has been in touch with the database for a whole lease, so every silent server's has run out.
  bool established() const;
  // With no gap. 0 while it is out of touch.
  Seconds in_touch_for() const;

  uint64_t servers() const;
  uint64_t terms_lost() const;

 private:
  // Returns when the next of the others' leases is due.
  absl::StatusOr<Instant> Renew();
  void Run(const std::stop_token& stop);
  void NoteFailure(const absl::Status& failure);
  bool OthersAreEstablished();
  // These need `mutex_`.
  absl::StatusOr<uint64_t> TermLocked() const;
  void EndTerm();

  store::Leases& leases_;
  Peers& peers_;

  mutable std::mutex mutex_;
  mutable std::condition_variable_any tried_;
  std::string address_;
  uint64_t term_ = 0;
  // The database's number for it. 0 once it is known to have ended.
  int64_t stored_term_ = 0;
  std::string lineage_;
  // When the last renewal that succeeded was sent, and the first of those with no gap since.
  Instant renewed_;
  Instant in_touch_since_;
  // Of the last renewal.
  absl::Status failure_;
  std::vector<store::Member> others_;
  std::jthread thread_;
};

}  // namespace scenecast::fleet
