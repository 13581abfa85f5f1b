// Distributed plans, for people to read.
#pragma once

#include <functional>

#include "distributed/rank_schedule.hpp"

namespace skipper::distributed {

std::string explain(const Task& task, const Route& route, const RankSchedule& schedule, int rank,
                    const std::map<int, std::size_t>& work_bytes);

/// What DistributedPlan::explain() would say on `rank`, if each of `ranks` had one brick a side. It needs no MPI.
SKIPPER_EXPORT std::string preview(const Problem& problem, int ranks, int rank,
                                   const std::function<Brick(const Space&, Side, int)>& brick_of);

}  // namespace skipper::distributed
