// verdict: timeout
#include <pthread.h>
void *spin(void *unused) { for (volatile int n = 0;; n++); }
int main(void) { pthread_t thread; pthread_create(&thread, 0, spin, 0); pthread_exit(0); }
