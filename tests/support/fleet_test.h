// A fleet of its own for each test. Tests of it have names that start with Fleet.
#pragma once

#include <scenecast/scenecast.h>

#include "tests/support/eventually.h"
#include "tests/support/links.h"
#include "tests/support/local_fleet.h"
#include "tests/support/matchers.h"

namespace scenecast::test {

class FleetTest : public testing::Test {
 protected:
  // No server is running yet.
  explicit FleetTest(size_t places = 2, const std::vector<std::string>& flags = {})
      : fleet(Must(LocalFleet::Create(places, flags))) {}

  void TearDown() override {
    EXPECT_THAT(fleet->Logs(), testing::Not(testing::HasSubstr(Postgres::kPassword)));
    if (HasFailure()) std::cout << fleet->Logs();
  }

  // Each is a client of its own.
  Client At(size_t place) const {
    return Must(Client::Connect({.address = fleet->address(place)}));
  }
  RemoteScene Enter(size_t place, const std::string& name = "test") const {
    return Must(At(place).OpenScene(name));
  }
  uint64_t Stat(size_t place, const std::string& name) const {
    return Must(At(place).Stats()).at(name);
  }

  // The first packet that includes `position`, which must be still to come.
  static Packet Await(View& view, const Position& position) {
    Packet last;
    Must(view.WaitFor(position, [&](Packet packet) {
      last = std::move(packet);
      return absl::OkStatus();
    }));
    return last;
  }

  const std::unique_ptr<LocalFleet> fleet;
};

}  // namespace scenecast::test
