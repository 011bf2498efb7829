/* Marks the region of interest of a program that subutai-vp executes or records:
 *
 *     subutai_roi_begin();
 *     solve();
 *     subutai_roi_end();
 *
 * There is nothing to link. The simulator finds the two functions by their symbols, so do not strip
 * the program. Anywhere else they do nothing. This header serves C and C++, with GCC or Clang. */

#ifndef SUBUTAI_ROI_H
#define SUBUTAI_ROI_H

#ifdef __cplusplus
extern "C" {
#endif

/* Being weak, they may be defined in every file that includes this one. The other attributes keep
 * each a real call, also when the whole program is optimized as one. */
__attribute__((weak, noinline, used)) void subutai_roi_begin(void);
__attribute__((weak, noinline, used)) void subutai_roi_end(void);

/* A tool that preloads a library can define this function, to hear of the marks. */
#ifdef __ELF__
__attribute__((weak, visibility("default"))) void subutai_roi_marked(int begins);
#define SUBUTAI_ROI_MARK(begins) \
  if (subutai_roi_marked) subutai_roi_marked(begins)
#else
#define SUBUTAI_ROI_MARK(begins)
#endif

void subutai_roi_begin(void) {
  SUBUTAI_ROI_MARK(1);
  __asm__ __volatile__("" ::: "memory");
}

void subutai_roi_end(void) {
  SUBUTAI_ROI_MARK(0);
  __asm__ __volatile__("" ::: "memory");
}

#undef SUBUTAI_ROI_MARK

#ifdef __cplusplus
}
#endif

#endif
