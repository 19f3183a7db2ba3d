// The command that makes, lists and revokes links.

#include <fmt/format.h>
#include <nlohmann/json.hpp>

#include "client-sdk/cli/commands.h"
#include "client-sdk/cli/formats.h"
#include "wire/status/status_macros.h"

namespace scenecast::cli {
namespace {

absl::Status PrintLinks(const RemoteScene& scene) {
  ASSIGN_OR_RETURN(const std::vector<Link> links, scene.ListLinks());
  for (const Link& link : links)
    fmt::print("{}  until {}{}\n", link.id, TimeOf(link.expires),
               link.author.empty() ? "" : ", by " + nlohmann::json(link.author).dump());
  return absl::OkStatus();
}

// People have the link itself at hand more often than its ID.
absl::Status Revoke(const RemoteScene& scene, const std::string& id_or_link) {
  ASSIGN_OR_RETURN(const std::vector<Link> links, scene.ListLinks());
  const auto named = std::ranges::find_if(links, [&](const Link& link) {
    return id_or_link.find("." + link.id + ".") != std::string::npos;
  });
  return scene.RevokeLink(named == links.end() ? id_or_link : named->id);
}

}  // namespace

absl::Status Share(const Client& client, const Arguments& arguments) {
  ASSIGN_OR_RETURN(const RemoteScene scene, client.GetScene(arguments.scene));
  if (arguments.list) return PrintLinks(scene);
  if (arguments.revoke) return Revoke(scene, *arguments.revoke);
  ASSIGN_OR_RETURN(const SharedLink shared, scene.Share(arguments.expires));
  fmt::print("{}\n", shared.url);
  std::fflush(stdout);
  if (client.info().caller.empty()) {
    fmt::print(stderr,
               "scenecast: warning: the server has no tokens, so this link restricts nothing. "
               "Whoever reaches the server can read and edit every scene. Start it with --tokens "
               "to change that.\n");
  } else {
    fmt::print(stderr, "It works until {}. To end it sooner: scenecast share {} --revoke {}\n",
               TimeOf(shared.link.expires), arguments.scene, shared.link.id);
  }
  if (shared.url.find("://127.") != std::string::npos ||
      shared.url.find("://localhost:") != std::string::npos)
    fmt::print(stderr,
               "It opens only on the server's own machine. For others, give the server --web and, "
               "behind a proxy, --web-url.\n");
  return absl::OkStatus();
}

}  // namespace scenecast::cli
