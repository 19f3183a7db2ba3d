// Turns any bytes into a message that has a fair chance of being valid.
#pragma once

#include <string_view>

#include <google/protobuf/message.h>

namespace scenecast::fuzz {

// Each call takes from the front of `bytes`. Once they run out, it takes zeros.
uint8_t TakeByte(std::string_view& bytes);
void FillRandomly(std::string_view& bytes, google::protobuf::Message& message, int depth = 0);

}  // namespace scenecast::fuzz
