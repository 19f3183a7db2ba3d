// Where a scene stands in its history. position.proto defines it.
#pragma once

#include <cstdint>
#include <optional>

#include <google/protobuf/timestamp.pb.h>

#include "scenecast/v1/position.pb.h"
#include "wire/protocol/conventions.h"

namespace scenecast::scene {

struct Position {
  uint64_t epoch = 0;
  uint64_t revision = 0;
  uint64_t tick = 0;

  bool Includes(const Position& other) const { return wire::Includes(*this, other); }
  bool operator==(const Position&) const = default;
};

inline Position PositionOf(const v1::Position& message) {
  return {message.epoch(), message.revision(), message.tick()};
}

inline v1::Position ToProto(const Position& position) {
  v1::Position message;
  message.set_epoch(position.epoch);
  message.set_revision(position.revision);
  message.set_tick(position.tick);
  return message;
}

// The `timestamp` of the latest commit that had one.
using CommitTimestamp = std::optional<google::protobuf::Timestamp>;

template <typename Message>
CommitTimestamp TimestampOf(const Message& message) {
  return message.has_timestamp() ? CommitTimestamp(message.timestamp()) : std::nullopt;
}

template <typename Message>
void WriteTimestamp(const CommitTimestamp& timestamp, Message& message) {
  if (timestamp) *message.mutable_timestamp() = *timestamp;
}

}  // namespace scenecast::scene
