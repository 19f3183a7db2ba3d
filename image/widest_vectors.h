// Marks a function that loops over pixels, in one file alone, to be compiled for AVX2 too. The
// loader picks that where it can run.
#pragma once

// ThreadSanitizer has not started by then.
#if defined(__x86_64__) && !defined(SCENECAST_THREAD_SANITIZER)
#define SCENECAST_WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define SCENECAST_WIDEST_VECTORS
#endif
