// verdict: idle
#include <stdio.h>
#include <unistd.h>
int main(void) { printf("0\n"); pause(); }
