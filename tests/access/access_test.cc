#include "server/access/quotas.h"
#include "server/access/token_file.h"
#include "tests/support/matchers.h"
#include "tests/support/samples.h"
#include "wire/protocol/digest.h"

namespace scenecast::test {
namespace {

TEST(TokenFile, AMistakeIsNamedWithoutItsTokenAndChangesNothing) {
  const Scratch scratch;
  const std::string good = R"({"name": "n", "token": "secret-secret-secret", "role": "editor")";
  access::TokenFile file(
      scratch.Write("t",
                    "// Ours.\n[" + good + R"(, "scenes": ["a", "b-*"], "max_client_views": 2}])"),
      {});
  ASSERT_TRUE(Must(file.Reload()));
  EXPECT_FALSE(Must(file.Reload()));
  const std::pair<std::string, const char*> mistakes[] = {
      {"[\n" + good + " oops}]", "line 2"},
      {good + "}", "a list"},
      {"[" + good + R"(, "role": "admin"}])", "same key twice"},
      {"[" + good + R"(, "subtree": "a/b"}])", "not a path"},
      {"[" + good + R"(, "scene": ["a"]}])", "entry 1: it has a key other"},
      {"[" + good + R"(, "scenes": []}])", "one or more"},
      {"[" + good + R"(, "scenes": "a"}])", "one or more"},
      {"[" + good + R"(, "scenes": ["*a"]}])", "may end in"},
      {"[" + good + R"(, "subtree": ""}])", "not empty"},
      {"[" + good + R"(, "max_client_views": -1}])", "whole number"},
      {"[" + good + "}," + good + "}]", "entry 2: an earlier"},
      {R"([{"name": "n", "token": "secret", "role": "admin"}])", "16 to"},
      {R"([{"name": "n", "token": "secret-secret-secret", "role": "viewer", "subtree": "a"}])",
       "only an editor"},
      {R"([{"name": "n", "token": "secret-secret-secret"}])", "role must"}};
  for (const auto& [text, problem] : mistakes) {
    scratch.Write("t", text);
    const absl::Status status = file.Reload().status();
    EXPECT_FAILS(status, "", problem);
    EXPECT_THAT(status.ToString(), testing::Not(testing::HasSubstr("secret")));
  }
  const auto grant = file.Find(wire::DigestOf("secret-secret-secret"));
  ASSERT_NE(grant, nullptr);
  EXPECT_EQ(grant->limits.max_client_views, 2);
  EXPECT_EQ(
      std::tuple(grant->Covers("a"), grant->Covers("ab"), grant->Covers("b-1"), grant->Covers("b")),
      std::tuple(true, false, true, false));
  EXPECT_EQ(file.Find(wire::DigestOf("secret-secret-secreT")), nullptr);
  EXPECT_EQ(file.Find(""), nullptr);
}

TEST(Quotas, EachClientHasItsOwnAndTheyRefill) {
  Instant now = SteadyNow();
  access::Quotas quotas([&] { return now; });
  const Limits limits{
      .max_client_views = 1, .max_client_commit_rate = 10, .max_client_upload_bytes = 3600};
  const auto quota = quotas.Of("a");
  for (int i = 0; i < 10; ++i) EXPECT_OK(quota->Commit(limits));
  EXPECT_FAILS(quota->Commit(limits), "LIMIT_EXCEEDED", "max_client_commit_rate");
  EXPECT_OK(quotas.Of("b")->Commit(limits));
  EXPECT_OK(quota->Upload(limits, 3600));
  now = After(now, 2.5);
  EXPECT_OK(quota->Commit(limits));
  EXPECT_FAILS(quota->Upload(limits, 3), "LIMIT_EXCEEDED", "max_client_upload_bytes");
  EXPECT_OK(quota->Upload(limits, 2));
  auto view = Must(quota->OpenView(limits));
  EXPECT_FAILS(quotas.Of("a")->OpenView(limits), "LIMIT_EXCEEDED", "max_client_views");
  view.reset();
  EXPECT_OK(quota->OpenView(limits));
}

}  // namespace

}  // namespace scenecast::test
