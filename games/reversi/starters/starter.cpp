#include <iostream>
#include <sstream>
#include <string>
#include <vector>

struct Square { int row, column; };
int size = 8;
char board[8][8];  // 'b', 'w', or 0 for empty

// Called on your turn, with your colour. Return one of the legal moves.
Square choose(char me, const std::vector<Square>& moves) {
    for (Square move : moves)
        if (move.row % (size - 1) == 0 && move.column % (size - 1) == 0) return move;  // a corner
    return moves.back();
}

// The rest speaks GTP, and needs no change.
char at(int row, int column) { return row >= 0 && column >= 0 && row < size && column < size ? board[row][column] : 0; }

std::vector<Square> turnedBy(Square move, char colour) {
    std::vector<Square> turned;
    for (int down = -1; down <= 1; down++)
        for (int right = -1; right <= 1; right++) {
            size_t before = turned.size();
            int y = move.row + down, x = move.column + right;
            for (; at(y, x) && at(y, x) != colour; y += down, x += right) turned.push_back({y, x});
            if (!at(y, x)) turned.resize(before);
        }
    return turned;
}

void play(Square move, char colour) {
    for (Square each : turnedBy(move, colour)) board[each.row][each.column] = colour;
    board[move.row][move.column] = colour;
}

int main() {
    for (std::string line; std::getline(std::cin, line);) {
        std::string command, first, second, answer;
        std::istringstream(line) >> command >> first >> second;
        if (command == "boardsize") size = std::stoi(first);
        if (command == "clear_board")
            for (int y = 0; y < size; y++)
                for (int x = 0; x < size; x++)
                    board[y][x] = (size / 2 - y) & ~1 || (size / 2 - x) & ~1 ? 0 : x == y ? 'w' : 'b';
        if (command == "play") play({second[1] - '1', second[0] - 'a'}, first[0]);
        if (command == "genmove") {
            std::vector<Square> moves;
            for (int y = 0; y < size; y++)
                for (int x = 0; x < size; x++)
                    if (!board[y][x] && !turnedBy({y, x}, first[0]).empty()) moves.push_back({y, x});
            Square move = choose(first[0], moves);
            play(move, first[0]);
            answer = {char('a' + move.column), char('1' + move.row)};
        }
        std::cout << "= " << answer << "\n" << std::endl;
    }
}
