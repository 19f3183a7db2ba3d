// Gives protoc's private arrays a name of their own in each file of a unity build.
#pragma once

// It has members of those names, which must keep them.
#include <google/protobuf/generated_message_reflection.h>

#define SCENECAST_PASTE(a, b) a##b
#define SCENECAST_JOIN(a, b) SCENECAST_PASTE(a, b)
#define schemas SCENECAST_JOIN(schemas_, SCENECAST_FILE)
#define file_default_instances SCENECAST_JOIN(file_default_instances_, SCENECAST_FILE)
