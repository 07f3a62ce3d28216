#include <stdio.h>

int main(void) {
    int n, v;          // the board is n by n; digits run from 2 to v + 1
    char snake[2500];  // the head first
    if (scanf("%d %d %2499s", &n, &v, snake) != 3) return 1;

    // A spiral out from the centre. It ignores the digits: that is yours to improve.
    int left = n * n - 1;
    printf("%d\n", left);
    for (int run = 0; left > 0; run++)
        for (int step = 0; step <= run / 2 && left > 0; step++, left--) printf("%c\n", "RULD"[run % 4]);
}
