// SkipperFFT's C++ interface.
#pragma once

#include "skipper/callback.hpp"
#include "skipper/distributed.hpp"
#include "skipper/error.hpp"
#include "skipper/plan.hpp"
#include "skipper/problem.hpp"
