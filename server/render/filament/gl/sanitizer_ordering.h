// Tells ThreadSanitizer of an order that it cannot see, since Filament's queue is not instrumented.
#pragma once

#ifdef SCENECAST_THREAD_SANITIZER
#include <sanitizer/tsan_interface.h>
#endif

namespace scenecast::render {

// What a thread did before it queued `task` happens before what another does after it took that.
inline void NoteQueued([[maybe_unused]] void* task) {
#ifdef SCENECAST_THREAD_SANITIZER
  __tsan_release(task);
#endif
}

inline void NoteTaken([[maybe_unused]] void* task) {
#ifdef SCENECAST_THREAD_SANITIZER
  __tsan_acquire(task);
#endif
}

}  // namespace scenecast::render
