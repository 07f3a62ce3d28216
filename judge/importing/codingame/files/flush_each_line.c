/* CodinGame's bots in C and C++ may print without fflush, since stdout is flushed at each line there. */
#include <stdio.h>

__attribute__((constructor)) static void flush_each_line(void) { setvbuf(stdout, NULL, _IOLBF, 1 << 16); }
