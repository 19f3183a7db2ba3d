// ExerciseWebRequest.

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>

#include "server/access/link_tokens.h"
#include "server/transport/web/routes.h"
#include "tests/fuzz/exercise.h"

namespace scenecast::fuzz {

Outcome ExerciseWebRequest(std::string_view text) {
  std::vector<std::string> lines = absl::StrSplit(std::string(text), '\n');
  lines.resize(4);
  const std::string& host = lines[1];
  const std::string& origin = lines[2];
  if (access::LinkTokens(std::string("key"), {}).Verify(lines[3], {}).ok())
    return {"a token passed for a link's"};
  if (const auto listed = transport::SitePolicy::Create({.origins = {origin}});
      listed.ok() &&
      listed->ContentSecurityPolicy().find_first_of(
          ";\r\n", listed->ContentSecurityPolicy().rfind("frame-ancestors")) != std::string::npos)
    return {"an origin added to the content security policy"};

  const auto header = [&](const std::string& name) -> std::optional<std::string> {
    return name == "host" ? host : name == "origin" ? origin : "websocket";
  };
  const std::array<transport::PageFile, 1> files = {{{.name = "index.html"}}};
  const auto route =
      transport::RouteOf({"GET", lines[0], header}, *transport::SitePolicy::Create({}), files);
  if (!std::holds_alternative<transport::SocketRoute>(route)) return {};
  const bool same_site =
      absl::AsciiStrToLower(origin).ends_with("://" + absl::AsciiStrToLower(host));
  return {same_site ? "" : "another site got a WebSocket", 1};
}

}  // namespace scenecast::fuzz
