#include "server/transport/web/routes.h"

#include <algorithm>

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>

#include "wire/protocol/conventions.h"

namespace scenecast::transport {
namespace {

// The page there opens only with a link's secret.
constexpr std::string_view kEmbedPath = "/embed/";

HttpResponse PlainText(unsigned status, std::string_view text) {
  return {status, {{"Content-Type", "text/plain; charset=utf-8"}}, text};
}

// A browser tells a page nothing of why a WebSocket failed, so the page asks again with a plain
// request, and any site may read the answer.
HttpResponse SocketRefusal(unsigned status, std::string_view text) {
  HttpResponse response = PlainText(status, text);
  response.headers["Access-Control-Allow-Origin"] = "*";
  return response;
}

std::variant<HttpResponse, SocketRoute> RouteToSocket(const HttpRequest& request,
                                                      const std::string& query,
                                                      const SitePolicy& policy) {
  if (!policy.AllowsOrigin(request.header("origin"), request.header("host").value_or("")))
    return SocketRefusal(403,
                         "The server does not let this site use it. Start the server with "
                         "--web-origin and this site's address.\n");
  if (!absl::EqualsIgnoreCase(request.header("upgrade").value_or(""), "websocket"))
    return SocketRefusal(426, "This address takes a WebSocket.\n");
  SocketRoute route;
  for (const absl::string_view parameter : absl::StrSplit(query, '&')) {
    const std::pair<std::string, std::string> parts =
        absl::StrSplit(parameter, absl::MaxSplits('=', 1));
    // An escaped name is no scene's, and the call will say why.
    if (parts.first == "scene" && parts.second.find_first_of("%+") == std::string::npos)
      route.metadata[wire::kSceneHeader] = parts.second;
    if (parts.first == "replica") route.metadata[wire::kReplicaHeader] = parts.second;
  }
  if (request.header(wire::kRoutedHeader)) route.metadata[wire::kRoutedHeader] = "1";
  return route;
}

HttpResponse FileResponse(const HttpRequest& request, const PageFile& file) {
  HttpResponse response{.headers = {{"Content-Type", std::string(file.type)},
                                    {"ETag", std::string(file.etag)},
                                    {"Cache-Control", "no-cache"},
                                    {"Vary", "Accept-Encoding"}},
                        .body = file.bytes};
  // Other sites load it to embed a view.
  if (file.name == "scenecast.js") response.headers["Access-Control-Allow-Origin"] = "*";
  if (request.header("if-none-match") == file.etag) {
    response.status = 304;
    response.body = {};
  } else if (absl::StrContains(request.header("accept-encoding").value_or(""), "gzip")) {
    response.headers["Content-Encoding"] = "gzip";
    response.body = file.gzipped;
  }
  return response;
}

std::variant<HttpResponse, SocketRoute> RouteByPath(const HttpRequest& request,
                                                    const SitePolicy& policy,
                                                    std::span<const PageFile> files) {
  if (!policy.AllowsHost(request.header("host").value_or("")))
    return PlainText(403,
                     "The server does not answer to this name. Use its IP address, or start it "
                     "with --web-url and this address.\n");
  if (request.method != "GET" && request.method != "HEAD") {
    HttpResponse response = PlainText(405, "The server takes only GET and HEAD.\n");
    response.headers["Allow"] = "GET, HEAD";
    return response;
  }
  const std::pair<std::string, std::string> parts =
      absl::StrSplit(request.target, absl::MaxSplits('?', 1));
  const std::string& path = parts.first;
  if (path == "/rpc") return RouteToSocket(request, parts.second, policy);
  const std::string wanted =
      path == "/" || path.starts_with("/s/") || path.starts_with(kEmbedPath) ? "/index.html" : path;
  const auto file = std::ranges::find_if(
      files, [&](const PageFile& one) { return "/" + std::string(one.name) == wanted; });
  return file == files.end()
             ? PlainText(404, "There is no such page. The scenes are listed at /.\n")
             : FileResponse(request, *file);
}

}  // namespace

std::variant<HttpResponse, SocketRoute> RouteOf(const HttpRequest& request,
                                                const SitePolicy& policy,
                                                std::span<const PageFile> files) {
  std::variant<HttpResponse, SocketRoute> route = RouteByPath(request, policy, files);
  if (auto* response = std::get_if<HttpResponse>(&route)) {
    response->headers.insert({{"Content-Security-Policy",
                               policy.ContentSecurityPolicy(
                                   /*any_site_may_frame=*/request.target.starts_with(kEmbedPath))},
                              {"Referrer-Policy", "no-referrer"},
                              {"X-Content-Type-Options", "nosniff"}});
  }
  return route;
}

}  // namespace scenecast::transport
