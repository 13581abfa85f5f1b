// Sizes past 32 bits. Most need a GPU with tens of gigabytes.
#include <sys/mman.h>

#include <numbers>

#include "many.hpp"

#define SKIP_WITHOUT_GIGABYTES(count) \
  if (!has_gigabytes(count)) GTEST_SKIP() << "this needs a GPU with " #count " GB free"

namespace skipper::test {
namespace {

bool has_gigabytes(double count) {
  size_t free_bytes = 0;
  return is_real_gpu() && hipMemGetInfo(&free_bytes, nullptr) == hipSuccess && free_bytes >= count * 1e9;
}

/// Fills `count` elements with copies of `pattern`.
template <class T>
void repeat(const std::vector<T>& pattern, T* device, size_t count) {
  ASSERT_OK(hipMemcpy(device, pattern.data(), pattern.size() * sizeof(T), hipMemcpyHostToDevice));
  for (size_t done = pattern.size(); done < count; done *= 2) {
    ASSERT_OK(hipMemcpy(device + done, device, std::min(done, count - done) * sizeof(T), hipMemcpyDeviceToDevice));
  }
}

/// Expects element i to be near `expected(i)`, in stretches at both ends and in between.
template <class T, class Expected>
void expect_stretches(const DeviceArray<T>& array, size_t count, double tolerance, const Expected& expected) {
  constexpr size_t stretch = 1 << 16;
  for (size_t step = 0; step <= 64; ++step) {
    const size_t first = (count - stretch) * step / 64;
    std::vector<T> values(stretch);
    for (size_t i = 0; i < stretch; ++i) values[i] = expected(first + i);
    ASSERT_TRUE(are_near(array.read(first, stretch), values, tolerance)) << "from element " << first;
  }
}

/// exp(2πi k/n): bin k of an impulse at the last index.
DoubleComplex turn(size_t k, size_t n) { return std::polar(1.0, 2 * std::numbers::pi * (k % n) / n); }

void expect_right_rows(Complex* rows, long long distance) {
  const Many::Side side{{8}, 1, distance};
  const Handle plan = Many{{8}, side, side, HIPFFT_C2C, 3}.plan();
  for (int row = 0; row < 3; ++row) repeat(std::vector<Complex>(8, row + 1.0f), rows + row * distance, 8);
  ASSERT_OK(hipfftXtExec(plan, rows, rows, HIPFFT_FORWARD));
  for (int row = 0; row < 3; ++row) {
    std::vector<Complex> bins(8);
    ASSERT_OK(hipMemcpy(bins.data(), rows + row * distance, sizeof(Complex) * 8, hipMemcpyDeviceToHost));
    EXPECT_EQ(bins, spike<Complex>(8, 8 * (row + 1.0f)));
  }
}

constexpr long long far = (1LL << 31) + 8;

TEST(Reserved, RowsMoreThan2To31Apart) {
  if (is_real_gpu()) GTEST_SKIP() << "a GPU has this test among the huge ones";
  constexpr size_t bytes = (2 * far + 8) * sizeof(Complex);
  void* space = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (space == MAP_FAILED) GTEST_SKIP() << "the system will not reserve 32 GiB of addresses";
  expect_right_rows(static_cast<Complex*>(space), far);
  munmap(space, bytes);
}

TEST(Reserved, WorkSizesAbove4GiBAreReportedWhole) {
  size_t bytes = 0;
  ASSERT_OK((Many{.n = {(1LL << 31) - 1}}.call<long long>(hipfftGetSizeMany64, hipfftHandle{}, &bytes)));
  EXPECT_GE(bytes, size_t{1} << 34);
}

TEST(Huge, RowsMoreThan2To31Apart) {
  SKIP_WITHOUT_GIGABYTES(35);
  expect_right_rows(DeviceArray<Complex>(2 * far + 8).data(), far);
}

TEST(Huge, ABatchOf178958) {
  SKIP_WITHOUT_GIGABYTES(4);
  constexpr size_t n = 1152, bins = n / 2 + 1, batch = 178958;
  const Handle plan = Many{.n = {n}, .type = HIPFFT_D2Z, .batch = batch}.plan();
  const DeviceArray<DoubleComplex> output(bins * batch);
  const DeviceArray<double> input(n * batch);
  for (const size_t row : {n, 2 * bins}) {
    // Seven different rows, each an impulse.
    std::vector<double> pattern(7 * row);
    for (size_t i = 0; i < 7; ++i) pattern[i * row + n - 1] = i + 1;
    double* data = row == n ? input.data() : reinterpret_cast<double*>(output.data());
    repeat(pattern, data, row * batch);
    ASSERT_OK(hipfftXtExec(plan, data, output.data(), HIPFFT_FORWARD));
    expect_stretches(output, bins * batch, 1e-13, [](size_t i) { return turn(i % bins, n) * (i / bins % 7 + 1.0); });
  }
}

TEST(Huge, ARealCubeOf1292AndBackWithAScale) {
  SKIP_WITHOUT_GIGABYTES(36);
  constexpr size_t n = 1292, count = n * n * n;
  const DeviceArray<float> real(count);
  const DeviceArray<Complex> spectrum(n * n * (n / 2 + 1));
  void *values = real.data(), *bins = spectrum.data();
  repeat({1.0f}, real.data(), count);
  ASSERT_OK(rocfft_execute(rocfft_plan_for("r2c f32 1292x1292x1292"), &values, &bins, nullptr));
  ASSERT_OK(hipMemset(values, 0, count * sizeof(float)));
  Problem inverse = packed(Kind::c2r, Precision::f32, {n, n, n});
  inverse.scale = 1.0 / count;
  ASSERT_OK(rocfft_execute(rocfft_plan_for(to_string(inverse)), &bins, &values, nullptr));
  expect_stretches(real, count, 1e-4, [](size_t) { return 1; });
}

void expect_spectrum_of_last_impulse(const std::vector<long long>& lengths, size_t count) {
  const DeviceArray<Complex> data(count);
  ASSERT_OK(hipMemset(data.data(), 0, count * sizeof(Complex)));
  repeat<Complex>({1}, data.data() + count - 1, 1);
  ASSERT_OK(hipfftXtExec(Many{.n = lengths}.plan(), data.data(), data.data(), HIPFFT_FORWARD));
  expect_stretches(data, count, 1e-5, [&](size_t index) {
    DoubleComplex value = 1;
    for (auto length = lengths.rbegin(); length != lengths.rend(); index /= *length++) value *= turn(index, *length);
    return Complex(value);
  });
}

TEST(Huge, ALengthOf2To31) {
  SKIP_WITHOUT_GIGABYTES(53);
  expect_spectrum_of_last_impulse({1LL << 31}, size_t{1} << 31);
}

TEST(Huge, AVolumeOfMoreThan2To32Elements) {
  SKIP_WITHOUT_GIGABYTES(71);
  expect_spectrum_of_last_impulse({1040, 2048, 2048}, size_t{1040} << 22);
}

}  // namespace
}  // namespace skipper::test
