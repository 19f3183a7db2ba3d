// scenecast-convert model|image|sound: turns one upload into a format that the server reads itself.

#include "server/convert/images.h"
#include "server/convert/models.h"
#include "server/convert/sounds.h"

// NOLINTNEXTLINE(bugprone-exception-escape): the server takes that for the crash that it is.
int main(int argc, char** argv) {
  namespace convert = scenecast::convert;
  if (argc == 2 && std::string_view(argv[1]) == "sound") convert::RunJob(convert::ConvertSound);
  convert::RunJob(argc == 2 && std::string_view(argv[1]) == "image" ? convert::ConvertImage
                                                                    : convert::ConvertModel);
}
