#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The piece on a square such as "e4": one of PNBRQK for White, pnbrqk for Black, or a dot for none.
char piece_at(const char *fen, const char *square) {
    int left = 9 * ('8' - square[1]) + square[0] - 'a';
    while ((left -= isdigit(*fen) ? *fen - '0' : 1) >= 0) fen++;
    return isdigit(*fen) ? '.' : *fen;
}

int gain(const char *fen, const char *move) {
    static const char by_worth[] = ".pnbrq";
    return strchr(by_worth, tolower(piece_at(fen, move + 2))) - by_worth;
}

// Called on your turn, with the position in FEN, the legal moves, such as "e2e4" or "a7a8q", and the
// milliseconds on your clock (0 where the contest goes by nodes). Return one of the moves.
const char *choose(const char *fen, char **moves, int count, int clock_ms) {
    static int turns = 0;
    const char *best = moves[7 * ++turns % count];  // any move, unless there is a capture
    for (int i = 0; i < count; i++)
        if (gain(fen, moves[i]) > gain(fen, best)) best = moves[i];
    return best;
}

// The rest speaks UCI, and needs no change.
int main(void) {
    static char line[16384], fen[128], legal[2048];
    for (; fgets(line, sizeof line, stdin) && strcmp(line, "quit\n"); fflush(stdout)) {
        if (!strcmp(line, "uci\n")) puts("option name CurrentFEN type string\noption name LegalMoves type string\nuciok");
        if (!strcmp(line, "isready\n")) puts("readyok");
        sscanf(line, "setoption name CurrentFEN value %127[^\n]", fen);
        sscanf(line, "setoption name LegalMoves value %2047[^\n]", legal);
        if (!strncmp(line, "go ", 3)) {
            char *moves[256], *clock = strstr(line, strstr(fen, " w ") ? "wtime" : "btime");
            int count = 0;
            for (char *move = strtok(legal, " "); move; move = strtok(NULL, " ")) moves[count++] = move;
            printf("bestmove %s\n", choose(fen, moves, count, clock ? atoi(clock + 5) : 0));
        }
    }
}
