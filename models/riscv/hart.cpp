#include "models/riscv/hart.hpp"
