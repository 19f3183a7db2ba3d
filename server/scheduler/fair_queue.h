// Decides whose job goes next: that of the client who has had the least time, and among a client's
// that of the view or the call which has.
#pragma once

#include <algorithm>
#include <list>
#include <map>
#include <string>

#include "server/base/time/time_source.h"

namespace scenecast::scheduler {

// One view's or one call's use of the workers. Only the queue writes it.
struct Share {
  std::string client;
  Seconds used{};
};

// Not thread-safe. Each view and call has few jobs waiting, which bounds it.
template <typename Job>
class FairQueue {
 public:
  // `share` lasts as long as the job does.
  void Push(Share& share, Job job) {
    // Time that was not asked for is not saved up.
    Client& client = clients_[share.client];
    client.used = std::max(client.used, latest_);
    share.used = std::max(share.used, client.latest);
    waiting_.push_back({&share, &client, std::move(job)});
  }

  // Offers each job to `start`, in the order of their claims. Those that it takes leave the queue.
  template <typename Start>
  void Offer(const Start& start) {
    waiting_.sort([](const Entry& a, const Entry& b) {
      return std::pair(a.client->used, a.share->used) < std::pair(b.client->used, b.share->used);
    });
    waiting_.remove_if([&](const Entry& entry) {
      if (!start(entry.job)) return false;
      latest_ = std::max(latest_, entry.client->used);
      entry.client->latest = std::max(entry.client->latest, entry.share->used);
      return true;
    });
  }

  template <typename Predicate>
  std::vector<Job> Remove(const Predicate& unwanted) {
    std::vector<Job> removed;
    waiting_.remove_if([&](const Entry& entry) {
      return unwanted(entry.job) && (removed.push_back(entry.job), true);
    });
    return removed;
  }

  template <typename Predicate>
  bool Any(const Predicate& wanted) const {
    return std::ranges::any_of(waiting_, [&](const Entry& entry) { return wanted(entry.job); });
  }

  void Charge(Share& share, Seconds time) {
    share.used += time;
    clients_[share.client].used += time;
  }

  // Forgets the clients that have nothing waiting, and that are not in `present`.
  template <typename Names>
  void KeepOnly(const Names& present) {
    std::erase_if(clients_, [&](const auto& client) {
      return !present.contains(client.first) &&
             std::ranges::count(waiting_, &client.second, &Entry::client) == 0;
    });
  }

 private:
  struct Client {
    Seconds used{};
    // Of its share that was served last.
    Seconds latest{};
  };
  struct Entry {
    Share* share;
    Client* client;
    Job job;
  };

  std::map<std::string, Client> clients_;
  std::list<Entry> waiting_;
  Seconds latest_{};
};

}  // namespace scenecast::scheduler
