// scenecast-convert model|image: turns one upload into a format that the server reads itself.

#include "server/convert/images.h"
#include "server/convert/models.h"

// NOLINTNEXTLINE(bugprone-exception-escape): the server takes that for the crash that it is.
int main(int argc, char** argv) {
  namespace convert = scenecast::convert;
  convert::RunJob(argc == 2 && std::string_view(argv[1]) == "image" ? convert::ConvertImage
                                                                    : convert::ConvertModel);
}
