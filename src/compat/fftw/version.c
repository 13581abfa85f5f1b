// Data cannot be forwarded as calls are, so the drop-in is built with this file too.
#pragma GCC visibility push(default)
const char fftw_version[] = "fftw-3.3.10-skipper";
const char fftwf_version[] = "fftw-3.3.10-skipper";
const char fftw_cc[] = "c++";
const char fftwf_cc[] = "c++";
const char fftw_codelet_optim[] = "";
const char fftwf_codelet_optim[] = "";
#pragma GCC visibility pop
