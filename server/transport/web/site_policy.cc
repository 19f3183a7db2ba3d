#include "server/transport/web/site_policy.h"

#include <algorithm>
#include <regex>

#include <absl/strings/ascii.h>
#include <arpa/inet.h>

#include "wire/status/errors.h"

namespace scenecast::transport {
namespace {

std::string Lowered(std::string_view text) { return absl::AsciiStrToLower(std::string(text)); }

// As a browser sends it.
absl::StatusOr<std::string> OriginOf(const char* flag, const std::string& given) {
  static const std::regex kOrigin(R"((https?)://([a-z0-9._-]+|\[[0-9a-f:.]+\])(:[0-9]{1,5})?/?)");
  const std::string text = Lowered(given);
  std::smatch parts;
  if (text.size() > 512 || !std::regex_match(text, parts, kOrigin))
    return absl::InvalidArgumentError(fmt::format(
        "{} is {}; it must be like https://example.com or http://localhost:3000, with no path",
        flag, wire::Quoted(given)));
  const bool usual_port = parts[3] == (parts[1] == "https" ? ":443" : ":80");
  return parts.str(1) + "://" + parts.str(2) + (usual_port ? "" : parts.str(3));
}

std::string_view AuthorityOf(std::string_view origin) {
  const size_t mark = origin.find("://");
  return mark == std::string_view::npos ? "" : origin.substr(mark + 3);
}

std::string HostNameOf(std::string_view authority) {
  const size_t colon = authority.rfind(':');
  return Lowered(authority.ends_with(']') ? authority : authority.substr(0, colon));
}

bool IsIpAddress(const std::string& name) {
  in6_addr address{};
  if (name.size() > 2 && name.starts_with('[') && name.ends_with(']'))
    return inet_pton(AF_INET6, name.substr(1, name.size() - 2).c_str(), &address) == 1;
  return inet_pton(AF_INET, name.c_str(), &address) == 1;
}

}  // namespace

absl::StatusOr<SitePolicy> SitePolicy::Create(SiteOptions options) {
  if (!options.url.empty()) {
    ASSIGN_OR_RETURN(options.url, OriginOf("--web-url", options.url));
  }
  for (std::string& origin : options.origins) {
    if (origin == "*" && !options.has_tokens)
      return absl::InvalidArgumentError(
          "--web-origin '*' needs --tokens, or any site that you visit could edit your scenes");
    if (origin == "*") continue;
    ASSIGN_OR_RETURN(origin, OriginOf("--web-origin", origin));
  }
  SitePolicy policy;
  policy.options_ = std::move(options);
  return policy;
}

bool SitePolicy::AllowsHost(std::string_view host) const {
  const std::string name = HostNameOf(host);
  if (name.empty()) return false;
  // No other site can have one of these.
  if (IsIpAddress(name) || name == "localhost" || name.ends_with(".localhost") ||
      name == Lowered(options_.host) || name == HostNameOf(AuthorityOf(options_.url)))
    return true;
  if (options_.loopback) return false;
  // Under another name a site has no token, and the certificate does not fit. Nor can it get a name
  // of the local network.
  return options_.has_tokens || options_.has_tls || name.find('.') == std::string::npos ||
         name.ends_with(".local");
}

bool SitePolicy::AllowsOrigin(const std::optional<std::string>& origin,
                              std::string_view host) const {
  if (!origin) return true;
  const std::string given = Lowered(*origin);
  const auto listed = [&](const std::string& entry) { return entry == "*" || entry == given; };
  // A proxy may have added TLS, but none takes it away.
  return given == "https://" + Lowered(host) ||
         (!options_.has_tls && given == "http://" + Lowered(host)) ||
         (!given.empty() && given == options_.url) || std::ranges::any_of(options_.origins, listed);
}

std::string SitePolicy::ContentSecurityPolicy(bool any_site_may_frame) const {
  std::string policy =
      "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
      "connect-src 'self'; base-uri 'none'; form-action 'none'; "
      "require-trusted-types-for 'script'";
  if (any_site_may_frame) return policy;
  policy += "; frame-ancestors 'self'";
  for (const std::string& origin : options_.origins) policy += " " + origin;
  return policy;
}

}  // namespace scenecast::transport
