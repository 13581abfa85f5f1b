/* rocFFT's interface, served by SkipperFFT. Lengths and strides are fastest first, and no transform is normalised.
   After a failure, skipper_last_error() of <skipper/error.h> names the cause. */
#ifndef ROCFFT_H
#define ROCFFT_H

#include <stddef.h>

#include "rocfft-export.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef struct rocfft_plan_t* rocfft_plan;
typedef struct rocfft_plan_description_t* rocfft_plan_description;
typedef struct rocfft_execution_info_t* rocfft_execution_info;
typedef struct rocfft_field_t* rocfft_field;
typedef struct rocfft_brick_t* rocfft_brick;

typedef enum rocfft_status_e {
  rocfft_status_success = 0,
  rocfft_status_failure = 1,
  rocfft_status_invalid_arg_value = 2,
  rocfft_status_invalid_dimensions = 3,
  rocfft_status_invalid_array_type = 4,
  rocfft_status_invalid_strides = 5,
  rocfft_status_invalid_distance = 6,
  rocfft_status_invalid_offset = 7,
  rocfft_status_invalid_work_buffer = 8
} rocfft_status;

typedef enum rocfft_transform_type_e {
  rocfft_transform_type_complex_forward = 0,
  rocfft_transform_type_complex_inverse = 1,
  rocfft_transform_type_real_forward = 2,
  rocfft_transform_type_real_inverse = 3
} rocfft_transform_type;

typedef enum rocfft_precision_e {
  rocfft_precision_single = 0,
  rocfft_precision_double = 1,
  rocfft_precision_half = 2
} rocfft_precision;

typedef enum rocfft_result_placement_e {
  rocfft_placement_inplace = 0,
  rocfft_placement_notinplace = 1
} rocfft_result_placement;

typedef enum rocfft_array_type_e {
  rocfft_array_type_complex_interleaved = 0,
  rocfft_array_type_complex_planar = 1,
  rocfft_array_type_real = 2,
  rocfft_array_type_hermitian_interleaved = 3,
  rocfft_array_type_hermitian_planar = 4,
  rocfft_array_type_unset = 5
} rocfft_array_type;

typedef enum rocfft_comm_type_e { rocfft_comm_none = 0, rocfft_comm_mpi = 1 } rocfft_comm_type;

/* Optional, and counted: calls may nest. */
ROCFFT_EXPORT rocfft_status rocfft_setup(void);
ROCFFT_EXPORT rocfft_status rocfft_cleanup(void);
/* 30 bytes are enough. */
ROCFFT_EXPORT rocfft_status rocfft_get_version_string(char* buf, size_t len);

/* An image of the kernel cache, to be freed with rocfft_cache_buffer_free, and the merging of one into the cache. */
ROCFFT_EXPORT rocfft_status rocfft_cache_serialize(void** buffer, size_t* buffer_len_bytes);
ROCFFT_EXPORT rocfft_status rocfft_cache_buffer_free(void* buffer);
ROCFFT_EXPORT rocfft_status rocfft_cache_deserialize(const void* buffer, size_t buffer_len_bytes);

/* A description is copied by rocfft_plan_create. */
ROCFFT_EXPORT rocfft_status rocfft_plan_description_create(rocfft_plan_description* description);
ROCFFT_EXPORT rocfft_status rocfft_plan_description_destroy(rocfft_plan_description description);
/* All counted in elements of their own side. A planar side has two offsets. Null arrays and distances of 0 leave the
   description as it was. */
ROCFFT_EXPORT rocfft_status rocfft_plan_description_set_data_layout(
    rocfft_plan_description description, rocfft_array_type in_array_type, rocfft_array_type out_array_type,
    const size_t* in_offsets, const size_t* out_offsets, size_t in_strides_size, const size_t* in_strides,
    size_t in_distance, size_t out_strides_size, const size_t* out_strides, size_t out_distance);
ROCFFT_EXPORT rocfft_status rocfft_plan_description_set_scale_factor(rocfft_plan_description description,
                                                                     double scale_factor);
/* A callback linked into the kernels, from LTO-IR on NVIDIA or SPIR-V on AMD. shared_mem_bytes must be 0. */
ROCFFT_EXPORT rocfft_status rocfft_plan_description_set_load_callback(rocfft_plan_description description,
                                                                      const char* symbol_name, const void* bitcode_data,
                                                                      size_t bitcode_len_bytes,
                                                                      size_t shared_mem_bytes);
