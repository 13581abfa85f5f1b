// Memory that runs out gives a clear error, and memory that is used comes back.
#include <malloc.h>

#include "faults.hpp"
#include "infra/idle.hpp"
#include "support/fresh_process.hpp"

namespace skipper::test {
namespace {

/// What the fake driver holds once no idle item is left.
std::tuple<long, long, long, long> resources() {
  internal::reset_kernel_cache();
  return {fake->modules, fake->allocations, fake->streams, fake->programs};
}

/// Calls `action` with `countdown` at 0, 1, 2, ... until it succeeds without reaching the failure.
void fail_at_each_point(std::atomic<long>& countdown, const std::function<void()>& action) {
  action();
  const auto before = resources();
  int failures = 0;
  for (long point = 0, left = 0; left <= 0; ++point) {
    bool clear = true;
    countdown = point;
    try {
      action();
    } catch (const Error& error) {
      clear = error.cause() == Cause::out_of_memory;
      ++failures;
    } catch (const std::bad_alloc&) {
      ++failures;
    }
    left = countdown.exchange(-1);
    ASSERT_TRUE(clear) << point;
    ASSERT_EQ(resources(), before) << point;
  }
  EXPECT_GE(failures, 5);
}

void use_the_device() {
  const gpu::KernelSource sources[] = {adding(1), adding(2)};
  const auto kernels = device_of(gpu())->kernels(sources);
  if (!adds(1)) std::abort();
}

TEST_F(FakeFaults, EachFailedAllocationGivesAClearErrorAndLeaksNothing) {
  const Setting path("ROCFFT_RTC_CACHE_PATH", ":memory:");
  fail_at_each_point(fake->allocations_left, use_the_device);
  fail_at_each_point(news_left, use_the_device);
}

TEST_F(FakeFaults, EachFailedAllocationOfAPlanGivesAClearErrorAndLeaksNothing) {
  const Setting path("ROCFFT_RTC_CACHE_PATH", ":memory:");
  const auto plan_of = [](const char* text, Planning planning, int executions) {
    return [=, problem = parse_problem(text)] {
      float never_touched[2];
      const Plan plan(problem, {.planning = planning});
      if (executions > 0) plan.execute_in_place(never_touched);
    };
  };
  for (const Planning planning : {Planning::specialised, Planning::quick, Planning::automatic}) {
    internal::reset_kernel_cache();
    // Running an automatic plan would start a thread, whose allocations would count too.
    const int executions = planning == Planning::automatic ? 0 : 1;
    fail_at_each_point(fake->allocations_left, plan_of("c2c f32 196597 in-place", planning, executions));
    fail_at_each_point(news_left, plan_of("c2c f32 64 in-place", planning, executions));
  }
}

TEST_F(FakeFaults, IdleConstantsMakeWayWhenMemoryIsShort) {
  const long usual = fake->memory_bytes.exchange(fake->allocated_bytes + 6000);
  const auto table = [](const char* key) {
    return device_of(gpu())->constants(key, [] { return bytes_of(counting(1000)); });
  };
  EXPECT_NO_THROW(table("first"));
  const auto held = table("second");
  EXPECT_TRUE(fails(Cause::out_of_memory, "out of memory", [&] { return table("third"); }));
  fake->memory_bytes = usual;
}

TEST_F(FakeFaults, IdleConstantsMakeWayForScratchMemoryAndForTheProgramsOwn) {
  const long usual = fake->memory_bytes.exchange(fake->allocated_bytes + 6000);
  const auto leave_a_table = [] {
    static_cast<void>(device_of(gpu())->constants("idle", [] { return bytes_of(counting(1000)); }));
  };
  leave_a_table();
  EXPECT_NO_THROW(static_cast<void>(gpu().device()->scratch(4000, nullptr)));
  leave_a_table();
  EXPECT_NO_THROW(gpu().release(gpu().allocate(4000, Memory::device), Memory::device));
  fake->memory_bytes = usual;
}

TEST_F(HipFaults, WorkMemoryAvoidsTheDriversPoolsUnlessAsked) {
  in_fresh_process([] {
    static_cast<void>(gpu().device()->scratch(100, nullptr));
    EXPECT_EQ(fake->pool_allocations, 0);
    const Setting pools("SKIPPER_MEMORY_POOLS", "1");
    gpu().select_device(1);
    static_cast<void>(gpu().device()->scratch(100, nullptr));
    EXPECT_EQ(fake->pool_allocations, 1);
    EXPECT_EQ(internal::idle_bytes(), 100);
    internal::release_idle_memory();
    EXPECT_EQ(fake->misuses, 0);
  });
}

TEST_F(FakeFaults, WithoutPoolsWorkMemoryIsReusedAndKeptUnderItsCap) {
  in_fresh_process([] {
    const Setting pools("SKIPPER_MEMORY_POOLS", "0");
    const Setting cap("SKIPPER_IDLE_SCRATCH_BYTES", "3000");
    const auto device = gpu().device();
    const auto take = [&](std::size_t bytes, void* stream) { return device->scratch(bytes, stream).get(); };
    void* const stream = gpu().create_stream(false);
    void* const first = take(1000, nullptr);
    fake->streams_are_busy = true;
    EXPECT_EQ(take(900, nullptr), first);
    EXPECT_NE(take(1000, stream), first);
    fake->streams_are_busy = false;
    for (void* other : {stream, static_cast<void*>(nullptr), reinterpret_cast<void*>(2)}) take(1000, other);
    EXPECT_EQ(fake->allocations, 2);

    std::shared_ptr<const void> plan = device->reserve_scratch(5000);
    EXPECT_EQ(take(5000, stream), take(5000, stream));
    plan.reset();
    EXPECT_LE(fake->allocated_bytes, 3000);
    for (std::size_t bytes = 1000; bytes < 2000; ++bytes) take(bytes, stream);
    EXPECT_LE(fake->allocated_bytes, 3000 + 2000);
    EXPECT_EQ(internal::idle_bytes(), fake->allocated_bytes);
    internal::release_idle_memory();
    EXPECT_EQ(fake->allocations + fake->pool_allocations + fake->misuses, 0);
    gpu().destroy_stream(stream);
  });
}

TEST_F(Faults, ManyDifferentKernelsAndTablesLeaveMemoryLevel) {
  const Setting kernels("SKIPPER_IDLE_KERNELS", "16");
  const Setting tables("SKIPPER_IDLE_TABLE_BYTES", "4000000");
  const Setting capacity("SKIPPER_KERNEL_CACHE_BYTES", "100000");
  const Setting path("ROCFFT_RTC_CACHE_PATH", ":memory:");
  const std::size_t table_bytes = fake ? 100000 : 1000000;
  const auto use = [&](int first, int last) {
    for (int number = first; number < last; ++number) {
      const auto table =
          device_of(gpu())->constants(std::to_string(number), [&] { return std::vector<std::byte>(table_bytes); });
      ASSERT_TRUE(adds(number));
    }
  };
  const auto device_bytes = [] { return fake ? fake->allocated_bytes.load() : -static_cast<long>(gpu().free_bytes()); };
  const long modules = fake ? fake->modules.load() : 0;
  use(1, 50);
  const long device_before = device_bytes();
  const std::size_t host_before = mallinfo2().uordblks;
  use(50, fake ? 6000 : 200);
  EXPECT_LT(device_bytes(), device_before + (fake ? 2000000 : 16000000));
  if (!fake) return;
  EXPECT_LE(fake->modules, modules + 16);
  if (host_before == 0) return;  // A sanitizer has taken the heap over.
  EXPECT_LT(mallinfo2().uordblks, host_before + 200000);
}

}  // namespace
}  // namespace skipper::test
