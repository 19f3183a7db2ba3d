// A port of loopback that a server can stop and start on, with nothing else taking it meanwhile.
#pragma once

#include <string>

#include <netinet/in.h>
#include <unistd.h>

namespace scenecast::test {

// A socket that is bound but does not listen keeps out all but those who ask for its port by
// number.
class ReservedPort {
 public:
  ReservedPort() {
    const int on = 1;
    setsockopt(socket_, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
    sockaddr_in address{.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size = sizeof(address);
    auto* generic = reinterpret_cast<sockaddr*>(&address);
    if (bind(socket_, generic, size) != 0 || getsockname(socket_, generic, &size) != 0)
      std::abort();
    number_ = std::to_string(ntohs(address.sin_port));
  }
  ReservedPort(const ReservedPort&) = delete;
  ~ReservedPort() { close(socket_); }

  const std::string& number() const { return number_; }
  std::string address() const { return "127.0.0.1:" + number_; }

 private:
  const int socket_ = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  std::string number_;
};

}  // namespace scenecast::test
