#include "server/app/listen_address.h"

#include <array>
#include <cstring>
#include <memory>

#include <absl/strings/numbers.h>
#include <fmt/core.h>
#include <netdb.h>
#include <netinet/in.h>
#include <unistd.h>

namespace scenecast::app {
namespace {

bool IsLoopback(const addrinfo& address) {
  if (address.ai_family == AF_INET6) {
    return IN6_IS_ADDR_LOOPBACK(&reinterpret_cast<const sockaddr_in6*>(address.ai_addr)->sin6_addr);
  }
  return ntohl(reinterpret_cast<const sockaddr_in*>(address.ai_addr)->sin_addr.s_addr) >> 24 == 127;
}

bool Split(const std::string& text, ListenAddress& address) {
  const size_t colon = text.rfind(':');
  address.host = text.substr(0, colon);
  return colon != std::string::npos && colon != 0 &&
         absl::SimpleAtoi(text.substr(colon + 1), &address.port) && address.port >= 0 &&
         address.port <= 65535;
}

// Zero, or the error number.
int TryBinding(const addrinfo& address) {
  const int socket = ::socket(address.ai_family, SOCK_STREAM, 0);
  if (socket < 0) return errno;
  const int on = 1;
  setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  const int error = bind(socket, address.ai_addr, address.ai_addrlen) == 0 ? 0 : errno;
  close(socket);
  return error;
}

}  // namespace

absl::StatusOr<ListenAddress> CheckListenAddress(const char* flag, const std::string& text,
                                                 bool insecure) {
  const auto refuse = [&](const std::string& reason) {
    return absl::InvalidArgumentError(fmt::format("cannot listen on {}: {}", text, reason));
  };
  ListenAddress address;
  if (!Split(text, address)) return refuse("it must be HOST:PORT, with a port from 0 to 65535");
  const std::string& host = address.host;
  const std::string name =
      host.starts_with('[') && host.ends_with(']') ? host.substr(1, host.size() - 2) : host;
  const addrinfo hints{.ai_socktype = SOCK_STREAM};
  addrinfo* first = nullptr;
  if (const int error =
          getaddrinfo(name.c_str(), std::to_string(address.port).c_str(), &hints, &first)) {
    return refuse(gai_strerror(error));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner(first, freeaddrinfo);
  int error = 0;
  bool bound = false;
  for (const addrinfo* candidate = first; candidate != nullptr; candidate = candidate->ai_next) {
    address.loopback = address.loopback && IsLoopback(*candidate);
    if (!insecure && !address.loopback) {
      return refuse(
          "an address beyond loopback needs --tokens, --jwt-keys or --tls-client-ca, or else "
          "--insecure");
    }
    error = TryBinding(*candidate);
    if (error == EADDRINUSE)
      return refuse(std::string("the port is in use; stop what has it, or choose another with ") +
                    flag);
    bound = bound || error == 0;
  }
  if (!bound) return refuse(std::strerror(error));
  return address;
}

absl::StatusOr<std::string> AddressToAdvertise(const std::string& given,
                                               const std::string& listening) {
  ListenAddress address;
  const bool whole = Split(given.empty() ? listening : given, address) && address.port != 0;
  const bool any = address.host == "0.0.0.0" || address.host == "[::]";
  if (!whole || (any && !given.empty()))
    return absl::InvalidArgumentError("cannot advertise " + given +
                                      ": it must be a HOST:PORT that the other servers can reach");
  std::array<char, 256> name{};
  if (any) gethostname(name.data(), name.size() - 1);
  return fmt::format("{}:{}", any ? name.data() : address.host, address.port);
}

}  // namespace scenecast::app
