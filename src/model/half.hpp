#pragma once

namespace skipper {

/// IEEE binary16 on the host. g++ 12 has no _Float16 for AArch64.
#ifdef __aarch64__
using Float16 = __fp16;
#else
using Float16 = _Float16;
#endif

}  // namespace skipper
