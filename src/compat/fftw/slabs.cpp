#include "compat/fftw/slabs.hpp"

#include <complex>
#include <numbers>
#include <numeric>

#include "compat/translation.hpp"
#include "infra/fail.hpp"
#include "model/factors.hpp"
#include "model/validate.hpp"

namespace skipper::fftw {
namespace {

using distributed::Transport;

/// A rank's slab of an array whose first dimension, `howmany`, is the fastest in memory. The others lie in their order
/// but that `leading` comes first, and `cut` is in blocks. The last has room for `last_room`, if that is not 0.
Brick slab_of(const std::vector<int64_t>& extents, std::size_t cut, int64_t block, std::size_t leading, Ranks ranks,
              int64_t last_room = 0) {
  if (block < 0 || ranks.block_size(extents[cut], block) * ranks.count < extents[cut])
    fail(Cause::invalid_size, "{} blocks of {} do not hold a length of {}", ranks.count, block, extents[cut]);
  Brick brick{std::vector<int64_t>(extents.size()), extents, std::vector<int64_t>(extents.size(), 1)};
  const auto [start, count] = ranks.block(extents[cut], block);
  brick.lower[cut] = start;
  brick.upper[cut] = start + count;
  int64_t stride = extents[0];
  for (std::size_t d = extents.size() - 1; d > 0; --d) {
    if (d == leading) continue;
    brick.strides[d] = stride;
    stride *= d + 1 == extents.size() && last_room != 0 ? last_room : brick.upper[d] - brick.lower[d];
  }
  brick.strides[leading] = stride;
  return brick;
}

int64_t bytes_of(const Brick& brick, int64_t element_bytes) {
  int64_t last = 0;
  for (std::size_t d = 0; d < brick.lower.size(); ++d) last += (brick.upper[d] - brick.lower[d] - 1) * brick.strides[d];
  return brick.count() == 0 ? 0 : (last + 1) * element_bytes;
}

/// Between the two halves of a folded axis: exp(∓2πi column·row / length), from two tables of about √length entries.
class Twiddles {
 public:
  Twiddles(Folding folding, Block columns, Direction direction)
      : rows_(folding.rows),
        columns_(columns),
        step_(static_cast<int64_t>(std::sqrt(folding.rows * folding.columns)) + 1) {
    const long double turn = (direction == Direction::forward ? -2 : 2) * std::numbers::pi_v<long double>;
    for (int64_t i = 0; i < step_; ++i) {
      coarse_.emplace_back(std::polar(1.0L, turn * (i * step_) / (folding.rows * folding.columns)));
      fine_.emplace_back(std::polar(1.0L, turn * i / (folding.rows * folding.columns)) - 1.0L);
    }
  }

  /// The values lie by column, by row, and by transform.
  template <class Real>
  void multiply(std::complex<Real>* values, int64_t howmany) const {
    for (int64_t column = columns_.start; column < columns_.start + columns_.count; ++column) {
      const auto [coarse_step, fine_step] = std::lldiv(column, step_);
      for (int64_t row = 0, coarse = 0, fine = 0; row < rows_; ++row) {
        const auto factor = static_cast<std::complex<Real>>(coarse_[coarse] + coarse_[coarse] * fine_[fine]);
        for (int64_t i = 0; i < howmany; ++i) *values++ *= factor;
        coarse += coarse_step + (fine + fine_step >= step_ ? 1 : 0);
        fine += fine_step - (fine + fine_step >= step_ ? step_ : 0);
      }
    }
  }

 private:
  int64_t rows_;
  Block columns_;
  int64_t step_;
  std::vector<std::complex<double>> coarse_;
  /// Less 1, so that the product with them adds next to no error.
  std::vector<std::complex<double>> fine_;
};

class SlabPlan final : public AnyPlan {
 public:
  SlabPlan(Problem problem, const SlabRequest& request, const Communicator& communicator, const internal::Team& team)
      : problem_(std::move(problem)), input_(request.input), output_(request.output), team_(team) {
    if (request.howmany == 0) return;
    const internal::ThreadLimit limit(team_);
    const Ranks ranks = ranks_of(communicator);
    const auto folding =
        problem_.kind == Kind::c2c && request.rank == 1
            ? folding_of(request.lengths[0], request.howmany, ranks, request.sign == FFTW_FORWARD, request.flags)
            : std::nullopt;
    folding ? plan_folded(*folding, request, ranks, communicator) : plan_whole(request, ranks, communicator);
  }

