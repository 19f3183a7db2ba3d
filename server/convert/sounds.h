// WAV, Ogg, FLAC and MP3 files into plain WAV.
#pragma once

#include "server/convert/job.h"

namespace scenecast::convert {

// The decoders would skip what is damaged. This refuses it, and says at which byte or time.
Output ConvertSound(const Input& input);

}  // namespace scenecast::convert
