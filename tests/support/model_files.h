// Models in foreign formats, which the tests and the benchmark make for themselves.
#pragma once

#include <map>
#include <string>

namespace scenecast::test {

// Its entries are not compressed. With `declared`, each claims to unpack to that many bytes.
std::string ZipOf(const std::map<std::string, std::string>& entries, uint32_t declared = 0);

// A package with this as its <model> element.
std::string ThreeMfOf(const std::string& model, std::map<std::string, std::string> others = {});

// A gently rolling grid from 0 to 1 in XY, of 2 * side * side triangles, in the file's own unit.
// `format` is stl, text_stl, ply, text_ply, 3mf, dae, fbx, obj, step or zip. For points, it is a
// PLY of the vertices alone.
std::string GridFile(const std::string& format, uint32_t side);

}  // namespace scenecast::test
