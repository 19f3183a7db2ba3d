#include "server/batch/sensors/bvh.h"

#include <algorithm>
#include <cstdlib>

#include <glm/gtc/type_ptr.hpp>
// Debian 12 has the third version, and Debian 13 the fourth.
#if __has_include(<embree4/rtcore.h>)
#include <embree4/rtcore.h>
#else
#include <embree3/rtcore.h>
#endif

#include "server/base/telemetry/log.h"

namespace scenecast::batch {
namespace {

// Embree hands the filter a pointer to the first member.
struct RayQuery {
#if RTC_VERSION_MAJOR >= 4
  RTCRayQueryContext context;
#else
  RTCIntersectContext context;
#endif
  Bvh::Filter accepts;
  std::optional<Bvh::Hit> nearest;
};

void Intersect(RTCScene scene, RayQuery& query, RTCRayHit& ray) {
#if RTC_VERSION_MAJOR >= 4
  rtcInitRayQueryContext(&query.context);
  RTCIntersectArguments arguments;
  rtcInitIntersectArguments(&arguments);
  arguments.context = &query.context;
  rtcIntersect1(scene, &ray, &arguments);
#else
  rtcInitIntersectContext(&query.context);
  rtcIntersect1(scene, &query.context, &ray);
#endif
}

// The ray is in the mesh's space here. Embree shortens it with each hit that is accepted.
void OnCandidate(const RTCFilterFunctionNArguments* arguments) {
  RayQuery& query = *reinterpret_cast<RayQuery*>(arguments->context);
  const RTCRay ray = rtcGetRayFromRayN(arguments->ray, 1, 0);
  const RTCHit found = rtcGetHitFromHitN(arguments->hit, 1, 0);
  const glm::vec3 normal(found.Ng_x, found.Ng_y, found.Ng_z);
  const Bvh::Hit hit{found.instID[0],
                     found.primID,
                     {1 - found.u - found.v, found.u, found.v},
                     normal,
                     glm::dot(normal, glm::vec3(ray.dir_x, ray.dir_y, ray.dir_z)) < 0,
                     ray.tfar};
  if (query.accepts(hit)) {
    query.nearest = hit;
  } else {
    arguments->valid[0] = 0;
  }
}

RTCDevice EmbreeDevice() {
  static auto* const kDevice = [] {
    RTCDevice device = rtcNewDevice(nullptr);
    // It has run out of memory. Only a worker gets here, and the server replaces that.
    rtcSetDeviceErrorFunction(
        device,
        [](void*, RTCError, const char* text) {
          telemetry::Log(telemetry::Level::kError, "Embree failed", {{"cause", text}});
          std::abort();
        },
        nullptr);
    return device;
  }();
  return kDevice;
}

std::shared_ptr<void> NewEmbreeScene() {
  RTCScene scene = rtcNewScene(EmbreeDevice());
  // So that no ray slips between two triangles.
  rtcSetSceneFlags(scene, RTC_SCENE_FLAG_ROBUST);
  return {scene, rtcReleaseScene};
}

void Attach(RTCGeometry geometry, uint32_t number, RTCScene scene) {
  rtcCommitGeometry(geometry);
  rtcAttachGeometryByID(scene, geometry, number);
  rtcReleaseGeometry(geometry);
}

}  // namespace

Bvh::Bvh(std::span<const glm::vec3> positions, std::span<const uint32_t> indices)
    : scene_(NewEmbreeScene()) {
  RTCGeometry mesh = rtcNewGeometry(EmbreeDevice(), RTC_GEOMETRY_TYPE_TRIANGLE);
  std::ranges::copy(positions, static_cast<glm::vec3*>(rtcSetNewGeometryBuffer(
                                   mesh, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT3,
                                   sizeof(glm::vec3), positions.size())));
  std::ranges::copy(indices, static_cast<uint32_t*>(rtcSetNewGeometryBuffer(
                                 mesh, RTC_BUFFER_TYPE_INDEX, 0, RTC_FORMAT_UINT3,
                                 sizeof(glm::uvec3), indices.size() / 3)));
  rtcSetGeometryIntersectFilterFunction(mesh, OnCandidate);
  Attach(mesh, 0, static_cast<RTCScene>(scene_.get()));
  rtcCommitScene(static_cast<RTCScene>(scene_.get()));
}

Bvh::Bvh(std::span<const Instance> instances) : scene_(NewEmbreeScene()) {
  auto* scene = static_cast<RTCScene>(scene_.get());
  for (uint32_t i = 0; i < instances.size(); ++i) {
    RTCGeometry instance = rtcNewGeometry(EmbreeDevice(), RTC_GEOMETRY_TYPE_INSTANCE);
    rtcSetGeometryInstancedScene(instance, static_cast<RTCScene>(instances[i].mesh->scene_.get()));
    rtcSetGeometryTransform(instance, 0, RTC_FORMAT_FLOAT3X4_COLUMN_MAJOR,
                            glm::value_ptr(instances[i].transform));
    Attach(instance, i, scene);
  }
  rtcCommitScene(scene);
}

std::optional<Bvh::Hit> Bvh::Cast(const Ray& ray, Filter accepts) const {
  RayQuery query{{}, accepts, {}};
  RTCRayHit cast{{ray.origin.x, ray.origin.y, ray.origin.z, ray.near, ray.direction.x,
                  ray.direction.y, ray.direction.z, 0, ray.far, UINT32_MAX, 0, 0},
                 {}};
  cast.hit.geomID = cast.hit.instID[0] = RTC_INVALID_GEOMETRY_ID;
  Intersect(static_cast<RTCScene>(scene_.get()), query, cast);
  return query.nearest;
}

}  // namespace scenecast::batch
