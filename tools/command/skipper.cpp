#include "command/programs.hpp"

int main(int argc, char** argv) { return skipper::tools::skipper_main(argc, argv); }
