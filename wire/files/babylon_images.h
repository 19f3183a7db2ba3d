// The images of a file from Babylon's Node Material Editor. The client finds the files that it
// names, and the server looks them up, so both must read them the same way.
#pragma once

#include <string_view>

#include <nlohmann/json_fwd.hpp>

namespace scenecast::wire {

// A data URI, a path or a URL, which lies in `block`. Empty if the block has no image.
std::string_view ImageUriOfBlock(const nlohmann::json& block);

}  // namespace scenecast::wire
