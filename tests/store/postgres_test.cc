// What only a shared store does: leases, fences, outages and collecting blobs.

#include "tests/support/postgres.h"

#include <future>

#include "server/store/postgres/shared_store.h"
#include "tests/support/eventually.h"
#include "tests/support/matchers.h"
#include "tests/support/proxy.h"
#include "wire/protocol/digest.h"

namespace scenecast::test {
namespace {

using store::Pieces;
using store::SharedStore;
using store::WriteLease;

class SharedDatabase : public testing::Test {
 protected:
  std::unique_ptr<SharedStore> Join(uint64_t lease_milliseconds = 600'000,
                                    const std::string& through = "") const {
    auto server = Must(
        SharedStore::Open(postgres->url(through), "", {.lease_milliseconds = lease_milliseconds}));
    Must(server->leases.Renew("there"));
    return server;
  }

  // Its lease is long, but it reaps as one with a short lease would.
  void EndLeaseOf(const SharedStore& silent) const {
    Must(postgres->Sql("UPDATE scenecast.servers SET expires = now() WHERE id = '" +
                       silent.database->server() + "'"));
    const auto reaper = Must(SharedStore::Open(postgres->url(), "", {}));
    store::Leases hasty(*reaper->database, Seconds(0.1));
    EXPECT_TRUE(Eventually([&] {
      hasty.Reap().IgnoreError();
      return Must(postgres->Sql("SELECT id FROM scenecast.servers"))
                 .find(silent.database->server()) == std::string::npos;
    }));
  }