  void execute() const override { run(input_, output_); }
  // FFTW runs any of them through any of its functions.
  void execute(Kind /*kind*/, Layout /*layout*/, Arrays<void> input, Arrays<void> output) const override {
    run(input.data, output.data);
  }

  [[nodiscard]] const Problem& problem() const override { return problem_; }
  [[nodiscard]] std::string explain() const override {
    return (first_ ? first_->explain() : "nothing to transform\n") + (second_ ? second_->explain() : "");
  }

 private:
  void make_first(const Problem& problem, const Brick& input, const Brick& output, const Communicator& communicator) {
    input_bytes_ =
        bytes_of(input, int64_t{scalar_bytes(problem.precision)} * (is_real(problem.kind, Side::input) ? 1 : 2));
    first_.emplace(problem, Distribution{{input}, {output}, communicator}, Options{.backend = Backend::cpu});
  }

  void plan_whole(const SlabRequest& request, Ranks ranks, const Communicator& communicator) {
    const auto slab = [&](Side side, int64_t block, unsigned flag) {
      std::vector<int64_t> extents{request.howmany};
      extents.insert(extents.end(), request.lengths, request.lengths + request.rank);
      const bool is_transposed = (request.flags & flag) != 0;
      if (request.only_transposes) {
        const std::size_t cut = side == Side::input ? 1 : 2;
        return slab_of(extents, cut, block, is_transposed ? 3 - cut : cut, ranks);
      }
      if (request.rank == 1) return slab_of(extents, 1, unfolded_block(extents[1], block), 1, ranks);
      const bool is_padded = is_halved(problem_.kind) && is_real(problem_.kind, side);
      if (is_padded && is_transposed) fail(Cause::unsupported, "the real side of a transform cannot be transposed");
      extents.back() = whole_length(problem_, request.rank - 1, side);
      const std::size_t cut = is_transposed ? 2 : 1;
      return slab_of(extents, cut, block, cut, ranks, is_padded ? 2 * (extents.back() / 2 + 1) : 0);
    };
    make_first(problem_, slab(Side::input, request.input_block, transposed_in),
               slab(Side::output, request.output_block, transposed_out), communicator);
  }

  /// DFTs down the columns, twiddles, and DFTs along the rows. A scrambled side saves the exchange at its end.
  void plan_folded(Folding folding, const SlabRequest& request, Ranks ranks, const Communicator& communicator) {
    const auto slab = [&](bool by_rows, bool rows_are_last) {
      const std::size_t cut = by_rows == rows_are_last ? 2 : 1;
      return slab_of({request.howmany, rows_are_last ? folding.columns : folding.rows,
                      rows_are_last ? folding.rows : folding.columns},
                     cut, 0, cut, ranks);
    };
    Problem half{.precision = problem_.precision,
                 .axes = {{folding.rows}},
                 .loops = {{request.howmany}, {folding.columns}},
                 .direction = problem_.direction};
    make_first(half, slab((request.flags & scrambled_in) == 0, true), slab(false, true), communicator);
    std::swap(half.axes[0], half.loops[1]);
    second_.emplace(
        half, Distribution{{slab(false, false)}, {slab((request.flags & scrambled_out) != 0, false)}, communicator},
        Options{.backend = Backend::cpu});
    distributed::collectively(communicator, [&] {
      twiddles_.emplace(folding, ranks.block(folding.columns), problem_.direction);
      between_.resize(slab(false, true).count() * 2 * scalar_bytes(problem_.precision));
    });
  }

  void run(void* input, void* output) const {
    if (!first_) return;
    const internal::ThreadLimit limit(team_);
    if (second_) {
      compat::logged(*first_).execute({input}, {between_.data()});
      const int64_t howmany = problem_.loops[0].length;
      problem_.precision == Precision::f64
          ? twiddles_->multiply(reinterpret_cast<std::complex<double>*>(between_.data()), howmany)
          : twiddles_->multiply(reinterpret_cast<std::complex<float>*>(between_.data()), howmany);
      return compat::logged(*second_).execute({between_.data()}, {output});
    }
    // New arrays need not be placed as those of planning were.
    std::vector<std::byte> copy;
    if (const bool in_place = problem_.placement == Placement::in_place; in_place != (input == output)) {
      copy.resize(in_place ? 0 : input_bytes_);
      void* const place = in_place ? output : copy.data();
      if (input_bytes_ > 0) std::memmove(place, input, input_bytes_);
      input = place;
    }
    compat::logged(*first_).execute({input}, {output});
  }

