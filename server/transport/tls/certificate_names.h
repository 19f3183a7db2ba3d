// The names by which a client's certificate is given its rights.
#pragma once

#include <string>
#include <vector>

#include <openssl/types.h>

namespace scenecast::transport {

// Its common name, and then its alternative names: DNS names, URIs and e-mail addresses. None for
// null.
std::vector<std::string> NamesOf(const X509* certificate);

// Whether it is empty, is not UTF-8 or has a control character, with which it could pass for
// others.
bool IsUnusableName(const std::string& name);

}  // namespace scenecast::transport
