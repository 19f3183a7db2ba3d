// The operations and built-in values of graphs, each with its GLSL. All that a graph's shader says
// comes from these tables, from numbers and from program.cc: none of it is a client's text.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string_view>

#include "scenecast/v1/graph.pb.h"

namespace scenecast::assets::graph {

// What a value depends on, as bits.
enum Use : uint32_t {
  // A vertex has no such thing.
  kPixels = 1,
  kLit = 2,
  kTime = 4,
  kSceneDepth = 8,
  // These come from the material's own maps.
  kBaseColor = 16,
  kBaseFinish = 32,
  kBaseEmissive = 64,
};

struct Operation {
  v1::GraphOp op;
  // A letter for each argument. A digit is that many numbers, and "p" a point, which is filled up
  // to three. Those that are "n" are brought to one size.
  std::string_view arguments;
  // How many numbers it gives. 0 for as many as its "n" arguments have.
  int size;
  // {0} is the first argument. {T} is the type of the "n" ones, and {B} the boolean of their size.
  std::string_view glsl;
  uint32_t cost = 1;
  uint32_t uses = 0;
  // For the last arguments, if they are left out: a number, or the name of a built-in value.
  std::array<std::string_view, 3> defaults{};
  // How many of the last arguments a node cannot give.
  size_t hidden = 0;

  size_t least() const;
  size_t most() const { return arguments.size() - hidden; }
};

// Null for combine, texture and gradient, which Builder has functions for.
const Operation* FindOperation(v1::GraphOp op);

struct BuiltIn {
  std::string_view name;
  int size;
  std::string_view glsl;
  uint32_t uses = 0;
  // It is there for the blocks of files, and a node cannot name it.
  bool hidden = false;
};

std::span<const BuiltIn> BuiltIns();

// The functions that the GLSL of both calls.
extern const char kGraphFunctions[];

}  // namespace scenecast::assets::graph
