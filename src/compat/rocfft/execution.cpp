// Execution, and what may change from one to the next.
#include "compat/rocfft/objects.hpp"

using namespace skipper;
using namespace skipper::compat;

struct rocfft_execution_info_t {
  struct Callback {
    void* function = nullptr;
    void* function_data = nullptr;
    void* linked_data = nullptr;
    size_t linked_count = 0;

    [[nodiscard]] void* data() const {
      if (linked_count > 1) refuse(rocfft_status_failure, "a callback takes one data pointer, not {}", linked_count);
      return function ? function_data : linked_data;
    }
  };
  void* stream = nullptr;
  void* work = nullptr;
  size_t work_bytes = 0;
  Callback load;
  Callback store;
};

namespace {

using Info = rocfft_execution_info_t;

Arrays<void> arrays_of(void** buffers, const rocfft_plan_t::Side& side, const char* name) {
  void* data = required(buffers, name);
  if (!side.planar || !buffers[1]) return data;
  return {data, reinterpret_cast<void*>(reinterpret_cast<std::uintptr_t>(buffers[1]) + side.imaginary_shift)};
}

Execution execution_of(const Info& info, const rocfft_plan_t& plan) {
  return {.stream = info.stream,
          .work = plan.work_bytes != 0 ? info.work : nullptr,
          .work_bytes = info.work_bytes,
          .load_data = info.load.data(),
          .store_data = info.store.data(),
          .load_function = info.load.function,
          .store_function = info.store.function};
}

rocfft_status set_function(const char* function, Info* info, Info::Callback Info::* slot, void** functions, void** data,
                           size_t shared_bytes) {
  const auto body = [&] {
    Info::Callback& callback = required(info, "info").*slot;
    check_no_shared_memory(shared_bytes);
    callback.function = functions ? *functions : nullptr;
    callback.function_data = data ? *data : nullptr;
  };
  return serve(function, body, "info", info, "cb_functions", functions, "cb_data", data, "shared_mem_bytes",
               shared_bytes);
}

rocfft_status set_linked_data(const char* function, Info* info, Info::Callback Info::* slot, void** data,
                              size_t count) {
  const auto body = [&] {
    Info::Callback& callback = required(info, "info").*slot;
    callback.linked_data = count != 0 ? required(data, "cb_data") : nullptr;
    callback.linked_count = count;
  };
  return serve(function, body, "info", info, "cb_data", data, "count", count);
}

}  // namespace

rocfft_status rocfft_execute(rocfft_plan plan, void* in_buffer[], void* out_buffer[], rocfft_execution_info info) {
  const auto body = [&] {
    if (!plan) refuse(rocfft_status_failure, "plan is null");
    const Arrays<void> input = arrays_of(in_buffer, plan->input, "in_buffer");
    const Arrays<void> output = plan->in_place ? input : arrays_of(out_buffer, plan->output, "out_buffer");
    execute(plan->plan, {input.data, input.imaginary}, output, info ? execution_of(*info, *plan) : Execution{});
  };
  return serve(__func__, body, "plan", plan, "in_buffer", in_buffer, "out_buffer", out_buffer, "info", info);
}

rocfft_status rocfft_execution_info_create(rocfft_execution_info* info) {
  return serve(__func__, [&] { create(info, "info"); }, "info", stored_in(info));
}

rocfft_status rocfft_execution_info_destroy(rocfft_execution_info info) {
  return serve.destroy(__func__, "info", info);
}

rocfft_status rocfft_execution_info_set_work_buffer(rocfft_execution_info info, void* work_buffer,
                                                    size_t size_in_bytes) {
  const auto body = [&] {
    required(info, "info");
    if (!work_buffer && size_in_bytes != 0) refuse(rocfft_status_invalid_work_buffer, "work_buffer is null");
    info->work = size_in_bytes != 0 ? work_buffer : nullptr;
    info->work_bytes = size_in_bytes;
  };
  return serve(__func__, body, "info", info, "work_buffer", work_buffer, "size_in_bytes", size_in_bytes);
}

rocfft_status rocfft_execution_info_set_stream(rocfft_execution_info info, void* stream) {
  return serve(__func__, [&] { required(info, "info").stream = stream; }, "info", info, "stream", stream);
}

rocfft_status rocfft_execution_info_set_load_callback(rocfft_execution_info info, void** cb_functions, void** cb_data,
                                                      size_t shared_mem_bytes) {
  return set_function(__func__, info, &Info::load, cb_functions, cb_data, shared_mem_bytes);
}

rocfft_status rocfft_execution_info_set_store_callback(rocfft_execution_info info, void** cb_functions, void** cb_data,
                                                       size_t shared_mem_bytes) {
  return set_function(__func__, info, &Info::store, cb_functions, cb_data, shared_mem_bytes);
}

rocfft_status rocfft_execution_info_set_load_callback_data(rocfft_execution_info info, void** cb_data, size_t count) {
  return set_linked_data(__func__, info, &Info::load, cb_data, count);
}

rocfft_status rocfft_execution_info_set_store_callback_data(rocfft_execution_info info, void** cb_data, size_t count) {
  return set_linked_data(__func__, info, &Info::store, cb_data, count);
}
