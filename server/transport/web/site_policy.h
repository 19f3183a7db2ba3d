// Which names the server answers to, and which sites' pages may call it.
//
// Any page can open a WebSocket to 127.0.0.1, so the Origin header is checked. A site can also
// point its own name at 127.0.0.1 and so become the same origin, so the Host header is checked too.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

namespace scenecast::transport {

struct SiteOptions {
  // That the server listens on.
  std::string host = "127.0.0.1";
  bool loopback = true;
  bool has_tokens = false;
  bool has_tls = false;
  // Where browsers reach the server, such as "https://render.example.com". It may be empty.
  std::string url{};
  // Other sites that may embed and call it. "*" is any.
  std::vector<std::string> origins{};
};

class SitePolicy {
 public:
  // INVALID_ARGUMENT, naming the flag, for an address that is not an origin.
  static absl::StatusOr<SitePolicy> Create(SiteOptions options);

  // With no slash at its end. Empty if none was given.
  const std::string& url() const { return options_.url; }
  // These take the values of headers. A program other than a browser sends no origin.
  bool AllowsHost(std::string_view host) const;
  bool AllowsOrigin(const std::optional<std::string>& origin, std::string_view host) const;
  std::string ContentSecurityPolicy(bool any_site_may_frame = false) const;

 private:
  SiteOptions options_;
};

}  // namespace scenecast::transport
