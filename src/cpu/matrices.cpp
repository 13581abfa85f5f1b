// Short transforms by their definitions: the rows of the input times the matrix of the inner axis, and then the
// transposed matrix of the outer axis times that.
#include "cpu/direct.hpp"
#include "cpu/loops.hpp"
#include "cpu/processor.hpp"
#include "cpu/threads.hpp"

namespace skipper::cpu {
namespace {

/// Of one axis, so many transforms are the rows of one product.
constexpr int rows_at_once = 64;

/// What scalar j of the input adds to scalar k of the output.
using Entry = std::function<double(int64_t j, int64_t k)>;

/// By FFTW's definitions.
Entry basis_entry(Basis basis, int64_t n) {
  using enum Basis;
  const int64_t period = basis == dct1 ? 2 * n - 2 : basis == dst1 ? 2 * n + 2 : basis <= dst4 ? 8 * n : n;
  return [basis, n, period, roots = Roots(period)](int64_t j, int64_t k) {
    const auto cosine = [&](int64_t index) { return roots(index % period).real(); };
    const auto sine = [&](int64_t index) { return -roots(index % period).imag(); };
    switch (basis) {
      case dct1: return (j % (n - 1) == 0 ? 1 : 2) * cosine(j * k);
      case dct2: return 2 * cosine((2 * j + 1) * 2 * k);
      case dct3: return (j == 0 ? 1 : 2) * cosine(2 * j * (2 * k + 1));
      case dct4: return 2 * cosine((2 * j + 1) * (2 * k + 1));
      case dst1: return 2 * sine((j + 1) * (k + 1));
      case dst2: return 2 * sine((2 * j + 1) * (2 * k + 2));
      case dst3: return (j == n - 1 ? 1 : 2) * sine((2 * j + 2) * (2 * k + 1));
      case dst4: return 2 * sine((2 * j + 1) * (2 * k + 1));
      case r2hc: return 2 * k <= n ? cosine(j * k) : sine(j * k);
      case hc2r: return 2 * j > n ? 2 * sine(j * k) : (2 * j % n == 0 ? 1 : 2) * cosine(j * k);
      default: return cosine(j * k) + sine(j * k);
    }
  };
}

/// A complex value is two scalars.
Entry dft_entry(Kind kind, int64_t n, bool inverse) {
  return [kind, n, inverse, roots = Roots(n)](int64_t j, int64_t k) {
    const int64_t from = kind == Kind::r2c ? 2 * j : j;
    const int64_t to = kind == Kind::c2r ? 2 * k : k;
    const int64_t index = from / 2 * (to / 2) % n;
    const double sine = 2 * index == n ? 0 : (inverse ? -1 : 1) * roots(index).imag();
    const double weight = kind == Kind::c2r && 2 * (from / 2) % n != 0 ? 2 : 1;
    return weight * (from % 2 == to % 2 ? roots(index).real() : to % 2 == 1 ? sine : -sine);
  };
}

Allocation matrix_of(Precision precision, int64_t rows, int64_t stride, int64_t columns, const Entry& entry) {
  const auto at = [&](int64_t i) {
    return i / stride < rows && i % stride < columns ? entry(i / stride, i % stride) : 0;
  };
  return tabulate(precision, divide_up(rows * stride, 2),
                  [&](int64_t i) { return std::complex(at(2 * i), at(2 * i + 1)); });
}

class MatrixExecutor final : public Executor {
 public:
  explicit MatrixExecutor(const DirectPlan& plan)
      : offsets_(plan.problem), loops_(loops_of(plan.problem), plan.problem.axes.size() == 1 ? rows_at_once : 1) {
    const TableTally tally;
    const Problem& problem = plan.problem;
    const Axis& axis = problem.axes.back();
    const int real_bytes = scalar_bytes(problem.precision);
    const Bytes input_bytes = element_bytes(problem, Side::input);
    const auto scalars = [&](Side side) {
      return whole_length(problem, problem.axes.size() - 1, side) * element_bytes(problem, side) / real_bytes;
    };
    const int64_t inputs = scalars(Side::input);
    const int64_t outputs = scalars(Side::output);
    const int64_t stride = round_up(outputs, plan.kernels->lanes);
    kernel_ = plan.kernels
                  ->multiply_matrices[stride / plan.kernels->lanes][problem.axes.size() == 1 && problem.loops.empty()];
    std::vector<int64_t> scalar_of_term;
    for (int64_t j = 0, parts = input_bytes / real_bytes; j < inputs; ++j) {
      // The imaginary parts of the DC and Nyquist bins may hold anything.
      if (problem.kind == Kind::c2r && j % 2 == 1 && (j - 1) % axis.length == 0) continue;
      inner_terms_.push_back(static_cast<int>(j / parts * axis.input_stride * input_bytes + j % parts * real_bytes));
      scalar_of_term.push_back(j);
    }
    for (int reversed = 0; reversed < (problem.kind == Kind::c2c ? 2 : 1); ++reversed) {
      const bool inverse = (problem.direction == Direction::inverse) != (reversed == 1);
      const Entry entry = problem.kind == Kind::r2r ? basis_entry(axis.basis, axis.length)
                                                    : dft_entry(problem.kind, axis.length, inverse);
      inner_matrices_[reversed] =
          matrix_of(problem.precision, std::ssize(inner_terms_), stride, outputs,
                    [&](int64_t j, int64_t k) { return problem.scale * entry(scalar_of_term[j], k); });
    }
    const Axis across = problem.axes.size() == 2 ? problem.axes[0] : problem.loops.empty() ? Axis{} : problem.loops[0];
    inner_ = {.terms = inner_terms_.data(),
              .term_count = static_cast<int>(inner_terms_.size()),
              .rows = 1,
              .left_stride = across.input_stride * input_bytes,
              .right_stride = stride * real_bytes,
              .to_stride = across.output_stride * element_bytes(problem, Side::output),
              .row_bytes = outputs * real_bytes};
    if (problem.axes.size() == 2) add_outer_axis(across, problem.precision);
    data_bytes_ = array_of(problem, Side::output).count() * element_bytes(problem, Side::output);
    if (!outer_matrix_) inner_.rows = static_cast<int>(std::min<int64_t>(across.length, rows_at_once));
    table_bytes_ = tally.bytes();
  }

