#include "server/fleet/membership.h"

#include "scenecast/v1/fleet.grpc.pb.h"
#include "server/base/telemetry/log.h"
#include "wire/status/errors.h"

namespace scenecast::fleet {
namespace {

using telemetry::Level;
using telemetry::Log;

// As shares of the lease. We count on less than all, since the database's clock may run faster.
constexpr double kTrusted = 0.9;
constexpr double kBeat = 1.0 / 6;
constexpr double kLongestGap = 0.5;

}  // namespace

Membership::~Membership() {
  if (!thread_.joinable()) return;
  thread_ = {};
  // If this fails, the lease runs out.
  if (Term().ok()) leases_.Leave().IgnoreError();
}

absl::Status Membership::Join(const std::string& address) {
  {
    const std::lock_guard lock(mutex_);
    address_ = address;
  }
  RETURN_IF_ERROR(Renew().status());
  thread_ = std::jthread([this](const std::stop_token& stop) { Run(stop); });
  return absl::OkStatus();
}

std::string Membership::address() const {
  const std::lock_guard lock(mutex_);
  return address_;
}

absl::StatusOr<Instant> Membership::Renew() {
  const Instant sent = SteadyNow();
  ASSIGN_OR_RETURN(store::Leases::Renewal renewal, leases_.Renew(address()));
  peers_.KeepOnly(renewal.others, sent);
  const Instant now = SteadyNow();
  const std::lock_guard lock(mutex_);
  // After a failover, the scenes in memory may be ahead of the database.
  if (std::exchange(lineage_, renewal.lineage) != renewal.lineage || renewal.term != stored_term_)
    EndTerm();
  stored_term_ = renewal.term;
  if (!failure_.ok()) Log(Level::kInfo, "in touch with the database again");
  if (!std::exchange(failure_, {}).ok() || now - renewed_ > leases_.length() * kLongestGap)
    in_touch_since_ = now;
  renewed_ = sent;
  others_ = std::move(renewal.others);
  tried_.notify_all();
  return After(now, std::min(renewal.next_due, leases_.length()).count());
}

void Membership::Run(const std::stop_token& stop) {
  const double beat = leases_.length().count() * kBeat;
  bool reaped = false;
  while (!stop.stop_requested()) {
    Instant next = After(SteadyNow(), beat);
    const absl::StatusOr<Instant> due = Renew();
    if (!due.ok()) {
      NoteFailure(due.status());
    } else if (*due > SteadyNow()) {
      next = std::min(next, After(*due, 0.002));
    } else if (!reaped && established()) {
      // After an outage the others get a whole lease to return. The next renewal finds who is left.
      reaped = true;
      leases_.Reap().IgnoreError();
      continue;
    }
    reaped = false;
    std::unique_lock lock(mutex_);
    tried_.wait_until(lock, stop, next, [] { return false; });
  }
}

void Membership::NoteFailure(const absl::Status& failure) {
  std::unique_lock lock(mutex_);
  if (failure_.ok())
    Log(Level::kError, "cannot renew the lease", {{"error", std::string(failure.message())}});
  failure_ = failure;
  tried_.notify_all();
  if (stored_term_ == 0 || SteadyNow() - renewed_ < leases_.length()) return;
  lock.unlock();
  // If only we are cut off, our scenes go on elsewhere, and their viewers must follow.
  if (!OthersAreEstablished()) return;
  lock.lock();
  EndTerm();
}

bool Membership::OthersAreEstablished() {
  constexpr size_t kMostAsked = 3;
  // Only this thread writes them.
  for (size_t i = 0; i < std::min(kMostAsked, others_.size()); ++i) {
    const auto call = peers_.Begin(others_[i]);
    if (!call.ok()) continue;
    (*call)->context->set_deadline(std::chrono::system_clock::now() +
                                   std::chrono::milliseconds(200));
    v1::CheckStandingResponse response;
    if (v1::Fleet::NewStub((*call)->channel)
            ->CheckStanding((*call)->context.get(), {}, &response)
            .ok())
      return true;
  }
  // So that all are asked in time.
  const std::lock_guard lock(mutex_);
  if (others_.size() > kMostAsked)
    std::rotate(others_.begin(), others_.begin() + kMostAsked, others_.end());
  return false;
}

void Membership::EndTerm() {
  if (std::exchange(stored_term_, 0) == 0) return;
  ++term_;
  Log(Level::kWarning,
      "the lease ran out or the database failed over, so this server's scenes are no longer its "
      "own");
}

absl::StatusOr<uint64_t> Membership::TermLocked() const {
  if (stored_term_ != 0 && SteadyNow() - renewed_ < leases_.length() * kTrusted) return term_;
  return wire::Error(v1::REASON_STORE_UNAVAILABLE,
                     failure_.ok() ? "the server is late in renewing its lease in the database"
                                   : std::string(failure_.message()));
}

absl::StatusOr<uint64_t> Membership::Term() const {
  const std::lock_guard lock(mutex_);
  return TermLocked();
}

absl::StatusOr<uint64_t> Membership::AwaitTerm() const {
  std::unique_lock lock(mutex_);
  tried_.wait_for(lock, leases_.length() * kBeat,
                  [&] { return !failure_.ok() || TermLocked().ok(); });
  return TermLocked();
}

bool Membership::Ended(uint64_t term) const {
  const std::lock_guard lock(mutex_);
  return term != term_;
}

bool Membership::established() const { return in_touch_for() >= leases_.length(); }

Seconds Membership::in_touch_for() const {
  const std::lock_guard lock(mutex_);
  if (!failure_.ok() || !TermLocked().ok()) return {};
  return std::max<Seconds>(renewed_ - in_touch_since_, {});
}

uint64_t Membership::servers() const {
  const std::lock_guard lock(mutex_);
  return others_.size() + 1;
}

uint64_t Membership::terms_lost() const {
  const std::lock_guard lock(mutex_);
  return term_;
}

}  // namespace scenecast::fleet
