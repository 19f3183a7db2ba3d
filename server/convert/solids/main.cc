// scenecast-convert-solid: turns one Solid into a StoredSolid. Beside the models that ReadTree
// takes, the request has the solid's digest, under the key "digest".

#include "scenecast/v1/stored.pb.h"
#include "server/convert/job.h"
#include "server/convert/solids/cleaning.h"
#include "server/convert/solids/evaluation.h"
#include "server/convert/solids/exact_solid.h"
#include "server/convert/solids/vertices.h"

namespace scenecast::convert {
namespace {

Output ConvertSolid(const Input& input) {
  v1::Solid solid;
  if (!solid.ParseFromArray(input.file.data(), static_cast<int>(input.file.size())))
    throw std::runtime_error("the request is garbled");
  const SolidTree tree = ReadTree(solid, input);
  v1::StoredSolid stored;
  stored.set_source(std::string(input.files.at("digest")));
  *stored.mutable_triangles() =
      VerticesOf(Cleaned(EvaluateTree(tree, input.limits), tree.tolerance), tree);
  return {stored.SerializeAsString()};
}

}  // namespace
}  // namespace scenecast::convert

// NOLINTNEXTLINE(bugprone-exception-escape): the server takes that for the crash that it is.
int main() {
  scenecast::convert::AllocateNumbersWithNew();
  scenecast::convert::RunJob(scenecast::convert::ConvertSolid);
}
