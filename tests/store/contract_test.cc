// What every store and its vault must do, on SQLite and on PostgreSQL.

#include <random>
#include <thread>

#include "server/store/data_directory.h"
#include "server/store/postgres/shared_store.h"
#include "tests/support/matchers.h"
#include "tests/support/postgres.h"
#include "wire/protocol/digest.h"

namespace scenecast::test {
namespace {

using store::Pieces;
using store::WriteLease;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::Key;

std::string Noise(size_t size) {
  std::mt19937 random(size);
  std::string bytes(size, '\0');
  for (char& byte : bytes) byte = static_cast<char>(random());
  return bytes;
}

class Contract : public testing::TestWithParam<std::string> {
 protected:
  Contract() {
    if (GetParam() == "PostgreSQL") postgres = Must(Postgres::Create());
    Reopen();
  }

  // As a server that starts again does. Earlier tenures are then void.
  void Reopen() {
    directory = {};
    if (postgres == nullptr) {
      directory = Must(store::OpenDataDirectory(folder.path()));
      scenes = directory.scenes.get();
      blobs = directory.blobs.get();
      return;
    }
    if (shared != nullptr) {
      EXPECT_OK(shared->leases.Leave());
      postgres->Crash();
      Must(postgres->Start());
    }
    shared = Must(store::SharedStore::Open(postgres->url(), "", {}));
    Must(shared->leases.Renew("here"));
    for (const auto& listed : Must(shared->leases.List("", 100)))
      Must(shared->leases.Claim(Must(shared->leases.Locate(listed.name))->scene));
    scenes = &shared->scenes;
    blobs = &shared->blobs;
  }

  store::StoredScene Load(const std::string& name) const {
    return Must(scenes->Load(Must(scenes->List()).at(name)));
  }

