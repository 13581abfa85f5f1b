/* The old spelling of <hipfft/hipfftXt.h>. */
#include "hipfft/hipfftXt.h"
