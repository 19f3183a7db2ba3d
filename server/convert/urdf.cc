#include "server/convert/urdf.h"

#include <sstream>

#include <console_bridge/console.h>
#include <fmt/format.h>
#include <pugixml.hpp>
#include <urdf_parser/urdf_parser.h>

#include "scenecast/v1/shape.pb.h"
#include "server/assets/conversion/extensions.h"
#include "server/assets/srgb.h"
#include "server/convert/assimp/scene.h"
#include "server/convert/ply.h"
#include "wire/files/named_files.h"
#include "wire/shapes/solids.h"
#include "wire/status/errors.h"

namespace scenecast::convert {
namespace {

// urdfdom logs why it refuses a file, and returns only null.
class UrdfErrors : public console_bridge::OutputHandler {
 public:
  UrdfErrors() { console_bridge::useOutputHandler(this); }
  UrdfErrors(const UrdfErrors&) = delete;
  ~UrdfErrors() override { console_bridge::noOutputHandler(); }

  void log(const std::string& text, console_bridge::LogLevel level, const char* /*file*/,
           int /*line*/) override {
    if (level == console_bridge::CONSOLE_BRIDGE_LOG_ERROR)
      all.push_back(wire::Shortened(text, 300));
  }

  std::vector<std::string> all;
};

glm::dvec3 VectorOfUrdf(const urdf::Vector3& vector) { return {vector.x, vector.y, vector.z}; }

glm::dmat4 MatrixOfUrdf(const urdf::Pose& pose) {
  const urdf::Rotation& q = pose.rotation;
  return glm::translate(glm::dmat4(1), VectorOfUrdf(pose.position)) *
         glm::mat4_cast(glm::dquat(q.w, q.x, q.y, q.z));
}

// A box, a sphere or a cylinder along Z.
Mesh PrimitiveOfUrdf(const urdf::Geometry& geometry) {
  v1::Shape shape;
  glm::dmat4 transform(1);
  if (const auto* box = dynamic_cast<const urdf::Box*>(&geometry)) {
    shape.mutable_box();
    transform = glm::scale(transform, VectorOfUrdf(box->dim));
  } else if (const auto* sphere = dynamic_cast<const urdf::Sphere*>(&geometry)) {
    shape.mutable_sphere()->set_radius(1);
    transform = glm::scale(transform, glm::dvec3(sphere->radius));
  } else {
    const auto& cylinder = dynamic_cast<const urdf::Cylinder&>(geometry);
    shape.mutable_cylinder()->set_radius(1);
    shape.mutable_cylinder()->set_height(1);
    transform = glm::scale(glm::mat4_cast(glm::inverse(assets::kFromZUp)),
                           {cylinder.radius, cylinder.length, cylinder.radius});
  }
  wire::Solid solid = wire::SolidOf(shape).value();
  Mesh mesh{.indices = std::move(solid.indices)};
  for (const wire::Solid::Vertex& vertex : solid.vertices) {
    mesh.positions.emplace_back(vertex.position);
    mesh.normals.emplace_back(vertex.normal);
    mesh.uvs[0].emplace_back(vertex.uv);
  }
  Transform(mesh, transform);
  return mesh;
}

// In UTF-8, and with what urdfdom demands of a limit although drawing does not need it.
std::string PlainUrdf(std::string_view file) {
  std::string storage;
  const std::string_view text = TextOf(file, storage);
  pugi::xml_document document;
  if (const auto parsed =
          document.load_buffer(text.data(), text.size(), pugi::parse_default, pugi::encoding_utf8);
      !parsed)
    throw std::runtime_error(fmt::format("the URDF is damaged or cut short ({} at byte {})",
                                         parsed.description(), parsed.offset));
  for (const pugi::xml_node joint : document.document_element().children("joint")) {
    for (const char* name : {"effort", "velocity"}) {
      if (pugi::xml_node limit = joint.child("limit"); limit.attribute(name).empty())
        limit.append_attribute(name) = 0;
    }
  }
  std::ostringstream plain;
  plain << R"(<?xml version="1.0" encoding="UTF-8"?>)";
  document.save(plain, "", pugi::format_raw | pugi::format_no_declaration);
  return std::move(plain).str();
}

class RobotWriter {
 public:
  RobotWriter(const Input& input, GlbWriter& writer) : input_(input), writer_(writer) {}

  void AddLink(const urdf::Link& link, std::optional<size_t> parent) {
    const urdf::Joint* joint = link.parent_joint.get();
    const size_t node = writer_.AddNode(
        parent, link.name,
        joint == nullptr ? glm::dmat4(1) : MatrixOfUrdf(joint->parent_to_joint_origin_transform));
    if (joint != nullptr) AddJoint(*joint, node);
    if (joint != nullptr) writer_.node(node)["extras"]["joint"] = joint->name;
    if (link.inertial != nullptr) writer_.node(node)["extras"]["mass"] = link.inertial->mass;
    std::vector<Mesh> meshes;
    for (const urdf::VisualSharedPtr& visual : link.visual_array) {
      for (Mesh& mesh : MeshesOfVisual(link, *visual))
        Transform(meshes.emplace_back(std::move(mesh)), MatrixOfUrdf(visual->origin));
    }
    if (const std::optional<size_t> mesh = writer_.AddMesh(meshes))
      writer_.node(node)["mesh"] = *mesh;
    for (const urdf::LinkSharedPtr& child : link.child_links) AddLink(*child, node);
  }

