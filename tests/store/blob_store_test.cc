#include <future>
#include <latch>

#include "tests/support/local_scene.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

using Blobs = LocalSceneTest;

TEST(Digest, IsSha256) {
  EXPECT_EQ(wire::DigestOf("abc"),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
}

TEST_F(Blobs, BytesMustMatchTheirHeader) {
  const auto upload = [&](const std::string& bytes) -> absl::Status {
    ASSIGN_OR_RETURN(const auto pending, blobs.Begin(wire::DigestOf("abc"), 3));
    RETURN_IF_ERROR(pending->Write(0, bytes));
    return blobs.Finish(*pending);
  };
  EXPECT_FAILS(upload("abd"), "DIGEST_MISMATCH", wire::DigestOf("abd"));
  EXPECT_FAILS(upload("ab"), "DIGEST_MISMATCH", "ended after 2");
  EXPECT_FAILS(upload("abcd"), "DIGEST_MISMATCH", "runs past");
  EXPECT_EQ(blobs.size(), 0);
  EXPECT_EQ(memory.used(), 0);
  EXPECT_OK(upload("abc"));
  EXPECT_EQ(Must(blobs.Find(wire::DigestOf("abc")))->bytes, "abc");
}

TEST_F(Blobs, DeclaredSizesAreCheckedFirst) {
  EXPECT_FAILS(blobs.Begin(wire::DigestOf(""), UINT64_MAX), "LIMIT_EXCEEDED", "max_asset_bytes");
  limits.max_asset_memory_bytes = 10'000;
  const auto first = Must(blobs.Begin(wire::DigestOf(""), 6000));
  EXPECT_FAILS(blobs.Begin(wire::DigestOf(""), 6000), "LIMIT_EXCEEDED", "max_asset_memory_bytes");
}

TEST_F(Blobs, StreamsThatBeginOneUploadAtOnceShareIt) {
  for (int round = 0; round < 300; ++round) {
    std::latch ready(2);
    const auto begin = [&] {
      ready.arrive_and_wait();
      return Must(blobs.Begin(wire::DigestOf(""), 1'000'000, std::to_string(round)));
    };
    auto other = std::async(std::launch::async, begin);
    const std::shared_ptr<store::Upload> upload = begin();
    ASSERT_EQ(upload, other.get());
    EXPECT_FAILS(blobs.Finish(*upload), "DIGEST_MISMATCH", "ended after 0");
  }
  EXPECT_EQ(memory.used(), 0);
}

TEST_F(Blobs, AreKeptWhileUsedAndThenForTheRetentionTime) {
  Store("unused");
  ASSERT_OK(Commit(
      Edit().SetMaterial("m", {.base_color_texture = Texture{Asset{Store(FourColorPng())}}})));
  const auto count_after = [&](double seconds) {
    Wait(seconds);
    subject->Sweep();
    blobs.Expire();
    return blobs.size();
  };
  EXPECT_EQ(count_after(3599), 2);
  EXPECT_EQ(count_after(2), 1);
  token = Must(subject->connections().Open(""));
  ASSERT_OK(Commit(Edit().DeleteMaterial("m")));
  EXPECT_EQ(count_after(3599), 1) << "for undo";
  EXPECT_EQ(count_after(2), 1);
  EXPECT_EQ(count_after(3601), 0);
  EXPECT_EQ(memory.used(), 0);
}

}  // namespace
}  // namespace scenecast::test
