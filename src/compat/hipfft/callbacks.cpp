#include "compat/hipfft/handle.hpp"

using namespace skipper;
using namespace skipper::compat;

namespace {

bool is_store(hipfftXtCallbackType type) {
  if (static_cast<unsigned>(type) >= HIPFFT_CB_UNDEFINED) {
    refuse(HIPFFT_INVALID_VALUE, "{} is not a type of callback", static_cast<int>(type));
  }
  return type >= HIPFFT_CB_ST_COMPLEX;
}

void set_function(hipfftHandle plan, hipfftXtCallbackType type, void* function, void* data) {
  const hipfftHandle_t::Made& state = made(plan);
  check_callback_type(type, state.kind, state.precision);
  const bool store = is_store(type);
  if (plan->linked_types[store]) {
    if (function) refuse(HIPFFT_INVALID_VALUE, "that side of the plan has a JIT callback");
    return;
  }
  (store ? plan->execution.store_function : plan->execution.load_function) = function;
  (store ? plan->execution.store_data : plan->execution.load_data) = data;
}

}  // namespace

void compat::check_callback_type(hipfftXtCallbackType type, Kind kind, Precision precision) {
  const bool store = is_store(type);
  const bool real = kind == (store ? Kind::c2r : Kind::r2c);
  const int fitting =
      (store ? HIPFFT_CB_ST_COMPLEX : HIPFFT_CB_LD_COMPLEX) + (real ? 2 : 0) + (precision == Precision::f64);
  if (precision == Precision::f16 || type != fitting) {
    refuse(HIPFFT_INVALID_VALUE, "callback type {} does not fit the plan's {} {} {}", static_cast<int>(type),
           real ? "real" : "complex", name_of(precision), store ? "output" : "input");
  }
}

hipfftResult hipfftXtSetCallback(hipfftHandle plan, void** callbacks, hipfftXtCallbackType cbtype,
                                 void** callbackData) {
  const auto body = [&] {
    set_function(plan, cbtype, callbacks ? *callbacks : nullptr, callbackData ? *callbackData : nullptr);
  };
  return serve_hipfft(__func__, body, "plan", plan, "cbtype", cbtype);
}

hipfftResult hipfftXtClearCallback(hipfftHandle plan, hipfftXtCallbackType cbtype) {
  return serve_hipfft(__func__, [&] { set_function(plan, cbtype, nullptr, nullptr); }, "plan", plan, "cbtype", cbtype);
}

hipfftResult hipfftXtSetCallbackSharedSize(hipfftHandle plan, hipfftXtCallbackType cbtype, size_t sharedSize) {
  const auto body = [&] {
    created(plan);
    is_store(cbtype);
    check_no_shared_memory(sharedSize);
  };
  return serve_hipfft(__func__, body, "plan", plan, "cbtype", cbtype, "sharedSize", sharedSize);
}

hipfftResult hipfftXtSetJITCallback(hipfftHandle plan, const char* symbol_name, const void* bitcode_data,
                                    size_t bitcode_len_bytes, hipfftXtCallbackType cbtype, void** cbdata) {
  const auto body = [&] {
    hipfftHandle_t& handle = unmade(plan);
    const bool store = is_store(cbtype);
    const bool given = symbol_name != nullptr;
    if (given != (bitcode_data != nullptr) || given != (bitcode_len_bytes != 0)) {
      refuse(HIPFFT_INVALID_VALUE, "a JIT callback needs a name, code and its length; none of them clears it");
    }
    const auto assign = [&]<class Callback>(Callback& callback, void*& data) {
      callback = given ? linked_callback(symbol_name, bitcode_data, bitcode_len_bytes) : Callback{};
      data = given && cbdata ? *cbdata : nullptr;
    };
    store ? assign(handle.options.store, handle.execution.store_data)
          : assign(handle.options.load, handle.execution.load_data);
    handle.linked_types[store] = given ? std::optional(cbtype) : std::nullopt;
  };
  return serve_hipfft(__func__, body, "plan", plan, "cbtype", cbtype);
}
