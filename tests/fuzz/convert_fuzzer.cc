// The converter's own readers, of PLY, 3MF, ZIP and the structure of sound files. Its libraries'
// readers have only the sandbox.

#include <cstdint>

#include "server/assets/conversion/message.h"
#include "server/convert/ply.h"
#include "server/convert/sounds.h"
#include "server/convert/three_mf.h"
#include "tests/support/model_files.h"

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  using namespace scenecast;  // NOLINT(google-build-using-namespace)
  const std::string bytes(reinterpret_cast<const char*>(data), size);
  static const Limits kLimits{
      .max_triangles = 100'000, .max_asset_bytes = 1 << 20, .max_model_parts = 1000};
  assets::ConverterMessage::Parse(bytes);
  // A checksum would stop nearly every change to a whole ZIP.
  const std::string file = bytes.starts_with("<model") ? test::ThreeMfOf(bytes)
                           : bytes.starts_with("PK")
                               ? bytes
                               : test::ZipOf({{"a/m.urdf", bytes}, {"a/m.mtl", bytes}});
  try {
    if (bytes.starts_with("RIFF") || bytes.starts_with("OggS") || bytes.starts_with("ID3") ||
        bytes.starts_with("fLaC") || bytes.starts_with("\xff")) {
      convert::ConvertSound({kLimits, bytes});
      return 0;
    }
    const convert::Input input{kLimits, file};
    if (bytes.starts_with("ply")) {
      convert::GlbWriter writer(input);
      const convert::PlacedMeshes placed = convert::ReadPly("", bytes, writer);
      writer.AddMesh(placed.meshes);
      return 0;
    }
    const convert::Zip zip(input);
    convert::IsThreeMf(zip) ? convert::ConvertThreeMf(input, zip) : convert::Unpack(input, zip);
  } catch (const std::runtime_error&) {
    // That is how a file is refused.
  }
  return 0;
}
