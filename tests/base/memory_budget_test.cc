// Borrowing the last quarter of a pool.

#include "server/base/limits/memory_budget.h"

#include <list>

#include <gmock/gmock.h>

#include "server/base/call/call_scope.h"
#include "tests/support/matchers.h"

namespace scenecast::test {
namespace {

class Borrowing : public testing::Test {
 protected:
  absl::Status Take(const std::string& client, uint64_t amount) {
    const CallInfo call{client};
    const CallScope scope(call);
    const auto revoke = [this,
                         name = client + std::to_string(loans.size())](const absl::Status& reason) {
      EXPECT_FAILS(reason, "LIMIT_EXCEEDED", "max_watches");
      revoked.push_back(name);
    };
    return loans.emplace_back(pool, revoke).Resize(amount);
  }

  const Limits limits{.max_watches = 100};
  MemoryBudget pool{limits, &Limits::max_watches};
  std::list<MemoryBudget::Loan> loans;
  std::vector<std::string> revoked;
};

TEST_F(Borrowing, TheNewestLoansGoBackUntilTheBorrowerHasThreeQuarters) {
  for (const uint64_t amount : {75, 10, 10, 5}) ASSERT_OK(Take("a", amount));
  EXPECT_FAILS(Take("a", 1), "LIMIT_EXCEEDED", "max_watches");
  EXPECT_FAILS(Take("b", 30), "LIMIT_EXCEEDED", "max_watches");
  EXPECT_THAT(revoked, testing::IsEmpty()) << "nothing is ended in vain";
  EXPECT_OK(Take("b", 12));
  EXPECT_THAT(revoked, testing::ElementsAre("a3", "a2"));
  EXPECT_OK(Take("c", 13));
  EXPECT_FAILS(Take("b", 1), "LIMIT_EXCEEDED", "max_watches");
  EXPECT_EQ(revoked.size(), 3);
  loans.clear();
  EXPECT_EQ(pool.used(), 0);
}

TEST_F(Borrowing, WhatIsKeptIsNoPartOfThePool) {
  ASSERT_OK(Take("a", 60));
  const absl::StatusOr<MemoryBudget::Lease> kept = loans.back().Keep();
  for (const uint64_t amount : {30, 10}) ASSERT_OK(Take("a", amount));
  EXPECT_OK(Take("b", 10));
  EXPECT_THAT(revoked, testing::ElementsAre("a2"));
  EXPECT_FAILS(std::next(loans.begin(), 2)->Keep(), "LIMIT_EXCEEDED", "another needs it");
}

TEST_F(Borrowing, WhatCanBeDroppedGoesBeforeAnyLoan) {
  MemoryBudget::Lease cache = pool.Reserve(88).value();
  pool.ReclaimWith([&] { return std::exchange(cache, nullptr) != nullptr; });
  ASSERT_OK(Take("a", 11));
  EXPECT_OK(Take("b", 3));
  EXPECT_THAT(revoked, testing::IsEmpty());
  EXPECT_EQ(pool.used(), 14);
}

}  // namespace
}  // namespace scenecast::test
