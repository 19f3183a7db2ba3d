#include "tests/support/stored_scenes.h"

#include "conversions.h"
#include "server/scene/queries/read_scene.h"

namespace scenecast::test {

v1::CommitRequest Writer::Stamp(const Edit& edit) {
  v1::CommitRequest request = edit.request();
  request.set_token(token);
  request.set_sequence(++sequence);
  return request;
}

StoredScenesTest::Running::Running(const Limits& limits, const TimeSource& clock,
                                   const std::filesystem::path& folder)
    : data(Must(store::OpenDataDirectory(folder))),
      memory(limits),
      scene_memory(limits, &Limits::max_scene_memory_bytes),
      blobs(limits, memory, clock, data.blobs.get()),
      cache(limits, memory, blobs),
      scenes({limits, cache, clock, data.scenes.get(), &scene_memory}) {
  EXPECT_OK(scenes.Load());
}

StoredScenesTest::StoredScenesTest() {
  Crash();
  v1::CreateSceneRequest request;
  request.set_scene("test");
  Must(server->scenes.Create(request));
  me = Connect("me");
}

void StoredScenesTest::Crash() {
  server = nullptr;
  server = std::make_unique<Running>(limits, clock, folder.path());
}

void StoredScenesTest::Restart() {
  EXPECT_OK(server->scenes.CloseAll());
  Crash();
}

void StoredScenesTest::Wait(double seconds) {
  now = After(now, seconds);
  server->scenes.Sweep();
  server->blobs.Expire(server->scenes.holds_its_blobs());
}

Writer StoredScenesTest::Connect(const std::string& name, const std::string& key) const {
  v1::ConnectRequest request;
  request.set_author(name);
  request.set_client_key(key);
  return {Must(Subject()->Connect(request, "")).token()};
}

Scene StoredScenesTest::Read(const std::string& name, const NodeFilter& filter) const {
  Scene content;
  v1::ReadSceneRequest request;
  Convert(filter, *request.mutable_filter());
  EXPECT_OK(scene::ReadSnapshot(*Subject(name), request, [&](const v1::ReadSceneResponse& piece) {
    Convert(piece.part(), content);
    return true;
  }));
  return content;
}

Asset StoredScenesTest::Upload(const std::string& bytes) const {
  const auto upload = Must(server->blobs.Begin(wire::DigestOf(bytes), bytes.size()));
  EXPECT_OK(upload->Write(0, bytes));
  EXPECT_OK(server->blobs.Finish(*upload));
  return {wire::DigestOf(bytes)};
}

uint64_t StoredScenesTest::DiskBytes() const {
  uint64_t bytes = 0;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(folder.path()))
    bytes += entry.is_regular_file() ? entry.file_size() : 0;
  return bytes;
}

}  // namespace scenecast::test
