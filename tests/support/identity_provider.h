// Signs JWTs with the openssl program, as an identity provider would.
#pragma once

#include <absl/strings/escaping.h>
#include <nlohmann/json.hpp>

#include "tests/support/programs.h"
#include "tests/support/samples.h"

namespace scenecast::test {

class IdentityProvider {
 public:
  static constexpr char kIssuer[] = "https://id.example.com";
  static constexpr char kAudience[] = "scenecast";

  explicit IdentityProvider(bool elliptic = false) : elliptic_(elliptic) {
    OpenSsl({"genpkey", "-algorithm", elliptic ? "EC" : "RSA", "-pkeyopt",
             elliptic ? "ec_paramgen_curve:P-256" : "rsa_keygen_bits:2048", "-out", "key"});
  }

  std::string Pem() const { return OpenSsl({"pkey", "-in", "key", "-pubout"}); }

  std::string Jwks() const {
    // The numbers come at the end of the key's DER.
    const std::string der = OpenSsl({"pkey", "-in", "key", "-pubout", "-outform", "DER"});
    const auto part = [&](size_t from_end, size_t size) {
      return absl::WebSafeBase64Escape(der.substr(der.size() - from_end, size));
    };
    const nlohmann::json key =
        elliptic_ ? nlohmann::json{{"kty", "EC"},
                                   {"crv", "P-256"},
                                   {"x", part(64, 32)},
                                   {"y", part(32, 32)}}
                  : nlohmann::json{{"kty", "RSA"}, {"n", part(261, 256)}, {"e", part(3, 3)}};
    return nlohmann::json{{"keys", {{{"kty", "oct"}, {"k", "AAAA"}}, key}}}.dump();
  }

  // For ada, an editor, for an hour, but for `changes`. A null there removes a claim.
  static std::string Unsigned(const std::string& algorithm, const nlohmann::json& changes) {
    nlohmann::json claims = {{"iss", kIssuer},
                             {"aud", kAudience},
                             {"sub", "ada"},
                             {"exp", std::time(nullptr) + 3600},
                             {"scenecast", "editor"}};
    claims.merge_patch(changes);
    return absl::WebSafeBase64Escape(nlohmann::json{{"alg", algorithm}, {"typ", "JWT"}}.dump()) +
           "." + absl::WebSafeBase64Escape(claims.dump());
  }

  std::string Token(const nlohmann::json& changes = nlohmann::json::object()) const {
    return Signed(Unsigned(elliptic_ ? "ES256" : "RS256", changes), {"-sign", "key"});
  }

  // `how` goes to openssl dgst.
  std::string Signed(const std::string& text, std::vector<std::string> how) const {
    how.insert(how.begin(), {"dgst", "-sha256", "-binary"});
    how.push_back(folder_.Write("text", text));
    const std::string signature = OpenSsl(how);
    return text + "." + absl::WebSafeBase64Escape(elliptic_ ? Concatenated(signature) : signature);
  }

 private:
  std::string OpenSsl(std::vector<std::string> words) const {
    words.insert(words.begin(), "openssl");
    return Run({std::move(words), {}, folder_.path()}).out;
  }

  // The two numbers of an ECDSA signature in DER, as 32 bytes each.
  static std::string Concatenated(const std::string& der) {
    std::string both;
    for (size_t at = 2; at < der.size(); at += 2 + der[at + 1]) {
      const std::string number = std::string(32, '\0') + der.substr(at + 2, der[at + 1]);
      both += number.substr(number.size() - 32);
    }
    return both;
  }

  const bool elliptic_;
  const Scratch folder_{};
};

}  // namespace scenecast::test
