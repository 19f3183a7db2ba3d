// The tables that define UASTC's modes.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

namespace scenecast::assets::ktx2 {

// A pattern names the subset of each texel, in rows from the top.
inline constexpr std::array<std::string_view, 1> kOneSubset = {"0000000000000000"};
inline constexpr std::array<std::string_view, 30> kTwoSubsets = {
    "0011001100110011", "0001000100010001", "1000100010001000", "0001001100110111",
    "1111111011101100", "0011011101111111", "1110110010000000", "1111111011001000",
    "0000000000010011", "1100100000000000", "0000000101111111", "1111111111101000",
    "1110100000000000", "1111111100000000", "0000111111111111", "1111111111110000",
    "1000111011111111", "1111111101110001", "0111001100010000", "0011000100000000",
    "0000100011001110", "1111111101110011", "1000110011001110", "0011000100010000",
    "1111011101110011", "0110011001100110", "1111000000001111", "1010101010101010",
    "1111000011110000", "1001001101101100"};
inline constexpr std::array<std::string_view, 19> kTwoSubsetsOfMode7 = {
    "0000111100000000", "0010001000100010", "1100110010000000", "0000000100110011",
    "1111111100001111", "0100010001000100", "0001001111111111", "0111001100110011",
    "1100000000111100", "0111011100000000", "0000000011101110", "1100000000001100",
    "0111001100000000", "0000000111111111", "1111111111110110", "1100110011001000",
    "1111111110001000", "0011011011001000", "1111011100000000"};
inline constexpr std::array<std::string_view, 11> kThreeSubsets = {
    "0000000011221122", "1111111100002222", "1111000000002222", "1111222200000000",
    "1120112011201120", "0112011201120112", "0211021102110211", "2000200021112111",
    "2012201220122012", "1111000022221111", "0022001100110022"};

struct UastcMode {
  // The block's first bits.
  uint32_t code;
  uint32_t code_bits;
  // These only help a transcoder to other block formats.
  uint32_t hint_bits;
  // 2 is luminance and alpha.
  uint32_t channels;
  // An endpoint is a digit of this base, which is 1 if there is none, and some bits.
  uint32_t endpoint_base;
  uint32_t endpoint_bits;
  uint32_t weight_bits;
  // With 2, one channel has weights of its own.
  uint32_t planes;
  uint32_t subsets = 1;
  std::span<const std::string_view> patterns = kOneSubset;
};

inline constexpr size_t kSolidMode = 8;

inline constexpr std::array<UastcMode, 19> kUastcModes = {{
    {0x01, 4, 15, 3, 3, 6, 4, 1},
    {0x35, 6, 15, 3, 1, 8, 2, 1},
    {0x1D, 5, 15, 3, 1, 4, 3, 1, 2, kTwoSubsets},
    {0x03, 5, 15, 3, 3, 2, 2, 1, 3, kThreeSubsets},
    {0x13, 5, 15, 3, 5, 3, 2, 1, 2, kTwoSubsets},
    {0x0B, 5, 15, 3, 1, 8, 3, 1},
    {0x1B, 5, 15, 3, 5, 5, 2, 2},
    {0x07, 5, 15, 3, 5, 3, 2, 1, 2, kTwoSubsetsOfMode7},
    {0x17, 5, 0, 4, 1, 8, 0, 0},
    {0x0F, 5, 23, 4, 1, 4, 2, 1, 2, kTwoSubsets},
    {0x02, 3, 17, 4, 3, 4, 4, 1},
    {0x00, 2, 17, 4, 3, 4, 2, 2},
    {0x06, 3, 17, 4, 3, 6, 3, 1},
    {0x1F, 5, 23, 4, 1, 8, 1, 2},
    {0x0D, 5, 23, 4, 1, 8, 2, 1},
    {0x05, 7, 23, 2, 1, 8, 4, 1},
    {0x15, 6, 23, 2, 1, 8, 2, 1, 2, kTwoSubsets},
    {0x25, 6, 23, 2, 1, 8, 2, 2},
    {0x09, 4, 15, 3, 1, 5, 5, 1},
}};

}  // namespace scenecast::assets::ktx2
