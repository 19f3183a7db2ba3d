// Filament prints its banner and its notices on stdout, where scripts read a program's own output.
#pragma once

#include <cstdio>

namespace scenecast::render {

// Points stdout at the log for the rest of the process, and returns the real one. Call it once,
// before making a Renderer.
std::FILE* TakeStdout();

}  // namespace scenecast::render
