/* Works for 2 ms before its region of interest, for 4 ms inside it, and for 1 ms after it. */

#include <pthread.h>

#include "scenario.h"
#include "sw_stack/program/subutai_roi.h"

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the names are PARSEC's.
void __parsec_roi_begin(void);
void __parsec_roi_end(void);
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
extern int parsec_hooks_run;

static void* work_inside(void* unused) {
  work_us(4000);
  return unused;
}

static void work_between(void (*begin)(void), void (*end)(void)) {
  pthread_t worker;
  work_us(2000);
  begin();
  pthread_create(&worker, NULL, work_inside, NULL);
  pthread_join(worker, NULL);
  end();
  work_us(1000);
}

static void header(void) { work_between(subutai_roi_begin, subutai_roi_end); }

static void parsec(void) {
  work_between(__parsec_roi_begin, __parsec_roi_end);
  CHECK(parsec_hooks_run == 2);
}

/* Each round is at least a load, an addition and a store. */
static void* ten_million_rounds(void* unused) {
  for (volatile int round = 0; round < 10000000; round = round + 1) continue;
  return unused;
}

static void counted(void) {
  pthread_t worker;
  pthread_create(&worker, NULL, ten_million_rounds, NULL);
  pthread_join(worker, NULL);
}

int main(int argc, char** argv) {
  SCENARIO(header)
  SCENARIO(parsec)
  SCENARIO(counted)
  return 2;
}
