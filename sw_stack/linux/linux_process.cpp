#include "sw_stack/linux/linux_process.hpp"
