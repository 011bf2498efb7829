#include "sw_stack/program/program.hpp"
