// skipperfft._core: plans, run on arrays that the Python side has already matched to them.
#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "compat/thread_limit.hpp"
#include "skipper/skipper.hpp"

namespace nb = nanobind;
using namespace nb::literals;
using namespace skipper;

namespace {

using Input = nb::ndarray<nb::ro>;
using Output = nb::ndarray<>;

PyObject* exception_for(Cause cause) {
  switch (cause) {
    case Cause::invalid_argument:
    case Cause::invalid_size:
    case Cause::invalid_layout: return PyExc_ValueError;
    case Cause::out_of_memory: return PyExc_MemoryError;
    default: return PyExc_RuntimeError;
  }
}

void translate(const std::exception_ptr& failure, void* /*payload*/) {
  try {
    std::rethrow_exception(failure);
  } catch (const Error& error) {
    PyErr_SetString(exception_for(error.cause()), error.what());
  }
}

void make(Plan* plan, const std::string& problem, Backend backend, std::vector<std::vector<double>> windows) {
  const nb::gil_scoped_release released;
  new (plan) Plan(parse_problem(problem), {.backend = backend, .windows = std::move(windows)});
}

void run_on_cpu(const Plan& plan, const Input& input, const Output& output, int threads) {
  const nb::gil_scoped_release released;
  const compat::ThreadLimit limit(threads);
  plan.execute(input.data(), output.data());
}

void enqueue(const Plan& plan, const Input& input, const Output& output, const Output& work, std::uintptr_t stream) {
  const nb::gil_scoped_release released;
  plan.execute(input.data(), output.data(),
               {.stream = reinterpret_cast<void*>(stream), .work = work.data(), .work_bytes = work.nbytes()});
}

}  // namespace

NB_MODULE(_core, module) {
  // Cached plans are alive at exit.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("version") = SKIPPER_VERSION;
  module.def("address", [](const Input& array) { return reinterpret_cast<std::uintptr_t>(array.data()); });

  nb::enum_<Backend>(module, "Backend")
      .value("cpu", Backend::cpu)
      .value("cuda", Backend::cuda)
      .value("hip", Backend::hip);

  nb::class_<Plan>(module, "Plan")
      .def("__init__", make)
      .def("run_on_cpu", run_on_cpu)
      .def("enqueue", enqueue, "input"_a, "output"_a, "work"_a.none(), "stream"_a)
      .def("work_bytes", &Plan::work_bytes)
      .def("explain", &Plan::explain);
}
