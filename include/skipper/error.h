/* The part of SkipperFFT that C programs may call beside rocFFT and hipFFT. */
#ifndef SKIPPER_ERROR_H
#define SKIPPER_ERROR_H

#define SKIPPER_EXPORT __attribute__((visibility("default")))

#ifdef __cplusplus
extern "C" {
#endif

/* The cause of this thread's latest failed rocFFT, hipFFT or HIP call; empty if none has failed.
   The text stays valid until the next such failure on this thread. */
SKIPPER_EXPORT const char* skipper_last_error(void);

#ifdef __cplusplus
}
#endif

#endif
