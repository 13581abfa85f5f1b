/* hipFFT over several processes. These calls come before the plan is made. Making it, asking sizes with its handle and
   executing it are then collective, and execution is by hipfftExec... or hipfftXtExec on each process's own arrays. */
#ifndef HIPFFT_MP_H
#define HIPFFT_MP_H

#include "hipfftXt.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum hipfftMpCommType_t { HIPFFT_COMM_MPI = 0, HIPFFT_COMM_NONE = 1 } hipfftMpCommType;

/* comm_handle points to an MPI_Comm, which must stay valid until the plan is made. */
HIPFFT_EXPORT hipfftResult hipfftMpAttachComm(hipfftHandle plan, hipfftMpCommType comm_type, void* comm_handle);
/* This process's boxes [lower, upper) and their strides, slowest first. Without them it owns nothing. */
HIPFFT_EXPORT hipfftResult hipfftXtSetDistribution(hipfftHandle plan, int rank, const long long* input_lower,
                                                   const long long* input_upper, const long long* output_lower,
                                                   const long long* output_upper, const long long* input_stride,
                                                   const long long* output_stride);
/* Gives HIPFFT_NOT_IMPLEMENTED, as on AMD. */
HIPFFT_EXPORT hipfftResult hipfftXtSetSubformatDefault(hipfftHandle plan, hipfftXtSubFormat subformat_forward,
                                                       hipfftXtSubFormat subformat_inverse);

#ifdef __cplusplus
}
#endif

#endif
