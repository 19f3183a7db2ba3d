// RemoteScene's links.

#include <scenecast/remote_scene.h>

#include "client-sdk/src/connection.h"
#include "conversions.h"

namespace scenecast {
namespace {

bool IsLoopbackHost(const std::string& host) {
  return host == "localhost" || host == "[::1]" || host.starts_with("127.");
}

// A server knows its port, but often not the name that reaches it. Ours for it is the best guess.
absl::StatusOr<std::string> WebUrlOf(const v1::ServerInfo& info, const ClientOptions& options) {
  if (!info.web_url().empty()) return info.web_url();
  if (info.web_address().empty())
    return absl::FailedPreconditionError(
        "the server does not serve browsers, so no link would open; start it with --web HOST:PORT");
  const size_t colon = info.web_address().rfind(':');
  const std::string host = info.web_address().substr(0, colon);
  const std::string ours = options.address.substr(0, options.address.rfind(':'));
  // On loopback, only a certificate could tell the two apart.
  const bool by_ours = host == "0.0.0.0" || host == "[::]" ||
                       (options.tls && IsLoopbackHost(host) && IsLoopbackHost(ours));
  return (options.tls ? "https://" : "http://") + (by_ours ? ours : host) +
         info.web_address().substr(colon);
}

}  // namespace

absl::StatusOr<SharedLink> RemoteScene::Share(std::optional<double> expire_after_seconds) const {
  const Transport& transport = *connection_->transport();
  ASSIGN_OR_RETURN(const v1::ServerInfo info,
                   transport.Call(&Stub::GetServerInfo, "", v1::GetServerInfoRequest()));
  ASSIGN_OR_RETURN(const std::string url, WebUrlOf(info, transport.options()));
  v1::CreateLinkRequest request;
  request.set_scene(name());
  if (expire_after_seconds) request.set_expire_after_seconds(*expire_after_seconds);
  ASSIGN_OR_RETURN(const v1::CreateLinkResponse made,
                   transport.CallOnce(&Stub::CreateLink, name(), request));
  // A browser would take these two names for folders.
  const char* path = name() == "." || name() == ".." ? "/s/?" : "/s/";
  return SharedLink{Converted<Link>(made.link()), url + path + name() + "#" + made.token(),
                    made.token()};
}

absl::StatusOr<std::vector<Link>> RemoteScene::ListLinks() const {
  v1::ListLinksRequest request;
  request.set_scene(name());
  ASSIGN_OR_RETURN(const v1::ListLinksResponse response,
                   connection_->transport()->Call(&Stub::ListLinks, name(), request));
  std::vector<Link> links;
  for (const v1::Link& link : response.links()) Convert(link, links.emplace_back());
  return links;
}

absl::Status RemoteScene::RevokeLink(const std::string& id) const {
  v1::RevokeLinkRequest request;
  request.set_scene(name());
  request.set_id(id);
  return connection_->transport()->CallOnce(&Stub::RevokeLink, name(), request).status();
}

}  // namespace scenecast
