#include "server/components/sound/bus_overrides.h"

#include "server/model/values.h"
#include "wire/status/status_macros.h"

namespace scenecast::scene {

absl::Status CheckBusName(const std::string& field, const std::string& name) {
  if (!name.empty() && name.size() <= 256) return absl::OkStatus();
  return wire::FieldError(
      v1::REASON_INVALID_VALUE, field,
      fmt::format("has a name of {} bytes; a bus's name must have 1 to 256", name.size()));
}

absl::Status CheckBuses(const BusOverrides& buses, const Limits& limits) {
  RETURN_IF_ERROR(CheckLimit(limits, &Limits::max_buses, buses.size(), "buses"));
  for (const auto& [name, bus] : buses) RETURN_IF_ERROR(CheckBusName("buses", name));
  return absl::OkStatus();
}

void ApplyBusOverrides(const BusOverrides& overrides, bool only_less, Buses& buses) {
  for (const auto& [name, change] : overrides) {
    Bus& bus = buses[name];
    const Bus wanted{FIELD_OR(change, volume, bus.volume), FIELD_OR(change, lowpass, bus.lowpass),
                     FIELD_OR(change, highpass, bus.highpass)};
    bus = only_less
              ? Bus{std::min(bus.volume, wanted.volume), std::min(bus.lowpass, wanted.lowpass),
                    std::max(bus.highpass, wanted.highpass)}
              : wanted;
  }
}

}  // namespace scenecast::scene
