#include "tests/support/local_scene.h"

#include "conversions.h"
#include "server/replica/shot.h"
#include "server/scene/queries/read_scene.h"

namespace scenecast::test {

std::shared_ptr<const scene::Shot> LocalSceneTest::Compile(const Shot& shot) const {
  return Must(scene::CompileShot(Converted<v1::Shot>(shot), &Limits::max_still_side, services));
}

v1::CommitRequest LocalSceneTest::Stamp(const Edit& edit) {
  v1::CommitRequest request = edit.request();
  request.set_scene(subject->name());
  request.set_token(token);
  request.set_sequence(++sequence);
  return request;
}

Scene LocalSceneTest::Read(const NodeFilter& filter) const {
  Scene content;
  v1::ReadSceneRequest request;
  Convert(filter, *request.mutable_filter());
  EXPECT_OK(scene::ReadSnapshot(*subject, request, [&](const v1::ReadSceneResponse& piece) {
    Convert(piece.part(), content);
    return true;
  }));
  return content;
}

std::string LocalSceneTest::Store(const std::string& bytes) {
  std::string digest = wire::DigestOf(bytes);
  const auto upload = Must(blobs.Begin(digest, bytes.size()));
  EXPECT_OK(upload->Write(0, bytes));
  EXPECT_OK(blobs.Finish(*upload));
  return digest;
}

}  // namespace scenecast::test
