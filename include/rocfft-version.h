/* The old spelling of <rocfft/rocfft-version.h>. */
#include "rocfft/rocfft-version.h"
