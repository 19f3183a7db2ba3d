// What lets a browser in: a link's token, and the names and sites that a server answers.

#include <scenecast/must.h>

#include "server/access/link_tokens.h"
#include "server/transport/web/site_policy.h"
#include "tests/support/matchers.h"

namespace scenecast::test {
namespace {

using transport::SitePolicy;

TEST(LinkTokens, NoCharacterCanChangeAndNoOtherKeyFits) {
  const access::LinkTokens tokens(std::string("key"), {});
  const auto at = std::chrono::system_clock::from_time_t;
  const std::string token = Must(tokens.Sign("a.b", "0123456789abcdef", 1000));
  const auto grant = Must(tokens.Verify(token, at(999)));
  EXPECT_EQ(grant->role, access::Role::kPixels);
  EXPECT_THAT(grant->scenes, testing::ElementsAre("a.b"));
  EXPECT_FAILS(tokens.Verify(token, at(1000)), "UNAUTHENTICATED", "expired");
  for (size_t i = 0; i < token.size(); ++i) {
    std::string changed = token;
    changed[i] ^= 1;
    EXPECT_FAILS(tokens.Verify(changed, at(0)), "UNAUTHENTICATED", "not valid") << i;
    EXPECT_FAILS(tokens.Verify(token.substr(0, i), at(0)), "UNAUTHENTICATED", "not valid") << i;
  }
  EXPECT_FAILS(access::LinkTokens(std::string("other"), {}).Verify(token, at(0)), "UNAUTHENTICATED",
               "not valid");
  EXPECT_FAILS(access::LinkTokens(absl::InternalError("full"), {}).Verify(token, at(0)),
               "UNAUTHENTICATED", "not valid");
}

TEST(SitePolicies, AnOpenServerAnswersOnlyToNamesThatNoSiteCanHave) {
  const SitePolicy local = Must(SitePolicy::Create({.url = "https://render.example"}));
  const SitePolicy open = Must(SitePolicy::Create({.host = "0.0.0.0", .loopback = false}));
  const SitePolicy closed =
      Must(SitePolicy::Create({.host = "0.0.0.0", .loopback = false, .has_tokens = true}));
  for (const char* host :
       {"127.0.0.1:8421", "LocalHost", "[::1]:8421", "[::1]", "a.localhost:1", "Render.example"})
    EXPECT_TRUE(local.AllowsHost(host)) << host;
  for (const char* host : {"evil.example:8421", "127.0.0.1.evil.example", "localhost.evil.example",
                           "render.example.evil.example"}) {
    EXPECT_FALSE(local.AllowsHost(host)) << host;
    EXPECT_FALSE(open.AllowsHost(host)) << host;
    EXPECT_TRUE(closed.AllowsHost(host)) << host;
  }
  for (const char* host : {"desk:8421", "desk.local:8421"}) {
    EXPECT_FALSE(local.AllowsHost(host)) << host;
    EXPECT_TRUE(open.AllowsHost(host)) << host;
  }
  EXPECT_TRUE(local.AllowsOrigin("https://render.example", "127.0.0.1:8421"))
      << "behind a proxy that rewrites Host";
  EXPECT_FALSE(
      Must(SitePolicy::Create({.has_tls = true})).AllowsOrigin("http://localhost", "localhost"));
}

}  // namespace
}  // namespace scenecast::test
