#include "server/replica/ray_batch.h"

#include <glm/gtc/type_ptr.hpp>

#include "server/components/drawables/part_checks.h"
#include "server/model/values.h"
#include "server/replica/channels.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

uint32_t ColumnsOf(const v1::Lidar& lidar) { return FIELD_OR(lidar, columns, 1024); }

glm::dvec2 AzimuthsOf(const v1::Lidar& lidar) {
  return {FIELD_OR(lidar, min_azimuth_degrees, -180), FIELD_OR(lidar, max_azimuth_degrees, 180)};
}

std::vector<glm::vec3> DirectionsOf(const v1::Lidar& lidar, UpAxis up) {
  const uint32_t columns = ColumnsOf(lidar);
  const glm::dvec2 azimuths = AzimuthsOf(lidar);
  const double span = azimuths.y - azimuths.x;
  const double step = span / std::max(span > 360 - 1e-6 ? columns : columns - 1, 1U);
  std::vector<double> elevations(lidar.elevations_degrees().begin(),
                                 lidar.elevations_degrees().end());
  if (elevations.empty()) elevations = {0};
  std::vector<glm::dvec3> level;
  for (uint32_t column = 0; column < columns; ++column) {
    const double azimuth = glm::radians(azimuths.x + step * column);
    level.push_back(up.FromUpright({std::cos(azimuth), 0, -std::sin(azimuth)}));
  }
  std::vector<glm::vec3> directions;
  for (const double elevation : elevations) {
    const double cosine = std::cos(glm::radians(elevation));
    const glm::dvec3 rise = up.direction() * std::sin(glm::radians(elevation));
    for (const glm::dvec3& way : level) directions.emplace_back(way * cosine + rise);
  }
  return directions;
}

}  // namespace

absl::StatusOr<uint64_t> CountRays(const v1::TraceRaysRequest& request) {
  RETURN_IF_ERROR(CheckFields(request));
  RETURN_IF_ERROR(CheckChannels(request.channels()));
  const auto refuse = [](const std::string& field, const std::string& problem) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, field, problem);
  };
  if (request.channels().depth() || request.channels().flow())
    return refuse("channels", "asks for depth or flow; rays have only distances, IDs and normals");
  if (request.min_distance() >= FIELD_OR(request, max_distance, kDefaultRayLength))
    return refuse("min_distance", "must be below max_distance");
  if (request.has_lidar() && !request.directions().empty())
    return refuse("lidar", "is set with directions; give only one");
  const glm::dvec2 azimuths = AzimuthsOf(request.lidar());
  if (azimuths.y < azimuths.x || azimuths.y > azimuths.x + 360)
    return refuse("lidar.max_azimuth_degrees",
                  "must be from min_azimuth_degrees to 360 above that");
  const uint64_t rays = request.has_lidar()
                            ? uint64_t{ColumnsOf(request.lidar())} *
                                  std::max(request.lidar().elevations_degrees_size(), 1)
                            : request.directions_size() / 3;
  if (const uint64_t origins = request.origins_size() / 3; origins > 1 && origins != rays)
    return refuse(
        "origins",
        fmt::format("has {} points; it must have 1, or one for each of {} rays", origins, rays));
  const auto& ways = request.directions();
  for (int i = 0; i < ways.size(); i += 3) {
    if (ways[i] == 0 && ways[i + 1] == 0 && ways[i + 2] == 0)
      return refuse("directions",
                    fmt::format("is (0, 0, 0) for ray {}; it must have a length", i / 3));
  }
  return rays;
}

absl::StatusOr<RayBatch> RayBatchOf(const v1::TraceRaysRequest& request, const Replica& replica) {
  RayBatch rays;
  if (!request.frame().empty()) {
    const NodeOrPart frame(request.frame());
    const Key key{Kind::kNode, frame.node};
    RETURN_IF_ERROR(RequirePlace(
        {[&](const Key& any) { return replica.RecordOf(any); }, [] { return std::vector<Key>(); }},
        "frame", key, frame.part, ""));
    const Replica::Node& node = *replica.Find(frame.node);
    const PosedPart part = replica.PartOf(node, frame.part.value_or(""));
    rays.position = Replica::WorldFromPart(node, part)[3];
    rays.rotation = replica.WorldRotationOf(node) * part.rotation;
  }
  for (int i = 0; i < request.origins_size(); i += 3)
    rays.origins.push_back(glm::make_vec3(&request.origins()[i]));
  if (rays.origins.empty()) rays.origins.emplace_back(0);
  for (int i = 0; i < request.directions_size(); i += 3)
    rays.directions.emplace_back(
        glm::normalize(glm::dvec3(glm::make_vec3(&request.directions()[i]))));
  rays.columns = request.has_lidar() ? ColumnsOf(request.lidar()) : rays.directions.size();
  if (const v1::Lidar& lidar = request.lidar(); request.has_lidar())
    rays.directions =
        DirectionsOf(lidar, lidar.axis() == v1::UP_AXIS_UNSPECIFIED ? replica.settings().up
                                                                    : UpAxis::Of(lidar.axis()));
  return rays;
}

}  // namespace scenecast::scene
