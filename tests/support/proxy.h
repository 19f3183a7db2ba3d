// A bad network between a client and a server, both on loopback.
#pragma once

#include <atomic>
#include <chrono>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <thread>

namespace scenecast::test {

// Thread-safe. Like a real bottleneck, it queues what it cannot yet pass on.
class Proxy {
 public:
  // Both addresses are 127.0.0.1:PORT.
  explicit Proxy(const std::string& server);
  Proxy(const Proxy&) = delete;
  ~Proxy();

  const std::string& address() const { return address_; }
  void SetServer(const std::string& server);

  // From the server, on each connection. 0 is no limit.
  void Throttle(double bits_per_second) { rate_ = bits_per_second; }
  // Each way.
  void Delay(std::chrono::milliseconds delay) { delay_ = delay; }
  // Breaks every connection, losing what is on its way.
  void Cut();
  // While it is down, it also refuses new ones.
  void SetDown(bool down);
  // Breaks each connection once it has carried this much to the server.
  void CutAfter(uint64_t bytes) { cut_after_ = bytes; }

 private:
  class Circuit;

  void Accept();

  const int listener_;
  std::string address_;
  std::atomic<int> server_port_ = 0;
  std::atomic<double> rate_ = 0;
  std::atomic<std::chrono::milliseconds> delay_{};
  std::atomic<uint64_t> cut_after_ = UINT64_MAX;
  std::mutex mutex_;
  bool down_ = false;
  std::list<std::unique_ptr<Circuit>> circuits_;
  std::thread thread_;
};

}  // namespace scenecast::test
