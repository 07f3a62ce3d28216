#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int size = 8;
char board[10][10];  // by row and column, from 1: 'b', 'w', or 0 for empty and for the border

// Called on your turn, with your colour. A move is 10 * row + column. Return one of the legal ones.
int choose(char me, const int *moves, int count) {
    for (int i = 0; i < count; i++)
        if ((moves[i] / 10 - 1) % (size - 1) == 0 && (moves[i] % 10 - 1) % (size - 1) == 0) return moves[i];  // a corner
    return moves[count - 1];
}

// The rest speaks GTP, and needs no change.
int turn(int move, char colour, int really) {
    char *start = (char *)board + move;
    int steps[] = {-11, -10, -9, -1, 1, 9, 10, 11}, turned = 0;
    for (int i = 0; i < 8; i++) {
        char *at = start + steps[i];
        while (*at && *at != colour) at += steps[i];
        if (!*at) continue;
        for (at -= steps[i]; at != start; at -= steps[i], turned++)
            if (really) *at = colour;
    }
    if (really) *start = colour;
    return turned;
}

int main(void) {
    for (char line[200]; fgets(line, sizeof line, stdin); fflush(stdout)) {
        char command[20] = "", first[20] = "", second[20] = "", answer[3] = "";
        sscanf(line, "%19s %19s %19s", command, first, second);
        if (!strcmp(command, "boardsize")) size = atoi(first);
        if (!strcmp(command, "clear_board")) {
            int half = size / 2;
            memset(board, 0, sizeof board);
            board[half][half] = board[half + 1][half + 1] = 'w';
            board[half][half + 1] = board[half + 1][half] = 'b';
        }
        if (!strcmp(command, "play")) turn(10 * (second[1] - '0') + second[0] - 'a' + 1, first[0], 1);
        if (!strcmp(command, "genmove")) {
            int moves[64], count = 0;
            for (int row = 1; row <= size; row++)
                for (int column = 1; column <= size; column++)
                    if (!board[row][column] && turn(10 * row + column, first[0], 0)) moves[count++] = 10 * row + column;
            int move = choose(first[0], moves, count);
            turn(move, first[0], 1);
            answer[0] = 'a' + move % 10 - 1, answer[1] = '0' + move / 10;
        }
        printf("= %s\n\n", answer);
    }
}
