// Generates the SDK's structs from the protocol, so that a new field needs no work in the SDK.
//
//   scenecast-sdk-generator DESCRIPTOR_SET OUTPUT_FOLDER MESSAGE...

#include <fstream>
#include <iostream>

#include <google/protobuf/descriptor.pb.h>

#include "client-sdk/generator/conversions.h"
#include "client-sdk/generator/declarations.h"

namespace {

int Fail(const std::string& message) {
  std::cerr << "scenecast-sdk-generator: " << message << "\n";
  return 1;
}

// An unchanged file keeps its time, so what includes it is not compiled again.
bool WriteIfChanged(const std::string& path, const std::string& text) {
  std::ifstream old(path);
  if (std::string(std::istreambuf_iterator<char>(old), {}) == text) return true;
  return (std::ofstream(path) << text << std::flush).good();
}

}  // namespace

int main(int argc, char** argv) {
  namespace generator = scenecast::generator;
  if (argc < 4) return Fail("needs a descriptor set, a folder and messages");
  std::ifstream input(argv[1], std::ios::binary);
  google::protobuf::FileDescriptorSet files;
  if (!files.ParseFromIstream(&input)) return Fail("cannot read the descriptor set");
  google::protobuf::DescriptorPool pool;
  for (const auto& file : files.file()) pool.BuildFile(file);

  generator::Types types;
  for (int i = 3; i < argc; ++i) {
    const auto* message = pool.FindMessageTypeByName(std::string("scenecast.v1.") + argv[i]);
    if (message == nullptr) return Fail(std::string("no message ") + argv[i]);
    types.Add(message);
  }
  const std::string folder = argv[2];
  const bool written =
      WriteIfChanged(folder + "/scenecast/types.h", generator::TypesHeader(types)) &&
      WriteIfChanged(folder + "/conversions.h", generator::ConversionsHeader(types)) &&
      WriteIfChanged(folder + "/conversions.cc", generator::ConversionsSource(types));
  return written ? 0 : Fail("cannot write to " + folder);
}
