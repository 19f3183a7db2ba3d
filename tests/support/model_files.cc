#include "tests/support/model_files.h"

#include <array>
#include <cmath>
#include <vector>

#include <fmt/format.h>
#include <glm/glm.hpp>
#include <zlib.h>

#include "tests/support/samples.h"

namespace scenecast::test {
namespace {

template <typename... Numbers>
std::string Packed(Numbers... numbers) {
  return (std::string(reinterpret_cast<const char*>(&numbers), sizeof(numbers)) + ...);
}

struct SampleGrid {
  explicit SampleGrid(uint32_t side) {
    for (uint32_t i = 0; i < (side + 1) * (side + 1); ++i) {
      const glm::vec2 place = glm::vec2(i % (side + 1), i / (side + 1)) / static_cast<float>(side);
      vertices.emplace_back(place, 0.02F * std::sin(9 * place.x) * std::sin(7 * place.y));
      if (i % (side + 1) == side || i / (side + 1) == side) continue;
      faces.emplace_back(i, i + 1, i + side + 2);
      faces.emplace_back(i, i + side + 2, i + side + 1);
    }
  }

  // `form` takes three numbers.
  std::string Vertices(const char* form) const { return Each(vertices, form); }
  std::string Faces(const char* form) const { return Each(faces, form); }

  template <typename Vector>
  static std::string Each(const std::vector<Vector>& all, const char* form) {
    std::string text;
    for (const Vector& v : all)
      fmt::format_to(std::back_inserter(text), fmt::runtime(form), v.x, v.y, v.z);
    return text;
  }

  std::vector<glm::vec3> vertices;
  std::vector<glm::ivec3> faces;
};

std::string StlOfGrid(const SampleGrid& grid, bool text) {
  std::string file = text ? "solid grid\n"
                          : std::string(80, ' ') + Packed(static_cast<uint32_t>(grid.faces.size()));
  for (const glm::ivec3& face : grid.faces) {
    const std::vector corners = {grid.vertices[face.x], grid.vertices[face.y],
                                 grid.vertices[face.z]};
    file += text ? "facet normal 0 0 1\nouter loop\n" +
                       SampleGrid::Each(corners, "vertex {} {} {}\n") + "endloop\nendfacet\n"
                 : Packed(0.0F, 0.0F, 1.0F) + Bytes(corners) + Packed(uint16_t{0});
  }
  return text ? file + "endsolid grid\n" : file;
}

std::string PlyOfGrid(const SampleGrid& grid, bool text) {
  std::string file = fmt::format(
      "ply\nformat {} 1.0\nelement vertex {}\nproperty float x\nproperty float y\nproperty float "
      "z\n"
      "element face {}\nproperty list uchar int vertex_indices\nend_header\n",
      text ? "ascii" : "binary_little_endian", grid.vertices.size(), grid.faces.size());
  if (text) return file + grid.Vertices("{} {} {}\n") + grid.Faces("3 {} {} {}\n");
  file += Bytes(grid.vertices);
  for (const glm::ivec3& face : grid.faces) file += Packed(uint8_t{3}, face);
  return file;
}

std::string ColladaOfGrid(const SampleGrid& grid) {
  return fmt::format(R"(<COLLADA version="1.4.1"><library_geometries><geometry id="g"><mesh>
<source id="s"><float_array id="a" count="{}">{}</float_array><technique_common>
<accessor source="#a" count="{}" stride="3"><param name="X" type="float"/><param name="Y" type="float"/>
<param name="Z" type="float"/></accessor></technique_common></source>
<vertices id="v"><input semantic="POSITION" source="#s"/></vertices>
<triangles count="{}"><input semantic="VERTEX" source="#v" offset="0"/><p>{}</p></triangles>
</mesh></geometry></library_geometries><library_visual_scenes><visual_scene id="scene">
<node name="grid"><instance_geometry url="#g"/></node></visual_scene></library_visual_scenes>
<scene><instance_visual_scene url="#scene"/></scene></COLLADA>)",
                     3 * grid.vertices.size(), grid.Vertices("{} {} {} "), grid.vertices.size(),
                     grid.faces.size(), grid.Faces("{} {} {} "));
}

std::string FbxOfGrid(SampleGrid grid) {
  // That marks a polygon's last corner.
  for (glm::ivec3& face : grid.faces) face.z = ~face.z;
  return fmt::format(R"(FBXHeaderExtension: {{
FBXVersion: 7400
}}
GlobalSettings: {{
Properties70: {{
P: "UnitScaleFactor", "double", "Number", "",100
}}
}}
Objects: {{
Geometry: 1, "Geometry::grid", "Mesh" {{
Vertices: *{} {{
a: {}
}}
PolygonVertexIndex: *{} {{
a: {}
}}
}}
Model: 2, "Model::grid", "Mesh" {{
Version: 232
}}
}}
Connections: {{
C: "OO",2,0
C: "OO",1,2
}}
)",
                     3 * grid.vertices.size(), grid.Vertices(",{},{},{}").substr(1),
                     3 * grid.faces.size(), grid.Faces(",{},{},{}").substr(1));
}