  const std::unique_ptr<Postgres> postgres = Must(Postgres::Create());
};

TEST_F(SharedDatabase, AServerThatLostItsSceneCanWriteNothingToIt) {
  const auto first = Join();
  const auto second = Join();
  const int64_t term = Must(first->leases.Renew("there")).term;
  const WriteLease old = Must(first->scenes.Create("scene", {{"s"}}));
  Must(first->leases.Reserve("fleeting"));
  ASSERT_OK(second->leases.Reap());
  EXPECT_FAILS(second->leases.Claim(old.scene), "SCENE_MOVED", "");
  EndLeaseOf(*first);
  EXPECT_FALSE(Must(second->leases.Locate("fleeting")));
  const auto expect_fenced = [&] {
    EXPECT_FAILS(first->scenes.Append(old, 0, {{"late"}}), "SCENE_MOVED", "");
    EXPECT_FAILS(first->scenes.Compact(old, 0, {{"late"}}), "SCENE_MOVED", "");
    EXPECT_FAILS(first->scenes.PutCheckpoint(old, "c", {{"late"}}), "SCENE_MOVED", "");
    EXPECT_FAILS(first->scenes.Delete(old), "SCENE_MOVED", "");
  };
  expect_fenced();
  EXPECT_FAILS(first->leases.Claim(old.scene), "SCENE_MOVED", "");
  const WriteLease next = Must(second->leases.Claim(old.scene));
  EXPECT_GT(next.fence, old.fence);
  EXPECT_NE(Must(first->leases.Renew("there")).term, term);
  expect_fenced();

  // The token counts, and not only who holds the scene.
  ASSERT_OK(second->leases.Release(next, {}));
  const WriteLease again = Must(first->leases.Claim(old.scene));
  expect_fenced();
  const store::StoredScene stored = Must(first->scenes.Load(again));
  EXPECT_EQ(stored.snapshot, Pieces({"s"}));
  EXPECT_TRUE(stored.log.empty() && stored.checkpoints.empty());
}

TEST_F(SharedDatabase, ASceneIsKeptForItsHeirWhileThatHasALease) {
  const auto first = Join();
  const auto second = Join();
  const auto owner = [&] { return Must(first->leases.Locate("scene"))->owner.id; };
  const WriteLease made = Must(first->scenes.Create("scene", {{"s"}}));
  ASSERT_OK(first->leases.Release(made, {}, second->leases.self()));
  EXPECT_EQ(owner(), second->leases.self());
  ASSERT_OK(second->leases.Release(Must(second->leases.Claim(made.scene)), {}));
  EXPECT_EQ(owner(), "");
  ASSERT_OK(
      first->leases.Release(Must(first->leases.Claim(made.scene)), {}, second->leases.self()));
  ASSERT_OK(second->leases.Leave());
  EXPECT_EQ(owner(), "");
}

TEST_F(SharedDatabase, AfterAnOutageClientsHaveTimeToReturnBeforeASceneExpires) {
  const auto server = Join();
  for (const int seconds : {10, 1000}) {
    const WriteLease write_lease = Must(server->scenes.Create(std::to_string(seconds), {{"s"}}));
    ASSERT_OK(server->leases.Describe({{write_lease, "", static_cast<double>(seconds)}}));
    ASSERT_OK(server->leases.Release(write_lease, Seconds(2000)));
  }
  for (const auto& [back, left] : {std::pair(9, 2), {10, 1}, {59, 1}, {60, 0}}) {
    ASSERT_OK(server->leases.DeleteExpired(Seconds(back)));
    EXPECT_EQ(Must(server->leases.List("", 10)).size(), left) << back;
    EXPECT_EQ(store::Leases::MayExpire(Seconds(10), Seconds(back)), left < 2);
    EXPECT_EQ(store::Leases::MayExpire(Seconds(1000), Seconds(back)), left < 1);
  }
}

TEST_F(SharedDatabase, AServerThatStopsInTheMiddleOfAWriteHoldsNobodyUp) {
  const auto first = Join();
  const auto second = Join();
  const WriteLease write_lease = Must(first->scenes.Create("scene", {{"s"}}));
  auto stuck = std::async([&] {
    return first->database->Run(
        {{"SELECT scenecast.hold($1, $2, $3, 0, 1)",
          {write_lease.scene, first->database->server(), write_lease.fence}},
         {"SELECT pg_sleep(600)"}});
  });
  ASSERT_TRUE(Eventually([&] {
    return Must(postgres->Sql(
               "SELECT count(*) FROM pg_stat_activity WHERE wait_event = 'PgSleep'")) == "1";
  }));
  EndLeaseOf(*first);
  EXPECT_FAILS(stuck.get(), "STORE_UNAVAILABLE", "");
  EXPECT_OK(second->scenes.Append(Must(second->leases.Claim(write_lease.scene)), 0, {{"a"}}));
}

TEST_F(SharedDatabase, NoLeaseEndsJustAfterTheDatabaseStarts) {
  const auto silent = Join(1000);
  Must(postgres->Sql("UPDATE scenecast.servers SET expires = now()"));
  const auto other = Join();
  ASSERT_OK(other->leases.Reap());
  EXPECT_EQ(Must(other->leases.Renew("here")).others.size(), 1);
}

TEST_F(SharedDatabase, AnOutageIsUnavailableAndEndsByItself) {
  const auto server = Join();
  const WriteLease write_lease = Must(server->scenes.Create("scene", {{"s"}}));
  ASSERT_OK(server->scenes.Append(write_lease, 0, {{"a"}}));
  postgres->Crash();
  EXPECT_FAILS(server->scenes.Append(write_lease, 1, {{"b"}}), "STORE_UNAVAILABLE",
               postgres->address());
  EXPECT_FAILS(server->blobs.Read(wire::DigestOf("")), "STORE_UNAVAILABLE", "");
  ASSERT_OK(postgres->Start());
  ASSERT_OK(server->scenes.Append(write_lease, 1, {{"c"}}));
  EXPECT_EQ(Must(server->scenes.Load(write_lease)).log, Pieces({"a", "c"}));
}

TEST_F(SharedDatabase, OneThatFallsSilentIsGivenUpOn) {
  Proxy network(postgres->address());
  const auto server = Join(1000, network.address());
  network.Delay(std::chrono::minutes(1));
  EXPECT_FAILS(server->leases.Renew("there"), "STORE_UNAVAILABLE", "has not answered");
  EXPECT_FAILS(server->leases.Locate("scene"), "STORE_UNAVAILABLE", "has not answered");
  network.Delay({});
  network.Cut();
  EXPECT_OK(server->leases.Renew("there"));
  EXPECT_OK(server->leases.Locate("scene"));
}

TEST_F(SharedDatabase, WritesThatWaitTogetherShareATransaction) {
  Proxy network(postgres->address());
  const auto server = Join(600'000, network.address());
  std::vector<WriteLease> tenures(16);
  for (size_t i = 0; i < tenures.size(); ++i)
    tenures[i] = Must(server->scenes.Create(std::to_string(i), {{"s"}}));
  network.Delay(std::chrono::milliseconds(50));
  std::vector<std::jthread> writers(tenures.size());
  for (size_t i = 0; i < tenures.size(); ++i)
    writers[i] = std::jthread([&, i] { EXPECT_OK(server->scenes.Append(tenures[i], 0, {{"a"}})); });
  writers.clear();
  EXPECT_LT(std::stoi(Must(postgres->Sql("SELECT count(DISTINCT xmin::text) FROM scenecast.log"))),
            8);
}

TEST_F(SharedDatabase, DamageIsFound) {
  const auto server = Join();
  for (const char* damage :
       {"UPDATE scenecast.log SET bytes = 'x'", "DELETE FROM scenecast.log WHERE number = 0",
        "DELETE FROM scenecast.log WHERE number = 1"}) {
    const WriteLease write_lease = Must(server->scenes.Create("scene", {{"s"}}));
    ASSERT_OK(server->scenes.Append(write_lease, 0, {{"a", "b"}}));
    Must(postgres->Sql(damage));
    EXPECT_FAILS(server->scenes.Load(write_lease), "DATA_DAMAGED", "") << damage;
    ASSERT_OK(server->scenes.Delete(write_lease));
  }
}

TEST_F(SharedDatabase, ABlobGoesOnlyOnceNothingNamesOrKeepsIt) {
  const auto server = Join();
  const auto digest = [](const char* bytes) { return wire::DigestOf(bytes); };
  const std::vector<const char*> all = {"checkpoint", "kept", "log", "loose", "snapshot"};
  for (const char* bytes : all) ASSERT_OK(server->blobs.Write(digest(bytes), bytes));
  const WriteLease write_lease =
      Must(server->scenes.Create("scene", {{"s"}, {digest("snapshot")}}));
  ASSERT_OK(server->scenes.Append(write_lease, 0, {{"a", "b"}, {digest("log")}}));
  ASSERT_OK(server->scenes.PutCheckpoint(write_lease, "c", {{"c"}, {digest("checkpoint")}}));
  const auto left = [&] {
    Must(postgres->Sql("UPDATE scenecast.blobs SET used = now() - interval '2 hours'"));
    Must(server->blobs.Keep({digest("kept")}));
    Must(server->blobs.Collect(std::chrono::hours(1)));
    return Must(postgres->Sql(
        "SELECT string_agg(encode(bytes, 'escape'), ' ' ORDER BY bytes) FROM scenecast.chunks"));
  };
  EXPECT_EQ(left(), "checkpoint kept log snapshot");
  ASSERT_OK(server->scenes.Compact(write_lease, 2, {{"s"}, {digest("log")}}));
  EXPECT_EQ(left(), "checkpoint kept log");
  ASSERT_OK(server->scenes.Delete(write_lease));
  EXPECT_EQ(left(), "kept");
  EXPECT_EQ(Must(server->blobs.Read(digest("log"))), std::nullopt);
}

TEST_F(SharedDatabase, TheCacheSavesReadsKeepsItsBoundAndIsNotTrusted) {
  const Scratch folder;
  const auto open = [&] {
    return Must(SharedStore::Open(postgres->url(), folder.path(), {.max_blob_cache_bytes = 8}));
  };
  auto server = open();
  for (const char* bytes : {"aaaa", "bbbb"})
    ASSERT_OK(server->blobs.Write(wire::DigestOf(bytes), bytes));
  folder.Write(wire::DigestOf("aaaa"), "junk");
  EXPECT_EQ(Must(server->blobs.Read(wire::DigestOf("aaaa"))), "aaaa");
  ASSERT_OK(server->blobs.Write(wire::DigestOf("cccc"), "cccc"));
  Must(postgres->Sql("DELETE FROM scenecast.chunks"));
  server = open();
  EXPECT_EQ(Must(server->blobs.Read(wire::DigestOf("aaaa"))), "aaaa");
  EXPECT_EQ(Must(server->blobs.Read(wire::DigestOf("cccc"))), "cccc");
  EXPECT_FAILS(server->blobs.Read(wire::DigestOf("bbbb")), "DATA_DAMAGED", "");
}

TEST_F(SharedDatabase, ServersThatStartTogetherAgreeAndANewerSchemaIsRefused) {
  std::vector<std::future<std::string>> secrets(6);
  for (auto& secret : secrets) secret = std::async([&] { return Join()->database->secret(); });
  std::set<std::string> distinct;
  for (auto& secret : secrets) distinct.insert(secret.get());
  EXPECT_EQ(distinct.size(), 1);
  Must(postgres->Sql("UPDATE scenecast.fleet SET version = 3"));
  EXPECT_FAILS(SharedStore::Open(postgres->url(), "", {}), "",
               "has schema 3, and this server reads up to 2");
}

TEST_F(SharedDatabase, NoErrorHasThePassword) {
  const ReservedPort closed;
  const std::string at = postgres->address();
  const std::pair<std::string, std::string> cases[] = {
      {"postgresql://scenecast:SECRET@" + at + "/scenes", "password authentication failed"},
      {"postgresql://" + at + "/scenes?user=scenecast&password=SECRET",
       "password authentication failed"},
      {"postgresql://me:SECRET@" + closed.address() + "/scenes", "refused"},
      {"postgresql://me:SECRET@" + at + "/scenes?sslmode=odd", "sslmode"},
      {"postgresql://me:SECRET@" + at + "/scenes?odd=1", "must have the form"},
      {"postgresql://me:SECRET%zz@" + at + "/scenes", "must have the form"},
      {"postgresql://me:a@SECRET@" + at + "/scenes", "must have the form"},
      {"postgresql://me:1/SECRET@" + at + "/scenes", "must have the form"},
      {"postgresql://me:SECRET/scenes", "must have the form"},
      {"postgresql://me@" + at + "/scenes&password=SECRET", "must have the form"},
      {"postgresql://me@nowhere;password=SECRET", "must have the form"},
      {"postgresql://me%3ASECRET@" + at + "/scenes", "must have the form"},
      {"mysql://me:SECRET@" + at + "/scenes", "must have the form"},
      {"password=SECRET", "must have the form"}};
  for (const auto& [url, cause] : cases) {
    const absl::Status status = SharedStore::Open(url, "", {}).status();
    EXPECT_THAT(
        std::string(status.message()),
        testing::AllOf(testing::HasSubstr(cause), testing::Not(testing::HasSubstr("SECRET"))))
        << url;
  }
}

}  // namespace
}  // namespace scenecast::test
