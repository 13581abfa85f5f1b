#include "command/programs.hpp"

int main(int argc, char** argv) { return skipper::tools::front_main(argc, argv, false); }
