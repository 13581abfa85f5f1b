// The logs that ROCFFT_LAYER turns on. They live in libskipper, so that both C interfaces write the same files.
#pragma once

#include <string_view>

#include "skipper/error.h"

namespace skipper::internal {

/// Bits of ROCFFT_LAYER.
enum class Log { trace = 1, bench = 2, plan = 8, rtc = 32 };

/// The first call reads the environment, if open_logs has not.
SKIPPER_EXPORT bool logging(Log log) noexcept;

/// Writes `text` and a line end in one piece.
SKIPPER_EXPORT void write_log(Log log, std::string_view text) noexcept;

/// Reads the environment again. A file that is open already keeps what it holds.
SKIPPER_EXPORT void open_logs() noexcept;

/// Nothing more is logged until open_logs.
SKIPPER_EXPORT void close_logs() noexcept;

}  // namespace skipper::internal
