// Which JWTs are accepted, and what they grant.

#include <random>

#include "server/access/jwt_verifier.h"
#include "server/access/signing_keys.h"
#include "tests/support/eventually.h"
#include "tests/support/identity_provider.h"
#include "tests/support/matchers.h"

namespace scenecast::test {
namespace {

class Jwts : public testing::Test {
 protected:
  std::unique_ptr<access::JwtVerifier> Trusting(const std::string& keys,
                                                const std::string& role = "") const {
    return Must(access::JwtVerifier::Start(
        {folder.Write("keys", keys), IdentityProvider::kIssuer, IdentityProvider::kAudience, role},
        {}));
  }

  const Scratch folder{};
  const IdentityProvider provider{};
  const std::chrono::system_clock::time_point now = std::chrono::system_clock::now();
};

TEST_F(Jwts, EachKindOfKeyInEachFormAdmitsItsUsersWithTheirOwnRights) {
  const IdentityProvider elliptic(/*elliptic=*/true);
  const nlohmann::json rights = {{"role", "viewer"}, {"scenes", {"site-*"}}, {"history", true}};
  for (const IdentityProvider* signer : {&provider, &elliptic}) {
    for (const std::string& keys : {signer->Jwks(), provider.Pem() + elliptic.Pem()}) {
      const auto grant = Must(Trusting(keys)->Verify(
          signer->Token({{"scenecast", rights}, {"aud", {"other", "scenecast"}}}), now));
      EXPECT_EQ(std::tuple(grant->name, grant->role, grant->history, grant->Covers("lobby")),
                std::tuple("ada", access::Role::kViewer, true, false));
    }
  }
  EXPECT_EQ(
      Must(
          Trusting(provider.Pem(), "pixels")->Verify(provider.Token({{"scenecast", nullptr}}), now))
          ->role,
      access::Role::kPixels);
}

TEST_F(Jwts, OneThatIsForgedStaleOrForAnotherServiceIsRefusedWithTheCause) {
  const auto verifier = Trusting(provider.Jwks());
  const std::string sound = provider.Token();
  const auto none = nlohmann::json::object();
  const std::pair<std::string, const char*> refused[] = {
      {IdentityProvider().Token(), "none of the server's keys"},
      {IdentityProvider::Unsigned("none", none) + ".", "none of the server's keys"},
      {provider.Signed(IdentityProvider::Unsigned("HS256", none), {"-hmac", provider.Pem()}),
       "none of the server's keys"},
      {IdentityProvider::Unsigned("RS256", {{"scenecast", "admin"}}) +
           sound.substr(sound.rfind('.')),
       "none of the server's keys"},
      {provider.Token({{"iss", "https://other.example.com"}}), "its iss"},
      {provider.Token({{"aud", "other"}}), "its aud"},
      {provider.Token({{"aud", nullptr}}), "its aud"},
      {provider.Token({{"exp", nullptr}}), "no exp"},
      {provider.Token({{"exp", 1}}), "has expired"},
      {provider.Token({{"nbf", std::time(nullptr) + 600}}), "its nbf"},
      {provider.Token({{"sub", nullptr}}), "no sub"},
      {provider.Token({{"scenecast", nullptr}}), "--jwt-role"},
      {provider.Token({{"scenecast", {{"role", "editor"}, {"scene", "a"}}}}), "a key other than"}};
  for (const auto& [token, cause] : refused)
    EXPECT_FAILS(verifier->Verify(token, now), "UNAUTHENTICATED", cause);
  EXPECT_OK(verifier->Verify(sound, now));
  EXPECT_FAILS(verifier->Verify(sound, now + std::chrono::hours(2)), "UNAUTHENTICATED", "expired");
}

TEST_F(Jwts, NewKeysReplaceTheOldOnesAndPlainHttpIsNotTrusted) {
  const auto verifier = Trusting(provider.Jwks());
  const std::string old = provider.Token();
  EXPECT_OK(verifier->Verify(old, now));
  const IdentityProvider next;
  folder.Write("keys", next.Jwks());
  const std::string token = next.Token();
  EXPECT_TRUE(Eventually([&] { return verifier->Verify(token, now).ok(); }));
  EXPECT_FAILS(verifier->Verify(old, now), "UNAUTHENTICATED", "");
  for (const char* url :
       {"http://id.example.com/keys", "http://localhost@id.example.com/", "ftp://localhost/"})
    EXPECT_FAILS(access::CheckKeySource(url), "", "https://");
}

TEST_F(Jwts, DamagedTokensAndKeysAreRefusedOrMeanTheSame) {
  const IdentityProvider elliptic(/*elliptic=*/true);
  const auto verifier = Trusting(provider.Pem() + elliptic.Pem());
  const std::string sound[] = {provider.Token(), elliptic.Token(), provider.Jwks(),
                               elliptic.Jwks()};
  std::mt19937 random(1);
  for (size_t round = 0; round < 1200; ++round) {
    std::string text = sound[round % std::size(sound)];
    text.replace(random() % text.size(), random() % 3, random() % 3,
                 static_cast<char>(random() % 128));
    // Base64 has bits to spare at its end, so a few still verify.
    const auto grant = verifier->Verify(text, now);
    ASSERT_TRUE(absl::IsUnauthenticated(grant.status()) ||
                (grant.ok() && (*grant)->name == "ada" && (*grant)->role == access::Role::kEditor))
        << text;
    const auto keys = access::ParseKeys(text);
    ASSERT_TRUE(absl::IsInvalidArgument(keys.status()) || keys->size() == 1) << text;
  }
}

}  // namespace
}  // namespace scenecast::test
