/* The old spelling of <hipfft/hipfft.h>. */
#include "hipfft/hipfft.h"
