#include "server/store/postgres/database.h"

#include "server/store/postgres/schema.h"
#include "wire/protocol/digest.h"
#include "wire/status/errors.h"

namespace scenecast::store {

absl::StatusOr<std::unique_ptr<Database>> Database::Open(const std::string& url,
                                                         const Limits& limits) {
  ASSIGN_OR_RETURN(const DatabaseUrl parsed, ParseDatabaseUrl(url));
  auto database = std::make_unique<Database>(parsed, limits);
  ASSIGN_OR_RETURN(const auto session, Session::Open(parsed, database->server_,
                                                     Seconds(limits.database_timeout_seconds)));
  ASSIGN_OR_RETURN(database->secret_, PrepareSchema(*session, parsed));
  return database;
}

Database::Database(DatabaseUrl url, const Limits& limits)
    : url_(std::move(url)), limits_(limits), server_("scenecast-" + wire::RandomHex(8)) {}

absl::Status Database::Run(const Batch& batch, Purpose purpose) {
  Seconds patience(limits_.database_timeout_seconds);
  if (purpose == Purpose::kLease)
    patience = std::min<Seconds>(patience, std::chrono::milliseconds(limits_.lease_milliseconds));
  const size_t most = purpose == Purpose::kOther ? limits_.max_database_connections : 1;
  std::unique_lock lock(mutex_);
  Pool& pool = pools_.at(static_cast<size_t>(purpose));
  const auto barred = [&] { return purpose != Purpose::kLease && !outage_.ok(); };
  if (!returned_.wait_for(lock, patience, [&] { return barred() || pool.busy < most; })) {
    return wire::Error(
        v1::REASON_STORE_UNAVAILABLE,
        fmt::format("all connections to {} stay busy; see max_database_connections", label()));
  }
  if (barred()) return outage_;
  std::erase_if(pool.idle, [](const auto& session) { return !session->sound(); });
  absl::StatusOr<std::unique_ptr<Session>> session;
  if (!pool.idle.empty()) {
    session = std::move(pool.idle.back());
    pool.idle.pop_back();
  }
  ++pool.busy;
  lock.unlock();

  if (!session.ok()) session = Session::Open(url_, server_, patience);
  absl::Status status = session.ok() ? (*session)->Run(batch) : session.status();
  const bool sound = session.ok() && (*session)->sound();

  lock.lock();
  --pool.busy;
  if (sound) pool.idle.push_back(*std::move(session));
  if (purpose == Purpose::kLease) outage_ = sound ? absl::OkStatus() : status;
  // Those that lead into a void would each cost a call its patience.
  for (size_t i = 0; !outage_.ok() && i < pools_.size(); ++i) pools_.at(i).idle.clear();
  returned_.notify_all();
  return status;
}

}  // namespace scenecast::store