  Problem problem_;
  void* input_;
  void* output_;
  internal::Team team_;
  int64_t input_bytes_ = 0;
  /// Absent where there is nothing to transform.
  std::optional<DistributedPlan> first_;
  /// The rest is for a folded axis.
  std::optional<DistributedPlan> second_;
  std::optional<Twiddles> twiddles_;
  mutable std::vector<std::byte> between_;
};

Problem problem_for(const SlabRequest& request, Precision precision) {
  check_flags(request.flags & ~mpi_flags);
  const std::vector<int64_t> lengths = checked_lengths(request.rank, request.lengths, request.howmany);
  if (const int least = is_halved(request.kind) ? 2 : 1; request.rank < least)
    fail(Cause::invalid_size, "the rank is {}; over MPI it must be at least {}", request.rank, least);
  const bool is_lone_dft = request.rank == 1 && request.kind == Kind::c2c;
  const unsigned allowed = is_lone_dft        ? scrambled_in | scrambled_out
                           : request.rank > 1 ? transposed_in | transposed_out
                                              : 0;
  if ((request.flags & mpi_flags & ~allowed) != 0)
    fail(Cause::unsupported, "only a complex transform of one axis can be scrambled, and only one of more transposed");
  for (const void* array : {request.input, request.output}) {
    if (!residence_of(array).host_accessible) fail(Cause::unsupported, "FFTW's MPI interface takes host arrays");
  }
  Problem problem{.kind = request.kind,
                  .precision = precision,
                  .loops = {{request.howmany}},
                  .direction = direction_of(request.sign),
                  .placement = request.input == request.output ? Placement::in_place : Placement::out_of_place};
  for (const int64_t length : lengths) (request.only_transposes ? problem.loops : problem.axes).push_back({length});
  for (std::size_t a = 0; request.kind == Kind::r2r && a < problem.axes.size(); ++a)
    problem.axes[a].basis = basis_for((&compat::required(request.bases, "kind"))[a]);
  return problem;
}

}  // namespace

Ranks ranks_of(const Communicator& communicator) {
  return {Transport::of(communicator)->size(), Transport::of(communicator)->rank()};
}

std::vector<int64_t> checked_lengths(int rank, const std::ptrdiff_t* lengths, int64_t howmany) {
  if (rank < 0 || howmany < 0)
    fail(Cause::invalid_size, "the rank is {} and howmany {}; neither may be negative", rank, howmany);
  std::vector<int64_t> checked;
  for (int64_t d = 0, values = std::max<int64_t>(howmany, 1); d < rank; ++d) {
    const int64_t length = checked.emplace_back((&compat::required(lengths, "n"))[d]);
    if (length < 1) fail(Cause::invalid_size, "a length is {}; it must be at least 1", length);
    if (length > max_values / values) fail(Cause::invalid_size, "the problem has more than 2^40 values");
    values *= length;
  }
  return checked;
}

std::unique_ptr<AnyPlan> plan_slabs(Planner& planner, const SlabRequest& request, const Communicator& given) {
  const Communicator communicator = distributed::duplicate(given);
  Problem problem;
  std::string wisdom;
  distributed::collectively(communicator, [&] {
    notice_gpu_runtimes();
    problem = problem_for(request, planner.precision);
    Problem anywhere = problem;
    anywhere.placement = Placement::out_of_place;
    wisdom = fmt::format("{} ranks={} flags={:#x}", to_string(anywhere), ranks_of(communicator).count,
                         request.flags & mpi_flags);
    planner.check_wisdom(wisdom, request.flags);
  });
  auto plan = std::make_unique<SlabPlan>(problem, request, communicator, planner.team());
  planner.wisdom.learn(wisdom);
  return plan;
}

}  // namespace skipper::fftw
