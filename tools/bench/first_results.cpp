#include "bench/first_results.hpp"

#include "base/sizes.hpp"
#include "base/values.hpp"
#include "bench/projection.hpp"

namespace skipper::tools {
namespace {

/// A block of random samples, repeated. A Transfer would pin far more memory, anew for each shape.
Allocation random_buffer(Precision precision, std::size_t bytes) {
  constexpr std::size_t block_bytes = 1 << 20;
  std::vector<std::byte> block(std::min(bytes, block_bytes));
  const std::size_t scalar = scalar_bytes(precision);
  for (std::size_t index = 0; index < block.size() / scalar; ++index)
    write_scalar(precision, &block[index * scalar], sample(index, precision));
  Allocation buffer = allocate(bytes);
  copy_now(buffer.get(), block.data(), block.size());
  for (std::size_t done = block.size(); done < bytes; done *= 2)
    copy_now(buffer.get() + done, buffer.get(), std::min(done, bytes - done));
  return buffer;
}

auto time_results(const MakeContender& make, const Case& test) {
  const Problem& problem = test.problem;
  const std::size_t bytes = std::max(buffer_bytes(problem, Side::input), buffer_bytes(problem, Side::output));
  const Allocation input = random_buffer(precision_of(problem, Side::input), bytes);
  const Allocation output = is_in_place(problem) ? input : allocate(bytes);
  const Buffers buffers = Buffers{input.get(), output.get(), nullptr}.with_operands(test);

  decltype(FirstResults::ours) seconds{};
  const Stopwatch stopwatch;
  const Contender contender = make(problem, buffers);
  const Allocation work = allocate(contender.work_bytes);
  for (int index = 0, runs = 0; index < std::ssize(seconds); ++index) {
    for (; runs < counted_results[index]; ++runs) contender.run(work.get());
    internal::runtime().synchronize_stream(nullptr);
    seconds[index] = stopwatch.seconds();
  }
  return seconds;
}

}  // namespace

FirstResults time_first_results(const Case& test) {
  const bool may_have_peer =
      internal::runtime().backend() == Backend::cuda && is_whole_transform(test.problem) && !test.has_windows();
  const Peer cufft = may_have_peer ? cufft_peer() : Peer{};
  // Ours goes first, and so pays for whatever the driver has put off.
  FirstResults results{.ours = time_results(unchecked_contender, test), .cufft = {}};
  results.cufft.fill(std::nan(""));
  try {
    if (cufft.make) results.cufft = time_results(cufft.make, test);
  } catch (const Error& error) {
    if (error.cause() != Cause::unsupported) throw;
  }
  return results;
}

}  // namespace skipper::tools
