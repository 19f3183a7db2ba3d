#include "server/components/cameras/camera.h"

#include "scenecast/v1/camera.pb.h"
#include "server/model/values.h"
#include "wire/status/errors.h"

namespace scenecast::scene {
namespace {

// A distance that linear fog leaves out is the camera's.
absl::Status CheckAgainstPlanes(const Fog& fog, const Camera& lens) {
  if (!fog.enabled || fog.mode != Fog::Mode::kLinear ||
      fog.far.value_or(lens.far) > fog.near.value_or(lens.near)) {
    return absl::OkStatus();
  }
  if (fog.far) {
    return wire::FieldError(
        v1::REASON_OUT_OF_RANGE, "far",
        fmt::format("is {}; it must be above the camera's near, {}", *fog.far, lens.near));
  }
  return wire::FieldError(
      v1::REASON_OUT_OF_RANGE, "near",
      fmt::format("is {}; it must be below the camera's far, {}", *fog.near, lens.far));
}

absl::StatusOr<Camera> CompileProjection(const v1::Camera& camera) {
  Camera lens;
  if (camera.has_fov_degrees()) lens.fov_degrees = camera.fov_degrees();
  if (camera.has_orthographic_height()) lens.orthographic_height = camera.orthographic_height();
  if (camera.has_near()) lens.near = camera.near();
  if (camera.has_far()) lens.far = camera.far();
  // The renderer works in floats, where two nearly equal planes would be one.
  if (static_cast<float>(lens.far) <= static_cast<float>(lens.near)) {
    return wire::FieldError(v1::REASON_OUT_OF_RANGE, "far",
                            fmt::format("is {}; it must be above near, {}", lens.far, lens.near));
  }
  if (camera.has_layer_mask()) lens.layer_mask = camera.layer_mask();
  lens.fit = camera.fit();
  ASSIGN_OR_RETURN(lens.sections, SectionsOf(camera));
  if (camera.has_fog()) {
    absl::StatusOr<Fog> fog = CompileFog(camera.fog());
    RETURN_IF_ERROR(wire::InField("fog", fog.ok() ? CheckAgainstPlanes(*fog, lens) : fog.status()));
    lens.fog = *fog;
  }
  lens.written = std::make_shared<const v1::Camera>(camera);
  return lens;
}

}  // namespace

glm::dvec2 Camera::HalfExtentAt(double depth, image::Size size) const {
  const double top = orthographic_height ? *orthographic_height / 2
                                         : depth * std::tan(glm::radians(fov_degrees) / 2);
  return {top * size.width / size.height, top};
}

Camera CameraOfModel(const assets::ModelCamera& camera) {
  v1::Camera message;
  camera.orthographic_height ? message.set_orthographic_height(*camera.orthographic_height)
                             : message.set_fov_degrees(camera.fov_degrees);
  message.set_near(camera.near);
  message.set_far(camera.far);
  return *CompileProjection(message);
}

absl::StatusOr<Camera> CompileCamera(const v1::Camera& camera, assets::AssetCache& cache) {
  ASSIGN_OR_RETURN(Camera lens, CompileProjection(camera));
  if (const v1::Shake& in = camera.shake(); camera.has_shake()) {
    lens.shake = {glm::radians(FIELD_OR(in, degrees, 1)), in.metres(), FIELD_OR(in, frequency, 10),
                  FIELD_OR(in, seconds, HUGE_VAL)};
  }
  if (const v1::Fade& in = camera.fade(); camera.has_fade())
    lens.fade = {ToLinear(in.color()), in.from(), FIELD_OR(in, to, 1), in.seconds()};
  if (!camera.has_post()) return lens;
  const bool blurs = camera.post().has_depth_of_field();
  if ((blurs || camera.post().has_ambient_occlusion()) && lens.orthographic_height) {
    return wire::FieldError(v1::REASON_INVALID_VALUE,
                            blurs ? "post.depth_of_field" : "post.ambient_occlusion",
                            "is set; it needs a camera with perspective");
  }
  absl::StatusOr<Post> post = CompilePost(camera.post(), cache);
  if (!post.ok()) return wire::InField("post", post.status());
  lens.post = std::make_shared<const Post>(*std::move(post));
  return lens;
}

}  // namespace scenecast::scene
