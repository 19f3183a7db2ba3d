#include "server/access/link_tokens.h"

#include <absl/strings/escaping.h>
#include <absl/strings/numbers.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_split.h>
#include <openssl/crypto.h>
#include <openssl/hmac.h>

#include "wire/status/errors.h"

namespace scenecast::access {
namespace {

// A token is link.SCENE.ID.EXPIRES.SIGNATURE, and only the scene's name can have dots.
constexpr char kLinkPrefix[] = "link.";
constexpr size_t kSignatureBytes = 16;

}  // namespace

absl::StatusOr<std::string> LinkTokens::Sign(const std::string& scene, const std::string& id,
                                             int64_t expires) const {
  const std::string claims = fmt::format("{}{}.{}.{}.", kLinkPrefix, scene, id, expires);
  ASSIGN_OR_RETURN(const std::string signature, SignatureOf(claims));
  return claims + signature;
}

absl::StatusOr<std::string> LinkTokens::SignatureOf(const std::string& claims) const {
  RETURN_IF_ERROR(status());
  std::array<uint8_t, EVP_MAX_MD_SIZE> signature{};
  if (HMAC(EVP_sha256(), key_->data(), static_cast<int>(key_->size()),
           reinterpret_cast<const uint8_t*>(claims.data()), claims.size(), signature.data(),
           nullptr) == nullptr)
    return absl::InternalError("OpenSSL cannot sign");
  return absl::BytesToHexString({reinterpret_cast<const char*>(signature.data()), kSignatureBytes});
}

bool LinkTokens::HasSigned(const std::string& claims, const std::string& signature) const {
  const absl::StatusOr<std::string> expected = SignatureOf(claims);
  return expected.ok() && expected->size() == signature.size() &&
         CRYPTO_memcmp(expected->data(), signature.data(), signature.size()) == 0;
}

bool LinkTokens::IsLink(const std::string& token) { return token.starts_with(kLinkPrefix); }

absl::StatusOr<std::shared_ptr<const Grant>> LinkTokens::Verify(
    const std::string& token, std::chrono::system_clock::time_point now) const {
  const absl::Status wrong =
      wire::Error(v1::REASON_UNAUTHENTICATED,
                  "this link is not valid on this server; check that all of it was copied");
  const std::vector<std::string> words = absl::StrSplit(token, '.');
  int64_t seconds = 0;
  if (words.size() < 5 || !absl::SimpleAtoi(words.end()[-2], &seconds)) return wrong;
  const std::string scene = absl::StrJoin(words.begin() + 1, words.end() - 3, ".");
  const std::string& id = words.end()[-3];
  if (!IsLink(token) ||
      !HasSigned(token.substr(0, token.size() - words.back().size()), words.back()))
    return wrong;
  const auto expires = std::chrono::system_clock::from_time_t(seconds);
  if (now >= expires) return LinkExpired();
  return std::make_shared<const Grant>(Grant{.name = "link " + id,
                                             .role = Role::kPixels,
                                             .scenes = {scene},
                                             .history = false,
                                             .shaders = false,
                                             .limits = limits_,
                                             .link = id,
                                             .expires = expires});
}

absl::Status LinkExpired() {
  return wire::Error(v1::REASON_UNAUTHENTICATED, "this link has expired");
}

}  // namespace scenecast::access
