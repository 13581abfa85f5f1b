#include <gtest/gtest.h>

#include <array>
#include <cstdlib>
#include <iostream>
#include <string_view>
#include <utility>

#include "cpu/cpu.hpp"

namespace skipper::test {
namespace {

/// ctest runs these tests once for each instruction set. One that the processor lacks shows as skipped.
struct NeedsInstructionSet : testing::Environment {
  void SetUp() override {
    try {
      cpu::instruction_set();
    } catch (const Error& error) {
      std::cerr << error.what() << '\n';
      std::exit(77);
    }
  }
};
[[maybe_unused]] const auto* const environment = testing::AddGlobalTestEnvironment(new NeedsInstructionSet);

Cause cause_of(auto action) {
  try {
    action();
  } catch (const Error& error) {
    return error.cause();
  }
  ADD_FAILURE() << "nothing was thrown";
  return Cause::device;
}

TEST(InstructionSet, IsTheOneThatWasNamed) {
  const char* named = std::getenv("SKIPPER_CPU_ISA");
  if (!named) GTEST_SKIP() << "SKIPPER_CPU_ISA is not set";
  const std::string_view name = named;
  EXPECT_EQ(cpu::instruction_set(), name);
  EXPECT_EQ(cpu::machine().vector_bytes, name == "avx512" ? 64 : name == "avx2" ? 32 : 16);
}

TEST(HostRuntime, HasDistinctStreamsAndEventsThatKeepAClock) {
  Runtime& host = cpu::runtime();
  const std::array streams{host.create_stream(true), host.create_stream(false)};
  EXPECT_TRUE(streams[0] && streams[1] && streams[0] != streams[1]);
  const std::array events{host.create_event(), host.create_event()};
  EXPECT_EQ(cause_of([&] { return host.elapsed_milliseconds(events[0], events[1]); }), Cause::invalid_argument);
  for (void* event : events) host.record_event(event, streams[0]);
  EXPECT_GE(host.elapsed_milliseconds(events[0], events[1]), 0);
  EXPECT_EQ(cause_of([&] { host.begin_capture(streams[0], 0); }), Cause::unsupported);
  for (void* event : events) host.destroy_event(event);
  for (void* stream : streams) host.destroy_stream(stream);
}

TEST(HostRuntime, LendsScratchMemoryToOneUserAtATimeAndKeepsItWhileItIsReserved) {
  const auto device = cpu::runtime().device();
  const auto small_reservation = device->reserve_scratch(10);
  auto reservation = device->reserve_scratch(100);
  auto first = device->scratch(100, nullptr);
  EXPECT_NE(device->scratch(100, nullptr), first);
  const std::weak_ptr<void> kept = std::exchange(first, nullptr);
  const void* const again = device->scratch(50, nullptr).get();
  EXPECT_EQ(again, kept.lock().get());
  reservation.reset();
  EXPECT_TRUE(kept.expired());
}

}  // namespace
}  // namespace skipper::test
