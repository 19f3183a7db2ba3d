#include "server/store/postgres/session.h"

#include <cmath>

#include <libpq-fe.h>
#include <poll.h>
#include <unistd.h>

#include "wire/status/errors.h"

namespace scenecast::store {
namespace {

constexpr int kBinary = 1;

std::string FirstLine(const char* text) {
  const std::string all = text == nullptr ? "" : text;
  return all.substr(0, all.find('\n'));
}

absl::Status Unavailable(const std::string& label, const std::string& cause) {
  return wire::Error(v1::REASON_STORE_UNAVAILABLE, fmt::format("cannot use {}: {}", label, cause));
}

}  // namespace

int64_t SqlRow::Number(int column) const {
  const std::string bytes = Bytes(column);
  uint64_t number = !bytes.empty() && (bytes[0] & 0x80) != 0 ? UINT64_MAX : 0;
  for (const char byte : bytes) number = number << 8 | static_cast<uint8_t>(byte);
  return static_cast<int64_t>(number);
}

std::string SqlRow::Bytes(int column) const {
  return {PQgetvalue(result_, row_, column),
          static_cast<size_t>(PQgetlength(result_, row_, column))};
}

Statement WithoutFlush() { return {"SELECT set_config('synchronous_commit', 'off', true)"}; }

absl::StatusOr<std::unique_ptr<Session>> Session::Open(const DatabaseUrl& url,
                                                       const std::string& name, Seconds patience) {
  const std::string seconds = std::to_string(std::lround(std::ceil(patience.count())));
  // The URL overrides what comes before it.
  const char* const keys[] = {"connect_timeout", "target_session_attrs", "dbname",
                              "application_name", nullptr};
  const char* const values[] = {seconds.c_str(), "read-write", url.text.c_str(), name.c_str(),
                                nullptr};
  pg_conn* connection = PQconnectdbParams(keys, values, /*expand_dbname=*/1);
  auto session = std::make_unique<Session>(connection, url.label, patience);
  if (PQstatus(connection) != CONNECTION_OK || PQsetnonblocking(connection, 1) != 0 ||
      PQenterPipelineMode(connection) == 0)
    return session->Break(FirstLine(PQerrorMessage(connection)));
  PQsetNoticeProcessor(
      connection, [](void*, const char*) {}, nullptr);
  // Waiting for a lock ends before our patience does. And whatever the database's own defaults, a
  // write is on the disk when it returns, and each statement sees all that came before it.
  RETURN_IF_ERROR(
      session->Run({{"SELECT set_config('lock_timeout', $1, false), "
                     "set_config('default_transaction_isolation', 'read committed', false)",
                     {static_cast<int64_t>(patience.count() * 500)}},
                    {"SELECT set_config('synchronous_commit', 'on', false) WHERE "
                     "current_setting('synchronous_commit') = 'off'"}}));
  return session;
}

Session::Session(pg_conn* connection, std::string label, Seconds patience)
    : connection_(connection), label_(std::move(label)), patience_(patience) {}

Session::~Session() { PQfinish(connection_); }

bool Session::sound() {
  // An idle server has nothing to say but goodbye.
  pollfd socket{PQsocket(connection_), POLLIN};
  return !broken_ && poll(&socket, 1, 0) == 0;
}

absl::Status Session::Run(const Batch& batch) {
  for (const Statement& statement : batch) RETURN_IF_ERROR(Send(statement));
  if (PQpipelineSync(connection_) == 0) return Break(FirstLine(PQerrorMessage(connection_)));
  RETURN_IF_ERROR(Flush());
  return Receive(batch);
}

absl::Status Session::Send(const Statement& statement) {
  const size_t count = statement.values.size();
  std::vector<std::string> numbers(count);
  std::vector<const char*> values(count);
  std::vector<int> lengths(count);
  std::vector<int> formats(count);
  size_t bytes = 0;
  for (size_t i = 0; i < count; ++i) {
    const auto& value = statement.values[i];
    if (const auto* binary = std::get_if<SqlBytes>(&value)) {
      values[i] = binary->bytes.empty() ? "" : binary->bytes.data();
      lengths[i] = static_cast<int>(binary->bytes.size());
      formats[i] = kBinary;
      bytes += binary->bytes.size();
    } else if (const auto* text = std::get_if<std::string>(&value)) {
      values[i] = text->c_str();
    } else {
      numbers[i] = std::to_string(std::get<int64_t>(value));
      values[i] = numbers[i].c_str();
    }
  }
  if (PQsendQueryParams(connection_, statement.sql, static_cast<int>(count), nullptr, values.data(),
                        lengths.data(), formats.data(), kBinary) == 0)
    return Break(FirstLine(PQerrorMessage(connection_)));
  // Or libpq would gather a copy of a whole blob.
  return bytes > 65536 ? Flush() : absl::OkStatus();
}

absl::Status Session::Flush() {
  for (int more = PQflush(connection_); more != 0; more = PQflush(connection_)) {
    if (more < 0) return Break(FirstLine(PQerrorMessage(connection_)));
    RETURN_IF_ERROR(Await(POLLIN | POLLOUT));
  }
  return absl::OkStatus();
}

absl::Status Session::Await(int16_t events) {
  pollfd socket{PQsocket(connection_), events};
  if (TEMP_FAILURE_RETRY(poll(&socket, 1, static_cast<int>(patience_.count() * 1000))) == 0)
    return Break(fmt::format("it has not answered for {:g} s", patience_.count()));
  return PQconsumeInput(connection_) == 0 ? Break(FirstLine(PQerrorMessage(connection_)))
                                          : absl::OkStatus();
}

absl::StatusOr<std::shared_ptr<pg_result>> Session::NextResult() {
  while (PQisBusy(connection_) != 0) RETURN_IF_ERROR(Await(POLLIN));
  std::shared_ptr<pg_result> result(PQgetResult(connection_), PQclear);
  if (PQstatus(connection_) != CONNECTION_OK) return Break(FirstLine(PQerrorMessage(connection_)));
  return result;
}

absl::Status Session::Receive(const Batch& batch) {
  absl::Status outcome;
  // The commit comes after the last statement, and can fail too.
  for (size_t i = 0; i <= batch.size() + 1; ++i) {
    const bool takes = i < batch.size() && batch[i].take;
    if (takes) PQsetSingleRowMode(connection_);
    while (true) {
      ASSIGN_OR_RETURN(const std::shared_ptr<pg_result> result, NextResult());
      if (result == nullptr) break;
      const ExecStatusType kind = PQresultStatus(result.get());
      if (kind == PGRES_PIPELINE_SYNC) return outcome;
      if (kind == PGRES_FATAL_ERROR) outcome.Update(FailureOf(*result));
      for (int row = 0; takes && outcome.ok() && row < PQntuples(result.get()); ++row)
        outcome = batch[i].take({result.get(), row});
    }
  }
  return Break("its answers are out of step");
}

absl::Status Session::FailureOf(const pg_result& result) const {
  const std::string state = FirstLine(PQresultErrorField(&result, PG_DIAG_SQLSTATE));
  const std::string cause = FirstLine(PQresultErrorField(&result, PG_DIAG_MESSAGE_PRIMARY));
  // The first is the schema's own. The other is for a scene whose owner has lost its lease.
  if (state == "SC001" || state == "23503")
    return wire::Error(v1::REASON_SCENE_MOVED,
                       "this server no longer holds the scene as it is stored");
  if (state == "23505") return wire::Error(v1::REASON_ALREADY_EXISTS, cause);
  // The connection, an operator, a deadlock, a lock, a standby, and too many connections.
  for (const char* passing : {"08", "57", "40", "55P03", "25006", "53300"}) {
    if (state.empty() || state.starts_with(passing)) return Unavailable(label_, cause);
  }
  return wire::Error(v1::REASON_STORAGE_FAILED, fmt::format("{} failed: {}", label_, cause));
}

absl::Status Session::Break(const std::string& cause) {
  broken_ = true;
  return Unavailable(label_, cause);
}

}  // namespace scenecast::store
