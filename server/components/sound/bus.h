// The volumes and filters of groups of sounds.
#pragma once

#include <map>
#include <string>

namespace scenecast::scene {

// As in sound.proto.
struct Bus {
  static constexpr char kMaster[] = "master";
  static constexpr double kNoLowpass = 20000;

  double volume = 1;
  // In hertz.
  double lowpass = kNoLowpass;
  double highpass = 0;
};

// By name.
using Buses = std::map<std::string, Bus>;

}  // namespace scenecast::scene
