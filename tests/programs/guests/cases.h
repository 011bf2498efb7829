// For a program that holds several cases, of which its first argument names one.
#pragma once

#include <string.h>

#define CASE(name) \
  if (strcmp(argv[1], #name) == 0) name()