// Each triangle is a surface of its own.
std::string StepOfGrid(const SampleGrid& grid) {
  std::string data;
  size_t entities = 0;
  const auto add = [&](const std::string& entity) {
    data += fmt::format("#{}={};\n", ++entities, entity);
    return fmt::format("#{}", entities);
  };
  const auto vector = [&](const char* kind, const glm::vec3& v) {
    return add(fmt::format("{}('',({:.7f},{:.7f},{:.7f}))", kind, v.x, v.y, v.z));
  };
  std::string surfaces;
  for (const glm::ivec3& face : grid.faces) {
    const std::array corners = {grid.vertices[face.x], grid.vertices[face.y],
                                grid.vertices[face.z]};
    const std::array points = {vector("CARTESIAN_POINT", corners[0]),
                               vector("CARTESIAN_POINT", corners[1]),
                               vector("CARTESIAN_POINT", corners[2])};
    const std::string normal = vector(
        "DIRECTION", glm::normalize(glm::cross(corners[1] - corners[0], corners[2] - corners[0])));
    const std::string plane = add(
        "PLANE(''," + add(fmt::format("AXIS2_PLACEMENT_3D('',{},{},$)", points[0], normal)) + ")");
    const std::string loop =
        add(fmt::format("POLY_LOOP('',({},{},{}))", points[0], points[1], points[2]));
    const std::string surface = add(fmt::format(
        "FACE_SURFACE('',({}),{},.T.)", add("FACE_OUTER_BOUND(''," + loop + ",.T.)"), plane));
    surfaces += "," + add("SHELL_BASED_SURFACE_MODEL('',(" +
                          add("OPEN_SHELL('',(" + surface + "))") + "))");
  }
  const std::string unit = add("(LENGTH_UNIT()NAMED_UNIT(*)SI_UNIT($,.METRE.))");
  const std::string space =
      add("(GEOMETRIC_REPRESENTATION_CONTEXT(3)GLOBAL_UNIT_ASSIGNED_CONTEXT((" + unit +
          "))REPRESENTATION_CONTEXT('',''))");
  const std::string shape = add(
      fmt::format("MANIFOLD_SURFACE_SHAPE_REPRESENTATION('',({}),{})", surfaces.substr(1), space));
  const std::string use = add("APPLICATION_CONTEXT('')");
  const std::string product =
      add("PRODUCT('grid','grid','',(" + add("PRODUCT_CONTEXT(''," + use + ",'')") + "))");
  const std::string version = add("PRODUCT_DEFINITION_FORMATION('',''," + product + ")");
  const std::string design =
      add(fmt::format("PRODUCT_DEFINITION('','',{},{})", version,
                      add("PRODUCT_DEFINITION_CONTEXT(''," + use + ",'design')")));
  add(fmt::format("SHAPE_DEFINITION_REPRESENTATION({},{})",
                  add("PRODUCT_DEFINITION_SHAPE('',''," + design + ")"), shape));
  return "ISO-10303-21;\nHEADER;\nFILE_DESCRIPTION((''),'2;1');\nFILE_NAME('','',(''),(''),'','',''"
         ");\n"
         "FILE_SCHEMA(('AUTOMOTIVE_DESIGN'));\nENDSEC;\nDATA;\n" +
         data + "ENDSEC;\nEND-ISO-10303-21;\n";
}

}  // namespace

std::string ZipOf(const std::map<std::string, std::string>& entries, uint32_t declared) {
  std::string file;
  std::string directory;
  for (const auto& [name, bytes] : entries) {
    const auto size = static_cast<uint32_t>(bytes.size());
    const auto crc =
        static_cast<uint32_t>(crc32(0, reinterpret_cast<const Bytef*>(bytes.data()), size));
    const std::string header =
        Packed(uint16_t{20}, 0U, 0U, crc, size, declared == 0 ? size : declared,
               static_cast<uint16_t>(name.size()), uint16_t{0});
    directory.append("PK\1\2").append(Packed(uint16_t{20})).append(header).append(10, '\0');
    directory.append(Packed(static_cast<uint32_t>(file.size()))).append(name);
    file.append("PK\3\4").append(header).append(name).append(bytes);
  }
  const auto count = static_cast<uint16_t>(entries.size());
  return file + directory + "PK\5\6" +
         Packed(0U, count, count, static_cast<uint32_t>(directory.size()),
                static_cast<uint32_t>(file.size()), uint16_t{0});
}

std::string ThreeMfOf(const std::string& model, std::map<std::string, std::string> others) {
  others["_rels/.rels"] = R"(<Relationships><Relationship Target="/3D/3dmodel.model"
      Type="http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel"/></Relationships>)";
  others["3D/3dmodel.model"] = model;
  return ZipOf(others);
}

std::string GridFile(const std::string& format, uint32_t side) {
  SampleGrid grid(side);
  if (format == "points") grid.faces.clear();
  if (format.ends_with("stl")) return StlOfGrid(grid, format != "stl");
  if (format.ends_with("ply") || format == "points") return PlyOfGrid(grid, format == "text_ply");
  if (format == "dae") return ColladaOfGrid(grid);
  if (format == "fbx") return FbxOfGrid(grid);
  if (format == "step") return StepOfGrid(grid);
  if (format == "zip") return ZipOf({{"grid.ply", PlyOfGrid(grid, false)}});
  if (format == "3mf") {
    return ThreeMfOf(
        R"(<model unit="meter"><resources><object id="1"><mesh><vertices>)" +
        grid.Vertices(R"(<vertex x="{}" y="{}" z="{}"/>)") + "</vertices><triangles>" +
        grid.Faces(R"(<triangle v1="{}" v2="{}" v3="{}"/>)") +
        R"(</triangles></mesh></object></resources><build><item objectid="1"/></build></model>)");
  }
  for (glm::ivec3& face : grid.faces) face += 1;
  return grid.Vertices("v {} {} {}\n") + grid.Faces("f {} {} {}\n");
}

}  // namespace scenecast::test
