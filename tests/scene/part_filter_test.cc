#include "server/components/parts/part_filter.h"

#include <random>
#include <regex>

#include <gtest/gtest.h>

namespace scenecast::scene {
namespace {

TEST(PartPatterns, MatchWhatARegularExpressionDoes) {
  // NOLINTNEXTLINE(cert-msc32-c,cert-msc51-cpp): the test is to be the same every time.
  std::mt19937 random(1);
  // Each letter of a pattern, and the same in an expression. "é" stands there as one byte.
  const std::vector<std::pair<std::string, std::string>> letters = {
      {"a", "a"}, {"A", "a"}, {"b", "b"}, {"é", "e"}, {"?", "."}, {"*", ".*"}};
  const auto draw = [&](size_t kinds) {
    std::pair<std::string, std::string> text;
    for (size_t left = random() % 6; left > 0; --left) {
      const auto& letter = letters[random() % kinds];
      text = {text.first + letter.first, text.second + letter.second};
    }
    return text;
  };
  for (int round = 0; round < 3000; ++round) {
    const auto [pattern, expression] = draw(letters.size());
    const auto [text, plain] = draw(letters.size() - 2);
    ASSERT_EQ(MatchesPattern(pattern, text), std::regex_match(plain, std::regex(expression)))
        << pattern << " " << text;
  }
}

}  // namespace
}  // namespace scenecast::scene
