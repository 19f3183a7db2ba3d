// Figures as one table, each beside its target.
#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

namespace scenecast::bench {

// `suites` has each suite's figures under its name.
std::string TableOf(const nlohmann::ordered_json& suites);

}  // namespace scenecast::bench
