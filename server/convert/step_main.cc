// scenecast-convert-step: turns one STEP file into a GLB, through Open CASCADE.

#include <sstream>

#include <BRepBndLib.hxx>
#include <BRepMesh_IncrementalMesh.hxx>
#include <Bnd_Box.hxx>
#include <RWMesh_FaceIterator.hxx>
#include <STEPCAFControl_Reader.hxx>
#include <Standard_Failure.hxx>
#include <Standard_OutOfMemory.hxx>
#include <TDF_Tool.hxx>
#include <TDataStd_Name.hxx>
#include <TDocStd_Document.hxx>
#include <XCAFDoc_DocumentTool.hxx>
#include <XCAFDoc_ShapeTool.hxx>
#include <XCAFPrs_DocumentExplorer.hxx>
#include <fmt/format.h>

#include "server/assets/conversion/extensions.h"
#include "server/assets/conversion/message.h"
#include "server/assets/geometry/local_origin.h"
#include "server/convert/glb_writer.h"
#include "wire/status/errors.h"

namespace scenecast::convert {
namespace {

// How far triangles may stray from a surface: as a share of its part's size, and in radians.
constexpr double kDeflection = 5e-4;
constexpr double kAngle = 0.3;

std::string NameOf(const TDF_Label& label) {
  Handle(TDataStd_Name) name;
  return label.FindAttribute(TDataStd_Name::GetID(), name)
             ? TCollection_AsciiString(name->Get()).ToCString()
             : "";
}

glm::dmat4 MatrixOf(const gp_Trsf& transform) {
  glm::dmat4 matrix(1);
  for (int i = 0; i < 12; ++i) matrix[i / 3][i % 3] = transform.Value(i % 3 + 1, i / 3 + 1);
  return matrix;
}

glm::dvec3 VectorOf(const gp_XYZ& point) { return {point.X(), point.Y(), point.Z()}; }

Paint PaintOf(const XCAFPrs_Style& style) {
  if (!style.IsSetColorSurf()) return {};
  const NCollection_Vec4<float>& color = style.GetColorSurfRGBA();
  return {Quantity_Color::ColorToHex(style.GetColorSurf()).ToCString(),
          {color.r(), color.g(), color.b(), color.a()},
          0.6F};
}

// A part's triangles, and the point from which they are measured.
struct Tessellation {
  std::optional<size_t> mesh;
  glm::dvec3 origin{0};
};

Tessellation Tessellate(const XCAFPrs_DocumentNode& node, GlbWriter& writer) {
  const TopoDS_Shape shape = XCAFDoc_ShapeTool::GetShape(node.RefLabel);
  Bnd_Box box;
  BRepBndLib::Add(shape, box);
  if (box.IsVoid()) return {};
  const assets::Bounds bounds{VectorOf(box.CornerMin().XYZ()), VectorOf(box.CornerMax().XYZ())};
  assets::LocalOrigin local;
  local.Add(bounds.min);
  local.Add(bounds.max);
  const glm::dvec3 origin = local.Find();
  const BRepMesh_IncrementalMesh mesher(shape, kDeflection * 2 * glm::length(bounds.half_size()),
                                        false, kAngle, false);
  std::map<size_t, Mesh> by_material;
  for (RWMesh_FaceIterator face(node.RefLabel, TopLoc_Location(), true, node.Style); face.More();
       face.Next()) {
    if (face.IsEmptyMesh()) continue;
    Mesh& mesh = by_material[writer.AddMaterial(PaintOf(face.FaceStyle()))];
    const auto first = static_cast<int>(mesh.positions.size()) - face.NodeLower();
    for (int i = face.NodeLower(); i <= face.NodeUpper(); ++i) {
      mesh.positions.emplace_back(VectorOf(face.NodeTransformed(i).XYZ()) - origin);
      mesh.normals.emplace_back(VectorOf(face.NormalTransformed(i).XYZ()));
    }
    for (int i = face.ElemLower(); i <= face.ElemUpper(); ++i) {
      const Poly_Triangle triangle = face.TriangleOriented(i);
      for (int corner = 1; corner <= 3; ++corner)
        mesh.indices.push_back(first + triangle.Value(corner));
    }
  }
  std::vector<Mesh> meshes;
  for (auto& [material, mesh] : by_material)
    meshes.emplace_back(std::move(mesh)).material = material;
  return {writer.AddMesh(meshes), origin};
}

void WriteAssembly(const Handle(TDocStd_Document) & document, GlbWriter& writer) {
  // By part, and by the material that it takes from its assembly.
  std::map<std::pair<std::string, size_t>, Tessellation> parts;
  std::vector<size_t> above;
  for (XCAFPrs_DocumentExplorer walk(document, XCAFPrs_DocumentExplorerFlags_None); walk.More();
       walk.Next()) {
    const XCAFPrs_DocumentNode& node = walk.Current();
    Tessellation part;
    if (!node.IsAssembly) {
      TCollection_AsciiString entry;
      TDF_Tool::Entry(node.RefLabel, entry);
      const auto [found, is_new] =
          parts.try_emplace({entry.ToCString(), writer.AddMaterial(PaintOf(node.Style))});
      if (is_new) found->second = Tessellate(node, writer);
      part = found->second;
      if (!part.mesh)
        writer.Warn(fmt::format("the part {} has no surfaces to draw",
                                wire::Quoted(NameOf(node.RefLabel))));
    }
    above.resize(walk.CurrentDepth());
    above.push_back(writer.AddNode(
        above.empty() ? std::nullopt : std::optional(above.back()), NameOf(node.RefLabel),
        glm::translate(MatrixOf(node.LocalTrsf.Transformation()), part.origin)));
    nlohmann::json& written = writer.node(above.back());
    if (part.mesh) written["mesh"] = *part.mesh;
    // Each use of a product is a part with a name of its own.
    written["extras"]["product"] = NameOf(node.RefLabel);
    if (node.Label != node.RefLabel) written["extras"]["instance"] = NameOf(node.Label);
  }
}

Output ConvertStep(const Input& input) {
  try {
    std::string storage;
    std::istringstream text{std::string(TextOf(input.file, storage))};
    STEPCAFControl_Reader reader;
    Handle(TDocStd_Document) document = new TDocStd_Document("BinXCAF");
    XCAFDoc_DocumentTool::Set(document->Main());
    if (reader.ChangeReader().ReadStream("model", text) != IFSelect_RetDone ||
        !reader.Transfer(document))
      throw std::runtime_error("the STEP file is damaged or cut short, or has no shapes");
    GlbWriter writer(input);
    WriteAssembly(document, writer);
    // The reader gives millimetres, whatever the file has. STEP has no up axis, but most CAD has Z.
    return std::move(writer).Finish(
        {.rotation = assets::kFromZUp, .metres = 1e-3, .declares_unit = true});
  } catch (const Standard_OutOfMemory&) {
    std::_Exit(assets::kConverterOutOfMemory);
  } catch (const Standard_Failure& failure) {
    throw std::runtime_error(
        fmt::format("the STEP file cannot be read ({})", failure.GetMessageString()));
  }
}

}  // namespace
}  // namespace scenecast::convert

// NOLINTNEXTLINE(bugprone-exception-escape): the server takes that for the crash that it is.
int main() { scenecast::convert::RunJob(scenecast::convert::ConvertStep); }
