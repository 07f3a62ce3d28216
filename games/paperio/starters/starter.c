#define _POSIX_C_SOURCE 200809L
#include <stdio.h>
#include <string.h>

// Called whenever your player is on a cell's centre. Return "left", "right", "up" or "down".
const char *decide(int x, int y) {
    static const char *square[] = {"left", "up", "right", "down"};
    static int moves = 0;
    fprintf(stderr, "at %d %d\n", x, y);  // stderr is your private log
    return square[moves++ / 3 % 4];
}

int main(void) {
    char *line = NULL, *me;
    for (size_t room = 0; getline(&line, &room, stdin) > 0;) {
        if (!(me = strstr(line, "\"i\":"))) continue;  // only ticks are answered
        int x, y;
        sscanf(strstr(me, "\"position\""), "\"position\": [%d, %d]", &x, &y);
        printf("{\"command\": \"%s\"}\n", decide(x, y));
        fflush(stdout);
    }
}
