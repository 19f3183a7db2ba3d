#include "server/transport/tls/certificate_names.h"

#include <algorithm>
#include <memory>

#include <absl/strings/ascii.h>
#include <openssl/x509v3.h>

#include "wire/status/errors.h"

namespace scenecast::transport {
namespace {

std::string Utf8Of(const ASN1_STRING* text) {
  uint8_t* bytes = nullptr;
  const int size = ASN1_STRING_to_UTF8(&bytes, text);
  std::string converted = size > 0 ? std::string(reinterpret_cast<char*>(bytes), size) : "";
  OPENSSL_free(bytes);
  return converted;
}

}  // namespace

std::vector<std::string> NamesOf(const X509* certificate) {
  std::vector<std::string> names;
  if (certificate == nullptr) return names;
  const X509_NAME* subject = X509_get_subject_name(certificate);
  if (const int place = X509_NAME_get_index_by_NID(subject, NID_commonName, -1); place >= 0)
    names.push_back(Utf8Of(X509_NAME_ENTRY_get_data(X509_NAME_get_entry(subject, place))));
  const std::unique_ptr<GENERAL_NAMES, decltype(&GENERAL_NAMES_free)> others(
      static_cast<GENERAL_NAMES*>(
          X509_get_ext_d2i(certificate, NID_subject_alt_name, nullptr, nullptr)),
      GENERAL_NAMES_free);
  for (const int kind : {GEN_DNS, GEN_URI, GEN_EMAIL}) {
    for (int i = 0; i < sk_GENERAL_NAME_num(others.get()); ++i) {
      const GENERAL_NAME* name = sk_GENERAL_NAME_value(others.get(), i);
      if (name->type == kind) names.push_back(Utf8Of(name->d.ia5));
    }
  }
  std::erase_if(names, IsUnusableName);
  return names;
}

bool IsUnusableName(const std::string& name) {
  return name.empty() || !wire::IsUtf8(name) || std::ranges::any_of(name, absl::ascii_iscntrl);
}

}  // namespace scenecast::transport
