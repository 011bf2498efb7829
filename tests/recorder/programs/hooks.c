/* Stands in for PARSEC's library of hooks. */

int parsec_hooks_run;

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming): the names are PARSEC's.
void __parsec_roi_begin(void) { ++parsec_hooks_run; }
void __parsec_roi_end(void) { ++parsec_hooks_run; }
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
