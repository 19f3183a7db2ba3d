// Runs tests/conformance/cases.json, as the web and Python SDKs do.

#include <fstream>

#include <google/protobuf/util/json_util.h>
#include <nlohmann/json.hpp>

#include "client-sdk/src/scene_file/contents.h"
#include "tests/support/live_server.h"
#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

class Conformance : public LiveServerTest {
 protected:
  static absl::Status ApplyTo(const RemoteScene& remote, const nlohmann::json& file) {
    const absl::StatusOr<SceneFile> parsed =
        SceneFile::Parse(file.is_string() ? file.get<std::string>() : file.dump(), "scene.json");
    return parsed.ok() ? remote.Apply(*parsed).status() : parsed.status();
  }

  static void ExpectRefusal(const RemoteScene& remote, const nlohmann::json& refused) {
    const absl::Status status = ApplyTo(remote, refused["file"]);
    EXPECT_EQ(static_cast<int>(status.code()), refused["code"]);
    EXPECT_EQ(ErrorReason(status), refused.value("reason", ErrorReason(status)));
    EXPECT_THAT(std::string(status.message()), testing::HasSubstr(refused["mentions"]));
  }

  // Through the SDK's writer and its reader, so those are tested too.
  static void ExpectStored(const RemoteScene& remote, const nlohmann::json& stored) {
    v1::Scene wanted;
    ASSERT_TRUE(google::protobuf::util::JsonStringToMessage(stored.dump(), &wanted).ok());
    const SceneFile read =
        Must(SceneFile::Parse(FormatScene(Must(remote.Read()).scene), "read.json"));
    EXPECT_EQ(read.contents().message.DebugString(), wanted.DebugString());
  }

  static void ExpectPicture(const RemoteScene& remote, const nlohmann::json& pixel,
                            const nlohmann::json& projects) {
    const Still still = Must(remote.Render({.shot = {64, 48}, .depth = true, .ids = true}));
    EXPECT_EQ(still.NodeAt(pixel["x"], pixel["y"]), pixel["node"]);
    EXPECT_NEAR(still.depth.at(pixel["y"].get<size_t>() * 64 + pixel["x"].get<size_t>()),
                pixel["depth"], 1e-3);
    const std::array<double, 3> place = projects["point"];
    const std::array<double, 2> to = projects["to"];
    const glm::dvec3 point(place[0], place[1], place[2]);
    const glm::dvec2 seen = still.info.projection().ToScreen(point).value_or(glm::dvec3(-1));
    EXPECT_LT(glm::distance(seen, {to[0], to[1]}), 1e-3);
    EXPECT_LT(
        glm::distance(still.info.projection().RayAt(seen).direction * glm::length(point), point),
        1e-3);
  }
};

TEST_F(Conformance, EachCasePasses) {
  const auto cases =
      nlohmann::json::parse(std::ifstream(SourcePath("tests/conformance/cases.json")));
  ASSERT_FALSE(cases.empty());
  for (const nlohmann::json& one : cases) {
    SCOPED_TRACE(one["name"]);
    const RemoteScene remote = Must(client.CreateScene(one["name"]));
    for (const nlohmann::json& file : one.value("files", nlohmann::json::array()))
      EXPECT_OK(ApplyTo(remote, file));
    if (one.contains("refused")) ExpectRefusal(remote, one["refused"]);
    ExpectStored(remote, one["stored"]);
    if (one.contains("pixel")) ExpectPicture(remote, one["pixel"], one["projects"]);
  }
}

}  // namespace
}  // namespace scenecast::test
