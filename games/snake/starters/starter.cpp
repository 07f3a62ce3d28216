#include <iostream>
#include <string>

int main() {
    int n, v;           // the board is n by n; digits run from 2 to v + 1
    std::string snake;  // the head first
    std::cin >> n >> v >> snake;

    // A spiral out from the centre. It ignores the digits: that is yours to improve.
    std::string moves;
    for (int run = 0; run < 2 * n; run++) moves.append(run / 2 + 1, "RULD"[run % 4]);
    moves.resize(n * n - 1);

    std::cout << moves.size() << "\n";
    for (char move : moves) std::cout << move << "\n";
}
