// The test kit, for GoogleTest. It is scenecast::testing to CMake, and scenecast::test to C++, so
// that it does not hide GoogleTest's own namespace.
#pragma once

#include <scenecast/picture_matchers.h>
#include <scenecast/scene_test.h>
#include <scenecast/scenecast.h>
