#pragma once

namespace skipper {

/// The two ends of a pass. Whatever a pass has one of at each is an array of two, on the host and in kernels alike.
enum End { load_end, store_end };

}  // namespace skipper
