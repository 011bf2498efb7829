#pragma once

#include <errno.h>
#include <stdio.h>
#include <string.h>

static inline long show(const char* call, long result) {
  if (result < 0)
    printf("%s: %s\n", call, strerrorname_np(errno));
  else
    printf("%s: %ld\n", call, result);
  return result;
}

// Prints a call with its result or its error, for comparison with another Linux.
#define SHOW(call) show(#call, (long)(call))
