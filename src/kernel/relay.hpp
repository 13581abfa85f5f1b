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

SKIPPER_INLINE unsigned* finished_tiles(const Course& course, unsigned leg, unsigned chunk) {
  return course.counters + 1 + leg * course.chunks + chunk;
}

SKIPPER_INLINE void wait_for_chunk(const Course& course, unsigned leg, unsigned chunk) {
  const Leg& runner = course.legs[leg];
  const unsigned left = runner.tiles - chunk * runner.chunk_tiles;
  wait_for_count(finished_tiles(course, leg, chunk), left < runner.chunk_tiles ? left : runner.chunk_tiles);
}

/// Draws a ticket, and waits until its tile's input is there and its place in the ring is free.
template <unsigned legs>
SKIPPER_INLINE Assignment take_assignment(const Course& course) {
  const unsigned ticket = draw_ticket(course.counters);
  unsigned round = ticket / course.round_tickets;
  unsigned number = ticket % course.round_tickets;
  unsigned leg = 0;
  for (; number >= course.legs[leg].round_tiles; ++leg) number -= course.legs[leg].round_tiles;
  const Leg& runner = course.legs[leg];
  if (round < leg * course.lag_rounds) return {legs, 0, 0};
  round -= leg * course.lag_rounds;
  const unsigned chunk = round / course.chunk_rounds;
  number += round % course.chunk_rounds * runner.round_tiles;
  const unsigned tile = chunk * runner.chunk_tiles + number;
  if (number >= runner.chunk_tiles || chunk >= course.chunks || tile >= runner.tiles) return {legs, 0, 0};

  if (leg > 0) wait_for_chunk(course, leg - 1, chunk);
  if (runner.ring_scalars[store_end] != 0 && chunk >= course.ring_chunks)
    wait_for_chunk(course, leg + 1, chunk - course.ring_chunks);
  return {leg, chunk, tile};
}

/// `Passes` are instances of Specialised, with equal threads.
template <class Real, class... Passes>
SKIPPER_INLINE void run_relay(const RelayArguments<Real>& arguments) {
  constexpr unsigned legs = sizeof...(Passes);
  const Course& course = arguments.course;
  auto* shared = reinterpret_cast<Assignment*>(static_cast<char*>(shared_memory()) + course.assignment_offset);
  if (thread_index() == 0) *shared = take_assignment<legs>(course);
  block_barrier();
  const Assignment mine = *shared;
  if (mine.leg == legs) return;

  unsigned leg = 0;
  const auto run_if_mine = [&]<class Pass>(Pass) {
    if (leg == mine.leg) {
      auto tile = Pass::locate(arguments.passes[leg], mine.tile);
      const long long laps = mine.chunk / course.ring_chunks;
      for (int end = load_end; end <= store_end; ++end) tile.offset[end] -= laps * course.legs[leg].ring_scalars[end];
      Pass::run(arguments.passes[leg], tile);
    }
    ++leg;
  };
  (run_if_mine(Passes{}), ...);

  if (mine.leg + 1 == legs && course.legs[legs - 1].ring_scalars[load_end] == 0) return;  // Nothing waits for it.
  block_barrier();
  if (thread_index() == 0) count_up(finished_tiles(course, mine.leg, mine.chunk));
}

}  // namespace skipper::kernel
