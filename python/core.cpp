// skipperfft._core: plans, run on arrays that the Python side has already matched to them.
#include <nanobind/nanobind.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/vector.h>

#include "address.hpp"
#include "api/internal.hpp"
#include "api/kernels.hpp"
#include "api/thread_limit.hpp"
#include "distributed.hpp"
#include "fast_length.hpp"
#include "gil.hpp"
#include "mirror.hpp"
#include "plan_handle.hpp"
#include "xla.hpp"

namespace nb = nanobind;
using namespace skipper;
using namespace skipper::python;

namespace {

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

using Windows = std::vector<std::vector<double>>;

void make_options(Options* options, Backend backend, Windows windows, Windows output_windows) {
  new (options) Options{.backend = backend, .windows = std::move(windows), .output_windows = std::move(output_windows)};
}

void defer_spectrum(Options& options, std::vector<std::int64_t> strides, bool real, bool conjugated) {
  options.deferred.spectrum = {std::move(strides), real, conjugated};
}

/// For a problem of one axis.
void defer_window(Options& options, bool of_output) {
  (of_output ? options.deferred.output_windows : options.deferred.windows) = {true};
}

/// Whatever may plan has a thread limit, because some tables are computed by a transform on the CPU.
void make(PlanHandle* handle, const std::string& problem, Options options, bool cached, int threads) {
  const ReleasedGil released;
  const internal::ThreadLimit limit(threads);
  new (handle) PlanHandle(parse_problem(problem), std::move(options), cached);
}

void run_on_cpu(const PlanHandle& handle, nb::handle input, nb::handle output, const Mirror* mirror, int threads) {
  const ArrayAddress from(input);
  const ArrayAddress to(output);
  const ReleasedGil released;
  const internal::ThreadLimit limit(threads);
  handle.plan()->execute(from.data(), to.data());
  if (mirror != nullptr) mirror->run(to.data());
}

/// On any device, with the plan's deferred operand if it has one.
/// `work` has the handle's work_bytes(). A plan that needs more takes its own.
void execute(const PlanHandle& handle, nb::handle input, nb::handle output, nb::handle operand, std::uintptr_t work,
             std::uintptr_t stream, int threads) {
  const ArrayAddress from(input);
  const ArrayAddress to(output);
  Execution execution = handle.with_operand(ArrayAddress(operand).data());
  const ReleasedGil released;
  const internal::ThreadLimit limit(threads);
  const std::shared_ptr<const Plan> plan = handle.plan();
  execution.stream = pointer(stream);
  execution.work = plan->work_bytes() <= handle.work_bytes() ? pointer(work) : nullptr;
  execution.work_bytes = handle.work_bytes();
  plan->execute(from.data(), to.data(), execution);
}

const char* name_of(Planning planning) { return planning == Planning::quick ? "quick" : "specialised"; }

void specialise(const PlanHandle& handle) {
  const ReleasedGil released;
  handle.plan()->specialise();
}

void release_idle_memory() {
  const ReleasedGil released;
  internal::release_idle_memory();
}

/// Memory of the current device for work on a stream. If the stream is being captured, the graph keeps it.
struct Scratch {
  std::shared_ptr<void> memory;

  Scratch(Backend backend, std::size_t bytes, std::uintptr_t stream) {
    const ReleasedGil released;
    memory = internal::runtime(backend).device()->scratch(bytes, pointer(stream));
  }
};

}  // namespace

NB_MODULE(_core, module) {
  // Cached plans are alive at exit.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  module.attr("version") = SKIPPER_VERSION;
  module.def("next_fast_length", next_fast_length);
  module.def("previous_fast_length", previous_fast_length);
  module.def("library_folder", internal::library_folder);
  module.def("release_idle_memory", release_idle_memory);

  nb::enum_<Backend>(module, "Backend")
      .value("cpu", Backend::cpu)
      .value("cuda", Backend::cuda)
      .value("hip", Backend::hip);

  nb::enum_<Mirror::Job>(module, "MirrorJob")
      .value("hermitian", Mirror::Job::hermitian)
      .value("conjugate", Mirror::Job::conjugate)
      .value("reverse", Mirror::Job::reverse);

  nb::class_<Mirror>(module, "Mirror")
      .def(nb::init<Mirror::Job, const std::vector<std::int64_t>&, const std::vector<int>&, std::int64_t, int>());

  nb::class_<Options>(module, "Options")
      .def("__init__", make_options)
      .def("defer_spectrum", defer_spectrum)
      .def("defer_window", defer_window);

  nb::class_<PlanHandle>(module, "Plan")
      .def("__init__", make)
      .def("run_on_cpu", run_on_cpu, nb::arg(), nb::arg(), nb::arg().none(), nb::arg())
      .def("execute", execute)
      .def("work_bytes", &PlanHandle::work_bytes)
      .def("planning", [](const PlanHandle& handle) { return name_of(handle.plan()->planning()); })
      .def("specialise", specialise)
      .def("explain", [](const PlanHandle& handle) { return handle.plan()->explain(); });

  nb::class_<Scratch>(module, "Scratch")
      .def(nb::init<Backend, std::size_t, std::uintptr_t>())
      .def("address", [](const Scratch& scratch) { return reinterpret_cast<std::uintptr_t>(scratch.memory.get()); });

  module.def("xla_handler", [](Backend backend) { return nb::capsule(xla_handler(backend)); });
  bind_distributed(module);
}