 private:
  void AddJoint(const urdf::Joint& joint, size_t node) {
    if (joint.type == urdf::Joint::FLOATING || joint.type == urdf::Joint::PLANAR)
      writer_.Warn(fmt::format("the joint {} has no single position; move its part {} instead",
                               wire::Quoted(joint.name), wire::Quoted(joint.child_link_name)));
    const bool limited =
        joint.type == urdf::Joint::REVOLUTE || joint.type == urdf::Joint::PRISMATIC;
    if (!limited && joint.type != urdf::Joint::CONTINUOUS) return;
    nlohmann::json& written = writer_.node(node)["extensions"][assets::kJointExtension];
    written = {{"name", joint.name},
               {"prismatic", joint.type == urdf::Joint::PRISMATIC},
               {"axis", {joint.axis.x, joint.axis.y, joint.axis.z}}};
    // Exporters from CAD leave both at 0 if nobody has set them.
    if (limited && joint.limits != nullptr &&
        (joint.limits->lower != 0 || joint.limits->upper != 0)) {
      written["lower"] = joint.limits->lower;
      written["upper"] = joint.limits->upper;
    }
    if (const auto& mimic = joint.mimic)
      written["mimic"] = {{"joint", mimic->joint_name},
                          {"multiplier", mimic->multiplier},
                          {"offset", mimic->offset}};
  }

  size_t MaterialOfVisual(const urdf::Visual& visual) {
    if (visual.material == nullptr) return writer_.AddMaterial({});
    const urdf::Color& color = visual.material->color;
    Paint paint{visual.material->name,
                assets::LinearFromSrgb(glm::vec4(color.r, color.g, color.b, color.a))};
    if (const std::string& name = visual.material->texture_filename; !name.empty()) {
      if (const std::optional<size_t> texture = writer_.AddTexture("", name))
        paint.more["pbrMetallicRoughness"]["baseColorTexture"]["index"] = *texture;
      paint.color = glm::vec4(1);
    }
    return writer_.AddMaterial(paint);
  }

  std::vector<Mesh> MeshesOfVisual(const urdf::Link& link, const urdf::Visual& visual) {
    if (visual.geometry == nullptr) return {};
    const size_t material = MaterialOfVisual(visual);
    const auto* file = dynamic_cast<const urdf::Mesh*>(visual.geometry.get());
    if (file == nullptr) {
      Mesh mesh = PrimitiveOfUrdf(*visual.geometry);
      mesh.material = material;
      return {std::move(mesh)};
    }
    try {
      std::vector<Mesh> meshes = MeshesOfFile(wire::KeyOfNamedFile("", file->filename), material);
      for (Mesh& mesh : meshes)
        Transform(mesh, glm::scale(glm::dmat4(1), VectorOfUrdf(file->scale)));
      return meshes;
    } catch (const LimitExceeded&) {
      throw;
    } catch (const std::exception& error) {
      writer_.Warn(fmt::format("link {}: the mesh {} is left out: {}", wire::Quoted(link.name),
                               wire::Quoted(file->filename.substr(file->filename.rfind('/') + 1)),
                               error.what()));
      return {};
    }
  }

  std::vector<Mesh> MeshesOfFile(const std::string& key, size_t material) {
    const auto found = input_.files.find(key);
    if (found == input_.files.end()) throw std::runtime_error("it is missing");
    const absl::StatusOr<wire::ModelFormat> format = wire::ModelFormatOf(found->second);
    if (!format.ok()) throw std::runtime_error(std::string(format.status().message()));
    if (*format == wire::ModelFormat::kPly) {
      PlacedMeshes placed = ReadPly(key, found->second, writer_);
      for (Mesh& mesh : placed.meshes) {
        Transform(mesh, glm::translate(glm::dmat4(1), placed.origin));
        if (mesh.colors.empty() && mesh.uvs[0].empty()) mesh.material = material;
      }
      return std::move(placed.meshes);
    }
    const AssimpSource source(input_, key, found->second, *format);
    // As ROS has it: a mesh's unit counts, and its up axis does not, except that of glTF.
    const glm::dmat4 turn = *format == wire::ModelFormat::kGltf
                                ? glm::mat4_cast(glm::inverse(assets::kFromZUp))
                                : glm::dmat4(1);
    std::vector<Mesh> meshes = FlattenedMeshesOf(source, material, writer_);
    // Modellers leave stray edges in them, which ROS does not draw.
    std::erase_if(meshes, [](const Mesh& mesh) { return mesh.corners != 3; });
    for (Mesh& mesh : meshes) Transform(mesh, glm::scale(turn, glm::dvec3(source.axes().metres)));
    return meshes;
  }

  const Input& input_;
  GlbWriter& writer_;
};

}  // namespace

Output ConvertUrdf(const Input& input) {
  // It refuses xacro.
  if (const absl::Status named =
          wire::VisitNamedFiles(input.file, [](const wire::NamedFile&) { return std::nullopt; });
      !named.ok())
    throw std::runtime_error(std::string(named.message()));
  UrdfErrors errors;
  const urdf::ModelInterfaceSharedPtr robot = urdf::parseURDF(PlainUrdf(input.file));
  if (robot == nullptr || robot->getRoot() == nullptr)
    throw std::runtime_error(fmt::format(
        "the URDF is not valid ({})", errors.all.empty() ? "it has no links" : errors.all.front()));
  GlbWriter writer(input);
  for (const std::string& error : errors.all) writer.Warn(error);
  RobotWriter(input, writer).AddLink(*robot->getRoot(), std::nullopt);
  // A robot of bare links still gives frames to attach nodes to.
  return std::move(writer).Finish({assets::kFromZUp, 1, true, true}, /*may_be_empty=*/true);
}

}  // namespace scenecast::convert
