// The same seeded calls go to our MPI interface and to FFTW's, and sizes, layouts and values must agree.
#include <fmt/format.h>
#include <gtest/gtest.h>

#include <array>
#include <cmath>
#include <random>

#include "libraries.hpp"
#include "skipper-fftw/fftw3-mpi.h"
#include "skipper/error.h"

namespace skipper::test {
namespace {

enum class Sort { dft, r2c, c2r, r2r, transpose };

template <class Real>
Fftw<Real> theirs() {
  const Fftw<Real> library(Fftw<Real>::single ? "libfftw3f_mpi.so.3" : "libfftw3_mpi.so.3");
  FFTW(library, mpi_init)();
  return library;
}

int ranks() {
  int count = 0;
  MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

int own_rank() {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

/// The allocation, and the count and start of two blocks.
using Sizes = std::array<ptrdiff_t, 5>;

class Call {
 public:
  explicit Call(unsigned seed) : sort(static_cast<Sort>(seed % 5)), random_(seed) {
    const int rank = sort == Sort::transpose ? 2 : pick(sort == Sort::dft || sort == Sort::r2r ? 1 : 2, 4);
    for (int d = 0; d < rank; ++d) n.push_back(pick(1, std::array{0, 400, 24, 9, 5}[rank]));
    howmany = pick(0, 1) ? 1 : pick(2, 5);
    if (sort == Sort::r2r && rank == 1) howmany += ranks();
    for (const ptrdiff_t length : n) kinds.push_back(static_cast<fftw_r2r_kind>(length == 1 ? FFTW_DHT : pick(0, 10)));
    sign = pick(0, 1) ? FFTW_FORWARD : FFTW_BACKWARD;
    in_place = pick(0, 1);
    if (sort != Sort::r2c && pick(0, 2) == 0) flags |= rank == 1 ? FFTW_MPI_SCRAMBLED_IN : FFTW_MPI_TRANSPOSED_IN;
    if (sort != Sort::c2r && pick(0, 2) == 0) flags |= rank == 1 ? FFTW_MPI_SCRAMBLED_OUT : FFTW_MPI_TRANSPOSED_OUT;
    if (sort == Sort::r2r && rank == 1) flags = 0;
    // FFTW drops axes of length 1 before it swaps the first two, against its manual and its own sizes.
    if (rank > 2 && std::min(n[0], n[1]) == 1) flags = 0;
    stored = n;
    if (sort == Sort::r2c || sort == Sort::c2r) stored.back() = n.back() / 2 + 1;
    for (int d = 0; d < 2 && rank > 1; ++d) blocks[d] = pick(0, 2) ? 0 : (stored[d] - 1) / ranks() + pick(1, 3);
    // To the functions for sizes, such a block means that nothing is transposed.
    if (rank > 1 && blocks[1] >= stored[1]) blocks[1] = 0;
  }

  template <class Real>
  [[nodiscard]] Sizes sizes(const Fftw<Real>& fftw, bool transposed) const {
    Sizes s{};
    const int rank = std::ssize(n);
    if (rank == 1) {
      s[0] = FFTW(fftw, mpi_local_size_many_1d)(n[0], howmany, MPI_COMM_WORLD, sign, flags, &s[1], &s[2], &s[3], &s[4]);
    } else if (transposed) {
      s[0] = FFTW(fftw, mpi_local_size_many_transposed)(rank, stored.data(), howmany, blocks[0], blocks[1],
                                                        MPI_COMM_WORLD, &s[1], &s[2], &s[3], &s[4]);
    } else {
      s[0] = FFTW(fftw, mpi_local_size_many)(rank, stored.data(), howmany, blocks[0], MPI_COMM_WORLD, &s[1], &s[2]);
    }
    return s;
  }

  [[nodiscard]] bool cuts_second(unsigned flag) const {
    return sort == Sort::transpose ? flag == FFTW_MPI_TRANSPOSED_OUT : (flags & flag) != 0;
  }

  template <class Real>
  [[nodiscard]] auto plan(const Fftw<Real>& fftw, AnyArray in, AnyArray out) const {
    const int rank = std::ssize(n);
    const ptrdiff_t from = blocks[cuts_second(FFTW_MPI_TRANSPOSED_IN)];
    const ptrdiff_t to = blocks[cuts_second(FFTW_MPI_TRANSPOSED_OUT)];
    const unsigned all = flags | FFTW_ESTIMATE;
    const auto many = [&](auto* planner, auto... last) {
      return planner(rank, n.data(), howmany, from, to, in, out, MPI_COMM_WORLD, last..., all);
    };
    switch (sort) {
      case Sort::dft: return many(FFTW(fftw, mpi_plan_many_dft), sign);
      case Sort::r2c: return many(FFTW(fftw, mpi_plan_many_dft_r2c));
      case Sort::c2r: return many(FFTW(fftw, mpi_plan_many_dft_c2r));
      case Sort::r2r: return many(FFTW(fftw, mpi_plan_many_r2r), kinds.data());
      default: return FFTW(fftw, mpi_plan_many_transpose)(n[0], n[1], howmany, from, to, in, out, MPI_COMM_WORLD, all);
    }
  }

  /// Whether each scalar of this rank's output is a result, and not padding.
  [[nodiscard]] std::vector<bool> results(const Sizes& transposed) const {
    const bool by_second = n.size() == 1 || cuts_second(FFTW_MPI_TRANSPOSED_OUT);
    ptrdiff_t count = transposed[by_second ? 3 : 1] * howmany * (sort == Sort::r2r || sort == Sort::transpose ? 1 : 2);
    for (std::size_t d = 0; n.size() > 1 && d < n.size(); ++d) count *= d == (by_second ? 1U : 0U) ? 1 : stored[d];
    std::vector<bool> all(count);
    for (ptrdiff_t i = 0; i < count; ++i) all[i] = sort != Sort::c2r || i / howmany % (2 * stored.back()) < n.back();
    return all;
  }

  [[nodiscard]] std::string text() const {
    return fmt::format("sort {} of {}, howmany {}, blocks {}, flags {:#x}, sign {}, in place {}",
                       static_cast<int>(sort), fmt::join(n, "x"), howmany, fmt::join(blocks, " "), flags, sign,
                       in_place);
  }

  Sort sort;
  std::vector<ptrdiff_t> n;
  std::vector<ptrdiff_t> stored;
  std::vector<fftw_r2r_kind> kinds;
  ptrdiff_t howmany;
  ptrdiff_t blocks[2]{};
  int sign;
  unsigned flags = 0;
  bool in_place;

 private:
  int pick(int least, int most) { return least + static_cast<int>(random_() % (most - least + 1)); }

  std::mt19937 random_;
};

template <class Real>
class BesideFftw : public testing::Test {};
using Precisions = testing::Types<float, double>;
TYPED_TEST_SUITE(BesideFftw, Precisions);

TYPED_TEST(BesideFftw, SizesAgree) {
  for (unsigned seed = 0; seed < 4000; ++seed) {
    for (const bool transposed : {false, true})
      ASSERT_EQ(Call(seed).sizes(Fftw<TypeParam>::ours(), transposed),
                Call(seed).sizes(theirs<TypeParam>(), transposed))
          << "seed " << seed;
  }
}

TYPED_TEST(BesideFftw, ValuesAgree) {
  using Real = TypeParam;
  constexpr unsigned calls = 200;
  unsigned compared = 0;
  for (unsigned seed = calls * sizeof(Real); seed < calls * (sizeof(Real) + 1); ++seed) {
    const Call call(seed);
    SCOPED_TRACE(fmt::format("rank {}, seed {}: {}", own_rank(), seed, call.text()));
    const Sizes sizes = call.sizes(theirs<Real>(), true);
    // With some blocks, FFTW itself writes past what it asks for.
    const ptrdiff_t allocation = 2 * std::max(sizes[0], call.sizes(theirs<Real>(), false)[0]);
    std::vector<Real> values(allocation + 4096);
    std::minstd_rand random(seed * 8 + own_rank());
    for (Real& value : values) value = static_cast<Real>(random() % 4096) / 4096 - Real(0.5);

    const auto result_of = [&](const Fftw<Real>& fftw, bool on_new_arrays) {
      std::vector<Real> input = values;
      std::vector<Real> separate = values;
      const auto plan = call.plan(fftw, {input.data()}, {(call.in_place ? input : separate).data()});
      if (plan == nullptr) return std::vector<Real>();
      std::vector<Real> other = values;
      std::vector<Real>& from = on_new_arrays ? other : input;
      std::vector<Real>& to = call.in_place ? from : separate;
      on_new_arrays ? FFTW(fftw, mpi_execute_r2r)(plan, from.data(), to.data()) : FFTW(fftw, execute)(plan);
      FFTW(fftw, destroy_plan)(plan);
      return to;
    };
    const std::vector<Real> found = result_of(Fftw<Real>::ours(), seed % 2 == 0);
    const std::vector<Real> expected = result_of(theirs<Real>(), false);
    EXPECT_FALSE(found.empty()) << skipper_last_error();
    if (expected.empty() || found.empty()) continue;
    ++compared;
    EXPECT_TRUE(std::equal(values.begin() + allocation, values.end(), found.begin() + allocation));
    double error = 0;
    double size = 0;
    const std::vector<bool> results = call.results(sizes);
    for (std::size_t i = 0; i < results.size(); ++i) {
      error = std::hypot(error, results[i] ? found[i] - expected[i] : 0);
      size = std::hypot(size, results[i] ? expected[i] : 0);
    }
    EXPECT_LE(error, 20 * std::numeric_limits<Real>::epsilon() * std::max(size, 1.0));
  }
  EXPECT_GT(compared, calls * 3 / 4) << "FFTW declines a few";
}

TEST(Mpi, RefusesWhatTheRanksCannotHoldOnEveryRank) {
  const auto fftw = Fftw<double>::ours();
  std::vector<double> values(1024);
  const AnyArray array{values.data()};
  const ptrdiff_t n[] = {9, 4};
  EXPECT_EQ(FFTW(fftw, mpi_plan_many_dft)(2, n, 1, 2, 0, array, array, MPI_COMM_WORLD, FFTW_FORWARD, 0), nullptr);
  EXPECT_NE(std::string(skipper_last_error()).find("blocks of 2 do not hold a length of 9"), std::string::npos);
  EXPECT_EQ(FFTW(fftw, mpi_plan_dft_2d)(own_rank() == 0 ? 0 : 4, 4, array, array, MPI_COMM_WORLD, FFTW_FORWARD, 0),
            nullptr);
  EXPECT_NE(std::string(skipper_last_error()).find("at least 1"), std::string::npos);
}

TEST(Mpi, NewArraysMayHaveEitherPlacement) {
  const auto fftw = Fftw<double>::ours();
  for (const bool planned_in_place : {false, true}) {
    std::vector<double> first(2 * 12 * 12, 1);
    std::vector<double> second(first.size());
    const AnyArray in{first.data()};
    const AnyArray out{second.data()};
    auto* const plan =
        FFTW(fftw, mpi_plan_dft_2d)(12, 12, in, planned_in_place ? in : out, MPI_COMM_WORLD, FFTW_FORWARD, 0);
    FFTW(fftw, mpi_execute_dft)(plan, in, planned_in_place ? out : in);
    EXPECT_EQ((planned_in_place ? second : first)[0], own_rank() == 0 ? 144 : 0);
    FFTW(fftw, destroy_plan)(plan);
  }
}

TEST(Mpi, WisdomIsGatheredAndBroadcast) {
  const auto fftw = Fftw<double>::ours();
  const auto plans = [&](int rank, unsigned flags) {
    auto* const plan = FFTW(fftw, plan_dft_1d)(100 + rank, nullptr, nullptr, FFTW_FORWARD, flags);
    FFTW(fftw, destroy_plan)(plan);
    return plan != nullptr;
  };
  FFTW(fftw, forget_wisdom)();
  EXPECT_TRUE(plans(own_rank(), FFTW_ESTIMATE));
  FFTW(fftw, mpi_gather_wisdom)(MPI_COMM_WORLD);
  for (int rank = 0; rank < ranks(); ++rank)
    EXPECT_EQ(plans(rank, FFTW_WISDOM_ONLY), own_rank() == 0 || rank == own_rank());
  FFTW(fftw, mpi_broadcast_wisdom)(MPI_COMM_WORLD);
  for (int rank = 0; rank < ranks(); ++rank) EXPECT_TRUE(plans(rank, FFTW_WISDOM_ONLY));
}

}  // namespace
}  // namespace skipper::test

int main(int count, char** arguments) {
  MPI_Init(&count, &arguments);
  testing::InitGoogleTest(&count, arguments);
  const int status = RUN_ALL_TESTS();
  MPI_Finalize();
  return status;
}
