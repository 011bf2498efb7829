#include "sw_stack/linux/files/files.hpp"
