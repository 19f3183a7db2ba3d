#include "server/store/postgres/leases.h"

#include <algorithm>

#include "wire/status/errors.h"

namespace scenecast::store {
namespace {

constexpr Seconds kLongestGrace(60);

std::string Text(Seconds time) { return std::to_string(time.count()); }

// It follows the deletion of a server.
Statement FreeNames() { return {"DELETE FROM scenecast.scenes WHERE ephemeral AND owner IS NULL"}; }

}  // namespace

absl::StatusOr<Leases::Renewal> Leases::Renew(const std::string& address) {
  Renewal renewal;
  const auto take_other = [&](const SqlRow& row) {
    renewal.others.push_back({row.Bytes(0), row.Bytes(1)});
    renewal.next_due =
        std::min<Seconds>(renewal.next_due, std::chrono::milliseconds(row.Number(2)));
    return absl::OkStatus();
  };
  // A crash may lose it, which is why Reap waits after one.
  RETURN_IF_ERROR(
      database_.Run({WithoutFlush(),
                     {"INSERT INTO scenecast.servers (id, address, expires) VALUES ($1, $2, "
                      "clock_timestamp() + make_interval(secs => $3))"
                      " ON CONFLICT (id) DO UPDATE SET expires = excluded.expires RETURNING term, "
                      "scenecast.lineage()",
                      {self(), address, Text(length_)},
                      [&](const SqlRow& row) {
                        renewal.term = row.Number(0);
                        renewal.lineage = row.Bytes(1);
                        return absl::OkStatus();
                      }},
                     {"SELECT id, address, ceil(extract(epoch FROM expires - clock_timestamp()) * "
                      "1000)::bigint FROM scenecast.servers WHERE id <> $1",
                      {self()},
                      take_other}},
                    Purpose::kLease));
  return renewal;
}

absl::Status Leases::Reap() {
  const std::string due =
      "expires < now() AND pg_postmaster_start_time() < now() - make_interval(secs => $1)";
  // A server that froze within a transaction holds its locks.
  const std::string evict =
      "SELECT pg_terminate_backend(pid) FROM pg_stat_activity JOIN scenecast.servers ON "
      "application_name = id"
      " WHERE xact_start IS NOT NULL AND " +
      due;
  const std::string touch =
      "UPDATE scenecast.scenes SET used = now() WHERE owner IN (SELECT id FROM scenecast.servers "
      "WHERE " +
      due + ")";
  const std::string remove = "DELETE FROM scenecast.servers WHERE " + due;
  const std::string length = Text(length_);
  // It must not hold up this server's own renewal.
  return database_.Run({WithoutFlush(),
                        {"SELECT set_config('lock_timeout', $1, true)",
                         {static_cast<int64_t>(length_.count() * 100) + 1}},
                        {evict.c_str(), {length}},
                        {touch.c_str(), {length}},
                        {remove.c_str(), {length}},
                        FreeNames()},
                       Purpose::kLease);
}

absl::Status Leases::Leave() {
  return database_.Run({{"DELETE FROM scenecast.servers WHERE id = $1", {self()}}, FreeNames()},
                       Purpose::kLease);
}

absl::StatusOr<std::optional<Leases::Place>> Leases::Locate(const std::string& name) {
  std::optional<Place> place;
  RETURN_IF_ERROR(
      database_.Run({{"SELECT s.id, ephemeral, v.id, address FROM scenecast.scenes s LEFT JOIN "
                      "scenecast.servers v ON v.id = coalesce(owner, heir) WHERE name = $1",
                      {name},
                      [&](const SqlRow& row) {
                        place = {row.Number(0), row.Number(1) != 0, {row.Bytes(2), row.Bytes(3)}};
                        return absl::OkStatus();
                      }}}));
  return place;
}

absl::StatusOr<WriteLease> Leases::TenureFrom(Statement statement) {
  absl::StatusOr<WriteLease> write_lease =
      wire::Error(v1::REASON_SCENE_MOVED, "another server has taken the scene");
  statement.take = [&](const SqlRow& row) {
    write_lease = WriteLease{row.Number(0), row.Number(1)};
    return absl::OkStatus();
  };
  RETURN_IF_ERROR(database_.Run({std::move(statement)}));
  return write_lease;
}

absl::StatusOr<WriteLease> Leases::Claim(int64_t scene) {
  return TenureFrom(
      {"UPDATE scenecast.scenes SET owner = $2, heir = NULL, fence = fence + 1 WHERE id = $1 AND "
       "coalesce(owner, $2) = $2 RETURNING id, fence",
       {scene, self()}});
}

absl::StatusOr<WriteLease> Leases::Reserve(const std::string& name) {
  return TenureFrom(
      {"INSERT INTO scenecast.scenes (name, owner, ephemeral) VALUES ($1, $2, true) RETURNING id, "
       "fence",
       {name, self()}});
}

absl::Status Leases::Release(WriteLease write_lease, Seconds idle, const std::string& next_owner) {
  return database_.Run(
      {{"DELETE FROM scenecast.scenes WHERE id = $1 AND owner = $2 AND ephemeral",
        {write_lease.scene, self()}},
       {"UPDATE scenecast.scenes SET owner = NULL, heir = nullif($5, ''), used = now() - "
        "make_interval(secs => $4) WHERE id = $1 AND owner = $2 AND fence = $3",
        {write_lease.scene, self(), write_lease.fence, Text(idle), next_owner}}});
}

absl::Status Leases::Describe(std::vector<Summary> summaries) {
  // As in a group of commits, lest the two deadlock.
  std::ranges::sort(summaries, {},
                    [](const Summary& summary) { return summary.write_lease.scene; });
  Batch batch = {WithoutFlush()};
  for (const Summary& summary : summaries) {
    batch.push_back(
        {"UPDATE scenecast.scenes SET summary = $4, expire_after = make_interval(secs => "
         "nullif($5::float8, 0))"
         " WHERE id = $1 AND owner = $2 AND fence = $3",
         {summary.write_lease.scene, self(), summary.write_lease.fence, SqlBytes{summary.bytes},
          Text(Seconds(summary.expire_after_seconds))}});
  }
  return database_.Run(batch);
}

absl::StatusOr<std::vector<Leases::Listed>> Leases::List(const std::string& after, int64_t most) {
  std::vector<Listed> listed;
  RETURN_IF_ERROR(
      database_.Run({{"SELECT name, summary, address FROM scenecast.scenes LEFT JOIN "
                      "scenecast.servers v ON owner = v.id WHERE name > $1 ORDER BY name LIMIT $2",
                      {after, most},
                      [&](const SqlRow& row) {
                        listed.push_back({row.Bytes(0), row.Bytes(1), row.Bytes(2)});
                        return absl::OkStatus();
                      }}}));
  return listed;
}

bool Leases::MayExpire(Seconds expire_after, Seconds back) {
  return back >= std::min(expire_after, kLongestGrace);
}

absl::Status Leases::DeleteExpired(Seconds back) {
  return database_.Run(
      {{"DELETE FROM scenecast.scenes WHERE id IN (SELECT id FROM scenecast.scenes"
        " WHERE expire_after IS NOT NULL AND owner IS NULL AND used + expire_after < now()"
        " AND make_interval(secs => $1) >= least(expire_after, make_interval(secs => $2))"
        " LIMIT 100 FOR UPDATE SKIP LOCKED)",
        {Text(back), Text(kLongestGrace)}}});
}

}  // namespace scenecast::store
