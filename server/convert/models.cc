#include "server/convert/models.h"

#include "server/convert/assimp/scene.h"
#include "server/convert/ply.h"
#include "server/convert/three_mf.h"
#include "server/convert/urdf.h"

namespace scenecast::convert {

Output ConvertModel(const Input& input) {
  const absl::StatusOr<wire::ModelFormat> format = wire::ModelFormatOf(input.file);
  if (!format.ok()) throw std::runtime_error(std::string(format.status().message()));
  if (*format == wire::ModelFormat::kUrdf) return ConvertUrdf(input);
  if (*format == wire::ModelFormat::kZip) {
    const Zip zip(input);
    return IsThreeMf(zip) ? ConvertThreeMf(input, zip) : Unpack(input, zip);
  }
  if (*format != wire::ModelFormat::kPly) return ConvertWithAssimp(input, *format);
  GlbWriter writer(input);
  const PlacedMeshes placed = ReadPly("", input.file, writer);
  const size_t node =
      writer.AddNode(std::nullopt, placed.meshes[0].corners == 1 ? "points" : "mesh",
                     glm::translate(glm::dmat4(1), placed.origin));
  if (const std::optional<size_t> mesh = writer.AddMesh(placed.meshes))
    writer.node(node)["mesh"] = *mesh;
  return std::move(writer).Finish({});
}

}  // namespace scenecast::convert
