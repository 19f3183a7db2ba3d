// Tailoring a compiled material.

#include "server/render/filament/shaders/shader_package.h"

#include <gmock/gmock.h>
#include <scenecast/must.h>

#include "tests/support/matchers.h"

namespace scenecast::test {
namespace {

TEST(ShaderPackage, ALineThatIsNotThereIsAnError) {
  std::string package = Must(render::TailoredPackage("sky_0", 0, nullptr));
  EXPECT_THAT(std::string(render::ReplaceLine("float absent", "", package).message()),
              testing::HasSubstr("no line that starts with float absent"));
}

}  // namespace
}  // namespace scenecast::test
