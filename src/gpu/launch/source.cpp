#include "gpu/launch/source.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>
#include <limits>

#include "infra/fail.hpp"

namespace skipper::gpu {
namespace {

/// An initialiser for a struct of ints.
template <class Ints>
std::string initialiser(const Ints& value) {
  static_assert(std::has_unique_object_representations_v<Ints>, "padding would shift the numbers");
  const auto ints = std::bit_cast<std::array<int, sizeof(Ints) / sizeof(int)>>(value);
  auto end = ints.end();
  while (end != ints.begin() && end[-1] == 0) --end;
  return fmt::format("{{{}}}", fmt::join(ints.begin(), end, ","));
}

/// Whether every offset within a tile, every position, and four times every twiddle period fit an int.
bool fits_32_bits(const Pass& pass) {
  for (const auto end : {kernel::load_end, kernel::store_end}) {
    const Access& access = access_at(pass, end);
    double offset =
        access.hermitian && access.hermitian->period > 1
            ? std::abs(static_cast<double>(access.hermitian->stride) * static_cast<double>(access.hermitian->length))
            : 0;
    double position = 0;
    double entry = 0;
    for (const auto* list : {&pass.axes, &pass.loops}) {
      for (const Dimension& dimension : *list) {
        // Threads past the end of a short tile work out addresses too, which they then leave alone.
        const auto extent = static_cast<double>(list == &pass.axes ? dimension.length + 1 : dimension.tile - 1);
        offset += extent * std::abs(static_cast<double>(stride_at(dimension, end)));
        entry += extent * static_cast<double>(dimension.spectrum_stride);
        position += static_cast<double>(dimension.length * (dimension.load_weight + dimension.store_weight));
      }
    }
    // A map's index is at most twice a position, or the length of its line more than that.
    if (access.map) offset += 4 * (position + 2) * std::max(1.0, std::abs(static_cast<double>(access.map->stride)));
    constexpr double margin = 16;  // Four for quarter turns, and four more for a twiddle on a padded axis.
    const double largest = std::max({offset, 2 * position, entry, margin * static_cast<double>(access.twiddle_period)});
    if (largest > std::numeric_limits<int>::max()) return false;
  }
  return true;
}

void check_symbol(const std::string& symbol) {
  constexpr const char* digits = "0123456789";
  const std::string allowed = std::string("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ_") + digits;
  if (symbol.empty() || symbol.find_first_not_of(allowed) != std::string::npos || symbol.find_first_of(digits) == 0) {
    fail(Cause::invalid_argument, "the callback's symbol '{}' is not a C identifier", symbol);
  }
}

/// The types in which a callback meets the kernel.
struct CallbackTypes {
  /// What source text takes and returns.
  std::string computed;
  /// What linked code does, which is the element as it is stored.
  std::string stored;

  CallbackTypes(const Access& access, const char* real) {
    const bool complex = access.format == Format::complex;
    computed = fmt::format("{}{}", real, complex ? "2" : "");
    const char* half = complex ? "skipper::kernel::LinkedHalf2" : "skipper::kernel::LinkedHalf";
    stored = access.precision == Precision::f16 ? half : computed;
  }
};

/// Appends the callback of one end to `source`, and returns the base class through which the kernel calls it.
template <class Callback>
std::string add_callback(KernelSource& source, const Callback& callback, const CallbackTypes& types, bool loads) {
  const char* verb = loads ? "load" : "store";
  const char* base = loads ? "Loader" : "Storer";
  if (const auto* text = std::get_if<SourceCallback>(&callback)) {
    source.text += fmt::format(
        "namespace user_{0} {{\n#line 1 \"{0} callback\"\n{1}\n#line 1 \"kernel\"\n}}\n"
        "struct call_{0} {{ template <class... A> static __device__ auto call(A... a) {{ return user_{0}::{0}(a...); "
        "}} }};\n",
        verb, text->text);
    return fmt::format("skipper::kernel::{}<call_{}, {}>", base, verb, types.computed);
  }
  if (const auto* linked = std::get_if<LinkedCallback>(&callback)) {
    check_symbol(linked->symbol);
    if (std::ranges::count(source.linked, linked->code) == 0) source.linked.push_back(linked->code);
    source.text += fmt::format(
        "extern \"C\" __device__ {2} {1}({3}*, size_t, {4}void*, void*);\n"
        "struct call_{0} {{ template <class... A> static __device__ auto call(A... a) {{ return ::{1}(a..., nullptr); "
        "}} }};\n",
        verb, linked->symbol, loads ? types.stored : "void", types.stored, loads ? "" : types.stored + ", ");
    return fmt::format("skipper::kernel::{}<call_{}, {}>", base, verb, types.stored);
  }
  return fmt::format("skipper::kernel::No{}", base);
}

}  // namespace

KernelSource kernel_source(std::span<const Pass> passes, std::span<const Lowered> lowered, Precision computed,
                           const Options& options) {
  const bool is_relay = passes.size() > 1;
  const char* real = computed == Precision::f64 ? "double" : "float";
  KernelSource source{.name = lowered[0].kernel_name,
                      .text = fmt::format("#include \"kernel/{}.hpp\"\n", is_relay ? "relay" : "specialised")};
  std::string pass_types;
  for (std::size_t p = 0; p < passes.size(); ++p) {
    const Pass& pass = passes[p];
    const auto loader = add_callback(source, pass.load.buffer == Buffer::input ? options.load : LoadCallback{},
                                     {pass.load, real}, true);
    const auto storer = add_callback(source, pass.store.buffer == Buffer::output ? options.store : StoreCallback{},
                                     {pass.store, real}, false);
    std::vector<std::string> stages(lowered[p].stages.size());
    std::ranges::transform(lowered[p].stages, stages.begin(), initialiser<kernel::Stage>);
    source.text += fmt::format(
        "// {1}\n"
        "__device__ constexpr skipper::kernel::Program skipper_program{0}{2};\n"
        "__device__ constexpr skipper::kernel::Stage skipper_stages{0}[]{{\n  {3}}};\n"
        "struct SkipperCallbacks{0} : {4}, {5} {{}};\n"
        "using SkipperPass{0} = skipper::kernel::Specialised<skipper_program{0}, skipper_stages{0}, {6}, {7}, "
        "SkipperCallbacks{0}, {8}>;\n",
        p, to_string(lowered[p]), initialiser(lowered[p].program), fmt::join(stages, ",\n  "), loader, storer, real,
        fits_32_bits(pass) ? "int" : "long long",
        is_relay ? kernel::relay_dimensions : kernel::max_axes + lowered[p].program.loop_count);
    pass_types += fmt::format(", SkipperPass{}", p);
  }
  source.text += fmt::format(
      "SKIPPER_KERNEL({}, {}) {}(SKIPPER_ARGUMENTS {} arguments) {{ skipper::kernel::{}(arguments); }}\n",
      lowered[0].program.threads, std::ranges::min_element(lowered, {}, &Lowered::occupancy)->occupancy, source.name,
      is_relay ? fmt::format("skipper::kernel::RelayArguments<{}>", real) : "SkipperPass0::Arguments",
      is_relay ? fmt::format("run_relay<{}{}>", real, pass_types) : "run_alone<SkipperPass0>");
  return source;
}

}  // namespace skipper::gpu
