#pragma once

namespace skipper::tools {

int skipper_main(int argc, char** argv);

/// rocfft-bench, or hipfft-bench.
int front_main(int argc, char** argv, bool hipfft);

}  // namespace skipper::tools
