// Poses and glides to and from the numbers that stored.proto has for them.
#pragma once

#include "scenecast/v1/stored.pb.h"
#include "server/model/record.h"
#include "server/sim/pose.h"

namespace scenecast::scene {

// As in BodyPoses.
inline constexpr int kNumbersOfAPose = 10;
void AddPose(const sim::Pose& pose, google::protobuf::RepeatedField<double>& numbers);
sim::Pose PoseAt(const double* numbers);
// For numbers that a client may have made up.
bool IsPossible(const sim::Pose& pose);

// The record's playback and its glide.
void WriteMotion(const Record& record, v1::StoredChange& stored);
void TakeMotion(const v1::StoredChange& stored, Record& record);

}  // namespace scenecast::scene
