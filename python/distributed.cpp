#include "distributed.hpp"

#include <nanobind/stl/string.h>
#include <nanobind/stl/tuple.h>
#include <nanobind/stl/vector.h>

#include "address.hpp"
#include "api/internal.hpp"
#include "api/thread_limit.hpp"
#include "gil.hpp"

namespace skipper::python {
namespace {

namespace nb = nanobind;

using Index = std::vector<std::int64_t>;
/// The lower and upper bounds, and the strides.
using Box = std::tuple<Index, Index, Index>;

/// `communicator` is the address of an MPI_Comm.
void make(DistributedPlan* plan, const std::string& problem, const Options& options, const Box& input,
          const Box& output, std::uintptr_t communicator, int threads) {
  const ReleasedGil released;
  const internal::ThreadLimit limit(threads);
  const auto brick = [](const Box& box) { return Brick{std::get<0>(box), std::get<1>(box), std::get<2>(box)}; };
  new (plan) DistributedPlan(parse_problem(problem),
                             {{brick(input)}, {brick(output)}, Communicator::mpi(pointer(communicator))}, options);
}

void execute(const DistributedPlan& plan, nb::handle input, nb::handle output, Backend backend, std::uintptr_t stream,
             int threads) {
  const ArrayAddress from(input);
  const ArrayAddress to(output);
  const ReleasedGil released;
  const internal::ThreadLimit limit(threads);
  plan.execute({from.data()}, {to.data()},
               {.devices = {{internal::runtime(backend).current_device(), {.stream = pointer(stream)}}}});
}

/// Takes part in an execution only to make it fail on every rank.
void abandon(const DistributedPlan& plan) {
  const ReleasedGil released;
  plan.execute({}, {});
}

}  // namespace

void bind_distributed(nb::module_& module) {
  nb::class_<DistributedPlan>(module, "DistributedPlan")
      .def("__init__", make)
      .def("execute", execute)
      .def("abandon", abandon)
      .def("explain", &DistributedPlan::explain);
}

}  // namespace skipper::python
