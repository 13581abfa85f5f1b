// Several passes in one launch, chunk by chunk, so that what one stores is still in the cache when the next loads it.
//
// Each block draws a ticket, which names one tile of one pass. Tickets come in rounds that hold some tiles of every
// pass, each pass lagging the one before. A block only ever waits for earlier tickets, whose blocks have started, so
// the launch cannot deadlock in whatever order the hardware starts blocks.
#pragma once

#include "kernel/specialised.hpp"

namespace skipper::kernel {

struct alignas(16) Assignment {
  /// Past the last leg if the ticket has no tile.
  unsigned leg;
  unsigned chunk;
  unsigned tile;
};

SKIPPER_INLINE unsigned* finished_tiles(const RelaySchedule& schedule, unsigned leg, unsigned chunk) {
  return schedule.counters + 1 + leg * schedule.chunks + chunk;
}

SKIPPER_INLINE void wait_for_chunk(const RelaySchedule& schedule, unsigned leg, unsigned chunk) {
  const RelayPass& runner = schedule.legs[leg];
  const unsigned left = runner.tiles - chunk * runner.chunk_tiles;
  wait_for_count(finished_tiles(schedule, leg, chunk), left < runner.chunk_tiles ? left : runner.chunk_tiles);
}

/// Draws a ticket, and waits until its tile's input is there and its place in the ring is free.
template <unsigned legs>
SKIPPER_INLINE Assignment take_assignment(const RelaySchedule& schedule) {
  const unsigned ticket = draw_ticket(schedule.counters);
  unsigned round = ticket / schedule.round_tickets;
  unsigned number = ticket % schedule.round_tickets;
  unsigned leg = 0;
  for (; number >= schedule.legs[leg].round_tiles; ++leg) number -= schedule.legs[leg].round_tiles;
  const RelayPass& runner = schedule.legs[leg];
  if (round < leg * schedule.lag_rounds) return {legs, 0, 0};
  round -= leg * schedule.lag_rounds;
  const unsigned chunk = round / schedule.chunk_rounds;
  number += round % schedule.chunk_rounds * runner.round_tiles;
  const unsigned tile = chunk * runner.chunk_tiles + number;
  if (number >= runner.chunk_tiles || chunk >= schedule.chunks || tile >= runner.tiles) return {legs, 0, 0};

  if (leg > 0) wait_for_chunk(schedule, leg - 1, chunk);
  if (runner.ring_scalars[store_end] != 0 && chunk >= schedule.ring_chunks)
    wait_for_chunk(schedule, leg + 1, chunk - schedule.ring_chunks);
  return {leg, chunk, tile};
}

/// `Passes` are instances of Specialised, with equal threads.
template <class Real, class... Passes>
SKIPPER_INLINE void run_relay(const RelayArguments<Real>& arguments) {
  constexpr unsigned legs = sizeof...(Passes);
  const RelaySchedule& schedule = arguments.schedule;
  auto* shared = reinterpret_cast<Assignment*>(static_cast<char*>(shared_memory()) + schedule.assignment_offset);
  if (thread_index() == 0) *shared = take_assignment<legs>(schedule);
  block_barrier();
  const Assignment mine = *shared;
  if (mine.leg == legs) return;

  unsigned leg = 0;
  const auto run_if_mine = [&]<class Pass>(Pass) {
    if (leg == mine.leg) {
      auto tile = Pass::locate(arguments.passes[leg], mine.tile);
      const long long laps = mine.chunk / schedule.ring_chunks;
      for (int end = load_end; end <= store_end; ++end) tile.offset[end] -= laps * schedule.legs[leg].ring_scalars[end];
      Pass::run(arguments.passes[leg], tile);
    }
    ++leg;
  };
  (run_if_mine(Passes{}), ...);

  if (mine.leg + 1 == legs && schedule.legs[legs - 1].ring_scalars[load_end] == 0) return;  // Nothing waits for it.
  block_barrier();
  if (thread_index() == 0) count_up(finished_tiles(schedule, mine.leg, mine.chunk));
}

}  // namespace skipper::kernel
