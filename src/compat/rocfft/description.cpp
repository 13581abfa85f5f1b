#include "compat/rocfft/objects.hpp"

using namespace skipper;
using namespace skipper::compat;

namespace {

void update(rocfft_plan_description_t::Side& side, rocfft_array_type type, const size_t* offsets, size_t stride_count,
            const size_t* strides, size_t distance) {
  side.type = type;
  if (offsets) side.offsets = {offsets[0], offsets[is_planar(type) ? 1 : 0]};
  // No plan can use too many strides, so they are not read; having none fails in the same way.
  if (strides) side.strides.emplace(strides, strides + (stride_count <= max_rank ? stride_count : 0));
  if (distance != 0) side.distance = distance;
}

template <class Callback>
rocfft_status set_callback(const char* function, rocfft_plan_description description, Callback Options::* slot,
                           const char* symbol, const void* code, size_t code_bytes, size_t shared_bytes) {
  const auto body = [&] {
    Callback& callback = required(description, "description").options.*slot;
    check_no_shared_memory(shared_bytes);
    callback = symbol && code && code_bytes != 0 ? linked_callback(symbol, code, code_bytes) : Callback{};
  };
  return serve(function, body, "description", description, "symbol_name", symbol ? symbol : "", "bitcode_data", code,
               "bitcode_len_bytes", code_bytes, "shared_mem_bytes", shared_bytes);
}

}  // namespace

rocfft_status rocfft_plan_description_create(rocfft_plan_description* description) {
  return serve(__func__, [&] { create(description, "description"); }, "description", stored_in(description));
}

rocfft_status rocfft_plan_description_destroy(rocfft_plan_description description) {
  return serve.destroy(__func__, "description", description);
}

rocfft_status rocfft_plan_description_set_data_layout(rocfft_plan_description description,
                                                      rocfft_array_type in_array_type, rocfft_array_type out_array_type,
                                                      const size_t* in_offsets, const size_t* out_offsets,
                                                      size_t in_strides_size, const size_t* in_strides,
                                                      size_t in_distance, size_t out_strides_size,
                                                      const size_t* out_strides, size_t out_distance) {
  const auto body = [&] {
    required(description, "description");
    update(description->input, in_array_type, in_offsets, in_strides_size, in_strides, in_distance);
    update(description->output, out_array_type, out_offsets, out_strides_size, out_strides, out_distance);
  };
  return serve(__func__, body, "description", description, "in_array_type", name_of(in_array_type), "out_array_type",
               name_of(out_array_type), "in_offsets", listed(in_offsets, is_planar(in_array_type) ? 2 : 1),
               "out_offsets", listed(out_offsets, is_planar(out_array_type) ? 2 : 1), "in_strides",
               listed(in_strides, in_strides_size), "in_distance", in_distance, "out_strides",
               listed(out_strides, out_strides_size), "out_distance", out_distance);
}

rocfft_status rocfft_plan_description_set_scale_factor(rocfft_plan_description description, double scale_factor) {
  const auto body = [&] { required(description, "description").scale = finite_scale(scale_factor); };
  return serve(__func__, body, "description", description, "scale_factor", scale_factor);
}

rocfft_status rocfft_plan_description_set_load_callback(rocfft_plan_description description, const char* symbol_name,
                                                        const void* bitcode_data, size_t bitcode_len_bytes,
                                                        size_t shared_mem_bytes) {
  return set_callback(__func__, description, &Options::load, symbol_name, bitcode_data, bitcode_len_bytes,
                      shared_mem_bytes);
}

rocfft_status rocfft_plan_description_set_store_callback(rocfft_plan_description description, const char* symbol_name,
                                                         const void* bitcode_data, size_t bitcode_len_bytes,
                                                         size_t shared_mem_bytes) {
  return set_callback(__func__, description, &Options::store, symbol_name, bitcode_data, bitcode_len_bytes,
                      shared_mem_bytes);
}
