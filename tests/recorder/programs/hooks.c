/* Stands in for PARSEC's library of hooks. */

int parsec_hooks_run;

void __parsec_roi_begin(void) { ++parsec_hooks_run; }
void __parsec_roi_end(void) { ++parsec_hooks_run; }
