#include "server/store/postgres/url.h"

#include <algorithm>
#include <map>
#include <memory>

#include <fmt/core.h>
#include <libpq-fe.h>

namespace scenecast::store {

absl::StatusOr<DatabaseUrl> ParseDatabaseUrl(const std::string& text) {
  absl::Status wrong = absl::InvalidArgumentError(
      "the database's URL must have the form "
      "postgresql://USER:PASSWORD@HOST:PORT/DATABASE?OPTION=VALUE, with "
      "options that libpq knows, and with %40, %2F, %3F and %25 for any other @, /, ? and %");
  if (!text.starts_with("postgresql://") && !text.starts_with("postgres://")) return wrong;
  // libpq would take a part of such a password for the host or the database, and name that in
  // errors.
  const std::string rest = text.substr(text.find("//") + 2);
  if (const size_t at = rest.rfind('@'); at != std::string::npos && rest.find_first_of("@/?") < at)
    return wrong;
  // Its own message quotes the URL.
  const std::unique_ptr<PQconninfoOption, void (*)(PQconninfoOption*)> options(
      PQconninfoParse(text.c_str(), nullptr), PQconninfoFree);
  if (options == nullptr) return wrong;
  std::map<std::string, std::string> values;
  for (const PQconninfoOption* option = options.get(); option->keyword != nullptr; ++option) {
    if (option->val != nullptr) values[option->keyword] = option->val;
  }
  const std::string& port = values["port"];
  // With its host left out, a URL has the password here.
  if (port.find_first_not_of("0123456789,") != std::string::npos) return wrong;
  // And with a wrong separator, in one of these.
  if ((values["host"] + values["dbname"] + values["user"]).find('=') != std::string::npos ||
      values["user"].find(':') != std::string::npos)
    return wrong;
  return DatabaseUrl{text, fmt::format("PostgreSQL at {}{}{}/{}", values["host"],
                                       port.empty() ? "" : ":", port, values["dbname"])};
}

}  // namespace scenecast::store
