#include "server/access/signing_keys.h"

#include <memory>

#include <absl/strings/escaping.h>
#include <curl/curl.h>
#include <nlohmann/json.hpp>
#include <openssl/core_names.h>
#include <openssl/evp.h>
#include <openssl/param_build.h>
#include <openssl/pem.h>

#include "server/store/disk.h"
#include "wire/status/errors.h"

namespace scenecast::access {
namespace {

constexpr size_t kMostKeySetBytes = 1 << 20;
// A token that fails is tried against each.
constexpr size_t kMostSigningKeys = 32;

template <typename Object, typename Free>
std::unique_ptr<Object, Free> Own(Object* object, Free free) {
  return {object, free};
}

std::string PemOf(EVP_PKEY* key) {
  const auto out = Own(BIO_new(BIO_s_mem()), BIO_free);
  char* text = nullptr;
  const auto size =
      PEM_write_bio_PUBKEY(out.get(), key) == 1 ? BIO_get_mem_data(out.get(), &text) : 0;
  return size > 0 ? std::string(text, size) : "";
}

std::string MemberOf(const nlohmann::json& key, const char* name) {
  return key.contains(name) && key[name].is_string() ? key[name].get<std::string>() : "";
}

std::string DecodedMemberOf(const nlohmann::json& key, const char* name) {
  std::string bytes;
  return absl::WebSafeBase64Unescape(MemberOf(key, name), &bytes) ? bytes : "";
}

// Empty for a key of another kind or use.
std::string PemOfJwk(const nlohmann::json& jwk) {
  const std::string kind = MemberOf(jwk, "kty");
  if ((kind != "RSA" && kind != "EC") || MemberOf(jwk, "use") == "enc") return "";
  const auto number = [&](const char* name) {
    const std::string bytes = DecodedMemberOf(jwk, name);
    return Own(BN_bin2bn(reinterpret_cast<const uint8_t*>(bytes.data()),
                         static_cast<int>(bytes.size()), nullptr),
               BN_free);
  };
  const auto modulus = number("n");
  const auto exponent = number("e");
  const std::string curve = MemberOf(jwk, "crv");
  const std::string point = "\4" + DecodedMemberOf(jwk, "x") + DecodedMemberOf(jwk, "y");
  const auto builder = Own(OSSL_PARAM_BLD_new(), OSSL_PARAM_BLD_free);
  if (kind == "RSA") {
    if (BN_num_bits(modulus.get()) < 2048 || BN_num_bits(exponent.get()) < 2) return "";
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_N, modulus.get());
    OSSL_PARAM_BLD_push_BN(builder.get(), OSSL_PKEY_PARAM_RSA_E, exponent.get());
  } else {
    OSSL_PARAM_BLD_push_utf8_string(builder.get(), OSSL_PKEY_PARAM_GROUP_NAME, curve.c_str(), 0);
    OSSL_PARAM_BLD_push_octet_string(builder.get(), OSSL_PKEY_PARAM_PUB_KEY, point.data(),
                                     point.size());
  }
  const auto parameters = Own(OSSL_PARAM_BLD_to_param(builder.get()), OSSL_PARAM_free);
  const auto context =
      Own(EVP_PKEY_CTX_new_from_name(nullptr, kind.c_str(), nullptr), EVP_PKEY_CTX_free);
  EVP_PKEY* key = nullptr;
  if (EVP_PKEY_fromdata_init(context.get()) != 1 ||
      EVP_PKEY_fromdata(context.get(), &key, EVP_PKEY_PUBLIC_KEY, parameters.get()) != 1)
    return "";
  return PemOf(Own(key, EVP_PKEY_free).get());
}

size_t TakeKeyBytes(char* bytes, size_t /*one*/, size_t count, std::string* body) {
  if (body->size() + count > kMostKeySetBytes) return 0;
  body->append(bytes, count);
  return count;
}

}  // namespace

bool IsUrl(const std::string& source) { return source.find("://") != std::string::npos; }

absl::Status CheckKeySource(const std::string& source) {
  if (!IsUrl(source) || source.starts_with("https://")) return absl::OkStatus();
  const auto url = Own(curl_url(), curl_url_cleanup);
  char* name = nullptr;
  curl_url_set(url.get(), CURLUPART_URL, source.c_str(), 0);
  curl_url_get(url.get(), CURLUPART_HOST, &name, 0);
  const std::string host = name != nullptr ? Own(name, curl_free).get() : "";
  if (source.starts_with("http://") &&
      (host == "localhost" || host == "127.0.0.1" || host == "[::1]"))
    return absl::OkStatus();
  return absl::InvalidArgumentError(
      "--jwt-keys must be a file or an https:// URL, since anyone on the way could replace keys "
      "that come over plain HTTP");
}

absl::StatusOr<std::string> FetchKeys(const std::string& source) {
  if (!IsUrl(source)) return store::ReadWhole(source);
  const auto curl = Own(curl_easy_init(), curl_easy_cleanup);
  std::string body;
  curl_easy_setopt(curl.get(), CURLOPT_URL, source.c_str());
  curl_easy_setopt(curl.get(), CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(curl.get(), CURLOPT_TIMEOUT, 5L);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEFUNCTION, TakeKeyBytes);
  curl_easy_setopt(curl.get(), CURLOPT_WRITEDATA, &body);
  if (!source.starts_with("https://")) curl_easy_setopt(curl.get(), CURLOPT_PROXY, "");
  const CURLcode result = curl_easy_perform(curl.get());
  long code = 0;  // NOLINT(google-runtime-int): libcurl writes one.
  curl_easy_getinfo(curl.get(), CURLINFO_RESPONSE_CODE, &code);
  if (result == CURLE_OK && code == 200) return body;
  return absl::UnavailableError(fmt::format(
      "cannot fetch {}: {}", source,
      result != CURLE_OK ? curl_easy_strerror(result) : fmt::format("HTTP status {}", code)));
}

absl::StatusOr<std::vector<std::string>> ParseKeys(const std::string& text) {
  std::vector<std::string> keys;
  const nlohmann::json set = nlohmann::json::parse(text, nullptr, /*allow_exceptions=*/false);
  if (set.contains("keys")) {
    for (const nlohmann::json& jwk : set["keys"]) keys.push_back(PemOfJwk(jwk));
  } else {
    const auto in = Own(BIO_new_mem_buf(text.data(), static_cast<int>(text.size())), BIO_free);
    // With a password, it does not ask the terminal for one.
    std::string password;
    while (const auto key =
               Own(PEM_read_bio_PUBKEY(in.get(), nullptr, nullptr, password.data()), EVP_PKEY_free))
      keys.push_back(PemOf(key.get()));
  }
  std::erase(keys, "");
  if (!keys.empty() && keys.size() <= kMostSigningKeys) return keys;
  return absl::InvalidArgumentError(fmt::format(
      "it must be a JSON Web Key Set or PEM, with 1 to {} RSA or elliptic-curve public keys",
      kMostSigningKeys));
}

}  // namespace scenecast::access
