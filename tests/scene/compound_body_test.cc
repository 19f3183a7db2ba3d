// Bodies that have several colliders.

#include "server/stream/collider_queries.h"
#include "tests/support/body_scene.h"

namespace scenecast::test {
namespace {

using testing::ElementsAre;
using testing::UnorderedElementsAre;

class CompoundBodies : public Bodies {
 protected:
  static Node PartAt(const glm::dvec3& position, const Collider& collider) {
    return {.parent = "ball", .position = position, .collider = collider};
  }
  // A cube of one cubic metre at the node, and a block of three at x = 4.
  static Edit Hammer(double height) {
    return Edit()
        .SetNode("ball", {.position = {0, height, 0},
                          .body = Body{.mass = 8, .angular_damping = 0, .compound = true}})
        .SetNode("grip", PartAt({0, 0, 0}, {Box{}}))
        .SetNode("head", PartAt({4, 0, 0}, {Box{{1, 1, 3}}}));
  }
};

TEST_F(CompoundBodies, TheirMassAndInertiaAreThoseOfTheirParts) {
  Do(Hammer(50).PushBody({"ball", {0, 0, 8}, {3, 50, 0}}));
  EXPECT_NEAR(Pose().velocity->z, 1, 1e-9);
  EXPECT_NEAR(glm::length(*Pose().angular_velocity), 0, 1e-6)
      << "the push was at the centre of mass";
  Do(Edit().PushBody({.id = "ball", .angular_impulse = {0, 10, 0}}));
  const double inertia = 2 * (2.0 / 12 + 9) + 6 * (10.0 / 12 + 1);
  EXPECT_NEAR(glm::radians(Pose().angular_velocity->y), 10 / inertia, 1e-6);
  Do(Edit().Step(1));
  EXPECT_NEAR(glm::distance(At("head"), At("grip")), 4, 1e-9);
  EXPECT_NEAR((At("grip").z + 3 * At("head").z) / 4, 1, 1e-9);
}

TEST_F(CompoundBodies, EachPartKeepsItsNameItsLayersAndItsSurface) {
  const auto watch = Must(scene::WatchContacts(*subject, {}));
  Do(Hammer(0.6).UpdateNode("head", {.layers = 2}).Step(4));
  EXPECT_NEAR(At().y, 0.5, 0.01);
  EXPECT_TRUE(Pose().asleep);
  EXPECT_THAT(Story(*watch), UnorderedElementsAre("floor met grip", "floor met head"));
  const auto cast = [&](double x, uint32_t mask) {
    const CastRaysRequest request{
        .rays = {{.origin = {x, 9, 0}, .direction = {0, -1, 0}, .layer_mask = mask}}};
    return Must(stream::CastAtColliders(*subject, Converted<v1::CastRaysRequest>(request)))
        .hits(0)
        .node();
  };
  EXPECT_EQ(cast(0, 3), "grip");
  EXPECT_EQ(cast(2, 3), "floor");
  EXPECT_EQ(cast(4, 3), "head");
  EXPECT_EQ(cast(4, 1), "floor");
  v1::FindOverlapsRequest overlaps;
  Convert(Volume{Sphere{0.3}, {4, 1, 0}}, *overlaps.mutable_volume());
  EXPECT_THAT(Must(stream::FindOverlaps(*subject, overlaps)).nodes(), ElementsAre("head"));

  const auto slide = [&](float friction) {
    Do(Edit()
           .UpdateNode("grip", {.collider = Collider{.friction = friction}})
           .UpdateNode("head", {.collider = Collider{.friction = friction}})
           .UpdateNode("ball", {.position = {0, 0.5, 0}, .body = Body{.velocity = {3, 0, 0}}}));
    return After(3).x;
  };
  EXPECT_NEAR(slide(0.08), 9 / (2 * 0.2 * 9.81), 0.1);
  EXPECT_NEAR(slide(0), 9, 0.01);
  Do(Edit().UpdateNode("head", {.collider = Collider{.layer_mask = 0}}).Step(1));
  EXPECT_LT(At("head").y, -1) << "only the grip meets the floor";
}

TEST_F(CompoundBodies, PartsComeAndGoAndTheBodyStaysWhereItIs) {
  Do(Hammer(3).Step(3));
  Do(Edit().SetNode("leg", PartAt({3, 1, 0}, {Sphere{}})).DeleteNode("head"));
  EXPECT_NEAR(glm::distance(At(), {0, 0.5, 0}), 0, 0.02);
  EXPECT_NEAR(After(5, "leg").y, 0.5, 0.02) << "it tips over onto the new part";
  Do(Edit().UpdateNode("leg", {.position = {9, 3, 0}, .body = Body{}}, {"parent"}));
  EXPECT_NEAR(After(3, "leg").y, 0.5, 0.01);
  EXPECT_NEAR(At("grip").y, 0.5, 0.01);
  EXPECT_THAT(Must(Commit(Edit().DeleteNode("grip"))).warnings(),
              ElementsAre(testing::HasSubstr("no collider below it")));
  EXPECT_LT(After(1).y, -1);
}

TEST_F(CompoundBodies, AFastOneStopsAtAThinWall) {
  Do(Hammer(20)
         .SetNode("wall", Block({30, 20, 0}, {0.01, 30, 30}))
         .UpdateNode("ball", {.body = Body{.velocity = {500, 0, 0}}}));
  EXPECT_LT(After(0.2, "head").x, 30);
}

TEST_F(CompoundBodies, BadInputIsRefusedWithItsPlace) {
  EXPECT_FAILS(Commit(Hammer(1).SetNode("bad", PartAt({}, {HalfSpace{}}))), "INVALID_VALUE",
               "node \"bad\"");
  EXPECT_FAILS(
      Commit(Edit().SetNode("bad", Ball({}, {.type = BodyType::kCharacter, .compound = true}))),
      "INVALID_VALUE", "body.compound");
  Edit crowded = Hammer(1);
  for (int i = 0; i < 255; ++i) crowded.SetNode(std::to_string(i), PartAt({i, 0, 0}, {Box{}}));
  EXPECT_FAILS(Commit(crowded), "OUT_OF_RANGE", "257 colliders");
}

}  // namespace
}  // namespace scenecast::test