  void run(const Call& call) const override {
    share_out(loops_.count(), threads_for(data_bytes_), [&](int64_t begin, int64_t end) {
      MatrixProduct product = inner_;
      loops_.for_each(begin, end, [&](const Loops::Item& item, const Loops::Item& /*next*/) {
        const std::byte* const from = offsets_.from(call.input.data) + item.load.offset;
        std::byte* const to = offsets_.to(call.output.data) + item.store.offset;
        if (outer_matrix_) return run_both_axes(from, to);
        product.rows = static_cast<int>(std::min<int64_t>(item.left, rows_at_once));
        kernel_(product, from, inner_matrices_[call.reversed].get(), to);
      });
    });
  }

  [[nodiscard]] Shortcut shortcut(bool reversed) const override {
    if (loops_.count() > 1) return {};
    if (outer_matrix_)
      return [this](const void* input, void* output) { run_both_axes(offsets_.from(input), offsets_.to(output)); };
    return [this, matrix = inner_matrices_[reversed].get()](const void* input, void* output) {
      kernel_(inner_, offsets_.from(input), matrix, offsets_.to(output));
    };
  }

  [[nodiscard]] std::size_t bytes() const override { return table_bytes_; }

 private:
  /// The first product then goes to scratch memory.
  void add_outer_axis(const Axis& axis, Precision precision) {
    const auto length = static_cast<int>(axis.length);
    const int real_bytes = scalar_bytes(precision);
    const Entry entry = basis_entry(axis.basis, length);
    outer_matrix_ = matrix_of(precision, length, length, length, [&](int64_t k, int64_t j) { return entry(j, k); });
    for (int j = 0; j < length; ++j) outer_terms_.push_back(j * real_bytes);
    outer_ = {outer_terms_.data(), length,           length,          Bytes{length} * real_bytes,
              inner_.right_stride, inner_.to_stride, inner_.row_bytes};
    inner_.rows = length;
    inner_.to_stride = inner_.right_stride;
  }

  void run_both_axes(const std::byte* from, std::byte* to) const {
    std::byte* const between = thread_scratch(inner_.rows * inner_.to_stride);
    kernel_(inner_, from, inner_matrices_[0].get(), between);
    kernel_(outer_, outer_matrix_.get(), between, to);
  }

  Offsets offsets_;
  Loops loops_;
  MatrixKernel* kernel_;
  std::vector<int> inner_terms_;
  std::vector<int> outer_terms_;
  MatrixProduct inner_{};
  MatrixProduct outer_{};
  /// Of the plan, and of its reverse.
  Allocation inner_matrices_[2];
  Allocation outer_matrix_;
  int64_t data_bytes_;
  std::size_t table_bytes_;
};

}  // namespace

std::unique_ptr<Executor> make_matrices(const DirectPlan& plan) { return std::make_unique<MatrixExecutor>(plan); }

}  // namespace skipper::cpu
