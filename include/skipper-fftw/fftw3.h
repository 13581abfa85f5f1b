/* FFTW's spelling of <hipfft/hipfftw.h>. It has a folder to itself, so that it shadows FFTW only where asked to. */
#ifndef FFTW3_H
#define FFTW3_H

#include "../hipfft/hipfftw.h"

#endif