  const Scratch folder{};
  std::unique_ptr<Postgres> postgres;
  store::DataDirectory directory;
  std::unique_ptr<store::SharedStore> shared;
  store::Store* scenes = nullptr;
  const store::BlobBackend* blobs = nullptr;
};

TEST_P(Contract, WhatWasWrittenIsThereAfterwardsByteForByte) {
  const Pieces snapshot = {Noise(3 << 20), "", std::string("a\0'b", 4)};
  const WriteLease write_lease = Must(scenes->Create("one", {snapshot}));
  ASSERT_OK(scenes->Append(write_lease, 0, {{"x"}}));
  ASSERT_OK(scenes->Append(write_lease, 1, {{"y", Noise(1 << 20)}}));
  ASSERT_OK(scenes->PutCheckpoint(write_lease, "caf\xc3\xa9 '; --", {{"c", "d"}}));
  ASSERT_OK(scenes->Create("two", {{"other"}}));
  Reopen();
  EXPECT_THAT(Must(scenes->List()), ElementsAre(Key("one"), Key("two")));
  const store::StoredScene stored = Load("one");
  EXPECT_TRUE(stored.snapshot == snapshot);
  EXPECT_TRUE(stored.log == Pieces({"x", "y", Noise(1 << 20)}));
  EXPECT_EQ(stored.checkpoints.at("caf\xc3\xa9 '; --"), Pieces({"c", "d"}));
  EXPECT_THAT(Load("two").log, IsEmpty());
}

TEST_P(Contract, ATakenNameOrPlaceInTheLogFailsAndChangesNothing) {
  const WriteLease write_lease = Must(scenes->Create("one", {{"first"}}));
  EXPECT_FALSE(scenes->Create("one", {{"second"}}).ok());
  ASSERT_OK(scenes->Append(write_lease, 0, {{"a", "b"}}));
  EXPECT_FALSE(scenes->Append(write_lease, 1, {{"c", "d"}}).ok());
  ASSERT_OK(scenes->Append(write_lease, 2, {{"e"}}));
  EXPECT_EQ(Load("one").snapshot, Pieces({"first"}));
  EXPECT_EQ(Load("one").log, Pieces({"a", "b", "e"}));
}

TEST_P(Contract, ASnapshotReplacesTheStartOfTheLogAndLeavesCheckpoints) {
  const WriteLease write_lease = Must(scenes->Create("one", {{"s", "t"}}));
  ASSERT_OK(scenes->Append(write_lease, 0, {{"a", "b", "c"}}));
  for (const char* name : {"kept", "replaced", "dropped"})
    ASSERT_OK(scenes->PutCheckpoint(write_lease, name, {{"1", "2"}}));
  ASSERT_OK(scenes->PutCheckpoint(write_lease, "replaced", {{"3"}}));
  ASSERT_OK(scenes->PutCheckpoint(write_lease, "dropped", {}));
  ASSERT_OK(scenes->Compact(write_lease, 2, {{"u"}}));
  ASSERT_OK(scenes->Append(write_lease, 3, {{"d"}}));
  Reopen();
  const store::StoredScene stored = Load("one");
  EXPECT_EQ(stored.snapshot, Pieces({"u"}));
  EXPECT_EQ(stored.log_start, 2);
  EXPECT_EQ(stored.log, Pieces({"c", "d"}));
  EXPECT_EQ(stored.checkpoints,
            (std::map<std::string, Pieces>{{"kept", {"1", "2"}}, {"replaced", {"3"}}}));
}

TEST_P(Contract, NothingOfADeletedSceneReachesANewOneOfItsName) {
  const WriteLease old = Must(scenes->Create("one", {{"old"}}));
  ASSERT_OK(scenes->Append(old, 0, {{"a"}}));
  ASSERT_OK(scenes->Delete(old));
  EXPECT_THAT(Must(scenes->List()), IsEmpty());
  EXPECT_NE(Must(scenes->Create("one", {{"new"}})).scene, old.scene);
  scenes->Compact(old, 1, {{"late"}}).IgnoreError();
  scenes->PutCheckpoint(old, "late", {{"late"}}).IgnoreError();
  const store::StoredScene stored = Load("one");
  EXPECT_EQ(stored.snapshot, Pieces({"new"}));
  EXPECT_THAT(stored.log, IsEmpty());
  EXPECT_THAT(stored.checkpoints, IsEmpty());
}

TEST_P(Contract, SegmentsLastUntilTheyAreDroppedOrTheirSceneIsDeleted) {
  const WriteLease one = Must(scenes->Create("one", {{"s"}}));
  const WriteLease two = Must(scenes->Create("two", {{"t"}}));
  const std::string kept = wire::DigestOf(Noise(1 << 20));
  const std::string dropped = wire::DigestOf("dropped");
  for (const WriteLease lease : {one, two, two}) {
    ASSERT_OK(scenes->PutSegment(lease, kept, Noise(1 << 20)));
    ASSERT_OK(scenes->PutSegment(lease, dropped, "dropped"));
  }
  ASSERT_OK(scenes->PutCheckpoint(one, "c", {{"c"}}));
  ASSERT_OK(scenes->KeepSegments(one, {kept}));
  EXPECT_EQ(Must(scenes->ReadSegment(two.scene, dropped)), "dropped");
  ASSERT_OK(scenes->Delete(two));
  Reopen();
  EXPECT_TRUE(Must(scenes->ReadSegment(one.scene, kept)) == Noise(1 << 20));
  EXPECT_FALSE(Must(scenes->ReadSegment(one.scene, dropped)));
  EXPECT_FALSE(Must(scenes->ReadSegment(two.scene, kept)));
  EXPECT_THAT(Must(scenes->ListAll()), ElementsAre(Key("one")));
  const store::StoredScene stored = Must(scenes->Read(one.scene, /*with_checkpoints=*/false));
  EXPECT_EQ(stored.snapshot, Pieces({"s"}));
  EXPECT_THAT(stored.checkpoints, IsEmpty());
  EXPECT_THAT(Must(scenes->Read(two.scene, /*with_checkpoints=*/true)).snapshot, IsEmpty());
}

TEST_P(Contract, WritersSideBySideKeepTheirOrderAndOneThatFailsHarmsNoOther) {
  Pieces expected(100);
  for (size_t i = 0; i < expected.size(); ++i) expected[i] = std::to_string(i);
  std::vector<std::jthread> writers(8);
  for (size_t w = 0; w < writers.size(); ++w) {
    writers[w] = std::jthread([&, w] {
      const WriteLease write_lease = Must(scenes->Create(std::to_string(w), {{"s"}}));
      for (size_t i = 0; i < expected.size(); ++i) {
        EXPECT_OK(scenes->Append(write_lease, i, {{expected[i]}}));
        EXPECT_FALSE(w == 0 && scenes->Append(write_lease, i, {{"again"}}).ok());
      }
    });
  }
  writers.clear();
  for (int w = 0; w < 8; ++w) EXPECT_EQ(Load(std::to_string(w)).log, expected);
}

TEST_P(Contract, BlobsOfAnySizeComeBackAndWritingOneAgainIsHarmless) {
  const std::vector<size_t> sizes = {0, 1, 1 << 20, (5 << 20) + 7};
  for (int round = 0; round < 2; ++round) {
    for (const size_t size : sizes)
      ASSERT_OK(blobs->Write(wire::DigestOf(Noise(size)), Noise(size)));
  }
  Reopen();
  for (const size_t size : sizes) {
    EXPECT_TRUE(Must(blobs->Read(wire::DigestOf(Noise(size)))) == Noise(size)) << size;
    EXPECT_THAT(Must(blobs->Keep({wire::DigestOf(Noise(size))})), IsEmpty());
  }
}

TEST_P(Contract, ABlobThatDoesNotHaveItsDigestIsDamagedUntilItIsWrittenAgain) {
  const std::string digest = wire::DigestOf("right");
  ASSERT_OK(blobs->Write(digest, "wrong"));
  EXPECT_FAILS(blobs->Read(digest), "DATA_DAMAGED", digest);
  ASSERT_OK(blobs->Write(digest, "right"));
  EXPECT_EQ(Must(blobs->Read(digest)), "right");
}

INSTANTIATE_TEST_SUITE_P(Store, Contract, testing::Values("SQLite", "PostgreSQL"),
                         [](const auto& test) { return test.param; });

}  // namespace
}  // namespace scenecast::test
