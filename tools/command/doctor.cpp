// skipper doctor: what was found, what is missing, and whether a transform comes out right.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <unistd.h>

#include <complex>
#include <list>
#include <numbers>

#include "api/kernels.hpp"
#include "base/checked_plan.hpp"
#include "base/output.hpp"
#include "command/commands.hpp"
#include "distributed/transport.hpp"

namespace skipper::tools {
namespace {

void print_row(std::string_view label, std::string_view text) {
  write_output(fmt::format("  {:20} {}\n", label, text));
}

const char* name_of(Backend backend) {
  return backend == Backend::cuda ? "cuda" : backend == Backend::hip ? "hip" : "cpu";
}

using Values = std::vector<std::complex<float>>;

/// The largest error in `spectrum`, as the transform of an impulse at index 1, whose bin k is exp(-2πi k / length).
double impulse_error(const Values& spectrum) {
  double largest = 0;
  for (std::size_t k = 0; k < spectrum.size(); ++k) {
    const double error =
        std::abs(std::complex<double>(spectrum[k]) - std::polar(1.0, -2 * std::numbers::pi * k / spectrum.size()));
    if (std::isnan(error) || error > largest) largest = error;
  }
  return largest;
}

/// Values in the memory of the device that is current.
class DeviceValues {
 public:
  DeviceValues(Runtime& runtime, std::span<const std::complex<float>> values)
      : runtime_(runtime), count_(values.size()), data_(runtime.allocate(values.size_bytes(), Memory::device)) {
    runtime.copy(data_, values.data(), values.size_bytes(), nullptr);
    runtime.synchronize_stream(nullptr);
  }
  DeviceValues(const DeviceValues&) = delete;
  ~DeviceValues() {
    quietly([&] { runtime_.on_device(device_, [&] { runtime_.release(data_, Memory::device); }); });
  }

  [[nodiscard]] void* data() const { return data_; }
  [[nodiscard]] Values read() const {
    Values values(count_);
    runtime_.on_device(device_, [&] {
      runtime_.synchronize_device();
      runtime_.copy(values.data(), data_, count_ * sizeof values[0], nullptr);
      runtime_.synchronize_stream(nullptr);
    });
    return values;
  }