ROCFFT_EXPORT rocfft_status rocfft_plan_description_set_store_callback(rocfft_plan_description description,
                                                                       const char* symbol_name,
                                                                       const void* bitcode_data,
                                                                       size_t bitcode_len_bytes,
                                                                       size_t shared_mem_bytes);

/* A brick is the box [lower, upper) of one side's indices, with the batch last, on one device. Its pointer addresses
   the element at lower. A field is a list of bricks, in the order of their pointers. Adding either makes a copy. */
ROCFFT_EXPORT rocfft_status rocfft_brick_create(rocfft_brick* brick, const size_t* field_lower,
                                                const size_t* field_upper, const size_t* brick_stride,
                                                size_t dim_with_batch, int deviceID);
ROCFFT_EXPORT rocfft_status rocfft_brick_destroy(rocfft_brick brick);
ROCFFT_EXPORT rocfft_status rocfft_field_create(rocfft_field* field);
ROCFFT_EXPORT rocfft_status rocfft_field_destroy(rocfft_field field);
ROCFFT_EXPORT rocfft_status rocfft_field_add_brick(rocfft_field field, rocfft_brick brick);
/* A field replaces that side's strides, distance and offsets. In place, add both. */
ROCFFT_EXPORT rocfft_status rocfft_plan_description_add_infield(rocfft_plan_description description,
                                                                rocfft_field field);
ROCFFT_EXPORT rocfft_status rocfft_plan_description_add_outfield(rocfft_plan_description description,
                                                                 rocfft_field field);
/* comm_handle points to an MPI_Comm, which must stay valid until the plans are made. Creating and executing them is
   then collective. Each rank gives its own bricks, and one that adds no field owns nothing of that side. */
ROCFFT_EXPORT rocfft_status rocfft_plan_description_set_comm(rocfft_plan_description description,
                                                             rocfft_comm_type comm_type, void* comm_handle);

/* Plans for the current device. Real transforms take their real lengths. description may be null. */
ROCFFT_EXPORT rocfft_status rocfft_plan_create(rocfft_plan* plan, rocfft_result_placement placement,
                                               rocfft_transform_type transform_type, rocfft_precision precision,
                                               size_t dimensions, const size_t* lengths, size_t number_of_transforms,
                                               rocfft_plan_description description);
ROCFFT_EXPORT rocfft_status rocfft_plan_destroy(rocfft_plan plan);
/* On the current device. */
ROCFFT_EXPORT rocfft_status rocfft_plan_get_work_buffer_size(rocfft_plan plan, size_t* size_in_bytes);
ROCFFT_EXPORT rocfft_status rocfft_plan_get_print(rocfft_plan plan);
/* Each buffer argument holds one pointer, two for a planar side, or one for each brick. In place, out_buffer is
   ignored. info may be null. A plan with a field returns when the result is ready. */
ROCFFT_EXPORT rocfft_status rocfft_execute(rocfft_plan plan, void* in_buffer[], void* out_buffer[],
                                           rocfft_execution_info info);

ROCFFT_EXPORT rocfft_status rocfft_execution_info_create(rocfft_execution_info* info);
ROCFFT_EXPORT rocfft_status rocfft_execution_info_destroy(rocfft_execution_info info);
/* For the current device. Without one, the plan takes its own work memory. */
ROCFFT_EXPORT rocfft_status rocfft_execution_info_set_work_buffer(rocfft_execution_info info, void* work_buffer,
                                                                  size_t size_in_bytes);
/* stream is the hipStream_t itself, and serves its own device. */
ROCFFT_EXPORT rocfft_status rocfft_execution_info_set_stream(rocfft_execution_info info, void* stream);
/* A function-pointer callback: the first entry of each array is copied. shared_mem_bytes must be 0. */
ROCFFT_EXPORT rocfft_status rocfft_execution_info_set_load_callback(rocfft_execution_info info, void** cb_functions,
                                                                    void** cb_data, size_t shared_mem_bytes);
ROCFFT_EXPORT rocfft_status rocfft_execution_info_set_store_callback(rocfft_execution_info info, void** cb_functions,
                                                                     void** cb_data, size_t shared_mem_bytes);
/* The data of a linked callback. count is that of the bricks, 1 without a field, or 0 for none. */
ROCFFT_EXPORT rocfft_status rocfft_execution_info_set_load_callback_data(rocfft_execution_info info, void** cb_data,
                                                                         size_t count);
ROCFFT_EXPORT rocfft_status rocfft_execution_info_set_store_callback_data(rocfft_execution_info info, void** cb_data,
                                                                          size_t count);

#ifdef __cplusplus
}
#endif

#endif
