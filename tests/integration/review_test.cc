// Notes, saved viewpoints, handles, and what reviewers see of one another.

#include <scenecast/handles.h>
#include <scenecast/review.h>

#include "tests/support/frame_after.h"
#include "tests/support/parts_test.h"

namespace scenecast::test {
namespace {

class Review : public PartsTest {
 protected:
  Note TheNote() const { return *Must(scene.Read({.ids = {"note"}})).scene.nodes.at("note").note; }
  RemoteScene Colleague() const {
    return Must(Must(Client::Connect({.address = server.address()})).GetScene("test"));
  }
  // Drags a handle from one pixel to another, in two commits.
  absl::Status Drag(const std::string& name, HandleMode mode, glm::dvec2 from,
                    glm::dvec2 to) const {
    const Movable start = Must(Movable::Read(scene, name));
    const Handles handles(start, mode, See().still.info.projection(), 20);
    HandleDrag drag(scene, start);
    for (const glm::dvec2& pixel : {(from + to) / 2.0, to})
      RETURN_IF_ERROR(drag.MoveTo(handles.Dragged(handles.HandleAt(from).value(), from, pixel)));
    EXPECT_FAILS(Colleague().Commit(Edit().DeleteNode("m")), "NODE_CLAIMED", "");
    return drag.End();
  }
};

TEST_F(Review, ANoteMovesWithItsPartAndShowsOnlyIfAsked) {
  const std::string plain = See().still.data;
  View view = Open();
  const Hit hit = Must(view.Pick(Must(view.Next()).number, {50, 50}));
  Commit(Edit().SetNode("note", {.note = NoteAt(hit, "!")}));
  EXPECT_EQ(TheNote().target, "m/middle");
  EXPECT_AT(*TheNote().point, 0, 0, 1);
  EXPECT_TRUE(See().still.data == plain);
  const auto pinned_at = [&](const glm::dvec3& point) {
    return See({.show_notes = true}).LightAt(point) != See().LightAt(point);
  };
  EXPECT_TRUE(pinned_at(kMiddle));
  Commit(Edit().SetPart("m", "middle", {.position = glm::dvec3(3, 3, 0)}));
  EXPECT_TRUE(pinned_at({0, 3, 0}));
  EXPECT_FALSE(pinned_at(kMiddle));
}

TEST_F(Review, ANoteWhosePartIsGoneIsKeptAndMarked) {
  EXPECT_THAT(
      scene.Commit(Edit().SetNode("note", {.note = Note{"!", "m/rigth"}})).status().ToString(),
      testing::HasSubstr(R"(did you mean "right")"));
  Commit(Edit().SetNode("note", {.note = Note{"Too wide", "m/right"}}));
  EXPECT_THAT(Must(scene.Commit(Put(SampleGltf()))).warnings, testing::SizeIs(1));
  EXPECT_EQ(TheNote(), (Note{.text = "Too wide", .target = "m/right", .orphaned = true}));
  const Scratch scratch;
  Must(scene.Export(scratch.path() / "a.scenecast"));
  const RemoteScene copy = Must(client.CreateScene("copy"));
  Must(copy.Import(scratch.path() / "a.scenecast"));
  EXPECT_EQ(Must(copy.Read()).scene.nodes.at("note").note, TheNote());
  Commit(Edit().Undo());
  EXPECT_NE(TheNote().orphaned, true);
  Commit(Edit().DeleteNode("m"));
  EXPECT_EQ(TheNote().orphaned, true);
  Commit(Put(Cubes()));
  EXPECT_NE(TheNote().orphaned, true);
}

TEST_F(Review, AnotherModelDropsTheEditsThatItHasNoPlaceFor) {
  Commit(Edit()
             .SetPart("m", "left", {.visible = false})
             .SetPart("m", "right", {.visible = false})
             .UpdateNode("m", {.model = Model{.materials = {{"paint", {.roughness = 0.5}}}}}));
  const Node before = Must(scene.Read()).scene.nodes.at("m");
  EXPECT_THAT(Must(scene.Commit(Put(SampleGltf().With("/nodes/0/name", R"("left")")))).warnings,
              testing::ElementsAre(testing::HasSubstr("model.materials.paint"),
                                   testing::HasSubstr("parts.right")));
  EXPECT_THAT(Must(scene.Read()).scene.nodes.at("m").parts,
              testing::ElementsAre(testing::Key("left")));
  Commit(Edit().Undo());
  EXPECT_EQ(Must(scene.Read()).scene.nodes.at("m"), before);
}

TEST_F(Review, AViewpointWarnsOfWhatIsMissingAndAppliesTheRest) {
  const SavedViewpoint saved{
      .nodes = {{"m", {.materials = {{"paint", {.base_color = Rgb(0x00ff00)}}, {"pant", {}}}}}},
      .parts = {{"m", PartFilter{.properties = {{"stry", "1"}}}, NodeOverride{.ghost = true}}}};
  EXPECT_THAT(Must(scene.Commit(Edit().SetNode("saved", {.viewpoint = saved}))).warnings,
              testing::ElementsAre(testing::HasSubstr(R"(did you mean "paint")"),
                                   testing::HasSubstr(R"(did you mean "storey")")));
  EXPECT_TRUE(See({.saved_viewpoint = "saved"}).ShowsAt(kMiddle, 0x00ff00));
}

TEST_F(Review, AViewpointKeepsTheCameraSectionsAndOverrides) {
  const Shot shot{.nodes = {{"m/right", {.tint = Rgb(0xff0000)}}},
                  .controller = Controller{},
                  .sections = {{glm::dvec3(0), glm::dvec3(0, 1, 0)}}};
  View view = Open(shot);
  Packet packet = FrameAfter(view, {.input = CameraInput{.turn = {0.1, 0.1}}});
  while (packet.reduced) packet = Must(view.Next());
  Commit(Edit().SetNode("saved", {.viewpoint = ViewpointOf(shot, packet.info.controller)}));
  EXPECT_TRUE(Must(scene.Render({Sized({.saved_viewpoint = "saved"}), Codec::kRaw})).data ==
              packet.data);
  Commit(Put(SampleGltf()));
  EXPECT_OK(Refusal({.saved_viewpoint = "saved"})) << "its part is gone";
  EXPECT_FAILS(Refusal({.saved_viewpoint = "m"}), "MISSING_COMPONENT", "viewpoint");
}

TEST_F(Review, ADragOfAHandleIsOneUndoStepAndRespectsLocks) {
  const auto bounds = [&] { return Must(scene.GetBounds("m/middle")); };
  // The cube's centre is 6 from the camera, so 10 pixels are 1.2 metres.
  ASSERT_OK(Drag("m/middle", HandleMode::kMove, {50, 35}, {50, 25}));
  EXPECT_AT(*bounds().max, 1, 2.2, 0);
  Commit(Edit().Undo());
  ASSERT_OK(Drag("m/middle", HandleMode::kScale, {60, 50}, {70, 50}));
  EXPECT_AT(*bounds().max, 2, 1, 0);
  ASSERT_OK(Drag("m", HandleMode::kTurn, {64, 36}, {36, 36}));
  EXPECT_AT(*bounds().max, 1, 2, 0);
  EXPECT_AT(*Must(scene.GetBounds("m/right")).max, 1, 4, 0);
  Commit(Edit().Undo());
  Commit(Edit().Undo());
  EXPECT_AT(*bounds().max, 1, 1, 0);
  EXPECT_AT(Must(Movable::Read(scene, "m/right", /*explode=*/1)).center, 6, 0, -1);
  const RemoteScene colleague = Colleague();
  Must(colleague.Commit(Edit().LockNode("m", 60)));
  EXPECT_FAILS(Drag("m/middle", HandleMode::kMove, {50, 35}, {50, 25}), "NODE_CLAIMED", "");
}

TEST_F(Review, OthersSeeAPosePointerAndSelection) {
  Presence presence = Must(Colleague().Join());
  const Awareness awareness{
      ControllerPose{glm::dvec3(1, 2, 3), glm::dquat(1, 0, 0, 0), 4}, kLeft, {"m/left"}};
  presence.SetAwareness(awareness);
  EXPECT_TRUE(Eventually([&] {
    return std::ranges::count(Must(scene.GetRoster()).members, awareness, &Member::awareness) == 1;
  }));
  View view = Open({.controller = Controller{}});
  const Packet packet =
      FrameAfter(view, {.input = CameraInput{.fly_to = FlightTo(*awareness.pose, 0)}});
  EXPECT_AT(packet.info.world_from_camera[3], 1, 2, 3);
}

}  // namespace
}  // namespace scenecast::test
