#include "server/components/cameras/camera.h"

#include "scenecast/v1/camera.pb.h"
#include "server/components/sound/bus_overrides.h"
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

absl::StatusOr<wire::LensModel> CompileIntrinsics(const v1::Intrinsics& in) {
  const wire::LensModel lens = wire::LensModelOf({in.width(), in.height()}, {in.fx(), in.fy()},
                                                 {in.cx(), in.cy()}, in.distortion(), in.fisheye());
  const auto refuse = [](const char* field, const std::string& problem) {
    return wire::FieldError(v1::REASON_INVALID_VALUE, field, problem);
  };
  for (int i = 0; i < 2; ++i) {
    const double center = lens.principal_point[i];
    if (center < 0 || center > lens.size[i])
      return refuse(i == 0 ? "cx" : "cy",
                    fmt::format("is {}; it must lie within the picture, from -0.5 to {}",
                                center - 0.5, lens.size[i] - 0.5));
    if (lens.focal_length[i] < lens.size[i] / 100)
      return refuse(i == 0 ? "fx" : "fy",
                    fmt::format("is {}; it must be in pixels, and at least {}",
                                lens.focal_length[i], lens.size[i] / 100));
  }
  if (!in.fisheye().empty() && !in.distortion().empty())
    return refuse("fisheye", "is set with distortion; give only one");
  if (!in.fisheye().empty() && in.fisheye_size() != 4)
    return refuse("fisheye", fmt::format("has {} numbers; it must have 4", in.fisheye_size()));
  for (int i = 12; i < in.distortion_size(); ++i) {
    if (in.distortion(i) != 0)
      return refuse("distortion", "tilts the sensor; numbers after the first 12 must be 0");
  }
  return lens;
}

absl::StatusOr<Camera> CompileProjection(const v1::Camera& camera) {
  Camera lens;
  if (camera.has_fov_degrees()) lens.fov_degrees = camera.fov_degrees();
  if (camera.has_orthographic_height()) lens.orthographic_height = camera.orthographic_height();
  if (camera.has_intrinsics()) {
    if (lens.orthographic_height)
      return wire::FieldError(v1::REASON_INVALID_VALUE, "intrinsics",
                              "is set with orthographic_height; give only one");
    if (camera.has_fov_degrees())
      return wire::FieldError(v1::REASON_INVALID_VALUE, "intrinsics",
                              "is set with fov_degrees; give only one, or clear the other");
    const absl::StatusOr<wire::LensModel> model = CompileIntrinsics(camera.intrinsics());
    if (!model.ok()) return wire::InField("intrinsics", model.status());
    lens.intrinsics = *model;
    lens.fov_degrees = glm::degrees(2 * std::atan2(model->size.y / 2, model->focal_length.y));
  }
  lens.node_from_camera = NodeFromCamera(camera);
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
  return {top * size.width / size.height * pixel_aspect, top};
}

glm::dquat NodeFromCamera(const v1::Camera& camera) {
  if (camera.axes() == v1::CAMERA_AXES_OPENCV) return {0, 1, 0, 0};
  return camera.axes() == v1::CAMERA_AXES_ROS ? glm::dquat(0.5, 0.5, -0.5, -0.5)
                                              : glm::dquat(1, 0, 0, 0);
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
  RETURN_IF_ERROR(CheckBuses(camera.buses(), cache.limits()));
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
