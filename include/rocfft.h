/* The old spelling of <rocfft/rocfft.h>. */
#include "rocfft/rocfft.h"
