// More than 2^32 elements, where an index of 32 bits would wrap. Each takes 33 GiB of a GPU's memory.
#include "base/sizes.hpp"
#include "bench/projection.hpp"
#include "support/support.hpp"

namespace skipper::test {
namespace {

class Huge : public testing::Test {
 protected:
  void SetUp() override { SKIP_WITHOUT_GPU(); }

  static void check(const char* text) {
    const Problem problem = parse_problem(text);
    ASSERT_GT(array_of(problem, Side::output).count(), int64_t{1} << 32);
    const std::size_t bytes = tools::buffer_bytes(problem, Side::input);
    if (internal::runtime().free_bytes() < bytes + work_bytes(problem) + (1 << 30)) {
      GTEST_SKIP() << "the GPU has too little free memory";
    }
    const tools::Allocation data = tools::allocate(bytes);
    const tools::Transfer transfer;
    transfer.fill(data.get(), problem.precision, bytes);
    Plan(problem).execute_in_place(data.get());
    EXPECT_LE(tools::Projection({problem}).error(data.get(), transfer),
              tools::Projection::allowance * tools::error_bound(problem));
  }
};

TEST_F(Huge, Volume) { check("c2c f32 2100x2048x1024 in-place"); }
TEST_F(Huge, Batch) { check("c2c f32 1024 batch=4300000 in-place"); }

}  // namespace
}  // namespace skipper::test