 private:
  Runtime& runtime_;
  int device_ = runtime_.current_device();
  std::size_t count_;
  void* data_;
};

Values impulse(std::size_t length) {
  Values values(length);
  values[1] = 1;
  return values;
}

/// `transform` returns the spectrum of an impulse, and may add to the remark.
bool check_row(const char* label, const std::function<Values(std::string& remark)>& transform) {
  try {
    std::string remark;
    const double error = impulse_error(transform(remark));
    const bool right = error < 2e-6;
    print_row(label, fmt::format("{}, largest error {:.1e}{}", right ? "ok" : "WRONG", error, remark));
    return right;
  } catch (const Error& error) {
    print_row(label, fmt::format("FAILED: {}", error.what()));
    return false;
  }
}

bool check_transform(Runtime& runtime, Planning planning) {
  return check_row(planning == Planning::quick ? "  quick plan" : "  transform", [&](std::string& remark) {
    const Plan plan(parse_problem("c2c f32 360 in-place"), {.backend = runtime.backend(), .planning = planning});
    if (planning == Planning::specialised && !lacked_compiler(plan)) check_kernels(plan, {.planning = planning});
    if (planning != plan.planning()) remark = ", but with the other kind of kernel";
    const DeviceValues values(runtime, impulse(360));
    plan.execute_in_place(values.data());
    return values.read();
  });
}

/// It has work memory, and the graph outlives its plan.
Values transform_in_graph(std::string& /*remark*/) {
  Runtime& runtime = internal::runtime();
  constexpr int length = 20011;
  const DeviceValues values(runtime, impulse(length));
  void* const stream = runtime.create_stream(false);
  runtime.begin_capture(stream, 0);
  Plan(packed(Kind::c2c, Precision::f32, {length}, 1, Placement::in_place))
      .execute_in_place(values.data(), {.stream = stream});
  void* const graph = runtime.end_capture(stream);
  void* const executable = runtime.instantiate_graph(graph);
  runtime.destroy_graph(graph);
  internal::reset_kernel_cache();
  runtime.launch_graph(executable, stream);
  runtime.synchronize_stream(stream);
  runtime.destroy_executable_graph(executable);
  runtime.destroy_stream(stream);
  return values.read();
}

/// The line is cut into a piece for each device, or two for one alone, which must then be exchanged.
Values transform_over_devices(std::string& remark) {
  Runtime& runtime = internal::runtime();
  const int pieces = std::max(runtime.device_count(), 2);
  const Values whole = impulse(std::size_t{1000} * pieces);
  std::vector<Brick> bricks;
  std::list<DeviceValues> arrays;
  std::vector<Arrays<const void>> input;
  std::vector<Arrays<void>> output;
  for (int piece = 0; piece < pieces; ++piece) {
    Brick& brick = bricks.emplace_back(slab({std::ssize(whole)}, 0, pieces, piece));
    brick.device = piece % runtime.device_count();
    runtime.on_device(*brick.device,
                      [&] { arrays.emplace_back(runtime, std::span(whole).subspan(brick.lower[0], brick.count())); });
    input.emplace_back(arrays.back().data());
    output.emplace_back(arrays.back().data());
  }
  DistributedPlan(packed(Kind::c2c, Precision::f32, {std::ssize(whole)}, 1, Placement::in_place), {bricks, bricks})
      .execute(input, output);
  remark = fmt::format(", in {} pieces on {} of the devices", pieces, runtime.device_count());
  Values spectrum;
  for (const DeviceValues& array : arrays) std::ranges::copy(array.read(), std::back_inserter(spectrum));
  return spectrum;
}

void print_limits(const Machine& machine) {
  print_row("  limits", fmt::format("{} SMs with warps of {}, {} KiB for a block, clusters of {}, {} of L2",
                                    machine.sm_count, machine.warp_threads, machine.block_bytes >> 10,
                                    machine.cluster_blocks, describe_bytes(machine.cache_bytes)));
}

void print_mpi() {
  fmt::print("\nmpi\n");
  try {
    print_row("built with", distributed::mpi_name());
  } catch (const Error& error) {
    print_row("built with", fmt::format("none: {}", error.what()));
  }
}

/// Returns whether there are general kernels.
bool print_kernel_sources(Backend backend) {
  try {
    print_row("compiler", internal::describe_compiler(backend));
  } catch (const Error& error) {
    print_row("compiler", fmt::format("missing: {}", error.what()));
  }
  const std::vector<std::string> built = internal::general_kernel_architectures(backend);
  print_row("general kernels", built.empty() ? "none: the compiler was not there when this library was built"
                                             : fmt::format("{}", fmt::join(built, " ")));
  return !built.empty();
}

/// A back end that is absent is no failure.
bool check_backend(Backend backend) {
  fmt::print("\n{}\n", name_of(backend));
  const bool has_general = backend != Backend::cpu && print_kernel_sources(backend);
  bool sound = true;
  bool is_present = false;
  try {
    Runtime& runtime = internal::runtime(backend);
    is_present = true;
    if (backend != Backend::cpu) print_row("driver", runtime.driver());
    for (int index = 0; index < runtime.device_count(); ++index) {
      const DeviceInfo info = runtime.info(index);
      print_row(fmt::format("device {}", index),
                fmt::format("{}, {}, {}", info.name, info.architecture, describe_bytes(info.memory_bytes)));
      runtime.select_device(index);
      if (backend != Backend::cpu) print_limits(runtime.device()->machine());
      sound &= check_transform(runtime, Planning::specialised);
      if (has_general) sound &= check_transform(runtime, Planning::quick);
    }
  } catch (const Error& error) {
    const bool absent = !is_present && error.cause() == Cause::unsupported;
    print_row("devices", fmt::format("{}: {}", absent ? "none" : "FAILED", error.what()));
    sound &= absent;
  }
  return sound;
}

}  // namespace

int check_graphs_and_devices() {
  const bool has_graphs = internal::runtime().backend() != Backend::cpu;
  if (!has_graphs) print_row("graph", "skipped: the CPU has none");
  const bool replays = !has_graphs || check_row("graph", transform_in_graph);
  return check_row("distributed", transform_over_devices) && replays ? success : check_failed;
}

int run_doctor() {
  bool sound = true;
  try {
    fmt::print("Plans use the back end {}.\n", name_of(internal::runtime().backend()));
  } catch (const Error& error) {
    fmt::print("Plans have no back end: {}\n", error.what());
    sound = false;
  }
  for (const Backend backend : {Backend::cuda, Backend::hip, Backend::cpu}) sound &= check_backend(backend);
  print_mpi();

  const gpu::CacheReport cache = internal::kernel_cache_report();
  fmt::print("\nkernel cache\n");
  print_row("file",
            cache.path.empty() ? "none, so each process compiles its own kernels: " + cache.reason : cache.path);
  const std::string program = internal::background_compiler();
  print_row("filled by",
            access(program.c_str(), X_OK) == 0 ? program : "the caller, who waits: there is no " + program);
  print_row("holds", fmt::format("{} kernels, {} of at most {}", cache.kernels, describe_bytes(cache.bytes),
                                 describe_bytes(cache.capacity_bytes)));
  return sound ? success : check_failed;
}

}  // namespace skipper::tools
