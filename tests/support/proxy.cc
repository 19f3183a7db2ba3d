#include "tests/support/proxy.h"

#include <array>
#include <condition_variable>
#include <deque>

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <unistd.h>

namespace scenecast::test {
namespace {

using Clock = std::chrono::steady_clock;

sockaddr_in Loopback(int port) {
  return {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
}

}  // namespace

// One connection, with a thread that reads and one that writes in each direction.
class Proxy::Circuit {
 public:
  Circuit(Proxy& proxy, int client, int server) : proxy_(proxy), sockets_{client, server} {
    for (size_t from = 0; from < 2; ++from) {
      const int on = 1;
      setsockopt(sockets_.at(from), IPPROTO_TCP, TCP_NODELAY, &on, sizeof(on));
      threads_.emplace_back([this, from] { Read(from); });
      threads_.emplace_back([this, from] { Write(from); });
    }
  }
  Circuit(const Circuit&) = delete;

  ~Circuit() {
    Break();
    threads_.clear();
    for (const int socket : sockets_) close(socket);
  }

  bool broken() const { return broken_; }

 private:
  struct Chunk {
    // Empty at the end.
    std::string bytes;
    Clock::time_point due;
  };

  void Break() {
    const std::lock_guard lock(mutex_);
    broken_ = true;
    for (const int socket : sockets_) shutdown(socket, SHUT_RDWR);
    changed_.notify_all();
  }

  void Read(size_t from) {
    std::array<char, 8192> buffer{};
    for (ssize_t got = 1; got > 0;) {
      got = std::max<ssize_t>(0, read(sockets_.at(from), buffer.data(), buffer.size()));
      const std::lock_guard lock(mutex_);
      queues_.at(from).push_back(
          {std::string(buffer.data(), got), Clock::now() + proxy_.delay_.load()});
      changed_.notify_all();
    }
  }

  void Write(size_t from) {
    for (uint64_t carried = 0; from == 1 || carried < proxy_.cut_after_;) {
      std::unique_lock lock(mutex_);
      changed_.wait(lock, [&] { return broken_ || !queues_.at(from).empty(); });
      if (broken_) return;
      Chunk chunk = std::move(queues_.at(from).front());
      queues_.at(from).pop_front();
      if (const double rate = proxy_.rate_; from == 1 && rate > 0) {
        const std::chrono::duration<double> time(8 * static_cast<double>(chunk.bytes.size()) /
                                                 rate);
        chunk.due =
            std::max(chunk.due, Clock::now()) + std::chrono::duration_cast<Clock::duration>(time);
      }
      changed_.wait_until(lock, chunk.due, [&] { return broken_ || Clock::now() >= chunk.due; });
      lock.unlock();
      if (chunk.bytes.empty() ||
          send(sockets_.at(1 - from), chunk.bytes.data(), chunk.bytes.size(), MSG_NOSIGNAL) < 0)
        break;
      carried += chunk.bytes.size();
    }
    Break();
  }

  Proxy& proxy_;
  const std::array<int, 2> sockets_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::array<std::deque<Chunk>, 2> queues_;
  std::atomic<bool> broken_ = false;
  std::list<std::jthread> threads_;
};

Proxy::Proxy(const std::string& server)
    : listener_(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)) {
  SetServer(server);
  sockaddr_in address = Loopback(0);
  auto* any = reinterpret_cast<sockaddr*>(&address);
  socklen_t size = sizeof(address);
  if (bind(listener_, any, size) != 0 || listen(listener_, 128) != 0 ||
      getsockname(listener_, any, &size) != 0)
    std::abort();
  address_ = "127.0.0.1:" + std::to_string(ntohs(address.sin_port));
  thread_ = std::thread([this] { Accept(); });
}

Proxy::~Proxy() {
  shutdown(listener_, SHUT_RDWR);
  thread_.join();
  close(listener_);
}

void Proxy::SetServer(const std::string& server) {
  server_port_ = std::stoi(server.substr(server.rfind(':') + 1));
}

void Proxy::Cut() {
  const std::lock_guard lock(mutex_);
  circuits_.clear();
}

void Proxy::SetDown(bool down) {
  const std::lock_guard lock(mutex_);
  down_ = down;
  if (down) circuits_.clear();
}

void Proxy::Accept() {
  for (int client = 0; (client = accept4(listener_, nullptr, nullptr, SOCK_CLOEXEC)) >= 0;) {
    const std::lock_guard lock(mutex_);
    circuits_.remove_if([](const auto& circuit) { return circuit->broken(); });
    const int server = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const sockaddr_in address = Loopback(server_port_);
    if (!down_ &&
        connect(server, reinterpret_cast<const sockaddr*>(&address), sizeof(address)) == 0) {
      circuits_.push_back(std::make_unique<Circuit>(*this, client, server));
    } else {
      close(client);
      close(server);
    }
  }
}

}  // namespace scenecast::test
