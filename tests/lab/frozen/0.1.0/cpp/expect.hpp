#pragma once

#include <cstdlib>
#include <iostream>

inline void expect(bool holds, const char* what) {
  if (holds) return;
  std::cerr << "expected: " << what << '\n';
  std::exit(1);
}
